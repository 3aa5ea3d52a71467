// SPDX-License-Identifier: GPL-2.0
/* Cases for transmit descriptors, statistics and the mirror VNIC */
#include "hsi/hwrm.h"
#include "steps.h"
#include "wire.h"

#define TX_LONG			0x10
#define TX_LAST			0x40
#define OFFLOAD_SEGMENT		0x20
#define HEADER_BYTES		54
#define MSS			1000

/* A packet in one buffer takes two descriptors. */
struct tx_packet {
	u16 flags;
	u16 len;
	u32 opaque;
	u64 addr;
	u16 offloads;
	u16 header_words;
	u32 mss;
	u64 tagging;
};

static struct test_ring completions, tx;

static void alloc_completions(void)
{
	alloc_ring(&completions, RING_COMPLETION, 0, driver.nq.id);
}

static void alloc_tx(void)
{
	alloc_ring(&tx, RING_TX, 0, completions.id);
}

static void transmit(void)
{
	const struct bnxt_re_nqe *completion = completions.area.data;
	struct tx_packet *packet = tx.area.data;

	*packet = (struct tx_packet) {
		.flags = TX_LONG | TX_LAST,
		.len = HEADER_BYTES + 2 * MSS,
		.addr = memory_alloc(PAGE).addr,
		.offloads = OFFLOAD_SEGMENT,
		.header_words = HEADER_BYTES / 2,
		.mss = MSS,
	};
	host_spoil(PART_ENTRY, packet, sizeof(*packet));
	advance_ring(&tx, sizeof(*packet) / RING_ENTRY_SIZE);
	host_wait(&completion->phase, BNXT_RE_EVENT_PHASE);
}

void alloc_stats(void)
{
	struct hwrm_stat_ctx_alloc_input req = {
		.stats_dma_addr = memory_alloc(PAGE).addr,
		.stat_ctx_flags = STAT_CTX_ALLOC_REQ_STAT_CTX_FLAGS_ROCE,
		.stats_dma_length = sizeof(struct ctx_hw_stats),
	};
	const struct hwrm_stat_ctx_alloc_output *reply;

	reply = hwrm_send(HWRM_STAT_CTX_ALLOC, &req, sizeof(req));
	driver.stats = reply->stat_ctx_id;
}

void free_stats(void)
{
	struct hwrm_stat_ctx_free_input req = { .stat_ctx_id = driver.stats };

	hwrm_send(HWRM_STAT_CTX_FREE, &req, sizeof(req));
}

static void query_flows(void)
{
	struct hwrm_cfa_flow_stats_input req = {
		.num_flows = 1,
		.flow_handle_0 = BNXT_RE_HANDLE_CNP,
	};

	hwrm_send(HWRM_CFA_FLOW_STATS, &req, sizeof(req));
}

static void alloc_mirror(void)
{
	struct hwrm_vnic_alloc_input req = {
		.flags = VNIC_ALLOC_REQ_FLAGS_VNIC_ID_VALID,
		.vnic_id = HWRM_MIRROR_VNIC,
	};

	hwrm_send(HWRM_VNIC_ALLOC, &req, sizeof(req));
}

static void configure_mirror(void)
{
	struct hwrm_vnic_cfg_input req = {
		.flags = VNIC_CFG_REQ_FLAGS_ROCE_ONLY_VNIC_MODE,
		.enables = VNIC_CFG_REQ_ENABLES_QP_ID,
		.vnic_id = HWRM_MIRROR_VNIC,
	};

	hwrm_send(HWRM_VNIC_CFG, &req, sizeof(req));
}

static const struct step steps[] = {
	{ alloc_nq, ALL },
	{ alloc_completions, ALL },
	{ alloc_tx, ALL },
	{ transmit, ALL },
	{ alloc_stats, ALL },
	{ free_stats, ALL },
	{ query_flows, ALL },
	{ alloc_mirror, P7_PF },
	{ configure_mirror, P7_PF },
	{}
};

static const struct test_case cases[] = {
	CASE("ring-type: without an NQ", P5 | P7, alloc_completions, HWRM(ring_alloc, enables, 0)),
	CASE("tx-descriptor: no end", ALL, transmit, ENTRY(tx_packet, flags, TX_LONG)),
	CASE("tx-descriptor: segments", ALL, transmit, ENTRY(tx_packet, mss, 0)),
	CASE("tx-descriptor: segments", ALL, transmit, ENTRY(tx_packet, mss, WIRE_MAX_FRAME)),
	CASE("tx-descriptor: segments", ALL, transmit, ENTRY(tx_packet, header_words, 6)),
	CASE("stat-ctx-length", ALL, alloc_stats, HWRM(stat_ctx_alloc, stats_dma_length, 0)),
	CASE_AT("hwrm-unknown-object", ALL, query_flows, free_stats),
	CASE("flow-handle", ALL, query_flows, HWRM(cfa_flow_stats, flow_handle_0, 1)),
	CASE("mirror-vnic: not this function's", ALL & ~P7_PF, alloc_mirror),
	CASE("mirror-vnic: not this function's", P7_PF, alloc_mirror, HWRM(vnic_alloc, vnic_id, 1)),
	CASE("mirror-vnic: no QP", P7_PF, configure_mirror, HWRM(vnic_cfg, flags, 0)),
	CASE("mirror-vnic: no QP", P7_PF, configure_mirror, HWRM(vnic_cfg, enables, 0)),
	{}
};

const struct topic ethernet_topic = { "ethernet", steps, cases };
