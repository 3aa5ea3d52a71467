// SPDX-License-Identifier: GPL-2.0
/* User contexts, and every page that one can map */
#include "context.h"
#include "hsi/cqe.h"
#include "qplib_res/pacing.h"
#include "reserve.h"

static void mmap_release(struct bnxt_re_dev *rdev, struct bnxt_re_mmap *map)
{
	if (map->page)
		put_page(map->page);
	if (map->dpi)
		ida_free(&rdev->user_dbs, map->dpi);
	kfree(map);
}

void bnxt_re_mmap_free(struct rdma_user_mmap_entry *entry)
{
	mmap_release(to_bnxt_re_dev(entry->ucontext->device),
		     container_of(entry, struct bnxt_re_mmap, entry));
}

static int mmap_fill(struct bnxt_re_dev *rdev, struct bnxt_re_mmap *map, struct page *page)
{
	int dpi;

	switch (map->kind) {
	case BNXT_RE_MMAP_SHARED:
	case BNXT_RE_MMAP_READ_ONLY:
		if (page)
			get_page(page);
		map->page = page ?: alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
		return map->page ? 0 : -ENOMEM;
	case BNXT_RE_MMAP_DOORBELL:
	case BNXT_RE_MMAP_PUSH:
		dpi = bnxt_re_number_alloc(rdev, BNXT_RE_NUMBER_DPI, true);
		map->dpi = max(dpi, 0);
		return min(dpi, 0);
	default:
		return 0;
	}
}

/* Offers a page for mmap(). The kinds that map memory use @page, or a new page if it is NULL. */
struct bnxt_re_mmap *bnxt_re_mmap_new(struct bnxt_re_context *ctx, enum bnxt_re_mmap_kind kind,
				      struct page *page)
{
	struct bnxt_re_mmap *map = kzalloc_obj(*map, GFP_KERNEL_ACCOUNT);
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ctx->ibctx.device);
	int err;

	if (!map)
		return ERR_PTR(-ENOMEM);
	map->kind = kind;
	/* The provider expects the shared page at offset 0. */
	err = mmap_fill(rdev, map, page) ?:
	      rdma_user_mmap_entry_insert_range(&ctx->ibctx, &map->entry, PAGE_SIZE, 0,
						kind == BNXT_RE_MMAP_SHARED ? 0 : U32_MAX);
	if (err) {
		mmap_release(rdev, map);
		return ERR_PTR(err);
	}
	return map;
}

static int mmap_insert_io(struct bnxt_re_mmap *map, struct vm_area_struct *vma, phys_addr_t address,
			  pgprot_t prot)
{
	return rdma_user_mmap_io(map->entry.ucontext, vma, PHYS_PFN(address), PAGE_SIZE, prot,
				 &map->entry);
}

static int mmap_insert(struct bnxt_re_mmap *map, struct vm_area_struct *vma)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(map->entry.ucontext->device);

	switch (map->kind) {
	case BNXT_RE_MMAP_READ_ONLY:
		if (vma->vm_flags & VM_WRITE)
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE);
		fallthrough;
	case BNXT_RE_MMAP_SHARED:
		return vm_insert_page(vma, vma->vm_start, map->page);
	case BNXT_RE_MMAP_DOORBELL:
		return mmap_insert_io(map, vma, bnxt_re_dpi_address(rdev, map->dpi),
				      pgprot_noncached(vma->vm_page_prot));
	case BNXT_RE_MMAP_PUSH:
		return mmap_insert_io(map, vma, bnxt_re_dpi_address(rdev, map->dpi),
				      pgprot_writecombine(vma->vm_page_prot));
	default:
		/*
		 * The provider asks to write here and gives up if refused, but only
		 * ever reads. The page holds other registers, so reading is all it gets.
		 */
		vm_flags_mod(vma, VM_READ, VM_WRITE | VM_MAYWRITE);
		return mmap_insert_io(map, vma, bnxt_re_pacing_address(rdev->pacing),
				      pgprot_noncached(vm_get_page_prot(vma->vm_flags)));
	}
}

int bnxt_re_mmap(struct ib_ucontext *ibctx, struct vm_area_struct *vma)
{
	struct rdma_user_mmap_entry *entry = rdma_user_mmap_entry_get(ibctx, vma);
	int err;

	if (!entry)
		return -EINVAL;
	err = mmap_insert(container_of(entry, struct bnxt_re_mmap, entry), vma);
	rdma_user_mmap_entry_put(entry);
	return err;
}

/*
 * Returns the context's doorbell page. It is allocated with the first PD or CQ, not with the
 * context, so that tools can still open and query a device whose doorbell pages have run out.
 */
struct bnxt_re_mmap *bnxt_re_context_doorbell(struct bnxt_re_context *ctx)
{
	struct bnxt_re_mmap *map;

	guard(mutex)(&ctx->lock);
	map = ctx->doorbell ?: bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_DOORBELL, NULL);
	if (!IS_ERR(map))
		ctx->doorbell = map;
	return map;
}

/* bnxt_re_doorbell_hold() for a CQ or an SRQ, which always uses its context's doorbell page */
void bnxt_re_context_hold(struct ib_udata *udata, u32 ticket)
{
	if (udata && ticket)
		bnxt_re_doorbell_hold(bnxt_re_context_of(udata)->doorbell, ticket);
}

/*
 * Allocates the page from which a process reads a queue's toggle (see struct bnxt_re_source). The
 * provider reads byte 0 of whatever it maps, so each queue needs a whole page.
 */
int bnxt_re_toggle_alloc(struct bnxt_re_context *ctx, struct bnxt_re_source *source)
{
	struct bnxt_re_mmap *map;

	if (!to_bnxt_re_dev(ctx->ibctx.device)->caps.toggles)
		return 0;
	map = bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_READ_ONLY, NULL);
	if (IS_ERR(map))
		return PTR_ERR(map);
	source->toggle_map = map;
	source->user_toggle = page_address(map->page);
	return 0;
}

static struct xarray *toggles_of(struct bnxt_re_source *source)
{
	struct bnxt_re_context *ctx = to_bnxt_re_context(source->toggle_map->entry.ucontext);

	return &ctx->toggles[source->is_srq ? BNXT_RE_SRQ_TOGGLE_MEM : BNXT_RE_CQ_TOGGLE_MEM];
}

int bnxt_re_toggle_publish(struct bnxt_re_source *source)
{
	if (!source->toggle_map)
		return 0;
	return xa_insert(toggles_of(source), source->id, source->toggle_map, GFP_KERNEL);
}

/* Call this after bnxt_re_source_withdraw(), and before firmware can reuse the queue's ID. */
void bnxt_re_toggle_free(struct bnxt_re_source *source)
{
	if (!source->toggle_map)
		return;
	xa_cmpxchg(toggles_of(source), source->id, source->toggle_map, NULL, 0);
	rdma_user_mmap_entry_remove(&source->toggle_map->entry);
}

static void describe_context(struct bnxt_re_dev *rdev, u64 asked, struct bnxt_re_uctx_resp *resp)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	u64 mask = BNXT_RE_UCNTX_CMASK_HAVE_CCTX | BNXT_RE_UCNTX_CMASK_TOGGLE_MEM_UOBJ_SUPPORT;

	if (caps->push)
		mask |= BNXT_RE_UCNTX_CMASK_WC_DPI_ENABLED;
	if (rdev->pacing)
		mask |= BNXT_RE_UCNTX_CMASK_DBR_PACING_ENABLED;
	if (caps->msn_table)
		mask |= BNXT_RE_UCNTX_CMASK_MSN_TABLE_ENABLED;
	if (caps->rate_limit)
		mask |= BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED;
	if (asked & BNXT_RE_COMP_MASK_REQ_UCNTX_POW2_SUPPORT)
		mask |= BNXT_RE_UCNTX_CMASK_POW2_DISABLED;
	if (asked & BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT) {
		mask |= BNXT_RE_UCNTX_CMASK_HAVE_MODE;
		if (caps->variable_wqes)
			resp->mode = BNXT_QPLIB_WQE_MODE_VARIABLE;
	}

	resp->comp_mask = mask;
	resp->dev_id = rdev->func->pdev->devfn;
	resp->chip_id0 = caps->chip << BNXT_RE_CHIP_ID0_CHIP_NUM_SFT;
	resp->pg_size = PAGE_SIZE;
	resp->max_qp = caps->max_qps;
	resp->max_cqd = caps->max_cqes;
	resp->cqe_sz = sizeof(struct bnxt_re_cqe);
}

int bnxt_re_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata)
{
	struct bnxt_re_context *ctx = to_bnxt_re_context(ibctx);
	struct bnxt_re_uctx_resp resp = {};
	struct bnxt_re_uctx_req req = {};
	int err;

	/* The oldest providers send no request. */
	err = udata->inlen ? ib_copy_validate_udata_in(udata, req, comp_mask) : 0;
	if (err)
		return err;
	if (req.comp_mask & ~(u64)(BNXT_RE_COMP_MASK_REQ_UCNTX_POW2_SUPPORT |
				   BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT))
		return -EOPNOTSUPP;

	describe_context(to_bnxt_re_dev(ibctx->device), req.comp_mask, &resp);
	err = ib_respond_udata(udata, resp);
	if (err)
		return err;

	ctx->rules = (struct bnxt_re_ring_rules) {
		.user = true,
		.pow2 = !(resp.comp_mask & BNXT_RE_UCNTX_CMASK_POW2_DISABLED),
		.variable = resp.mode == BNXT_QPLIB_WQE_MODE_VARIABLE,
	};
	mutex_init(&ctx->lock);
	for (int i = 0; i < ARRAY_SIZE(ctx->toggles); i++)
		xa_init(&ctx->toggles[i]);
	ctx->shared = bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_SHARED, NULL);
	return PTR_ERR_OR_ZERO(ctx->shared);
}

void bnxt_re_dealloc_ucontext(struct ib_ucontext *ibctx)
{
	struct bnxt_re_context *ctx = to_bnxt_re_context(ibctx);

	if (ctx->doorbell)
		rdma_user_mmap_entry_remove(&ctx->doorbell->entry);
	rdma_user_mmap_entry_remove(&ctx->shared->entry);
}
