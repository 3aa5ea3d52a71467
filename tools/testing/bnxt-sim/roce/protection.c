// SPDX-License-Identifier: GPL-2.0
/* Access to host memory through keys and scatter lists */
#include "memory.h"

#define ACCESS_REMOTE	(BNXT_RE_ACCESS_REMOTE_READ | BNXT_RE_ACCESS_REMOTE_WRITE | \
			 BNXT_RE_ACCESS_REMOTE_ATOMIC)

/*
 * Find the region behind an access, which is NULL for the reserved key. A window also turns @addr
 * into the region's address.
 */
static enum fault resolve(const struct domain *domain, u32 value, u64 *addr, u64 len, u8 access,
			  const struct key **region)
{
	const struct key *key = object_find(domain->roce, KIND_KEY, key_index(value));

	*region = key;
	if (value == BNXT_RE_RESERVED_LKEY)
		return domain->reserved_lkey && !(access & ~BNXT_RE_ACCESS_LOCAL_WRITE) ?
		       FAULT_NONE : FAULT_KEY;
	if (!key || !key->valid || key->tag != (u8)value)
		return FAULT_KEY;

	if (key_is_window(key) && !(access & ACCESS_REMOTE))
		return FAULT_KEY;
	if (key->pd != domain->pd ||
	    (key->type == BNXT_RE_KEY_WINDOW_2B && key->qpn != domain->qpn))
		return FAULT_DOMAIN;
	if ((key->access & access) != access)
		return FAULT_ACCESS;
	if (*addr < key->iova || len > key->length || *addr - key->iova > key->length - len)
		return FAULT_RANGE;
	if (!key_is_window(key))
		return FAULT_NONE;
	*addr += key->base - key->iova;
	return resolve(domain, key->parent, addr, len, BNXT_RE_ACCESS_BIND, region);
}

enum fault key_check(const struct domain *domain, u32 key, u64 addr, u64 len, u8 access)
{
	const struct key *region;

	return resolve(domain, key, &addr, len, access, &region);
}

static enum fault transfer(const struct domain *domain, u32 key, u64 addr, void *buf, u32 len,
			   u8 access, bool write)
{
	struct nic *nic = domain->roce->nic;
	const struct key *region;
	enum fault fault;
	u64 offset;
	bool done;

	if (!len)
		return FAULT_NONE;
	fault = resolve(domain, key, &addr, len, access, &region);
	if (fault)
		return fault;

	if (!region || !region->pages.root) {
		done = write ? dma_write(nic, addr, buf, len, "buffer") :
			       dma_read(nic, addr, buf, len, "buffer");
	} else {
		offset = addr - region->iova + region->iova % BIT_ULL(region->pages.page_shift);
		done = write ? pages_write(&region->pages, offset, buf, len) :
			       pages_read(&region->pages, offset, buf, len);
	}
	return done ? FAULT_NONE : FAULT_BUS;
}

enum fault key_read(const struct domain *domain, u32 key, u64 addr, void *buf, u32 len, u8 access)
{
	return transfer(domain, key, addr, buf, len, access, false);
}

enum fault key_write(const struct domain *domain, u32 key, u64 addr, const void *buf, u32 len,
		     u8 access)
{
	return transfer(domain, key, addr, (void *)buf, len, access, true);
}

u64 sgl_length(const struct sgl *sgl)
{
	u64 length = 0;

	for (unsigned int i = 0; i < sgl->count; i++)
		length += sgl->sge[i].length;
	return length;
}

/* The key and address of an empty entry may be anything. */
bool sgl_check(const struct domain *domain, const struct sgl *sgl, u8 access)
{
	for (const struct bnxt_re_sge *sge = sgl->sge; sge < sgl->sge + sgl->count; sge++)
		if (sge->length && key_check(domain, sge->key, sge->addr, sge->length, access))
			return false;
	return true;
}

/* Move @len bytes from @offset of the list on. Nothing moves unless all of them may. */
static bool sgl_transfer(const struct domain *domain, const struct sgl *sgl, u64 offset, u8 *buf,
			 u32 len, bool write)
{
	u8 access = write ? BNXT_RE_ACCESS_LOCAL_WRITE : ACCESS_LOCAL_READ;
	struct sgl part = {};

	for (unsigned int i = 0; i < sgl->count && len; i++) {
		struct bnxt_re_sge sge = sgl->sge[i];
		u32 skip = MIN(offset, sge.length);

		offset -= skip;
		sge.addr += skip;
		sge.length = MIN(sge.length - skip, len);
		len -= sge.length;
		part.sge[part.count++] = sge;
	}
	if (len || !sgl_check(domain, &part, access))
		return false;

	for (const struct bnxt_re_sge *sge = part.sge; sge < part.sge + part.count; sge++) {
		if (transfer(domain, sge->key, sge->addr, buf, sge->length, access, write))
			return false;
		buf += sge->length;
	}
	return true;
}

bool sgl_read(const struct domain *domain, const struct sgl *sgl, u64 offset, void *buf, u32 len)
{
	return sgl_transfer(domain, sgl, offset, buf, len, false);
}

bool sgl_write(const struct domain *domain, const struct sgl *sgl, u64 offset, const void *buf,
	       u32 len)
{
	return sgl_transfer(domain, sgl, offset, (void *)buf, len, true);
}
