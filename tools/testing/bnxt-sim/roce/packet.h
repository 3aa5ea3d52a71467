/* SPDX-License-Identifier: GPL-2.0 */
/* RoCE packets, as the InfiniBand specification and its annexes A16 and A17 define them */
#ifndef SIM_ROCE_PACKET_H
#define SIM_ROCE_PACKET_H

#include "engine.h"

#define GID_BYTES	16
#define GRH_BYTES	40
#define ICRC_BYTES	4
#define MAX_PAYLOAD	4096
#define DEFAULT_PKEY	0xffff
#define GSI_QPN		1
#define PSN_MASK	0xffffff
#define ECN_BITS	3
#define ECN_CONGESTED	3

enum operation {
	OP_UNKNOWN,
	OP_SEND,
	OP_WRITE,
	OP_READ,
	OP_CMP_SWAP,
	OP_FETCH_ADD,
	OP_DATAGRAM,
	/* From here on, what a responder sends */
	OP_READ_RESPONSE,
	OP_ACK,
	OP_ATOMIC_ACK,
	OP_CNP,
};

/* Together with the operation, these make up the opcode. */
#define PACKET_FIRST		BIT(0)
#define PACKET_LAST		BIT(1)
#define PACKET_ONLY		(PACKET_FIRST | PACKET_LAST)
#define PACKET_IMMEDIATE	BIT(2)
#define PACKET_INVALIDATE	BIT(3)

/* An acknowledgment's syndrome */
#define AETH_KIND		GENMASK(7, 5)
#define AETH_VALUE		GENMASK(4, 0)
#define AETH_ACK		0x00
#define AETH_RNR		0x20
#define AETH_NAK		0x60
#define AETH_NO_CREDITS		0x1f

enum nak {
	NAK_SEQUENCE,
	NAK_INVALID,
	NAK_ACCESS,
	NAK_OPERATION,
};

/* A packet's link and network headers */
struct route {
	u8 dmac[ETH_ALEN];
	u8 smac[ETH_ALEN];
	bool tagged;
	u16 vlan_tci;
	enum bnxt_re_network network;
	u8 sgid[GID_BYTES];
	u8 dgid[GID_BYTES];
	u8 tos;
	u8 hop_limit;
	u32 flow_label;
	u16 udp_port;
};

struct packet {
	struct route route;
	enum operation op;
	u8 flags;
	bool solicited;
	bool ack_request;
	u16 pkey;
	u32 dest_qp;
	u32 psn;

	/* Reads, writes and atomics */
	u64 addr;
	u32 key;
	u32 length;
	u64 swap;
	u64 compare;
	/* Acknowledgments */
	u8 syndrome;
	u32 msn;
	u64 original;
	/* Datagrams */
	u32 qkey;
	u32 src_qp;
	/* Immediate data, or the key to invalidate */
	u32 immediate;

	const u8 *payload;
	u32 payload_len;

	/* Of a packet that was received */
	const u8 *frame;
	size_t frame_len;
	const u8 *network_header;
	bool looped;
};

/* How far @a is ahead of @b */
static inline int psn_diff(u32 a, u32 b)
{
	return (int32_t)((a - b) << 8) / 256;
}

static inline u32 psn_add(u32 psn, u32 count)
{
	return (psn + count) & PSN_MASK;
}

/* packet.c */
size_t packet_build(const struct packet *packet, u8 *frame);
bool packet_parse(struct packet *packet, const u8 *frame, size_t len);
bool packet_seal(u8 *frame, size_t len);

/* A GID table entry */
struct gid {
	struct object object;
	u8 value[GID_BYTES];
	u8 mac[ETH_ALEN];
	u16 vlan;
};

struct ah {
	struct object object;
	u32 pd;
	u32 sgid;
	struct route route;
};

/* address.c */
bool route_add_source(struct roce *roce, struct route *route, u32 sgid);
bool gid_is_ours(struct roce *roce, const u8 *gid);

#endif
