// SPDX-License-Identifier: GPL-2.0
/* nicctl: steer bnxt-sim from inside the guest. control.c describes the protocol. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHANNEL		"/dev/nicctl"
#define TIMEOUT_S	60
#define RETRY_US	5000
#define MAX_REQUEST	32768

static void on_timeout(int signal)
{
	static const char message[] = "nicctl: the model does not answer\n";

	_exit(write(STDERR_FILENO, message, sizeof(message) - 1) < 0 ? 2 : 1);
}

/* Only one process at a time can have a virtio-serial port open. */
static int open_channel(void)
{
	int fd;

	while ((fd = open(CHANNEL, O_RDWR)) < 0) {
		if (errno != EBUSY)
			err(1, "%s (nicctl works only in the test guest)", CHANNEL);
		usleep(RETRY_US);
	}
	return fd;
}

/* The model can't know what the guest calls an interface, so it is given the PCI address. */
static const char *name_for_model(const char *device)
{
	static char target[PATH_MAX];
	char path[PATH_MAX];
	ssize_t len;

	snprintf(path, sizeof(path), "/sys/class/net/%s/device", device);
	len = readlink(path, target, sizeof(target) - 1);
	if (len < 0)
		return device;
	target[len] = '\0';
	return basename(target);
}

static void send_request(int fd, const char *tag, char **words)
{
	static char request[MAX_REQUEST];
	char *end = stpcpy(request, tag);

	for (bool is_device = true; *words; is_device = !strcmp(*words++, ",")) {
		const char *word = is_device ? name_for_model(*words) : *words;

		if (!*word || strpbrk(word, "\n "))
			errx(1, "'%s' is not one word", word);
		if (end + strlen(word) + 2 > request + sizeof(request))
			errx(1, "too many arguments");
		*end++ = ' ';
		end = stpcpy(end, word);
	}
	*end++ = '\n';

	if (write(fd, request, end - request) != end - request)
		err(1, "%s", CHANNEL);
}

/* Returns what follows @word and a space, or NULL. */
static const char *after(const char *line, const char *word)
{
	size_t len = strlen(word);

	return !strncmp(line, word, len) && line[len] == ' ' ? line + len + 1 : NULL;
}

static int print_reply(FILE *channel, const char *tag)
{
	char line[1024];

	while (fgets(line, sizeof(line), channel)) {
		const char *rest = after(line, tag);

		if (!rest)
			continue;
		if (after(rest, "exit"))
			return atoi(after(rest, "exit"));
		if (after(rest, "out"))
			fputs(after(rest, "out"), stdout);
		else if (after(rest, "err"))
			fprintf(stderr, "nicctl: %s", after(rest, "err"));
	}
	errx(1, "the model is not connected");
}

int main(int argc, char **argv)
{
	FILE *channel;
	char tag[16];

	signal(SIGALRM, on_timeout);
	alarm(TIMEOUT_S);

	channel = fdopen(open_channel(), "r");
	if (!channel)
		err(1, "%s", CHANNEL);

	snprintf(tag, sizeof(tag), "%d", getpid());
	send_request(fileno(channel), tag, argv + 1);
	return print_reply(channel, tag);
}
