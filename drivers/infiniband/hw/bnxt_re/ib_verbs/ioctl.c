// SPDX-License-Identifier: GPL-2.0
/* The driver's own uverbs objects. Each stands for one page that can be mapped. */
#include <linux/nospec.h>
#include <rdma/uverbs_std_types.h>

#include "context.h"
#include "cq.h"
#include "qplib_res/pacing.h"
#include "srq.h"

#define UVERBS_MODULE_NAME bnxt_re
#include <rdma/uverbs_named_ioctl.h>

static struct bnxt_re_context *context_of_attrs(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *ibctx = ib_uverbs_get_ucontext(attrs);

	return IS_ERR(ibctx) ? ERR_CAST(ibctx) : to_bnxt_re_context(ibctx);
}

static int put_attr_u32(struct uverbs_attr_bundle *attrs, u16 attr, u32 value)
{
	return uverbs_copy_to(attrs, attr, &value, sizeof(value));
}

/* Makes @map the object of @handle, so that any later error destroys it. */
static int hand_page_over(struct uverbs_attr_bundle *attrs, u16 handle, u16 offset_attr,
			  struct bnxt_re_mmap *map)
{
	u64 offset = rdma_user_mmap_get_offset(&map->entry);

	uverbs_attr_get_uobject(attrs, handle)->object = map;
	uverbs_finalize_uobj_create(attrs, handle);
	return uverbs_copy_to(attrs, offset_attr, &offset, sizeof(offset));
}

static struct bnxt_re_mmap *new_push_page(struct bnxt_re_context *ctx)
{
	struct bnxt_re_mmap *map;

	guard(mutex)(&ctx->lock);
	if (ctx->has_push_page)
		return ERR_PTR(-EEXIST);
	map = bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_PUSH, NULL);
	ctx->has_push_page = !IS_ERR(map);
	return map;
}

static struct bnxt_re_mmap *new_page_of_type(struct bnxt_re_context *ctx, u32 type)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ctx->ibctx.device);

	if (type == BNXT_RE_ALLOC_WC_PAGE && rdev->caps.push)
		return new_push_page(ctx);
	if (type == BNXT_RE_ALLOC_DBR_PAGE && rdev->pacing)
		return bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_READ_ONLY, rdev->pacing->page);
	if (type == BNXT_RE_ALLOC_DBR_BAR_PAGE && rdev->pacing)
		return bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_FIFO, NULL);
	return ERR_PTR(-EOPNOTSUPP);
}

static int UVERBS_HANDLER(BNXT_RE_METHOD_ALLOC_PAGE)(struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = context_of_attrs(attrs);
	struct bnxt_re_mmap *map;
	u32 type;
	int err;

	err = PTR_ERR_OR_ZERO(ctx) ?: uverbs_get_const(&type, attrs, BNXT_RE_ALLOC_PAGE_TYPE);
	if (err)
		return err;
	map = new_page_of_type(ctx, type);
	if (IS_ERR(map))
		return PTR_ERR(map);
	return hand_page_over(attrs, BNXT_RE_ALLOC_PAGE_HANDLE, BNXT_RE_ALLOC_PAGE_MMAP_OFFSET,
			      map) ?:
	       put_attr_u32(attrs, BNXT_RE_ALLOC_PAGE_MMAP_LENGTH, PAGE_SIZE) ?:
	       put_attr_u32(attrs, BNXT_RE_ALLOC_PAGE_DPI, map->dpi);
}

/*
 * Frees a page or a doorbell region. It is busy while QPs use it; when a process exits, the core
 * tries again after destroying those.
 */
static int free_page_object(struct ib_uobject *uobj, enum rdma_remove_reason why,
			    struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_mmap *map = uobj->object;
	struct bnxt_re_context *ctx = to_bnxt_re_context(map->entry.ucontext);

	if (atomic_read(&map->qps))
		return -EBUSY;
	if (map->kind == BNXT_RE_MMAP_PUSH) {
		guard(mutex)(&ctx->lock);
		ctx->has_push_page = false;
	}
	rdma_user_mmap_entry_remove(&map->entry);
	return 0;
}

#define NEW(attr, object)	UVERBS_ATTR_IDR(attr, object, UVERBS_ACCESS_NEW, UA_MANDATORY)
#define DOOMED(attr, object)	UVERBS_ATTR_IDR(attr, object, UVERBS_ACCESS_DESTROY, UA_MANDATORY)
#define MAY_NAME(attr, object)	UVERBS_ATTR_IDR(attr, object, UVERBS_ACCESS_READ, UA_OPTIONAL)
#define OUT(attr, type)		UVERBS_ATTR_PTR_OUT(attr, UVERBS_ATTR_TYPE(type), UA_MANDATORY)
#define OUT_REGION(attr) \
	UVERBS_ATTR_PTR_OUT(attr, UVERBS_ATTR_STRUCT(struct bnxt_re_db_region, reserved2), \
			    UA_MANDATORY)

DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_ALLOC_PAGE,
			    NEW(BNXT_RE_ALLOC_PAGE_HANDLE, BNXT_RE_OBJECT_ALLOC_PAGE),
			    UVERBS_ATTR_CONST_IN(BNXT_RE_ALLOC_PAGE_TYPE,
						 enum bnxt_re_alloc_page_type, UA_MANDATORY),
			    OUT(BNXT_RE_ALLOC_PAGE_DPI, u32),
			    OUT(BNXT_RE_ALLOC_PAGE_MMAP_OFFSET, u64),
			    OUT(BNXT_RE_ALLOC_PAGE_MMAP_LENGTH, u32));
DECLARE_UVERBS_NAMED_METHOD_DESTROY(BNXT_RE_METHOD_DESTROY_PAGE,
				    DOOMED(BNXT_RE_DESTROY_PAGE_HANDLE, BNXT_RE_OBJECT_ALLOC_PAGE));
DECLARE_UVERBS_NAMED_OBJECT(BNXT_RE_OBJECT_ALLOC_PAGE, UVERBS_TYPE_ALLOC_IDR(free_page_object),
			    &UVERBS_METHOD(BNXT_RE_METHOD_ALLOC_PAGE),
			    &UVERBS_METHOD(BNXT_RE_METHOD_DESTROY_PAGE));

static int UVERBS_HANDLER(BNXT_RE_METHOD_NOTIFY_DRV)(struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = context_of_attrs(attrs);

	if (!IS_ERR(ctx))
		bnxt_re_pacing_alarm(to_bnxt_re_dev(ctx->ibctx.device)->pacing);
	return PTR_ERR_OR_ZERO(ctx);
}

DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_NOTIFY_DRV);
DECLARE_UVERBS_GLOBAL_METHODS(BNXT_RE_OBJECT_NOTIFY_DRV, &UVERBS_METHOD(BNXT_RE_METHOD_NOTIFY_DRV));

static int toggle_offset(struct bnxt_re_mmap *map, u64 *offset)
{
	if (!map)
		return -EOPNOTSUPP;
	*offset = rdma_user_mmap_get_offset(&map->entry);
	return 0;
}

/* Newer providers name the queue by its handle, older ones by its ID. */
static int find_toggle(struct bnxt_re_context *ctx, struct uverbs_attr_bundle *attrs, u64 *offset)
{
	struct ib_srq *ibsrq = uverbs_attr_get_obj(attrs, BNXT_RE_TOGGLE_MEM_SRQ_HANDLE);
	struct ib_cq *ibcq = uverbs_attr_get_obj(attrs, BNXT_RE_TOGGLE_MEM_CQ_HANDLE);
	u32 type, id;
	int err;

	if (!IS_ERR(ibcq) && !IS_ERR(ibsrq))
		return -EINVAL;
	if (!IS_ERR(ibcq))
		return toggle_offset(to_bnxt_re_cq(ibcq)->source.toggle_map, offset);
	if (!IS_ERR(ibsrq))
		return toggle_offset(to_bnxt_re_srq(ibsrq)->source.toggle_map, offset);

	err = uverbs_get_const(&type, attrs, BNXT_RE_TOGGLE_MEM_TYPE) ?:
	      uverbs_copy_from(&id, attrs, BNXT_RE_TOGGLE_MEM_RES_ID);
	if (err)
		return err;
	if (type >= ARRAY_SIZE(ctx->toggles))
		return -EOPNOTSUPP;

	type = array_index_nospec(type, ARRAY_SIZE(ctx->toggles));
	guard(spinlock)(&ctx->toggles[type].xa_lock);
	return toggle_offset(xa_load(&ctx->toggles[type], id), offset);
}

static int UVERBS_HANDLER(BNXT_RE_METHOD_GET_TOGGLE_MEM)(struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = context_of_attrs(attrs);
	u64 offset;

	return PTR_ERR_OR_ZERO(ctx) ?: find_toggle(ctx, attrs, &offset) ?:
	       uverbs_copy_to(attrs, BNXT_RE_TOGGLE_MEM_MMAP_PAGE, &offset, sizeof(offset)) ?:
	       put_attr_u32(attrs, BNXT_RE_TOGGLE_MEM_MMAP_LENGTH, PAGE_SIZE) ?:
	       put_attr_u32(attrs, BNXT_RE_TOGGLE_MEM_MMAP_OFFSET, 0);
}

/*
 * The ABI has an object for each toggle page, but providers never release it, and one for every
 * queue would pile up until the context closes. The page goes with its queue, so no object is made:
 * its handle is accepted and means nothing.
 */
#define NO_OBJECT(attr)		UVERBS_ATTR_PTR_IN(attr, UVERBS_ATTR_NO_DATA(), UA_MANDATORY)

static int UVERBS_HANDLER(BNXT_RE_METHOD_RELEASE_TOGGLE_MEM)(struct uverbs_attr_bundle *attrs)
{
	return PTR_ERR_OR_ZERO(context_of_attrs(attrs));
}

DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_GET_TOGGLE_MEM,
			    NO_OBJECT(BNXT_RE_TOGGLE_MEM_HANDLE),
			    MAY_NAME(BNXT_RE_TOGGLE_MEM_CQ_HANDLE, UVERBS_OBJECT_CQ),
			    MAY_NAME(BNXT_RE_TOGGLE_MEM_SRQ_HANDLE, UVERBS_OBJECT_SRQ),
			    UVERBS_ATTR_PTR_IN(BNXT_RE_TOGGLE_MEM_RES_ID, UVERBS_ATTR_TYPE(u32),
					       UA_OPTIONAL),
			    UVERBS_ATTR_CONST_IN(BNXT_RE_TOGGLE_MEM_TYPE,
						 enum bnxt_re_get_toggle_mem_type, UA_OPTIONAL),
			    OUT(BNXT_RE_TOGGLE_MEM_MMAP_PAGE, u64),
			    OUT(BNXT_RE_TOGGLE_MEM_MMAP_OFFSET, u32),
			    OUT(BNXT_RE_TOGGLE_MEM_MMAP_LENGTH, u32));
DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_RELEASE_TOGGLE_MEM,
			    NO_OBJECT(BNXT_RE_RELEASE_TOGGLE_MEM_HANDLE));
DECLARE_UVERBS_GLOBAL_METHODS(BNXT_RE_OBJECT_GET_TOGGLE_MEM,
			      &UVERBS_METHOD(BNXT_RE_METHOD_GET_TOGGLE_MEM),
			      &UVERBS_METHOD(BNXT_RE_METHOD_RELEASE_TOGGLE_MEM));

static int put_db_region(struct uverbs_attr_bundle *attrs, u16 attr, const struct bnxt_re_mmap *map)
{
	struct bnxt_re_db_region region = { .dpi = map->dpi };

	return uverbs_copy_to_struct_or_zero(attrs, attr, &region, sizeof(region));
}

static int UVERBS_HANDLER(BNXT_RE_METHOD_DBR_ALLOC)(struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = context_of_attrs(attrs);
	struct bnxt_re_mmap *map;

	map = IS_ERR(ctx) ? ERR_CAST(ctx) : bnxt_re_mmap_new(ctx, BNXT_RE_MMAP_DOORBELL, NULL);
	if (IS_ERR(map))
		return PTR_ERR(map);
	return hand_page_over(attrs, BNXT_RE_ALLOC_DBR_HANDLE, BNXT_RE_ALLOC_DBR_OFFSET, map) ?:
	       put_db_region(attrs, BNXT_RE_ALLOC_DBR_ATTR, map);
}

DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_DBR_ALLOC,
			    NEW(BNXT_RE_ALLOC_DBR_HANDLE, BNXT_RE_OBJECT_DBR),
			    OUT_REGION(BNXT_RE_ALLOC_DBR_ATTR),
			    OUT(BNXT_RE_ALLOC_DBR_OFFSET, u64));
DECLARE_UVERBS_NAMED_METHOD_DESTROY(BNXT_RE_METHOD_DBR_FREE,
				    DOOMED(BNXT_RE_FREE_DBR_HANDLE, BNXT_RE_OBJECT_DBR));
DECLARE_UVERBS_NAMED_OBJECT(BNXT_RE_OBJECT_DBR, UVERBS_TYPE_ALLOC_IDR(free_page_object),
			    &UVERBS_METHOD(BNXT_RE_METHOD_DBR_ALLOC),
			    &UVERBS_METHOD(BNXT_RE_METHOD_DBR_FREE));

static int UVERBS_HANDLER(BNXT_RE_METHOD_GET_DEFAULT_DBR)(struct uverbs_attr_bundle *attrs)
{
	struct bnxt_re_context *ctx = context_of_attrs(attrs);
	struct bnxt_re_mmap *map = IS_ERR(ctx) ? ERR_CAST(ctx) : bnxt_re_context_doorbell(ctx);

	return PTR_ERR_OR_ZERO(map) ?: put_db_region(attrs, BNXT_RE_DEFAULT_DBR_ATTR, map);
}

DECLARE_UVERBS_NAMED_METHOD(BNXT_RE_METHOD_GET_DEFAULT_DBR, OUT_REGION(BNXT_RE_DEFAULT_DBR_ATTR));
DECLARE_UVERBS_GLOBAL_METHODS(BNXT_RE_OBJECT_DEFAULT_DBR,
			      &UVERBS_METHOD(BNXT_RE_METHOD_GET_DEFAULT_DBR));

ADD_UVERBS_ATTRIBUTES_SIMPLE(qp_doorbell, UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
			     MAY_NAME(BNXT_RE_CREATE_QP_ATTR_DBR_HANDLE, BNXT_RE_OBJECT_DBR));

const struct uapi_definition bnxt_re_uapi[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(BNXT_RE_OBJECT_DBR),
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(BNXT_RE_OBJECT_DEFAULT_DBR),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &qp_doorbell),
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(BNXT_RE_OBJECT_GET_TOGGLE_MEM),
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(BNXT_RE_OBJECT_ALLOC_PAGE),
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(BNXT_RE_OBJECT_NOTIFY_DRV),
	{}
};
