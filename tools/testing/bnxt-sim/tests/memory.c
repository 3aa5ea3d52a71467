// SPDX-License-Identifier: GPL-2.0
/* The host's memory, which is handed out once and in order, and page tables in it */
#include <sys/mman.h>
#include <unistd.h>

#include "dma.h"
#include "host.h"

#define MEMORY_BYTES	(4 << 20)
#define MEMORY_BASE	BIT_ULL(32)

static u8 *memory;
static size_t used;

void memory_start(void)
{
	int fd = memfd_create("memory", MFD_CLOEXEC);

	if (fd < 0 || ftruncate(fd, MEMORY_BYTES))
		g_error("can't make the host's memory");
	memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED || dma_map(host.nic, MEMORY_BASE, MEMORY_BYTES, fd, 0, true) ||
	    dma_map(host.nic, READ_ONLY, PAGE, fd, 0, false))
		g_error("can't map the host's memory");
	close(fd);
	used = PAGE;
}

void memory_stop(void)
{
	munmap(memory, MEMORY_BYTES);
}

static size_t count_pages(size_t bytes)
{
	return (bytes + PAGE - 1) / PAGE;
}

/* Whole pages of zeroes */
struct area memory_alloc(size_t bytes)
{
	struct area area = { memory + used, MEMORY_BASE + used };

	used += count_pages(bytes) * PAGE;
	g_assert(used <= MEMORY_BYTES);
	return area;
}

struct area memory_alloc_paged(size_t bytes, enum table_flags flags)
{
	size_t pages = count_pages(bytes);
	struct area area = memory_alloc(bytes), table = memory_alloc(pages * sizeof(u64));
	u64 *entries = table.data;

	for (size_t i = 0; i < pages; i++)
		entries[i] = (area.addr + i * PAGE) | (flags == FLAGS_NONE ? 0 : BNXT_RE_PTE_VALID);
	if (flags == FLAGS_QUEUE)
		entries[pages - 1] |= BNXT_RE_PTE_LAST;
	if (flags == FLAGS_QUEUE && pages > 1)
		entries[pages - 2] |= BNXT_RE_PTE_NEXT_TO_LAST;

	host_spoil(PART_PAGES, area.data, bytes);
	host_spoil(PART_TABLE, entries, PAGE);
	area.table = table.addr;
	return area;
}

/* Put a second level above a table of one page, and return its address. */
u64 memory_directory(u64 table)
{
	struct area directory = memory_alloc(PAGE);

	*(u64 *)directory.data = table | BNXT_RE_PTE_VALID;
	host_spoil(PART_DIRECTORY, directory.data, PAGE);
	return directory.addr;
}
