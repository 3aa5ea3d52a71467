// SPDX-License-Identifier: GPL-2.0
/* One life of a worker: random steps, and then one of three ends. */

#include <err.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "random.h"

#define SHORTEST_LIFE	20
#define LONGEST_LIFE	120
#define LONGEST_FUSE_NS	20000000
/* After so many failures the device may well be gone, so the next life looks for it anew. */
#define MAX_REFUSALS	8
#define ABSENT_NAP_US	300000

static const struct {
	void (*run)(void);
	u32 weight;
} steps[] = {
	{ step_create, 26 },
	{ step_destroy, 26 },
	{ step_query, 6 },
	{ step_change, 10 },
	{ step_link, 6 },
	{ step_transfer, 19 },
	{ step_resize, 3 },
	{ step_unlink, 4 },
};

#define TOTAL_WEIGHT	100

struct ibv_context *contexts[SIDES];

static u64 random_state;

u32 below(u32 bound)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (random_state >> 32) * bound >> 32;
}

u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

/* Passes @success on, if a failure is allowed at all. */
bool worked(bool success, const char *what)
{
	static int refusals;

	if (success)
		return true;
	if (!options.tolerant)
		err(KSFT_FAIL, "%s failed", what);
	record->refusals++;
	if (++refusals == MAX_REFUSALS)
		_exit(KSFT_PASS);
	return false;
}

static void open_devices(void)
{
	struct ibv_device **device, **devices = ibv_get_device_list(NULL);
	int side;

	for (side = 0; side < SIDES; side++) {
		for (device = devices; device && *device; device++)
			if (!strcmp(ibv_get_device_name(*device), options.device[side]))
				contexts[side] = VERB(ibv_open_device(*device));
		if (!worked(contexts[side], "opening a device")) {
			usleep(ABSENT_NAP_US);
			_exit(KSFT_PASS);
		}
	}
}

static void take_step(void)
{
	u32 lot = below(TOTAL_WEIGHT);
	int i;

	for (i = 0; lot >= steps[i].weight; i++)
		lot -= steps[i].weight;
	steps[i].run();
	WRITE_SHARED(record->steps, record->steps + 1);
}

/* The kernel sends the signal from a timer's interrupt, wherever the process then is. */
static void light_fuse(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	struct itimerspec fuse = { .it_value.tv_nsec = 1 + below(LONGEST_FUSE_NS) };
	timer_t timer;

	if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &fuse, NULL))
		err(KSFT_FAIL, "cannot set a timer");
}

static void tidy_up(void)
{
	int side;

	unlink_all();
	destroy_all();
	for (side = 0; side < SIDES; side++)
		worked(!VERB(ibv_close_device(contexts[side])), "ibv_close_device");
}

/* Never returns. Half of the lives end by SIGKILL, and a quarter by exiting with all they have. */
void run_worker(u64 seed, u64 last_step)
{
	u32 life, end;

	/* Neighbouring seeds must not give like sequences. */
	random_state = (seed ^ seed >> 29) * 0x9e3779b97f4a7c15ULL;
	random_state ^= random_state >> 32;
	life = SHORTEST_LIFE + below(LONGEST_LIFE - SHORTEST_LIFE);
	end = below(4);

	open_devices();
	while (life-- && record->steps < last_step)
		take_step();
	if (end == 0)
		tidy_up();
	if (end < 2)
		_exit(KSFT_PASS);
	light_fuse();
	for (;;)
		take_step();
}
