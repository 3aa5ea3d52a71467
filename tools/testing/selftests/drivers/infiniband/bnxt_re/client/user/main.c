// SPDX-License-Identifier: GPL-2.0
/* verbs_client: runs cases, in a child process each or in the kernel, and reports as KTAP. */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "user.h"
#include "../env.h"

#define KERNEL_CLIENT	"/dev/bnxt_re_test"
#define MAX_CASES	256
/* A case is given up after this many times the bound on one wait. */
#define CASE_PATIENCE	15

static const char usage[] =
	"usage: verbs_client [--user|--kernel] [--smoke|--list|--serve] [CASE...]\n"
	"Run the named cases, or all that are neither slow nor disruptive.\n"
	"  --user    run them in user space (the default)\n"
	"  --kernel  run them in the kernel; load bnxt_re_test.ko first\n"
	"  --smoke   run a small sample\n"
	"  --list    print the name of every case\n"
	"  --serve   answer each input line, 'CASE GID_INDEX PEER_GID_INDEX', with a verdict\n"
	"Environment: DEV, PEER_DEV, GID_INDEX, PEER_GID_INDEX, PATIENCE, TRY_STOCK, AS_STOCK\n";

static struct message cases[MAX_CASES];
static int num_cases;
static bool in_kernel;

static void describe_side(struct job_side *side, const char *device, unsigned int gid_index)
{
	char path[160], text[48];
	FILE *file;

	snprintf(side->device, sizeof(side->device), "%s", device);
	side->gid_index = gid_index;
	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/1/gids/%u", side->device,
		 gid_index);
	file = fopen(path, "r");
	if (!file || fscanf(file, "%47s", text) != 1 || inet_pton(AF_INET6, text, side->gid) != 1)
		err(KSFT_FAIL, "cannot read %s", path);
	fclose(file);
}

static void describe_job(void)
{
	struct utsname system_name;

	describe_side(&job.side[0], env("DEV", "bnxt_re0"),
		      env_number("GID_INDEX", NULL, UINT8_MAX));
	describe_side(&job.side[1], env("PEER_DEV", "bnxt_re1"),
		      env_number("PEER_GID_INDEX", getenv("GID_INDEX"), UINT8_MAX));
	job.patience_ms = 1000 * env_number("PATIENCE", "60", 100000);
	job.stock = access("/sys/module/bnxt_re/version", F_OK) && !env("TRY_STOCK", NULL);
	/* To compare the drivers, ours must be spared the same things. */
	job.stock |= !!env("AS_STOCK", NULL);
	job.model = !access("/dev/nicctl", F_OK);
	uname(&system_name);
	job.old_kernel = atoi(system_name.release) < 7;
	job.en_mirrors = strverscmp(system_name.release, "6.18") >= 0;
}

static int start_in_kernel(void)
{
	int fd = open(KERNEL_CLIENT, O_RDWR | O_CLOEXEC);

	if (fd < 0 || write(fd, &job, sizeof(job)) != sizeof(job))
		err(KSFT_FAIL, "%s (is bnxt_re_test.ko loaded?)", KERNEL_CLIENT);
	return fd;
}

static int start_in_child(pid_t *child)
{
	int fds[2];

	fflush(stdout);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds))
		err(KSFT_FAIL, "socketpair");
	*child = fork();
	if (*child < 0)
		err(KSFT_FAIL, "fork");
	if (!*child) {
		close(fds[0]);
		front_end = fds[1];
		run_job();
	}
	close(fds[1]);
	return fds[0];
}

static void serve_command(int fd, const char *command)
{
	struct reply reply = {};
	char line[256];
	FILE *output;
	char *end;

	fflush(stdout);
	output = popen(command, "r");
	if (!output)
		err(KSFT_FAIL, "popen");
	while (fgets(line, sizeof(line), output)) {
		reply.value = strtoll(line, &end, 0);
		if (*end != '\n')
			ksft_print_msg("%s", line);
	}
	reply.status = pclose(output);
	if (reply.status)
		ksft_print_msg("failed: %s\n", command);
	if (write(fd, &reply, sizeof(reply)) < 0)
		warn("cannot answer the case");
}

static struct message await_verdict(int fd)
{
	struct message message;
	ssize_t length;

	while ((length = read(fd, &message, sizeof(message))) == sizeof(message)) {
		if (message.type == MSG_CASE && num_cases < MAX_CASES)
			cases[num_cases++] = message;
		else if (message.type == MSG_NOTE)
			ksft_print_msg("%s\n", message.text);
		else if (message.type == MSG_SHELL)
			serve_command(fd, message.text);
		else
			return message;
	}
	message.type = MSG_FAIL;
	strcpy(message.text, length ? "the case did not end" : "the case crashed");
	return message;
}

static struct message run(const char *name)
{
	struct message verdict;
	pid_t child = 0;
	int fd;

	snprintf(job.name, sizeof(job.name), "%.47s", name);
	fd = in_kernel ? start_in_kernel() : start_in_child(&child);
	alarm(CASE_PATIENCE * job.patience_ms / 1000);
	verdict = await_verdict(fd);
	alarm(0);
	if (verdict.type == MSG_FAIL)
		ksft_print_msg("%s\n", verdict.text);
	fflush(stdout);
	close(fd);
	if (child) {
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
	return verdict;
}

static void report(const char *name)
{
	u64 start = now_ms();
	struct message verdict = run(name);

	if (env("VERBOSE", NULL))
		ksft_print_msg("%llu ms\n", now_ms() - start);
	if (verdict.type != MSG_SKIP) {
		ksft_test_result(verdict.type == MSG_PASS, "%s\n", name);
		return;
	}
	/* Linux 6.8's helpers can't put a name before the reason. */
	ksft_inc_xskip_cnt();
	printf("ok %u %s # SKIP %s\n", ksft_test_num(), name, verdict.text);
}

static bool is_case(const char *name)
{
	int i;

	for (i = 0; i < num_cases; i++)
		if (!strcmp(cases[i].text, name))
			return true;
	return false;
}

static int run_all(char **names, int count)
{
	int i;

	for (i = 0; i < count; i++)
		if (!is_case(names[i]))
			errx(KSFT_FAIL, "no case named '%s'; try --list", names[i]);
	describe_job();
	/* Load the providers once, rather than in every child. */
	if (!in_kernel)
		devices = ibv_get_device_list(NULL);

	ksft_print_header();
	ksft_set_plan(count);
	for (i = 0; i < count; i++)
		report(names[i]);
	ksft_print_cnts();
	if (ksft_get_fail_cnt())
		return KSFT_FAIL;
	return ksft_get_pass_cnt() ? KSFT_PASS : KSFT_SKIP;
}

/* For scripts that run a case hundreds of times, on devices that come and go */
static int serve(void)
{
	static const char * const words[] = {
		[MSG_PASS] = "pass", [MSG_SKIP] = "skip ", [MSG_FAIL] = "fail ",
	};
	char name[sizeof(job.name)], index[8], peer_index[8];
	struct message verdict;

	while (scanf("%47s %7s %7s", name, index, peer_index) == 3) {
		setenv("GID_INDEX", index, true);
		setenv("PEER_GID_INDEX", peer_index, true);
		describe_job();
		if (!in_kernel)
			devices = ibv_get_device_list(NULL);
		verdict = run(name);
		printf("%s%s\n", words[verdict.type], verdict.text);
		fflush(stdout);
		if (devices)
			ibv_free_device_list(devices);
	}
	return KSFT_PASS;
}

static void interrupt_read(int signal_number)
{
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "user", no_argument, NULL, 'u' },
		{ "kernel", no_argument, NULL, 'k' },
		{ "smoke", no_argument, NULL, 's' },
		{ "list", no_argument, NULL, 'l' },
		{ "serve", no_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	enum case_set set = CASE_DEFAULT;
	int option, i, count = 0;
	char *names[MAX_CASES];
	bool serving = false;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option == 'u' || option == 'k') {
			in_kernel = option == 'k';
		} else if (option == 's' || option == 'l') {
			set = option == 's' ? CASE_SMOKE : CASE_BY_NAME;
		} else if (option == 'i') {
			serving = true;
		} else {
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? KSFT_PASS : KSFT_FAIL;
		}
	}
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_read }, NULL);
	if (serving)
		return serve();

	if (run("").type != MSG_PASS)
		errx(KSFT_FAIL, "cannot list the cases");
	for (i = 0; i < num_cases; i++)
		if (cases[i].set <= set)
			names[count++] = cases[i].text;
	if (set == CASE_BY_NAME) {
		for (i = 0; i < count; i++)
			puts(names[i]);
		return KSFT_PASS;
	}
	return optind < argc ? run_all(argv + optind, argc - optind) : run_all(names, count);
}
