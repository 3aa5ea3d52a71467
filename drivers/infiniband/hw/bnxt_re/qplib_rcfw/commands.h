/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every command of RoCE firmware, as a function. Only this directory knows their encoding.
 *
 * A destroy can't fail. It returns BNXT_RE_UNUSED if the object is gone. Otherwise it returns a
 * ticket, which the caller passes on when it releases the object's memory and numbers, so that they
 * aren't reused while firmware may have the object. See qplib_res/parking.h.
 */
#ifndef BNXT_RE_COMMANDS_H
#define BNXT_RE_COMMANDS_H

#include "hsi/cmd_objects.h"
#include "hsi/lag.h"
#include "hsi/qp_stats.h"
#include "hsi/stats.h"
#include "qplib_res/layout.h"
#include "qplib_res/parking.h"

#define BNXT_RE_NO_VLAN		0xffff

/* Whether firmware may have carried out a command although it failed with @err */
static inline bool bnxt_re_cmd_unsure(int err)
{
	return err == -ETIMEDOUT;
}

/* What a create gives back */
struct bnxt_re_created {
	u32 id;				/* on success */
	u32 ticket;			/* after an error, if firmware may have made it anyway */
};

/**
 * struct bnxt_re_ring_params - The ring of a new CQ or SRQ
 * @handle: the value that its notifications will carry
 * @mem: its memory
 * @depth: its number of entries
 * @dpi: the index of the page through which its doorbell is rung
 * @nq: firmware's ID of the notification queue that gets its events
 */
struct bnxt_re_ring_params {
	u64 handle;
	const struct bnxt_re_mem *mem;
	u32 depth;
	u32 dpi;
	u16 nq;
};

/**
 * struct bnxt_re_qp_params - A new QP. Other objects are named by their IDs in firmware.
 * @handle: the value that its CQEs will carry
 * @type: its type
 * @layout: the sizes of its queues
 * @sq: the send queue's memory
 * @rq: the receive queue's memory, or NULL with an SRQ
 * @reads: for RC only, memory of bnxt_re_fw_read_queues_size() bytes
 * @pd: its PD
 * @dpi: the index of the page through which its doorbells are rung
 * @send_cq: the CQ for sends
 * @recv_cq: the CQ for receives
 * @srq: its SRQ, if @rq is NULL
 * @physical: its requests may use the reserved lkey and fast registration
 * @signal_all: every send gets a completion
 */
struct bnxt_re_qp_params {
	u64 handle;
	enum bnxt_re_qp_type type;
	const struct bnxt_re_qp_layout *layout;
	const struct bnxt_re_mem *sq;
	const struct bnxt_re_mem *rq;
	const struct bnxt_re_mem *reads;
	u32 pd;
	u32 dpi;
	u32 send_cq;
	u32 recv_cq;
	u32 srq;
	bool physical;
	bool signal_all;
};

/* A modify of a QP */
struct bnxt_re_modify_params {
	u32 id;
	enum bnxt_re_qp_type type;
	const struct bnxt_re_qp_layout *layout;
	bool uses_srq;
	enum ib_qp_state from;
	int mask;			/* enum ib_qp_attr_mask: what changes */
	struct ib_qp_attr attr;		/* all attributes, as they will be */
	enum bnxt_re_network network;
	u16 sgid;			/* firmware's ID of the source GID */
	u16 vlan;			/* the source GID's VLAN */
};

static inline bool bnxt_re_is_step(const struct bnxt_re_modify_params *change,
				   enum ib_qp_state from, enum ib_qp_state to)
{
	return change->from == from && change->attr.qp_state == to;
}

struct bnxt_re_mr_params {
	const struct bnxt_re_mem *mem;	/* NULL for all of memory */
	u64 iova;
	u64 length;
	int access;			/* enum ib_access_flags */
};

/* A source address: firmware sends from a GID with the MAC address and VLAN that it has here. */
struct bnxt_re_gid_params {
	union ib_gid gid;
	u8 smac[ETH_ALEN];
	u16 vlan;
};

struct bnxt_re_ah_params {
	const struct rdma_ah_attr *attr;
	enum bnxt_re_network network;
	u32 pd;
	u16 sgid;
};

/* cmd_func.c */
int bnxt_re_fw_read_features(struct bnxt_re_dev *rdev);
int bnxt_re_fw_read_limits(struct bnxt_re_dev *rdev);
int bnxt_re_fw_read_version(struct bnxt_re_dev *rdev);
int bnxt_re_fw_init(struct bnxt_re_dev *rdev, struct bnxt_re_mem *const *tables);
int bnxt_re_fw_deinit(struct bnxt_re_dev *rdev);
int bnxt_re_fw_deinit_earlier(struct bnxt_re_dev *rdev);
bool bnxt_re_fw_has_stopped(struct bnxt_re_dev *rdev);
int bnxt_re_fw_set_vf_quotas(struct bnxt_re_dev *rdev, u32 vfs);
int bnxt_re_fw_start_mirror(struct bnxt_re_dev *rdev);
int bnxt_re_fw_stop_mirror(struct bnxt_re_dev *rdev);

/* cmd_qp.c */
size_t bnxt_re_fw_read_queues_size(const struct bnxt_re_caps *caps);
int bnxt_re_fw_create_qp(struct bnxt_re_dev *rdev, const struct bnxt_re_qp_params *params,
			 struct bnxt_re_created *made);
int bnxt_re_fw_query_qp(struct bnxt_re_dev *rdev, u32 id, struct ib_qp_attr *attr);
u32 bnxt_re_fw_destroy_qp(struct bnxt_re_dev *rdev, u32 id);

/* cmd_qp_modify.c */
int bnxt_re_fw_modify_qp(struct bnxt_re_dev *rdev, const struct bnxt_re_modify_params *change,
			 bool *has_shaper);
int bnxt_re_fw_set_qp_dscp(struct bnxt_re_dev *rdev, u32 id, const struct bnxt_re_qp_layout *layout,
			   u8 dscp);
int bnxt_re_fw_set_qp_stats(struct bnxt_re_dev *rdev, u32 id,
			    const struct bnxt_re_qp_layout *layout, u32 context);

/* cmd_qp_stats.c. All but the last wait only briefly. */
int bnxt_re_fw_alloc_qp_stats(struct bnxt_re_dev *rdev, const struct bnxt_re_mem *mem,
			      struct bnxt_re_created *made);
int bnxt_re_fw_query_qp_stats(struct bnxt_re_dev *rdev, u32 id, struct bnxt_re_qp_stats_info *info);
u32 bnxt_re_fw_free_qp_stats(struct bnxt_re_dev *rdev, u32 id);

/* cmd_cq.c. @coalescing is made of BNXT_RE_COAL_* fields, or is 0 for none. */
int bnxt_re_fw_create_cq(struct bnxt_re_dev *rdev, const struct bnxt_re_ring_params *params,
			 u32 coalescing, struct bnxt_re_created *made);
int bnxt_re_fw_resize_cq(struct bnxt_re_dev *rdev, u32 id, const struct bnxt_re_mem *mem, u32 depth,
			 u32 *ticket);
u32 bnxt_re_fw_destroy_cq(struct bnxt_re_dev *rdev, u32 id);
int bnxt_re_fw_create_srq(struct bnxt_re_dev *rdev, const struct bnxt_re_ring_params *params,
			  u32 pd, struct bnxt_re_created *made);
int bnxt_re_fw_query_srq(struct bnxt_re_dev *rdev, u32 id, u32 *limit);
u32 bnxt_re_fw_destroy_srq(struct bnxt_re_dev *rdev, u32 id);

/* cmd_mr.c */
int bnxt_re_fw_alloc_key(struct bnxt_re_dev *rdev, u32 pd, enum bnxt_re_key_type type, u8 flags,
			 u32 *key);
int bnxt_re_fw_register_mr(struct bnxt_re_dev *rdev, u32 key,
			   const struct bnxt_re_mr_params *params, u32 *ticket);
int bnxt_re_fw_deregister_mr(struct bnxt_re_dev *rdev, u32 key);
int bnxt_re_fw_create_mr(struct bnxt_re_dev *rdev, u32 pd, enum bnxt_re_key_type type,
			 const struct bnxt_re_mr_params *params, struct bnxt_re_created *made);
u32 bnxt_re_fw_free_key(struct bnxt_re_dev *rdev, enum bnxt_re_key_type type, u32 key);
int bnxt_re_fw_try_free_key(struct bnxt_re_dev *rdev, enum bnxt_re_key_type type, u32 key,
			    u32 *ticket);

/* cmd_address.c */
int bnxt_re_fw_add_gid(struct bnxt_re_dev *rdev, const struct bnxt_re_gid_params *params,
		       const struct bnxt_re_stats_ctx *stats, u32 *id);
int bnxt_re_fw_modify_gid(struct bnxt_re_dev *rdev, u16 id,
			  const struct bnxt_re_gid_params *params);
int bnxt_re_fw_delete_gid(struct bnxt_re_dev *rdev, u16 id);
int bnxt_re_fw_delete_gid_at_stop(struct bnxt_re_dev *rdev, u16 id);
int bnxt_re_fw_create_ah(struct bnxt_re_dev *rdev, const struct bnxt_re_ah_params *params,
			 bool atomic, struct bnxt_re_created *made);
u32 bnxt_re_fw_destroy_ah(struct bnxt_re_dev *rdev, u32 id, bool atomic);

/* cmd_cc.c */
int bnxt_re_fw_query_cc(struct bnxt_re_dev *rdev, struct bnxt_re_cc_info_tlv *info);
int bnxt_re_fw_modify_cc(struct bnxt_re_dev *rdev, struct bnxt_re_cmd_modify_cc_tlv *cmd);
int bnxt_re_fw_switch_cc(struct bnxt_re_dev *rdev, bool on);

/* cmd_lag.c */
int bnxt_re_fw_set_lag(struct bnxt_re_dev *rdev, enum bnxt_re_lag_mode mode, u8 active);
void bnxt_re_fw_end_lag(struct bnxt_re_dev *rdev);

/* cmd_diag.c */
int bnxt_re_fw_query_errors(struct bnxt_re_dev *rdev, struct bnxt_re_err_stats *stats);
int bnxt_re_fw_query_ext_stats(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func,
			       struct bnxt_re_ext_stats *stats);
size_t bnxt_re_fw_context_size(struct bnxt_re_dev *rdev, enum bnxt_re_context_type type);
int bnxt_re_fw_read_context(struct bnxt_re_dev *rdev, enum bnxt_re_context_type type, u32 id,
			    void *buf);

#endif
