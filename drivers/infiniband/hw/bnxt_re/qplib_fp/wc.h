/* SPDX-License-Identifier: GPL-2.0 */
/* Decoding the fields of a CQE straight into struct ib_wc */
#ifndef BNXT_RE_WC_H
#define BNXT_RE_WC_H

#include <linux/if_vlan.h>

#include "fastpath.h"

static inline enum rdma_network_type bnxt_re_network_type(enum bnxt_re_network network)
{
	if (network == BNXT_RE_NET_IPV4)
		return RDMA_NETWORK_IPV4;
	return network == BNXT_RE_NET_IPV6 ? RDMA_NETWORK_IPV6 : RDMA_NETWORK_ROCE_V1;
}

static inline enum ib_wc_status send_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_SEND_OK] = IB_WC_SUCCESS,
		[BNXT_RE_SEND_BAD_RESPONSE] = IB_WC_BAD_RESP_ERR,
		[BNXT_RE_SEND_LOCAL_LENGTH] = IB_WC_LOC_LEN_ERR,
		[BNXT_RE_SEND_LOCAL_QP_OP] = IB_WC_LOC_QP_OP_ERR,
		[BNXT_RE_SEND_LOCAL_PROT] = IB_WC_LOC_PROT_ERR,
		[BNXT_RE_SEND_MEM_MGMT] = IB_WC_MW_BIND_ERR,
		[BNXT_RE_SEND_REMOTE_INVALID] = IB_WC_REM_INV_REQ_ERR,
		[BNXT_RE_SEND_REMOTE_ACCESS] = IB_WC_REM_ACCESS_ERR,
		[BNXT_RE_SEND_REMOTE_OP] = IB_WC_REM_OP_ERR,
		[BNXT_RE_SEND_RNR_RETRIES] = IB_WC_RNR_RETRY_EXC_ERR,
		[BNXT_RE_SEND_RETRIES] = IB_WC_RETRY_EXC_ERR,
		[BNXT_RE_SEND_FLUSHED] = IB_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IB_WC_GENERAL_ERR;
}

static inline enum ib_wc_status recv_status(u8 status)
{
	static const u8 statuses[] = {
		[BNXT_RE_RECV_OK] = IB_WC_SUCCESS,
		[BNXT_RE_RECV_LOCAL_ACCESS] = IB_WC_LOC_ACCESS_ERR,
		[BNXT_RE_RECV_LOCAL_LENGTH] = IB_WC_LOC_LEN_ERR,
		[BNXT_RE_RECV_LOCAL_PROT] = IB_WC_LOC_PROT_ERR,
		[BNXT_RE_RECV_LOCAL_QP_OP] = IB_WC_LOC_QP_OP_ERR,
		[BNXT_RE_RECV_MEM_MGMT] = IB_WC_MW_BIND_ERR,
		[BNXT_RE_RECV_REMOTE_INVALID] = IB_WC_REM_INV_REQ_ERR,
		[BNXT_RE_RECV_FLUSHED] = IB_WC_WR_FLUSH_ERR,
		[BNXT_RE_RECV_HW_FLUSHED] = IB_WC_WR_FLUSH_ERR,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : IB_WC_GENERAL_ERR;
}

static __always_inline void start_wc(struct ib_wc *wc, struct bnxt_re_qp *qp, u64 wr_id,
				     enum ib_wc_opcode opcode, u32 length)
{
	/* A memset() of the whole would use a string instruction, which is slow to start. */
	wc->wr_id = wr_id;
	wc->status = IB_WC_SUCCESS;
	wc->opcode = opcode;
	wc->vendor_err = 0;
	wc->byte_len = length;
	wc->qp = qp->owner;
	memset_after(wc, 0, qp);
	wc->port_num = 1;
}

/* Reports a packet's VLAN, but only if the host has a VLAN device for it. */
static noinline void bnxt_re_wc_set_vlan(struct bnxt_re_dev *rdev, struct ib_wc *wc, u16 tci)
{
	u16 id = tci & VLAN_VID_MASK;

	guard(rcu)();
	if (!id || !__vlan_find_dev_deep_rcu(rdev->netdev, htons(ETH_P_8021Q), id))
		return;
	wc->vlan_id = id;
	wc->sl = tci >> VLAN_PRIO_SHIFT;
	wc->wc_flags |= IB_WC_WITH_VLAN;
}

static __always_inline void decode_ud(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
				      u16 flags, struct ib_wc *wc)
{
	wc->byte_len = le16_get_bits(cqe->ud.length, BNXT_RE_CQE_LENGTH);
	wc->src_qp = le32_get_bits(cqe->tag, BNXT_RE_CQE_SRC_QP_HI) << 16 |
		     le16_to_cpu(cqe->ud.src_qp_lo);
	wc->wc_flags = qp->datagram_wc_flags;
	wc->network_hdr_type = bnxt_re_network_type(FIELD_GET(BNXT_RE_CQE_NETWORK, flags));
	memcpy(wc->smac, cqe->ud.smac, ETH_ALEN);
	if (flags & BNXT_RE_CQE_HAS_VLAN)
		bnxt_re_wc_set_vlan(qp->rq.cq->rdev, wc, le16_to_cpu(cqe->ud.vlan_tci));
}

/* Fills in @wc. Returns the bytes placed in an RC receive's buffer, for checking; otherwise 0. */
static __always_inline u32 decode_recv(struct bnxt_re_qp *qp, const struct bnxt_re_cqe *cqe,
				       u8 status, struct ib_wc *wc)
{
	bool rc = qp->recv_type == BNXT_RE_CQE_RECV_RC;
	u16 flags = le16_to_cpu(cqe->flags);
	u32 length = 0;

	start_wc(wc, qp, 0, IB_WC_RECV, 0);
	if (unlikely(status)) {
		wc->status = recv_status(status);
		wc->vendor_err = status;
		return 0;
	}
	if (rc) {
		length = le32_to_cpu(READ_ONCE(cqe->rc.length));
		wc->byte_len = length;
	} else if (qp->recv_type == BNXT_RE_CQE_RECV_UD) {
		decode_ud(qp, cqe, flags, wc);
	} else {
		return 0;
	}

	if (flags & BNXT_RE_CQE_IMM) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cpu_to_be32(le32_to_cpu(cqe->rc.imm));
		if (rc && (flags & BNXT_RE_CQE_RDMA)) {
			wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
			return 0;
		}
	} else if (rc && (flags & BNXT_RE_CQE_INV)) {
		wc->wc_flags |= IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = le32_to_cpu(cqe->rc.imm);
	}
	return length;
}

#endif
