// SPDX-License-Identifier: GPL-2.0
/* random_verbs: keeps several workers running, and tells a crash or a hang from a planned death. */

#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "random.h"
#include "../env.h"

#define MAX_WORKERS	64
#define NAP_US		20000
/* A worker that exits may have to wait for firmware once for each of its objects. */
#define HANG_PATIENCE	3

static const char usage[] =
	"usage: random_verbs [--tolerant]\n"
	"Run random verbs from several processes, and kill some of them in mid-verb.\n"
	"  --tolerant  let any verb fail and the devices come and go, and run until SIGTERM\n"
	"              or SIGINT; only a crash, a hang or wrong data is then a failure\n"
	"Environment: SEED (1), STEPS (for each process, 250), WORKERS (4),\n"
	"             DEV, PEER_DEV, GID_INDEX, PEER_GID_INDEX, PATIENCE\n";

static struct slot {
	struct record *record;
	pid_t pid;
	u32 lives;
	u64 steps_seen;
	u64 deadline_ms;
} slots[MAX_WORKERS];

struct options options;
struct record *record;

static unsigned int seed, workers, killed, killed_in_verb;
static u64 last_step;
static sig_atomic_t stopping;

static void read_environment(void)
{
	options.device[0] = env("DEV", "bnxt_re0");
	options.device[1] = env("PEER_DEV", "bnxt_re1");
	options.gid_index[0] = env_number("GID_INDEX", NULL, UINT8_MAX);
	options.gid_index[1] = env_number("PEER_GID_INDEX", getenv("GID_INDEX"), UINT8_MAX);
	options.patience_s = env_number("PATIENCE", "60", 100000);
	seed = env_number("SEED", "1", UINT32_MAX);
	workers = env_number("WORKERS", "4", MAX_WORKERS);
	last_step = options.tolerant ? UINT64_MAX : env_number("STEPS", "250", UINT32_MAX);
}

static void note_progress(struct slot *slot)
{
	slot->steps_seen = READ_SHARED(slot->record->steps);
	slot->deadline_ms = now_ms() + 1000ULL * HANG_PATIENCE * options.patience_s;
}

/* Each life has a seed of its own, so its verbs don't depend on when the last one ended. */
static void start(struct slot *slot)
{
	slot->record->in_verb = false;
	note_progress(slot);
	slot->lives++;
	slot->pid = fork();
	if (slot->pid < 0)
		err(KSFT_FAIL, "fork");
	if (slot->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	record = slot->record;
	run_worker((u64)seed << 32 | slot->lives * MAX_WORKERS | (slot - slots), last_step);
}

static void judge(struct slot *slot, int status)
{
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
		killed++;
		killed_in_verb += slot->record->in_verb;
	} else if (status) {
		errx(KSFT_FAIL, "seed %u: life %u of worker %td ended with: %s", seed, slot->lives,
		     slot - slots, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "a failure");
	}
	slot->pid = 0;
}

/* Returns whether the slot has a worker. */
static bool tend(struct slot *slot)
{
	bool stop = READ_SHARED(stopping);
	int status;

	if (slot->pid && waitpid(slot->pid, &status, WNOHANG) > 0)
		judge(slot, status);
	if (!slot->pid) {
		if (stop || slot->record->steps >= last_step)
			return false;
		start(slot);
	}
	if (stop)
		kill(slot->pid, SIGKILL);

	if (READ_SHARED(slot->record->steps) != slot->steps_seen)
		note_progress(slot);
	else if (now_ms() > slot->deadline_ms)
		errx(KSFT_FAIL, "seed %u: life %u of worker %td, process %d, hangs", seed,
		     slot->lives, slot - slots, slot->pid);
	return true;
}

static void report(void)
{
	struct record sum = {};
	unsigned int i, lives = 0;

	for (i = 0; i < workers; i++) {
		lives += slots[i].lives;
		sum.steps += slots[i].record->steps;
		sum.transfers += slots[i].record->transfers;
		sum.refusals += slots[i].record->refusals;
	}
	printf("seed %u\nprocesses %u\nkilled %u\nkilled_in_verb %u\n", seed, lives, killed,
	       killed_in_verb);
	printf("steps %llu\ntransfers %llu\nfailed_verbs %llu\n", sum.steps, sum.transfers,
	       sum.refusals);
}

static void stop(int signal_number)
{
	WRITE_SHARED(stopping, true);
}

int main(int argc, char **argv)
{
	struct record *records;
	unsigned int i, busy;

	options.tolerant = argc == 2 && !strcmp(argv[1], "--tolerant");
	if (argc > 1 + options.tolerant) {
		fputs(usage, stderr);
		return strcmp(argv[1], "--help") ? KSFT_FAIL : KSFT_PASS;
	}
	read_environment();
	records = mmap(NULL, MAX_WORKERS * sizeof(*records), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (records == MAP_FAILED)
		err(KSFT_FAIL, "mmap");
	for (i = 0; i < workers; i++)
		slots[i].record = &records[i];
	signal(SIGTERM, stop);
	signal(SIGINT, stop);
	/* Load the providers once, rather than in every worker. */
	ibv_get_device_list(NULL);

	do {
		usleep(NAP_US);
		for (i = 0, busy = 0; i < workers; i++)
			busy += tend(&slots[i]);
	} while (busy);
	report();
	return KSFT_PASS;
}
