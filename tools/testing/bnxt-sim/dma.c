// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "check.h"
#include "dma.h"
#include "pci.h"

/*
 * A file that holds guest memory. It is mapped once and whole, because an
 * IOMMU has QEMU announce it page by page.
 */
struct backing {
	dev_t dev;
	ino_t ino;
	uint8_t *host;
	size_t size;
};

struct mapping {
	uint64_t addr;
	uint64_t size;
	uint8_t *host;
	bool writable;
};

struct dma {
	GPtrArray *backings;
	/* Mappings do not overlap, so each is its own key. */
	GTree *mappings;
	struct mapping *recent;
};

/* Ranges that overlap are equal. */
static int compare_ranges(gconstpointer left, gconstpointer right, gpointer unused)
{
	const struct mapping *a = left, *b = right;

	if (a->addr < b->addr)
		return b->addr - a->addr < a->size ? 0 : -1;
	return a->addr - b->addr < b->size ? 0 : 1;
}

static struct mapping *find_overlap(struct dma *dma, uint64_t addr, uint64_t size)
{
	struct mapping key = { .addr = addr, .size = size };

	return g_tree_lookup(dma->mappings, &key);
}

/* Returns where @addr is, and cuts @len down to what is contiguous there. */
static uint8_t *translate(struct dma *dma, uint64_t addr, size_t *len, bool write)
{
	struct mapping *map = dma->recent;

	if (!map || addr - map->addr >= map->size)
		map = find_overlap(dma, addr, 1);
	if (!map || (write && !map->writable))
		return NULL;

	dma->recent = map;
	*len = MIN(*len, map->size - (addr - map->addr));
	return map->host + (addr - map->addr);
}

bool dma_is_mapped(struct nic *nic, uint64_t addr, size_t len, bool write)
{
	for (size_t done = 0, part; done < len; done += part) {
		part = len - done;
		if (!translate(nic->dma, addr + done, &part, write))
			return false;
	}
	return true;
}

static bool may_access(struct nic *nic, uint64_t addr, size_t len, bool write, const char *what)
{
	/* Switching bus mastering off is the proper way to silence a function. */
	if (!pci_is_bus_master(nic))
		return false;

	return check(nic, dma_is_mapped(nic, addr, len, write), "dma-unmapped",
		     "%s %zu bytes at %#" PRIx64 " (%s)", write ? "writing" : "reading", len, addr,
		     what);
}

bool dma_read(struct nic *nic, uint64_t addr, void *buf, size_t len, const char *what)
{
	if (!may_access(nic, addr, len, false, what)) {
		memset(buf, 0, len);
		return false;
	}

	for (size_t done = 0, part; done < len; done += part) {
		const uint8_t *host;

		part = len - done;
		host = translate(nic->dma, addr + done, &part, false);
		memcpy((uint8_t *)buf + done, host, part);
	}
	return true;
}

static void copy_out(struct dma *dma, uint64_t addr, const uint8_t *buf, size_t len)
{
	/* PCIe keeps writes in order, and guest CPUs are watching. */
	__atomic_thread_fence(__ATOMIC_RELEASE);

	for (size_t done = 0, part; done < len; done += part) {
		uint8_t *host;

		part = len - done;
		host = translate(dma, addr + done, &part, true);
		memcpy(host, buf + done, part);
	}
}

bool dma_write(struct nic *nic, uint64_t addr, const void *buf, size_t len, const char *what)
{
	if (!may_access(nic, addr, len, true, what))
		return false;

	copy_out(nic->dma, addr, buf, len);
	return true;
}

/* One store: memcpy() may write a byte twice, and undo the guest's answer to the first. */
static void store_word(struct dma *dma, uint64_t addr, const uint8_t *bytes)
{
	uint32_t word;
	size_t len = sizeof(word);

	if (addr % sizeof(word)) {
		copy_out(dma, addr, bytes, len);
		return;
	}
	memcpy(&word, bytes, len);
	__atomic_store_n((uint32_t *)translate(dma, addr, &len, true), word, __ATOMIC_RELEASE);
}

bool dma_publish(struct nic *nic, uint64_t addr, const void *buf, size_t len,
		 size_t valid_offset, const char *what)
{
	size_t after = valid_offset + sizeof(uint32_t);
	const uint8_t *bytes = buf;

	g_assert(after <= len);
	if (!may_access(nic, addr, len, true, what))
		return false;

	copy_out(nic->dma, addr, bytes, valid_offset);
	copy_out(nic->dma, addr + after, bytes + after, len - after);
	store_word(nic->dma, addr + valid_offset, bytes + valid_offset);
	return true;
}

static struct backing *get_backing(struct dma *dma, int fd)
{
	struct backing *backing;
	struct stat st;
	void *host;

	if (fstat(fd, &st))
		return NULL;

	for (unsigned int i = 0; i < dma->backings->len; i++) {
		backing = dma->backings->pdata[i];
		if (backing->dev == st.st_dev && backing->ino == st.st_ino)
			return backing;
	}

	host = mmap(NULL, st.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (host == MAP_FAILED)
		return NULL;

	backing = g_new(struct backing, 1);
	*backing = (struct backing){ st.st_dev, st.st_ino, host, st.st_size };
	g_ptr_array_add(dma->backings, backing);
	return backing;
}

static void free_backing(gpointer data)
{
	struct backing *backing = data;

	munmap(backing->host, backing->size);
	g_free(backing);
}

static void insert(struct dma *dma, uint64_t addr, uint64_t size, uint8_t *host, bool writable)
{
	struct mapping *map = g_new(struct mapping, 1);

	*map = (struct mapping){ addr, size, host, writable };
	g_tree_insert(dma->mappings, map, map);
}

/* Returns 0 or a negative errno. */
int dma_map(struct nic *nic, uint64_t addr, uint64_t size, int fd, uint64_t offset,
	    bool writable)
{
	struct backing *backing = get_backing(nic->dma, fd);

	if (!backing)
		return -errno;
	if (!size || offset > backing->size || size > backing->size - offset)
		return -EINVAL;
	if (find_overlap(nic->dma, addr, size))
		return -EEXIST;

	insert(nic->dma, addr, size, backing->host + offset, writable);
	return 0;
}

void dma_unmap(struct nic *nic, uint64_t addr, uint64_t size)
{
	uint64_t end = addr + MIN(size, UINT64_MAX - addr);
	struct dma *dma = nic->dma;
	struct mapping *map;

	dma->recent = NULL;
	while (size && (map = find_overlap(dma, addr, end - addr))) {
		struct mapping old = *map;

		g_tree_remove(dma->mappings, map);
		if (old.addr < addr)
			insert(dma, old.addr, addr - old.addr, old.host, old.writable);
		if (old.addr + old.size > end)
			insert(dma, end, old.addr + old.size - end, old.host + (end - old.addr),
			       old.writable);
	}
}

void dma_init(struct nic *nic)
{
	nic->dma = g_new0(struct dma, 1);
	nic->dma->backings = g_ptr_array_new_with_free_func(free_backing);
	nic->dma->mappings = g_tree_new_full(compare_ranges, NULL, g_free, NULL);
}

void dma_free(struct nic *nic)
{
	g_tree_unref(nic->dma->mappings);
	g_ptr_array_unref(nic->dma->backings);
	g_free(nic->dma);
}
