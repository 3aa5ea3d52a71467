// SPDX-License-Identifier: GPL-2.0
/*
 * Handles, doorbell pages, mmap offsets and PD numbers are all given out lowest first. So if a
 * request has kept one, or lost one, the next is another than it was.
 */

#include <fcntl.h>
#include <unistd.h>

#include "census.h"

enum { HANDLE, DOORBELL, OFFSET, PD, PINNED, OBJECTS, COMMANDS, FIGURES };

static const char * const figure_names[FIGURES] = {
	[HANDLE] = "the next handle",
	[DOORBELL] = "the next doorbell page",
	[OFFSET] = "the next mmap offset",
	[PD] = "the next PD",
	[PINNED] = "pinned memory",
	[OBJECTS] = "the number of objects in firmware",
	[COMMANDS] = "the number of firmware commands",
};

static s64 census[FIGURES];

s64 pinned_kib(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	s64 kib = -1;

	require(status, "cannot read the process's status: %m");
	while (fgets(line, sizeof(line), status) && sscanf(line, "VmPin: %lld", &kib) != 1)
		;
	fclose(status);
	require(kib >= 0, "the kernel does not say how much is pinned");
	return kib;
}

/* Starting nicctl for each of hundreds of requests would take minutes. */
static void ask_model(s64 *figures)
{
	char line[256], name[32];
	FILE *model;
	s64 value;
	int fd;

	wait_for((fd = open("/dev/nicctl", O_RDWR)) >= 0, "cannot reach the model: %m");
	dprintf(fd, "census %s stats objects fw_prompted_commands\n", far.job->device);
	model = fdopen(fd, "r");
	while (fgets(line, sizeof(line), model) && !strstr(line, "census exit")) {
		if (sscanf(line, "census out %31s %lld", name, &value) == 2)
			figures[strcmp(name, "objects") ? COMMANDS : OBJECTS] = value;
	}
	fclose(model);
	require(figures[OBJECTS] && figures[COMMANDS], "the model gave no figures");
}

/* Unlike the provider, this maps no doorbell page. */
int alloc_bare_pd(const struct side *side, void *reply, u32 *handle)
{
	struct ib_uverbs_alloc_pd alloc = {};
	union command command;

	command_init_write(&command, IB_USER_VERBS_CMD_ALLOC_PD, &alloc, sizeof(alloc), handle,
			   sizeof(*handle));
	add_pointer(&command, UVERBS_ATTR_UHW_OUT, reply, sizeof(struct bnxt_re_pd_resp));
	return execute(side, &command);
}

int free_bare_pd(const struct side *side, u32 handle)
{
	return execute_write(side, IB_USER_VERBS_CMD_DEALLOC_PD, &handle, sizeof(handle), NULL, 0);
}

static void count(s64 *figures)
{
	struct bnxt_re_pd_resp pd;
	void *diverted = diverted_output;
	struct page region;
	u32 handle;

	diverted_output = NULL;
	must(alloc_region(&far, &region));
	must(free_region(&far, region.handle));
	diverted_output = diverted;
	must(alloc_bare_pd(&far, &pd, &handle));
	must(free_bare_pd(&far, handle));

	memset(figures, 0, FIGURES * sizeof(*figures));
	figures[HANDLE] = region.handle;
	figures[DOORBELL] = region.dpi;
	figures[OFFSET] = region.offset;
	figures[PD] = pd.pdid;
	figures[PINNED] = pinned_kib();
	if (job.model)
		ask_model(figures);
}

void take_census(void)
{
	stock_cannot("it is not known to survive this");
	count(census);
}

void require_census(const char *what, bool firmware_asked)
{
	s64 now[FIGURES];
	int i;

	count(now);
	if (firmware_asked)
		census[COMMANDS] = now[COMMANDS];
	for (i = 0; i < FIGURES; i++)
		if (now[i] != census[i])
			conclude(MSG_FAIL, "%s went from %lld to %lld with %s", figure_names[i],
				 census[i], now[i], what);
}

void require_error(const char *what, int actual, int expected)
{
	if (expected == ANY_ERROR ? !actual : actual != expected)
		conclude(MSG_FAIL, "the result is %d, expected %s%d, of %s", actual,
			 expected == ANY_ERROR ? "not " : "", min(expected, 0), what);
}
