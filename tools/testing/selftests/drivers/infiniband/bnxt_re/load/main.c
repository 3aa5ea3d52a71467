// SPDX-License-Identifier: GPL-2.0
/* Starts one session after another, and keeps a line in a file that says how they are doing. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"

#define ROUND_PAUSE_US		40000
#define SESSION_PAUSE_US	300000

static const char usage[] =
	"usage: checked_load STATUS verbs DEV ADDRESS PEER_DEV PEER_ADDRESS\n"
	"       checked_load STATUS disk NQN CONNECT_OPTIONS HOST_READY TARGET_READY TARGET_FILE\n"
	"The disk is connected only while the paths HOST_READY and TARGET_READY exist.\n"
	"Runs until SIGTERM or a failure. The file STATUS holds 'running', 'intact' or 'failed',\n"
	"the number of rounds, the number of sessions, and the present session's process ID.\n";

static struct {
	unsigned int rounds;
	unsigned int sessions;
	pid_t pid;
} *progress;

static int status_fd;
static sig_atomic_t stopping;

void *lasting(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_WRONG, "mmap");
	return memory;
}

static void report(const char *state)
{
	char line[64];
	int length = snprintf(line, sizeof(line), "%-7s %10u %10u %10d\n", state, progress->rounds,
			      progress->sessions, progress->pid);

	if (pwrite(status_fd, line, length, 0) != length)
		err(EXIT_WRONG, "cannot write the status");
}

void session_started(void)
{
	progress->sessions++;
	progress->pid = getpid();
}

void round_done(void)
{
	__atomic_add_fetch(&progress->rounds, 1, __ATOMIC_RELAXED);
	report("running");
	usleep(ROUND_PAUSE_US);
}

static uint64_t word_of(uint64_t stamp, size_t index)
{
	return stamp * (2 * index + 1);
}

void fill(void *data, size_t size, uint64_t stamp)
{
	for (size_t i = 0; i < size / sizeof(stamp); i++)
		((uint64_t *)data)[i] = word_of(stamp, i);
}

bool holds(const void *data, size_t size, uint64_t stamp)
{
	for (size_t i = 0; i < size / sizeof(stamp); i++)
		if (((const uint64_t *)data)[i] != word_of(stamp, i))
			return false;
	return true;
}

static pid_t child;

static void stop(int signal_number)
{
	stopping = true;
	if (child > 0)
		kill(child, SIGKILL);
}

/* Returns the wait status of a process that ran @work. */
static int run_apart(void (*work)(char **argv), char **argv, bool stoppable)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		err(EXIT_WRONG, "fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		work(argv);
		_exit(0);
	}
	child = stoppable ? pid : 0;
	if (stopping)
		stop(0);
	if (waitpid(pid, &status, 0) < 0)
		err(EXIT_WRONG, "waitpid");
	child = 0;
	return status;
}

static bool run(const struct load *load, char **argv)
{
	while (!stopping) {
		int status = run_apart(load->session, argv, true);

		if (status != W_EXITCODE(EXIT_CUT_OFF, 0) && status != W_EXITCODE(0, SIGKILL)) {
			warnx("a session ended with wait status %#x", status);
			return false;
		}
		usleep(SESSION_PAUSE_US);
	}
	return !load->verify || !run_apart(load->verify, argv, false);
}

int main(int argc, char **argv)
{
	const struct load *load = argc > 2 && !strcmp(argv[2], disk_load.name) ? &disk_load :
										 &verbs_load;
	bool intact;

	if (argc != 3 + load->arguments || strcmp(argv[2], load->name)) {
		fputs(usage, stderr);
		return EXIT_WRONG;
	}
	status_fd = open(argv[1], O_WRONLY | O_CREAT, 0644);
	if (status_fd < 0)
		err(EXIT_WRONG, "%s", argv[1]);
	progress = lasting(sizeof(*progress));
	signal(SIGTERM, stop);
	load->prepare(argv + 3);

	report("running");
	intact = run(load, argv + 3);
	report(intact ? "intact" : "failed");
	return intact ? 0 : EXIT_WRONG;
}
