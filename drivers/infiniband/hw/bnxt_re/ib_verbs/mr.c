// SPDX-License-Identifier: GPL-2.0
/* Memory regions. A region's local and remote keys are one and the same. */
#include "context.h"
#include "exposure.h"
#include "mr.h"
#include "pd.h"
#include "reserve.h"

/* Returns a ticket if firmware may still have the key. */
u32 bnxt_re_key_free(struct ib_pd *ibpd, enum bnxt_re_key_type type, u32 key)
{
	return bnxt_re_pd_hold(ibpd, bnxt_re_fw_free_key(to_bnxt_re_dev(ibpd->device), type, key));
}

static int mr_register_in_two_steps(struct bnxt_re_mr *mr, const struct bnxt_re_mr_params *params,
				    struct bnxt_re_created *made)
{
	struct ib_pd *ibpd = mr->ibmr.pd;
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	int err;

	err = bnxt_re_fw_alloc_key(rdev, to_bnxt_re_pd(ibpd)->id, mr->type, 0, &made->id);
	if (err)
		return err;
	err = bnxt_re_fw_register_mr(rdev, made->id, params, &made->ticket);
	if (err)
		made->ticket = bnxt_re_key_free(ibpd, mr->type, made->id) ?: made->ticket;
	return err;
}

/*
 * Gets @mr a key for its memory, or for all memory if it has none. On an error
 * the memory is given up.
 */
int bnxt_re_mr_register(struct bnxt_re_mr *mr, u64 iova, u64 length, int access)
{
	struct bnxt_re_mr_params params = { mr->mem, iova, length, access };
	struct ib_pd *ibpd = mr->ibmr.pd;
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_created made = {};
	int err;

	if (mr->mem && rdev->caps.unified_mr)
		err = bnxt_re_fw_create_mr(rdev, to_bnxt_re_pd(ibpd)->id, mr->type, &params, &made);
	else
		err = mr_register_in_two_steps(mr, &params, &made);
	if (err)
		bnxt_re_mem_put(rdev, mr->mem, bnxt_re_pd_hold(ibpd, made.ticket));
	mr->key = made.id;
	return err;
}

/* Allocates an MR and counts it. Unless that fails, the caller must end with mr_finish(). */
static struct bnxt_re_mr *alloc_counted_mr(struct bnxt_re_dev *rdev, bool user)
{
	struct bnxt_re_mr *mr = kzalloc_obj(*mr);

	if (mr && !bnxt_re_key_claim(rdev, BNXT_RE_GAUGE_MR, user))
		return mr;
	kfree(mr);
	return NULL;
}

static struct ib_mr *mr_finish(struct bnxt_re_dev *rdev, struct bnxt_re_mr *mr, int err)
{
	if (err) {
		bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_MR);
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->key;
	mr->ibmr.rkey = mr->key;
	bnxt_re_gauge_mark(rdev, BNXT_RE_GAUGE_MR);
	return &mr->ibmr;
}

/* Takes over @mem, which is NULL for a DMA MR, and may be an error. */
static struct ib_mr *new_mr(struct ib_pd *ibpd, struct bnxt_re_mem *mem, u64 iova, u64 length,
			    int access)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_mr *mr;

	if (IS_ERR(mem))
		return ERR_CAST(mem);
	mr = alloc_counted_mr(rdev, mem);
	if (!mr) {
		bnxt_re_mem_put(rdev, mem, BNXT_RE_UNUSED);
		return ERR_PTR(-ENOMEM);
	}
	mr->ibmr.pd = ibpd;
	mr->ibmr.iova = iova;
	mr->ibmr.length = length;
	mr->access = access;
	mr->mem = mem;
	mr->type = mem ? BNXT_RE_KEY_MR : BNXT_RE_KEY_PHYS_MR;
	return mr_finish(rdev, mr, bnxt_re_mr_register(mr, iova, length, access));
}

struct ib_mr *bnxt_re_get_dma_mr(struct ib_pd *ibpd, int access)
{
	return new_mr(ibpd, NULL, 0, U64_MAX, access);
}

static struct ib_mr *new_user_mr(struct ib_pd *ibpd, struct ib_umem *umem, u64 iova, u64 length,
				 int access)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);

	return new_mr(ibpd, bnxt_re_mem_user_region(rdev, umem, iova), iova, length, access);
}

/* @dmah is always NULL, as the driver offers no way to make a DMA handle. */
struct ib_mr *bnxt_re_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				  struct ib_dmah *dmah, struct ib_udata *udata)
{
	int err = length > BNXT_RE_MAX_MR_SIZE ? -EINVAL : ib_no_udata_io(udata);

	if (err)
		return ERR_PTR(err);
	bnxt_re_udata_done(udata);
	return new_user_mr(ibpd, ib_umem_get_va(ibpd->device, start, length, access), iova, length,
			   access);
}

/* After an error the key may be without its memory. */
static int mr_change_rights(struct bnxt_re_mr *mr, int access)
{
	struct bnxt_re_mr_params params = { mr->mem, mr->ibmr.iova, mr->ibmr.length, access };
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(mr->ibmr.device);
	int err;

	if (mr->ticket || (ib_access_writable(access) && !mr->mem->umem->writable))
		return -EOPNOTSUPP;
	/* If the registration times out, the region may yet come to allow binds. */
	mr->access |= access & IB_ACCESS_MW_BIND;
	err = bnxt_re_fw_deregister_mr(rdev, mr->key) ?:
	      bnxt_re_fw_register_mr(rdev, mr->key, &params, &mr->ticket);
	if (!err)
		mr->access = access;
	return err;
}

/*
 * Programs expect a key to outlast a change of rights. For any other change, or if that fails, this
 * makes a new region with a new key, and leaves it to the core to free the old one.
 */
struct ib_mr *bnxt_re_rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length, u64 iova,
				    int access, struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_mr *old = to_bnxt_re_mr(ibmr);
	const struct ib_umem *umem = old->mem->umem;

	if (umem->is_dmabuf)
		return ERR_PTR(-EOPNOTSUPP);
	/* The core would not notice if a window kept the old region, and its rights, alive. */
	if ((old->access & IB_ACCESS_MW_BIND) && READ_ONCE(to_bnxt_re_pd(ibmr->pd)->windows))
		return ERR_PTR(-EBUSY);
	if (flags == IB_MR_REREG_ACCESS && !mr_change_rights(old, access))
		return NULL;
	if (!(flags & IB_MR_REREG_TRANS)) {
		/* The range is pinned anew, so in another process it would be other memory. */
		if (umem->owning_mm != current->mm)
			return ERR_PTR(-EINVAL);
		start = umem->address;
		length = ibmr->length;
		iova = ibmr->iova;
	}
	return bnxt_re_reg_user_mr(ibpd, start, length, iova,
				   flags & IB_MR_REREG_ACCESS ? access : old->access, NULL, udata);
}

struct ib_mr *bnxt_re_reg_dmabuf_mr(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova, int fd,
				    int access, struct ib_dmah *dmah,
				    struct uverbs_attr_bundle *attrs)
{
	struct ib_umem_dmabuf *dmabuf;

	if (length > BNXT_RE_MAX_MR_SIZE)
		return ERR_PTR(-EINVAL);
	dmabuf = ib_umem_dmabuf_get_pinned(ibpd->device, offset, length, fd, access);
	if (IS_ERR(dmabuf))
		return ERR_CAST(dmabuf);
	return new_user_mr(ibpd, &dmabuf->umem, iova, length, access);
}

struct ib_mr *bnxt_re_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_pages)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);
	struct bnxt_re_mr *mr;
	int err = -ENOMEM;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > BNXT_RE_FAST_REG_PAGES)
		return ERR_PTR(-EINVAL);
	mr = alloc_counted_mr(rdev, false);
	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->type = BNXT_RE_KEY_PHYS_MR;
	mr->max_pages = max_pages;
	mr->mem = bnxt_re_mem_alloc(rdev, BNXT_RE_PAGE_SIZE, BNXT_RE_MEM_CONTIGUOUS);
	if (mr->mem)
		err = bnxt_re_fw_alloc_key(rdev, to_bnxt_re_pd(ibpd)->id, mr->type,
					   BNXT_RE_KEY_CONSUMER_OWNED, &mr->key);
	if (err)
		bnxt_re_mem_put(rdev, mr->mem, BNXT_RE_UNUSED);
	return mr_finish(rdev, mr, err);
}

static int mr_set_page(struct ib_mr *ibmr, u64 address)
{
	struct bnxt_re_mr *mr = to_bnxt_re_mr(ibmr);
	__le64 *table = mr->mem->data.only.va;

	if (unlikely(mr->pages == mr->max_pages))
		return -ENOMEM;
	table[mr->pages++] = cpu_to_le64(address | BNXT_RE_PTE_VALID);
	return 0;
}

/*
 * Most I/O comes in whole pages, which need none of ib_sg_to_pages()'s care for gaps and offsets,
 * nor its indirect call for each page. Returns false for any other list.
 */
static bool mr_map_whole_pages(struct bnxt_re_mr *mr, struct scatterlist *list, int count)
{
	__le64 *table = mr->mem->data.only.va, *next = table, *end = table + mr->max_pages;
	u64 page_size = mr->ibmr.page_size;
	struct scatterlist *sg;
	int i;

	for_each_sg(list, sg, count, i) {
		u64 address = sg_dma_address(sg), length = sg_dma_len(sg);

		if (!length || !IS_ALIGNED(address | length, page_size))
			return false;
		for (; length; length -= page_size, address += page_size) {
			if (next == end)
				return false;
			*next++ = cpu_to_le64(address | BNXT_RE_PTE_VALID);
		}
	}
	mr->ibmr.iova = sg_dma_address(list);
	mr->ibmr.length = (next - table) * page_size;
	return true;
}

int bnxt_re_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset)
{
	struct bnxt_re_mr *mr = to_bnxt_re_mr(ibmr);

	if (unlikely(!mr->max_pages || !(ibmr->page_size & BNXT_RE_MR_PAGE_SIZES)))
		return -EINVAL;
	if (count > 0 && !(offset && *offset) && mr_map_whole_pages(mr, sg, count))
		return count;
	mr->pages = 0;
	return ib_sg_to_pages(ibmr, sg, count, offset, mr_set_page);
}

/*
 * Firmware refuses to free a region that a window is bound to, which only it knows. That is no
 * fault, and the region stays in use. Otherwise @ticket is as from bnxt_re_key_free().
 */
static int mr_free_bindable(struct bnxt_re_mr *mr, u32 *ticket)
{
	struct bnxt_re_pd *pd = to_bnxt_re_pd(mr->ibmr.pd);
	int err;

	guard(mutex)(&pd->window_lock);
	if (!pd->windows) {
		*ticket = bnxt_re_key_free(&pd->ibpd, mr->type, mr->key);
		return 0;
	}
	err = bnxt_re_fw_try_free_key(to_bnxt_re_dev(pd->ibpd.device), mr->type, mr->key, ticket);
	bnxt_re_pd_hold(&pd->ibpd, *ticket);
	return err;
}

int bnxt_re_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibmr->device);
	struct bnxt_re_mr *mr = to_bnxt_re_mr(ibmr);
	int err = ib_no_udata_io(udata);
	u32 ticket;

	if (err)
		return err;
	if (mr->access & IB_ACCESS_MW_BIND)
		err = mr_free_bindable(mr, &ticket);
	else
		ticket = bnxt_re_key_free(ibmr->pd, mr->type, mr->key);
	if (err)
		return err;
	/* A kernel consumer frees a physical key's pages itself, so the driver can't keep them. */
	if (unlikely(ticket) && mr->type == BNXT_RE_KEY_PHYS_MR)
		bnxt_re_contain_key(ibmr->pd, ticket);
	bnxt_re_mem_put(rdev, mr->mem, ticket ?: mr->ticket);
	bnxt_re_gauge_down(rdev, BNXT_RE_GAUGE_MR);
	kfree(mr);
	return 0;
}
