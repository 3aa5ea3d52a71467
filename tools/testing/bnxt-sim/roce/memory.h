/* SPDX-License-Identifier: GPL-2.0 */
/* Page tables, keys and scatter lists: how the engine reaches the host's buffers */
#ifndef SIM_ROCE_MEMORY_H
#define SIM_ROCE_MEMORY_H

#include "engine.h"
#include "hsi/wqe.h"

#define MAX_MR_BYTES	BIT_ULL(39)

/* A page table in host memory. It is walked at each access, never cached. */
struct pages {
	struct roce *roce;
	const char *what;
	u64 root;
	u8 levels;
	u8 page_shift;
	u8 table_shift;
};

enum pages_use {
	PAGES_QUEUE,
	PAGES_CONTEXT,
	PAGES_REGION,
};

struct pages pages_by_code(struct roce *roce, const char *what, u64 root, u8 levels, u8 code);
bool pages_check(const struct pages *pages, u64 bytes, enum pages_use use);
bool pages_address(const struct pages *pages, u64 offset, u64 *addr);
bool pages_read(const struct pages *pages, u64 offset, void *buf, size_t len);
bool pages_write(const struct pages *pages, u64 offset, const void *buf, size_t len);

/* A region or a window. Its ID is the upper 24 bits of its key. */
struct key {
	struct object object;
	enum bnxt_re_key_type type;
	bool consumer_owned;
	bool valid;
	u8 tag;
	u8 access;
	u32 pd;
	u64 handle;
	u64 iova;
	u64 length;
	/* Without a root, addresses are taken as they are. */
	struct pages pages;
	/* Of a window that is valid: the region's key, where in it @iova is, and who bound it */
	u32 parent;
	u64 base;
	u32 qpn;
	/* Of a region: how many windows are bound to it */
	u32 windows;
};

static inline u32 key_index(u32 key)
{
	return key >> 8;
}

static inline bool key_is_window(const struct key *key)
{
	return key->type == BNXT_RE_KEY_WINDOW_1 || key->type == BNXT_RE_KEY_WINDOW_2B;
}

/* On whose behalf memory is accessed */
struct domain {
	struct roce *roce;
	u32 pd;
	bool reserved_lkey;
	u32 qpn;
};

/* In the order of the responder's reason codes and counters */
enum fault {
	FAULT_NONE,
	FAULT_KEY,
	FAULT_DOMAIN,
	FAULT_ACCESS,
	FAULT_RANGE,
	FAULT_BUS,
};

/* A local read needs no right. */
#define ACCESS_LOCAL_READ	0

enum fault key_check(const struct domain *domain, u32 key, u64 addr, u64 len, u8 access);
enum fault key_read(const struct domain *domain, u32 key, u64 addr, void *buf, u32 len, u8 access);
enum fault key_write(const struct domain *domain, u32 key, u64 addr, const void *buf, u32 len,
		     u8 access);
bool key_fast_register(const struct domain *domain, const struct bnxt_re_wqe_head *head,
		       const union bnxt_re_wqe_ext *ext);
bool key_bind(const struct domain *domain, const struct bnxt_re_wqe_head *head,
	      const union bnxt_re_wqe_ext *ext);
struct key *key_invalidate(const struct domain *domain, u32 key, bool remote);

struct sgl {
	unsigned int count;
	struct bnxt_re_sge sge[BNXT_RE_VARIABLE_SGES];
};

u64 sgl_length(const struct sgl *sgl);
bool sgl_check(const struct domain *domain, const struct sgl *sgl, u8 access);
bool sgl_read(const struct domain *domain, const struct sgl *sgl, u64 offset, void *buf, u32 len);
bool sgl_write(const struct domain *domain, const struct sgl *sgl, u64 offset, const void *buf,
	       u32 len);

#endif
