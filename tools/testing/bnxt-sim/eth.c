// SPDX-License-Identifier: GPL-2.0
/*
 * Received checksums are not vouched for, so the guest's stack verifies every
 * one that the transmit side computed.
 */
#include "check.h"
#include "dma.h"
#include "eth.h"
#include "frame.h"
#include "ring.h"
#include "roce_hooks.h"
#include "stat_ctx.h"
#include "vnic.h"
#include "wire.h"

#define MAX_PACKET		(128 * 1024)

/* A buffer descriptor, in either direction */
struct descriptor {
	uint16_t flags;
	uint16_t len;
	uint32_t opaque;
	uint64_t addr;
};

#define TX_LONG			0x10
#define TX_LAST			0x40
#define TX_QUIET		0x80

/* What follows the first descriptor of a long packet */
struct tx_options {
	uint16_t offloads;
	uint16_t header_words;
	uint32_t mss;
	uint32_t action;
	uint16_t tci;
	uint16_t tag_flags;
};

#define OFFLOAD_CHECKSUM	0x01
#define OFFLOAD_SEGMENT		0x20
#define TAG_IS_8021Q		0x0001
#define TAG_INSERT		0x1000

struct completion {
	uint16_t type;
	uint16_t len;
	uint32_t opaque;
	uint32_t valid_and_count;
	uint32_t unused;
};

#define COMPLETION_TX		0
#define COMPLETION_RX		17
#define COMPLETION_RX_AGG	18

/* The second half of a receive completion */
struct rx_details {
	uint32_t flags;
	uint16_t tci;
	uint16_t tpid;
	uint32_t valid_and_errors;
	uint32_t timestamp;
};

#define RX_HAS_TAG		0x10
#define MAX_AGG_BUFFERS		31

static void count(struct nic *nic, uint32_t ctx, enum stat_field packets, enum stat_field bytes,
		  const uint8_t *frame, size_t len)
{
	/* Multicast and broadcast follow each unicast counter. */
	int kind = mac_is_group(frame) + mac_is_broadcast(frame);

	stat_ctx_add(nic, ctx, packets + kind, 1);
	stat_ctx_add(nic, ctx, bytes + kind, len);
}

static void send_frame(struct nic *nic, const struct ring *ring, const struct tx_options *options,
		       const uint8_t *frame, size_t len)
{
	uint8_t tagged[WIRE_MAX_FRAME];

	if (len > WIRE_MAX_FRAME - VLAN_TAG_LEN) {
		stat_ctx_add(nic, ring->stat_ctx, STAT_TX_ERROR_PKTS, 1);
		return;
	}

	if (options->tag_flags & TAG_INSERT) {
		uint8_t *tag = tagged + FRAME_TYPE_OFFSET;

		memcpy(tagged, frame, FRAME_TYPE_OFFSET);
		frame_put16(tag, options->tag_flags & TAG_IS_8021Q ? ETH_P_8021Q : ETH_P_8021AD);
		frame_put16(tag + 2, options->tci);
		memcpy(tag + VLAN_TAG_LEN, frame + FRAME_TYPE_OFFSET, len - FRAME_TYPE_OFFSET);
		frame = tagged;
		len += VLAN_TAG_LEN;
	}
	count(nic, ring->stat_ctx, STAT_TX_UCAST_PKTS, STAT_TX_UCAST_BYTES, frame, len);
	wire_transmit(nic, frame, len);
}

static void send_segments(struct nic *nic, const struct ring *ring,
			  const struct tx_options *options, const uint8_t *packet, size_t len)
{
	size_t headers = options->header_words * 2;
	uint8_t segment[WIRE_MAX_FRAME];
	unsigned int index = 0;

	if (!check(nic, options->mss && headers >= ETH_HLEN &&
		   headers + options->mss <= sizeof(segment), "tx-descriptor",
		   "segments of %zu + %u bytes", headers, options->mss))
		return;

	for (size_t offset = 0; headers + offset < len; offset += options->mss) {
		size_t size = MIN(options->mss, len - headers - offset);

		send_frame(nic, ring, options, segment,
			   frame_segment(segment, packet, len, headers, offset, size, index++));
	}
}

/* Returns the packet's length, or 0. */
static size_t gather(struct nic *nic, struct ring *ring, struct descriptor bd, uint8_t *packet)
{
	size_t len = 0;

	do {
		if (len + bd.len > MAX_PACKET)
			break;
		dma_read(nic, bd.addr, packet + len, bd.len, "Ethernet frame");
		len += bd.len;
		if (bd.flags & TX_LAST)
			return len;
	} while (ring_fetch(nic, ring, &bd));

	violation(nic, "tx-descriptor", "a packet has no end after %zu bytes", len);
	return 0;
}

void eth_transmit(struct nic *nic, struct ring *ring)
{
	static uint8_t packet[MAX_PACKET];
	struct descriptor first;

	while (ring_fetch(nic, ring, &first)) {
		struct completion done = { .type = COMPLETION_TX, .opaque = first.opaque };
		struct tx_options options = {};
		size_t len;

		if (first.flags & TX_LONG)
			ring_fetch(nic, ring, &options);
		len = gather(nic, ring, first, packet);

		if (len < ETH_HLEN) {
			stat_ctx_add(nic, ring->stat_ctx, STAT_TX_ERROR_PKTS, 1);
		} else if (options.offloads & OFFLOAD_SEGMENT) {
			send_segments(nic, ring, &options, packet, len);
		} else {
			if (options.offloads & OFFLOAD_CHECKSUM)
				frame_checksum(packet, len);
			send_frame(nic, ring, &options, packet, len);
		}

		if (!(first.flags & TX_QUIET))
			ring_complete(nic, ring->parent, &done);
	}
}

/* Fill the next buffer of @ring with as much as fits. */
static bool place(struct nic *nic, struct ring *ring, const uint8_t *data, size_t len,
		  struct completion *done)
{
	struct descriptor bd;

	if (!ring || !ring_fetch(nic, ring, &bd))
		return false;

	done->opaque = bd.opaque;
	done->len = MIN(len, bd.len);
	return dma_write(nic, bd.addr, data, done->len, "Ethernet receive buffer");
}

static bool deliver(struct nic *nic, const struct vnic *vnic, const struct rx_details *details,
		    const uint8_t *frame, size_t len)
{
	enum ring_type agg_type = nic->chip->gen == CHIP_P4 ? RING_RX : RING_RX_AGG;
	struct ring *agg = ring_find(nic, vnic->agg_ring, agg_type);
	struct ring *rx = ring_find(nic, vnic->rx_ring, RING_RX);
	struct completion done[1 + MAX_AGG_BUFFERS] = {};
	uint64_t rx_start = rx ? rx->cons : 0;
	uint64_t agg_start = agg ? agg->cons : 0;
	unsigned int used = 0;

	for (size_t offset = 0; offset < len; offset += done[used++].len) {
		if (used < G_N_ELEMENTS(done) &&
		    place(nic, used ? agg : rx, frame + offset, len - offset, &done[used])) {
			done[used].type = used ? COMPLETION_RX_AGG : COMPLETION_RX;
			continue;
		}

		/* The buffers serve for the next frame. */
		if (rx)
			rx->cons = rx_start;
		if (agg)
			agg->cons = agg_start;
		return false;
	}

	done[0].valid_and_count = (used - 1) << 1;
	ring_complete(nic, vnic->completion_ring, &done[0]);
	ring_complete(nic, vnic->completion_ring, details);
	for (unsigned int i = 1; i < used; i++)
		ring_complete(nic, vnic->completion_ring, &done[i]);
	return true;
}

void eth_receive(struct nic *nic, const uint8_t *frame, size_t len, bool looped)
{
	const struct vnic *vnic = vnic_for_address(nic, frame);
	struct frame_layout layout = frame_parse(frame, len);
	uint8_t stripped[WIRE_MAX_FRAME];
	struct rx_details details = {};

	/* Loopback inside the RoCE engine does not need the interface to be up. */
	if (layout.roce && (nic->roce_enabled || looped) && vnic_owns_address(nic, frame)) {
		roce_receive(nic, frame, len, looped);
		return;
	}
	if (!vnic)
		return;

	if (layout.tagged && vnic->strip_vlan) {
		const uint8_t *tag = frame + FRAME_TYPE_OFFSET;

		details.flags = RX_HAS_TAG;
		details.tpid = frame_get16(tag);
		details.tci = frame_get16(tag + 2);
		len -= VLAN_TAG_LEN;
		memcpy(stripped, frame, FRAME_TYPE_OFFSET);
		memcpy(stripped + FRAME_TYPE_OFFSET, tag + VLAN_TAG_LEN, len - FRAME_TYPE_OFFSET);
		frame = stripped;
	}

	if (len > vnic->mru)
		stat_ctx_add(nic, vnic->stat_ctx, STAT_RX_ERROR_PKTS, 1);
	else if (!deliver(nic, vnic, &details, frame, len))
		stat_ctx_add(nic, vnic->stat_ctx, STAT_RX_DISCARD_PKTS, 1);
	else
		count(nic, vnic->stat_ctx, STAT_RX_UCAST_PKTS, STAT_RX_UCAST_BYTES, frame, len);
}
