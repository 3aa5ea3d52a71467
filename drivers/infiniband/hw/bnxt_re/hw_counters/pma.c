// SPDX-License-Identifier: GPL-2.0
/* The performance management agent, from which the core makes counters/ */
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "counters.h"

#define PMA_CLASS_VERSION	1
/* 4.096 us times 2 to this power: a little over a second */
#define RESPONSE_TIME		18
#define DATA_UNIT		4

/* The MAD's counters saturate instead of wrapping. */
static u64 pma_capped(struct bnxt_re_dev *rdev, const char *name, u64 most)
{
	return min(bnxt_re_counter_by_name(rdev, name), most);
}

static u64 pma_data_units(struct bnxt_re_dev *rdev, const char *name, u64 most)
{
	return min(bnxt_re_counter_by_name(rdev, name) / DATA_UNIT, most);
}

static void pma_fill_class_info(struct ib_class_port_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = PMA_CLASS_VERSION;
	info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	ib_set_cpi_resp_time(info, RESPONSE_TIME);
}

static void pma_fill_counters(struct bnxt_re_dev *rdev, struct ib_pma_portcounters *pc)
{
	pc->port_select = BNXT_RE_PORT;
	pc->link_downed_counter = min_t(u32, bnxt_re_link_downs(rdev), U8_MAX);
	pc->port_rcv_errors = cpu_to_be16(pma_capped(rdev, "rx_roce_errors", U16_MAX));
	pc->port_rcv_constraint_errors = pma_capped(rdev, "rx_roce_discards", U8_MAX);
	pc->port_xmit_discards = cpu_to_be16(pma_capped(rdev, "tx_roce_discards", U16_MAX));
	pc->port_xmit_constraint_errors = pma_capped(rdev, "tx_roce_errors", U8_MAX);
	pc->port_xmit_data = cpu_to_be32(pma_data_units(rdev, "tx_bytes", U32_MAX));
	pc->port_rcv_data = cpu_to_be32(pma_data_units(rdev, "rx_bytes", U32_MAX));
	pc->port_xmit_packets = cpu_to_be32(pma_capped(rdev, "tx_pkts", U32_MAX));
	pc->port_rcv_packets = cpu_to_be32(pma_capped(rdev, "rx_pkts", U32_MAX));
}

/* The adapter has no RoCE multicast, so every packet is unicast. */
static void pma_fill_wide_counters(struct bnxt_re_dev *rdev, struct ib_pma_portcounters_ext *pc)
{
	pc->port_select = BNXT_RE_PORT;
	pc->port_xmit_data = cpu_to_be64(pma_data_units(rdev, "tx_bytes", U64_MAX));
	pc->port_rcv_data = cpu_to_be64(pma_data_units(rdev, "rx_bytes", U64_MAX));
	pc->port_xmit_packets = cpu_to_be64(bnxt_re_counter_by_name(rdev, "tx_pkts"));
	pc->port_rcv_packets = cpu_to_be64(bnxt_re_counter_by_name(rdev, "rx_pkts"));
	pc->port_unicast_xmit_packets = pc->port_xmit_packets;
	pc->port_unicast_rcv_packets = pc->port_rcv_packets;
}

/* Returns the MAD's status. */
static u16 pma_answer(struct bnxt_re_dev *rdev, const struct ib_pma_mad *in, struct ib_pma_mad *out)
{
	const struct ib_pma_portcounters *asked = (const void *)in->data;
	__be16 attr = in->mad_hdr.attr_id;

	if (in->mad_hdr.class_version != PMA_CLASS_VERSION)
		return IB_MGMT_MAD_STATUS_BAD_VERSION;
	/* A Set would clear the counters, and totals never go back. */
	if (in->mad_hdr.method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	if (attr == IB_PMA_CLASS_PORT_INFO) {
		pma_fill_class_info((void *)out->data);
		return 0;
	}
	if (attr != IB_PMA_PORT_COUNTERS && attr != IB_PMA_PORT_COUNTERS_EXT)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	/* Both attributes have port_select at the same offset. */
	if (asked->port_select != BNXT_RE_PORT)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	if (attr == IB_PMA_PORT_COUNTERS)
		pma_fill_counters(rdev, (void *)out->data);
	else
		pma_fill_wide_counters(rdev, (void *)out->data);
	return 0;
}

/* The core passes every received MAD here. Only performance management requests are answered. */
static int pma_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
			   const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			   size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_mad_hdr *hdr = &in->mad_hdr;
	u16 status;

	if (hdr->mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    (hdr->method != IB_MGMT_METHOD_GET && hdr->method != IB_MGMT_METHOD_SET))
		return IB_MAD_RESULT_SUCCESS;

	*out = (struct ib_mad) { .mad_hdr = *hdr };
	status = pma_answer(to_bnxt_re_dev(ibdev), (const void *)in, (void *)out);
	out->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	out->mad_hdr.status = cpu_to_be16(status);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static const struct ib_device_ops pma_ops = { .process_mad = pma_process_mad };

int bnxt_re_pma_add(struct bnxt_re_dev *rdev)
{
	ib_set_device_ops(&rdev->ibdev, &pma_ops);
	return 0;
}
