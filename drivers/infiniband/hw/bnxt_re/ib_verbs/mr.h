/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions */
#ifndef BNXT_RE_MR_H
#define BNXT_RE_MR_H

#include "qplib_rcfw/commands.h"

#define BNXT_RE_FAST_REG_PAGES	BNXT_RE_PTES_PER_PAGE
#define BNXT_RE_MAX_MR_SIZE	BIT_ULL(39)

/**
 * struct bnxt_re_mr - A memory region
 * @ibmr: the core's part
 * @key: its key as firmware made it. A fast registration changes only the copies in @ibmr.
 * @type: the kind of key, which firmware needs in order to free it
 * @access: the IB_ACCESS_* flags that it was registered with
 * @ticket: from a change of its rights that firmware may yet carry out
 * @mem: its pages; for a fast-registration MR, its page table; NULL for a DMA MR
 * @pages: how many entries of that page table ib_sg_to_pages() has filled
 * @max_pages: how many it may fill, or 0 if this is no fast-registration MR
 */
struct bnxt_re_mr {
	struct ib_mr ibmr;
	u32 key;
	enum bnxt_re_key_type type;
	int access;
	u32 ticket;
	struct bnxt_re_mem *mem;
	u32 pages;
	u32 max_pages;
};

#define to_bnxt_re_mr(ptr)	container_of(ptr, struct bnxt_re_mr, ibmr)

u32 bnxt_re_key_free(struct ib_pd *ibpd, enum bnxt_re_key_type type, u32 key);
int bnxt_re_mr_register(struct bnxt_re_mr *mr, u64 iova, u64 length, int access);
struct ib_mr *bnxt_re_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *bnxt_re_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				  struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *bnxt_re_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length, u64 iova,
				    int access, struct ib_pd *ibpd, struct ib_udata *udata);
struct ib_mr *bnxt_re_reg_dmabuf_mr(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova, int fd,
				    int access, struct ib_dmah *dmah,
				    struct uverbs_attr_bundle *attrs);
struct ib_mr *bnxt_re_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_pages);
int bnxt_re_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset);
int bnxt_re_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

#endif
