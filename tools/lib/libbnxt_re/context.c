// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The provider's entry point: opening and querying a device, and the table of verbs */
#include <stdio.h>
#include <sys/mman.h>

#include "abi.h"
#include "failure.h"
#include "objects.h"
#include "window.h"

/* Maps a page that the kernel has offered. Returns NULL, with errno set, on an error. */
void *bnxt_re_map(struct bnxt_re_context *ctx, u64 offset, int prot)
{
	int fd = ctx->verbs.context.cmd_fd;
	void *page = mmap(NULL, ctx->page_size, prot, MAP_SHARED, fd, offset);

	return page == MAP_FAILED ? NULL : page;
}

/* Unmaps the page that holds @address, unless that is NULL. */
void bnxt_re_unmap(struct bnxt_re_context *ctx, const void *address)
{
	if (address)
		munmap((void *)align_down((uintptr_t)address, ctx->page_size), ctx->page_size);
}

/* The kernel isn't told the depth of a ring for @wanted entries, but works it out the same way. */
u32 bnxt_re_ring_depth(const struct bnxt_re_context *ctx, u32 wanted, u32 most)
{
	if (ctx->features & BNXT_RE_UCNTX_CMASK_POW2_DISABLED)
		return wanted + 1;
	return min_t(u32, roundup_pow_of_two(wanted + 1), most + 1);
}

static int bnxt_re_query_device(struct ibv_context *ibctx,
				const struct ibv_query_device_ex_input *input,
				struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ibv_device_attr *plain = &attr->orig_attr;
	struct device_cmd_resp resp = {};
	const u8 *version = (const u8 *)&resp.ibv_resp.base.fw_ver;
	size_t size = sizeof(resp);
	int err;

	err = ibv_cmd_query_device_any(ibctx, input, attr, attr_size, &resp.ibv_resp, &size);
	if (err)
		return err;

	snprintf(plain->fw_ver, sizeof(plain->fw_ver), "%u.%u.%u.%u", version[0], version[1],
		 version[2], version[3]);
	/* The kernel gives the chip's limits, which a WQE of the static size may not reach. */
	plain->max_sge = min(plain->max_sge, to_context(ibctx)->variable ? BNXT_RE_VARIABLE_SGES :
									   BNXT_RE_STATIC_SGES);
	plain->max_sge_rd = min(plain->max_sge_rd, plain->max_sge);
	plain->max_srq_sge = min(plain->max_srq_sge, BNXT_RE_STATIC_SGES);
	bnxt_re_describe_windows(to_context(ibctx), plain);

	/* The extended attributes repeat the flags. */
	if (attr_size >= offsetofend(struct ibv_device_attr_ex, device_cap_flags_ex))
		attr->device_cap_flags_ex = (attr->device_cap_flags_ex & ~(u64)UINT32_MAX) |
					    plain->device_cap_flags;
	if (attr_size >= offsetofend(struct ibv_device_attr_ex, packet_pacing_caps))
		attr->packet_pacing_caps = (struct ibv_packet_pacing_caps) {
			resp.packet_pacing_caps.qp_rate_limit_min,
			resp.packet_pacing_caps.qp_rate_limit_max,
			resp.packet_pacing_caps.supported_qpts,
		};
	return 0;
}

static int bnxt_re_query_port(struct ibv_context *ibctx, u8 port, struct ibv_port_attr *attr)
{
	struct ibv_query_port cmd;

	return ibv_cmd_query_port(ibctx, port, attr, &cmd, sizeof(cmd));
}

static void bnxt_re_free_context(struct ibv_context *ibctx)
{
	struct bnxt_re_context *ctx = to_context(ibctx);

	bnxt_re_unmap(ctx, ctx->push_page);
	bnxt_re_unmap(ctx, ctx->doorbells);
	bnxt_re_unmap(ctx, ctx->registers);
	bnxt_re_unmap(ctx, ctx->pacing);
	bnxt_re_unmap(ctx, ctx->shared);
	verbs_uninit_context(&ctx->verbs);
	free(ctx);
}

static const struct verbs_context_ops context_ops = {
	.alloc_mw = bnxt_re_alloc_mw,
	.alloc_parent_domain = bnxt_re_alloc_parent_domain,
	.alloc_pd = bnxt_re_alloc_pd,
	.alloc_td = bnxt_re_alloc_td,
	.async_event = bnxt_re_note_event,
	.bind_mw = bnxt_re_bind_mw,
	.create_ah = bnxt_re_create_ah,
	.create_cq = bnxt_re_create_cq,
	.create_cq_ex = bnxt_re_create_cq_ex,
	.create_flow = bnxt_re_create_flow,
	.create_qp = bnxt_re_create_qp,
	.create_qp_ex = bnxt_re_create_qp_ex,
	.create_srq = bnxt_re_create_srq,
	.create_srq_ex = bnxt_re_create_srq_ex,
	.dealloc_mw = bnxt_re_dealloc_mw,
	.dealloc_pd = bnxt_re_dealloc_pd,
	.dealloc_td = bnxt_re_dealloc_td,
	.dereg_mr = bnxt_re_dereg_mr,
	.destroy_ah = bnxt_re_destroy_ah,
	.destroy_cq = bnxt_re_destroy_cq,
	.destroy_flow = bnxt_re_destroy_flow,
	.destroy_qp = bnxt_re_destroy_qp,
	.destroy_srq = bnxt_re_destroy_srq,
	.free_context = bnxt_re_free_context,
	.modify_qp = bnxt_re_modify_qp,
	.modify_qp_rate_limit = bnxt_re_limit_rate,
	.modify_srq = bnxt_re_modify_srq,
	.poll_cq = bnxt_re_poll_cq,
	.post_recv = bnxt_re_post_recv,
	.post_send = bnxt_re_post_send,
	.post_srq_recv = bnxt_re_post_srq_recv,
	.query_device_ex = bnxt_re_query_device,
	.query_port = bnxt_re_query_port,
	.query_qp = bnxt_re_query_qp,
	.query_srq = bnxt_re_query_srq,
	.reg_dmabuf_mr = bnxt_re_reg_dmabuf_mr,
	.reg_mr = bnxt_re_reg_mr,
	.req_notify_cq = bnxt_re_req_notify_cq,
	.rereg_mr = bnxt_re_rereg_mr,
	.resize_cq = bnxt_re_resize_cq,
};

static bool chip_is_p4(u16 chip)
{
	switch (chip) {
	case 0x1750 ... 0x1752:
	case 0x1760:
	case 0xd818:
		return false;
	default:
		return true;
	}
}

static int context_start(struct bnxt_re_context *ctx)
{
	struct context_cmd cmd = {
		.comp_mask = BNXT_RE_COMP_MASK_REQ_UCNTX_POW2_SUPPORT |
			     BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT,
	};
	struct context_cmd_resp resp = {};
	int err;

	err = ibv_cmd_get_context(&ctx->verbs, &cmd.ibv_cmd, sizeof(cmd), NULL, &resp.ibv_resp,
				  sizeof(resp));
	if (err)
		return err;
	ctx->page_size = resp.pg_size;
	ctx->features = resp.comp_mask;
	ctx->p4 = chip_is_p4(resp.chip_id0 >> BNXT_RE_CHIP_ID0_CHIP_NUM_SFT);
	ctx->variable = (resp.comp_mask & BNXT_RE_UCNTX_CMASK_HAVE_MODE) &&
			resp.mode == BNXT_QPLIB_WQE_MODE_VARIABLE;

	ctx->shared = bnxt_re_map(ctx, 0, PROT_READ);
	if (!ctx->shared)
		return errno;
	ctx->has_windows = bnxt_re_kernel_has_windows(ctx);
	verbs_set_ops(&ctx->verbs, &context_ops);
	return bnxt_re_map_pacing(ctx) ?: ibv_query_device(&ctx->verbs.context, &ctx->attr);
}

static struct verbs_context *bnxt_re_alloc_context(struct ibv_device *ibdev, int cmd_fd,
						   void *private_data)
{
	struct bnxt_re_context *ctx;
	int err;

	ctx = verbs_init_and_alloc_context(ibdev, cmd_fd, ctx, verbs, RDMA_DRIVER_BNXT_RE);
	if (!ctx)
		return NULL;
	pthread_mutex_init(&ctx->ah_lock, NULL);
	pthread_mutex_init(&ctx->lock, NULL);
	list_head_init(&ctx->qps);

	err = context_start(ctx);
	if (!err)
		return &ctx->verbs;
	bnxt_re_free_context(&ctx->verbs.context);
	return fail_with(err);
}

static struct verbs_device *bnxt_re_alloc_device(struct verbs_sysfs_dev *sysfs_dev)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void bnxt_re_free_device(struct verbs_device *device)
{
	free(device);
}

/* Where netlink is barred, libibverbs doesn't learn the driver's ID, and goes by PCI IDs. */
static const struct verbs_match_ent matches[] = {
	VERBS_DRIVER_ID(RDMA_DRIVER_BNXT_RE),
	VERBS_MODALIAS_MATCH("pci:v000014E4d*", NULL),
	{}
};

static bool bnxt_re_match_device(struct verbs_sysfs_dev *dev)
{
	return dev->driver_id == RDMA_DRIVER_BNXT_RE ||
	       (dev->driver_id == RDMA_DRIVER_UNKNOWN && dev->match);
}

static const struct verbs_device_ops device_ops = {
	.name = "bnxt_re",
	.match_table = matches,
	.match_device = bnxt_re_match_device,
	.match_min_abi_version = BNXT_RE_ABI_VERSION,
	.match_max_abi_version = BNXT_RE_ABI_VERSION,
	.alloc_device = bnxt_re_alloc_device,
	.uninit_device = bnxt_re_free_device,
	.alloc_context = bnxt_re_alloc_context,
};

PROVIDER_DRIVER(bnxt_re, device_ops);
