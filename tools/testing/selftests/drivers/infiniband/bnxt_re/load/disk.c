// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to an NVMe namespace, which is connected anew whenever its controller has gone. A block
 * is read and checked before it is written again, so every acknowledged write is. One that was not
 * acknowledged may have happened or not, but not in part.
 */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "load.h"

#define BLOCK		4096
#define WRITERS		2
#define BLOCKS_EACH	64
#define BLOCKS		(WRITERS * BLOCKS_EACH)
/* One block travels in the command; the target reads more than that itself. */
#define LONGEST_RUN	8

enum { ARG_NQN, ARG_OPTIONS, ARG_HOST_READY, ARG_TARGET_READY, ARG_TARGET_FILE, ARGS };

/* Of each block: the last write that was acknowledged, and the last that was tried */
static struct version {
	uint32_t acknowledged;
	uint32_t tried;
} *ledger;

static int disk;

static uint64_t stamp_of(size_t block, uint32_t version)
{
	return version ? (uint64_t)(block + 1) << 32 | version : 0;
}

static void check(size_t block, const void *data)
{
	uint32_t found = *(const uint64_t *)data;

	if (!holds(data, BLOCK, stamp_of(block, found)))
		errx(EXIT_WRONG, "block %zu is corrupt", block);
	if (found < ledger[block].acknowledged || found > ledger[block].tried)
		errx(EXIT_WRONG, "block %zu holds write %u, but %u was acknowledged", block, found,
		     ledger[block].acknowledged);
}

static void rewrite(char *data, size_t first, size_t count)
{
	ssize_t size = count * BLOCK;

	/* A read that claims success without bringing anything must not pass. */
	memset(data, 0xee, size);
	if (pread(disk, data, size, first * BLOCK) != size)
		_exit(EXIT_CUT_OFF);
	for (size_t i = 0; i < count; i++) {
		check(first + i, data + i * BLOCK);
		fill(data + i * BLOCK, BLOCK, stamp_of(first + i, ++ledger[first + i].tried));
	}
	if (pwrite(disk, data, size, first * BLOCK) != size)
		_exit(EXIT_CUT_OFF);
	for (size_t i = first; i < first + count; i++)
		ledger[i].acknowledged = ledger[i].tried;
}

static void *write_forever(void *number)
{
	char *data = aligned_alloc(BLOCK, LONGEST_RUN * BLOCK);
	size_t base = (size_t)number * BLOCKS_EACH;
	unsigned int seed = base + ledger[base].tried;

	if (!data)
		err(EXIT_WRONG, "aligned_alloc");
	for (;;) {
		size_t count = rand_r(&seed) % 2 ? 1 : 1 + rand_r(&seed) % LONGEST_RUN;

		rewrite(data, base + rand_r(&seed) % (BLOCKS_EACH - count + 1), count);
		round_done();
	}
}

/* @path is the file that names a block device's subsystem. */
static int open_if_ours(const char *path, const char *nqn)
{
	char name[NAME_MAX + 1], found[NAME_MAX + 1] = "", node[PATH_MAX];
	FILE *file = fopen(path, "r");
	bool ours = file && fscanf(file, "%255s", found) == 1 && !strcmp(found, nqn);

	if (file)
		fclose(file);
	if (!ours || sscanf(path, "/sys/block/%255[^/]", name) != 1)
		return -1;
	snprintf(node, sizeof(node), "/dev/%s", name);
	return open(node, O_RDWR | O_DIRECT);
}

static int open_disk(const char *nqn)
{
	glob_t paths;
	int fd = -1;

	if (glob("/sys/block/nvme*/device/subsysnqn", 0, NULL, &paths))
		return -1;
	for (size_t i = 0; fd < 0 && i < paths.gl_pathc; i++)
		fd = open_if_ours(paths.gl_pathv[i], nqn);
	globfree(&paths);
	return fd;
}

/*
 * This fails if there is a controller already. nvme-rdma doesn't notice a device's removal while it
 * connects, and both then wait for ever, so it is tried only while both devices are there.
 */
static void try_to_connect(char **argv)
{
	int fd;

	if (access(argv[ARG_HOST_READY], F_OK) || access(argv[ARG_TARGET_READY], F_OK))
		return;
	fd = open("/dev/nvme-fabrics", O_RDWR);
	if (fd < 0)
		err(EXIT_WRONG, "/dev/nvme-fabrics");
	dprintf(fd, "nqn=%s,%s", argv[ARG_NQN], argv[ARG_OPTIONS]);
}

static void session(char **argv)
{
	pthread_t thread;

	disk = open_disk(argv[ARG_NQN]);
	if (disk < 0) {
		try_to_connect(argv);
		_exit(EXIT_CUT_OFF);
	}
	session_started();
	for (size_t number = 1; number < WRITERS; number++)
		if (pthread_create(&thread, NULL, write_forever, (void *)number))
			errx(EXIT_WRONG, "cannot start a thread");
	write_forever(0);
}

static void prepare(char **argv)
{
	ledger = lasting(BLOCKS * sizeof(*ledger));
}

/* What the target has stored, without RDMA in between */
static void verify(char **argv)
{
	int fd = open(argv[ARG_TARGET_FILE], O_RDONLY);
	uint64_t data[BLOCK / sizeof(uint64_t)];

	for (size_t block = 0; block < BLOCKS; block++) {
		if (read(fd, data, BLOCK) != BLOCK)
			err(EXIT_WRONG, "%s", argv[ARG_TARGET_FILE]);
		check(block, data);
	}
}

const struct load disk_load = { "disk", ARGS, prepare, session, verify };
