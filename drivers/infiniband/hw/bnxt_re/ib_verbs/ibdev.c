// SPDX-License-Identifier: GPL-2.0
/* The IB device and its one port */
#include <linux/module.h>
#include <net/addrconf.h>
#include <net/bonding.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_mad.h>

#include "ah.h"
#include "context.h"
#include "events.h"
#include "flow.h"
#include "ibdev.h"
#include "identity.h"
#include "mr.h"
#include "mw.h"
#include "p4/gsi.h"
#include "pd.h"
#include "qplib_fp/fastpath.h"

/* 4.096 us << 16, about a quarter of a second */
#define ACK_DELAY	16

static void fill_device_limits(const struct bnxt_re_caps *caps, struct ib_device_attr *attr)
{
	attr->max_mr_size = BNXT_RE_MAX_MR_SIZE;
	attr->page_size_cap = BNXT_RE_MR_PAGE_SIZES;
	attr->max_fast_reg_page_list_len = BNXT_RE_FAST_REG_PAGES;
	attr->max_mr = caps->max_mrs;
	attr->max_pd = BNXT_RE_MAX_PDS;
	attr->max_ah = caps->max_ahs;
	attr->max_qp = caps->max_qps;
	attr->max_qp_wr = caps->max_qp_wr;
	attr->max_send_sge = caps->max_sges;
	attr->max_recv_sge = caps->max_sges;
	attr->max_sge_rd = caps->max_sges;
	attr->max_qp_rd_atom = caps->max_reads;
	attr->max_qp_init_rd_atom = caps->max_reads;
	attr->max_res_rd_atom = caps->max_reads * caps->max_qps;
	attr->max_raw_ethy_qp = caps->mirror ? caps->max_raw_qps : 0;
	attr->max_cq = caps->max_cqs;
	attr->max_cqe = caps->max_cqes;
	attr->max_srq = caps->max_srqs;
	attr->max_srq_wr = caps->max_srq_wr;
	attr->max_srq_sge = caps->max_srq_sges;
	attr->max_pkeys = 1;
}

static int bnxt_re_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
				struct ib_udata *udata)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibdev);
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct pci_dev *pdev = rdev->func->pdev;
	struct bnxt_re_query_device_ex_resp resp = {};
	int err = ib_is_udata_in_empty(udata);

	if (err)
		return err;

	memset(attr, 0, sizeof(*attr));
	/* The provider reads these as four bytes, not as a number. */
	memcpy(&attr->fw_ver, caps->fw_version, sizeof(caps->fw_version));
	attr->sys_image_guid = ibdev->node_guid;
	attr->vendor_id = pdev->vendor;
	attr->vendor_part_id = pdev->device;
	attr->hw_ver = pdev->revision;
	attr->device_cap_flags = IB_DEVICE_CURR_QP_STATE_MOD | IB_DEVICE_PORT_ACTIVE_EVENT |
				 IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_RC_RNR_NAK_GEN |
				 IB_DEVICE_MEM_MGT_EXTENSIONS;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->atomic_cap = caps->atomics ? IB_ATOMIC_GLOB : IB_ATOMIC_NONE;
	attr->local_ca_ack_delay = ACK_DELAY;
	fill_device_limits(caps, attr);

	if (caps->rate_limit)
		resp.packet_pacing_caps = (struct bnxt_re_packet_pacing_caps) {
			.supported_qpts = BIT(IB_QPT_RC),
			.qp_rate_limit_min = caps->min_rate,
			.qp_rate_limit_max = caps->max_rate,
		};
	return udata && udata->outlen ? ib_respond_udata(udata, resp) : 0;
}

static int bnxt_re_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *props)
{
	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return mask ? -EOPNOTSUPP : 0;
	memcpy(ibdev->node_desc, props->node_desc, sizeof(ibdev->node_desc));
	return 0;
}

static void bnxt_re_get_fw_str(struct ib_device *ibdev, char *str)
{
	const u8 *version = to_bnxt_re_dev(ibdev)->caps.fw_version;

	snprintf(str, IB_FW_VERSION_NAME_MAX, "%u.%u.%u.%u",
		 version[0], version[1], version[2], version[3]);
}

/* One of firmware's GIDs is kept for the sniffer flow: see bnxt_re_gid_get_mirror(). */
static int gid_table_length(const struct bnxt_re_caps *caps)
{
	return caps->max_gids - caps->mirror;
}

static int bnxt_re_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibdev);

	attr->state = bnxt_re_port_state(rdev);
	attr->phys_state = attr->state == IB_PORT_ACTIVE ? IB_PORT_PHYS_STATE_LINK_UP :
							   IB_PORT_PHYS_STATE_DISABLED;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->ip_gids = true;
	attr->gid_tbl_len = gid_table_length(&rdev->caps);
	attr->pkey_tbl_len = 1;
	attr->max_vl_num = 1;
	attr->max_msg_sz = SZ_1G;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = iboe_get_mtu(READ_ONCE(rdev->netdev->mtu));
	return ib_get_eth_speed(ibdev, port, &attr->active_speed, &attr->active_width);
}

static int bnxt_re_get_port_immutable(struct ib_device *ibdev, u32 port,
				      struct ib_port_immutable *fixed)
{
	fixed->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE | RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	fixed->gid_tbl_len = gid_table_length(&to_bnxt_re_dev(ibdev)->caps);
	fixed->pkey_tbl_len = 1;
	fixed->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer bnxt_re_get_link_layer(struct ib_device *ibdev, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static int bnxt_re_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return index ? -EINVAL : 0;
}

/* There is nothing to do, but the core removes a device under running processes only with this. */
static void bnxt_re_disassociate_ucontext(struct ib_ucontext *ibctx)
{
}

static const struct ib_device_ops ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_BNXT_RE,
	.uverbs_abi_ver = BNXT_RE_ABI_VERSION,
	.uverbs_robust_udata = true,

	.query_device = bnxt_re_query_device,
	.modify_device = bnxt_re_modify_device,
	.get_dev_fw_str = bnxt_re_get_fw_str,
	.query_port = bnxt_re_query_port,
	.get_port_immutable = bnxt_re_get_port_immutable,
	.get_link_layer = bnxt_re_get_link_layer,
	.query_pkey = bnxt_re_query_pkey,
	.add_gid = bnxt_re_add_gid,
	.del_gid = bnxt_re_del_gid,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, bnxt_re_context, ibctx),
	.alloc_ucontext = bnxt_re_alloc_ucontext,
	.disassociate_ucontext = bnxt_re_disassociate_ucontext,
	.dealloc_ucontext = bnxt_re_dealloc_ucontext,
	.mmap = bnxt_re_mmap,
	.mmap_free = bnxt_re_mmap_free,

	INIT_RDMA_OBJ_SIZE(ib_pd, bnxt_re_pd, ibpd),
	.alloc_pd = bnxt_re_alloc_pd,
	.dealloc_pd = bnxt_re_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_ah, bnxt_re_ah, ibah),
	.create_ah = bnxt_re_create_ah,
	.create_user_ah = bnxt_re_create_ah,
	.query_ah = bnxt_re_query_ah,
	.destroy_ah = bnxt_re_destroy_ah,

	.get_dma_mr = bnxt_re_get_dma_mr,
	.reg_user_mr = bnxt_re_reg_user_mr,
	.reg_user_mr_dmabuf = bnxt_re_reg_dmabuf_mr,
	.alloc_mr = bnxt_re_alloc_mr,
	.map_mr_sg = bnxt_re_map_mr_sg,
	.rereg_user_mr = bnxt_re_rereg_user_mr,
	.dereg_mr = bnxt_re_dereg_mr,

	INIT_RDMA_OBJ_SIZE(ib_mw, bnxt_re_mw, ibmw),
	.alloc_mw = bnxt_re_alloc_mw,
	.dealloc_mw = bnxt_re_dealloc_mw,

	INIT_RDMA_OBJ_SIZE(ib_cq, bnxt_re_cq, ibcq),
	.create_cq = bnxt_re_create_cq,
	.create_user_cq = bnxt_re_create_cq,
	.resize_user_cq = bnxt_re_resize_cq,
	.poll_cq = bnxt_re_poll_cq,
	.req_notify_cq = bnxt_re_req_notify_cq,
	.pre_destroy_cq = bnxt_re_pre_destroy_cq,
	.destroy_cq = bnxt_re_destroy_cq,

	INIT_RDMA_OBJ_SIZE(ib_srq, bnxt_re_srq, ibsrq),
	.create_srq = bnxt_re_create_srq,
	.modify_srq = bnxt_re_modify_srq,
	.query_srq = bnxt_re_query_srq,
	.post_srq_recv = bnxt_re_post_srq_recv,
	.destroy_srq = bnxt_re_destroy_srq,

	INIT_RDMA_OBJ_SIZE(ib_qp, bnxt_re_qp, ibqp),
	.create_qp = bnxt_re_create_qp,
	.modify_qp = bnxt_re_modify_qp,
	.query_qp = bnxt_re_query_qp,
	.post_send = bnxt_re_post_send,
	.post_recv = bnxt_re_post_recv,
	.destroy_qp = bnxt_re_destroy_qp,

	.create_flow = bnxt_re_create_flow,
	.destroy_flow = bnxt_re_destroy_flow,
};

static const struct ib_device_ops p4_ops = {
	.post_send = bnxt_re_p4_post_send,
	.post_recv = bnxt_re_p4_post_recv,
};

/* At a failover the core renews the default GID only if this returns the active slave. */
static struct net_device *bnxt_re_get_bond_netdev(struct ib_device *ibdev, u32 port)
{
	struct net_device *bond = to_bnxt_re_dev(ibdev)->netdev, *netdev;

	guard(rcu)();
	netdev = bond_option_active_slave_get_rcu(netdev_priv(bond)) ?: bond;
	dev_hold(netdev);
	return netdev;
}

static const struct ib_device_ops bond_ops = {
	.get_netdev = bnxt_re_get_bond_netdev,
};

/* A bond lends its address to all of its slaves, whose devices must still be told apart. */
static const u8 *address_for_guid(const struct net_device *netdev)
{
	return netif_is_bond_slave(netdev) && is_valid_ether_addr(netdev->perm_addr) ?
	       netdev->perm_addr : netdev->dev_addr;
}

static int register_with_qp1(struct bnxt_re_dev *rdev)
{
	int err = bnxt_re_identity_register(rdev);

	if (err)
		return err;

	/* The core carries on if it can't make QP1, but nobody could connect. */
	if (READ_ONCE(rdev->qp1))
		return 0;
	ib_unregister_device(&rdev->ibdev);
	return -EIO;
}

static void announce_port_state(struct bnxt_re_dev *rdev)
{
	bnxt_re_port_event(rdev, bnxt_re_port_state(rdev) == IB_PORT_ACTIVE ?
				 IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
}

int bnxt_re_ib_register(struct bnxt_re_dev *rdev)
{
	const struct bnxt_re_caps *caps = &rdev->caps;
	struct ib_device *ibdev = &rdev->ibdev;
	int err;

	addrconf_addr_eui48((u8 *)&ibdev->node_guid, address_for_guid(rdev->func->en.netdev));
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = rdev->nq_count;
	ibdev->local_dma_lkey = BNXT_RE_RESERVED_LKEY;
	/* Programs find the adapter's place in the PCI tree by this. */
	ibdev->dev.parent = rdev->dev;
	/* The provider ends a CQ resize with this system call. */
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ);
	if (IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS))
		ibdev->driver_def = bnxt_re_uapi;

	/* ib_set_device_ops() never overwrites an operation, so P4's are set first. */
	if (caps->raw_gsi || caps->ud_stalls)
		ib_set_device_ops(ibdev, &p4_ops);
	if (rdev->second)
		ib_set_device_ops(ibdev, &bond_ops);
	ib_set_device_ops(ibdev, &ops);

	dma_set_max_seg_size(rdev->dev, UINT_MAX);
	err = ib_device_set_netdev(ibdev, rdev->netdev, BNXT_RE_PORT) ?: register_with_qp1(rdev);
	if (err)
		return err;

	scoped_guard(spinlock_irqsave, &rdev->event_lock)
		rdev->registration = BNXT_RE_REGISTERED;
	/* The link may have changed before anyone was listening. */
	WRITE_ONCE(rdev->port_state, bnxt_re_port_state(rdev));
	announce_port_state(rdev);
	return 0;
}

/* The core raises no port events for a bond or its slaves, so that falls to the driver. */
void bnxt_re_ib_link_changed(struct net_device *netdev)
{
	struct ib_device *ibdev = ib_device_get_by_netdev(netdev, RDMA_DRIVER_BNXT_RE);
	struct bnxt_re_dev *rdev;
	enum ib_port_state state;

	if (!ibdev)
		return;
	rdev = to_bnxt_re_dev(ibdev);
	state = bnxt_re_port_state(rdev);
	if (xchg(&rdev->port_state, state) != state &&
	    (netif_is_lag_master(netdev) || netif_is_lag_port(netdev)))
		announce_port_state(rdev);
	ib_device_put(ibdev);
}

void bnxt_re_ib_unregister(struct bnxt_re_dev *rdev)
{
	/* Consumers hear of a fatal error, and get their flushes, before they must leave. */
	flush_work(&rdev->fatal_work);
	flush_workqueue(rdev->func->event_wq);
	flush_workqueue(rdev->func->bh_wq);
	scoped_guard(spinlock_irqsave, &rdev->event_lock)
		WRITE_ONCE(rdev->registration, BNXT_RE_LEAVING);
	bnxt_re_identity_unregister(rdev);
}
