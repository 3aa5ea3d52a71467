// SPDX-License-Identifier: GPL-2.0
/* Between struct packet and the bytes of an Ethernet frame */
#include <netinet/in.h>
#include <zlib.h>

#include "packet.h"

#define ETHERTYPE_ROCE_V1	0x8915
#define ROCE_V2_PORT		4791
#define NEXT_HEADER_BTH		0x1b
#define IPV4_BYTES		20
#define IPV4_DONT_FRAGMENT	0x4000
#define UDP_BYTES		8
#define BTH_BYTES		12
#define CNP_RESERVED_BYTES	16

static const struct {
	u8 op;
	u8 flags;
} opcodes[] = {
	[0x00] = { OP_SEND, PACKET_FIRST },
	[0x01] = { OP_SEND },
	[0x02] = { OP_SEND, PACKET_LAST },
	[0x03] = { OP_SEND, PACKET_LAST | PACKET_IMMEDIATE },
	[0x04] = { OP_SEND, PACKET_ONLY },
	[0x05] = { OP_SEND, PACKET_ONLY | PACKET_IMMEDIATE },
	[0x06] = { OP_WRITE, PACKET_FIRST },
	[0x07] = { OP_WRITE },
	[0x08] = { OP_WRITE, PACKET_LAST },
	[0x09] = { OP_WRITE, PACKET_LAST | PACKET_IMMEDIATE },
	[0x0a] = { OP_WRITE, PACKET_ONLY },
	[0x0b] = { OP_WRITE, PACKET_ONLY | PACKET_IMMEDIATE },
	[0x0c] = { OP_READ, PACKET_ONLY },
	[0x0d] = { OP_READ_RESPONSE, PACKET_FIRST },
	[0x0e] = { OP_READ_RESPONSE },
	[0x0f] = { OP_READ_RESPONSE, PACKET_LAST },
	[0x10] = { OP_READ_RESPONSE, PACKET_ONLY },
	[0x11] = { OP_ACK, PACKET_ONLY },
	[0x12] = { OP_ATOMIC_ACK, PACKET_ONLY },
	[0x13] = { OP_CMP_SWAP, PACKET_ONLY },
	[0x14] = { OP_FETCH_ADD, PACKET_ONLY },
	[0x16] = { OP_SEND, PACKET_LAST | PACKET_INVALIDATE },
	[0x17] = { OP_SEND, PACKET_ONLY | PACKET_INVALIDATE },
	[0x64] = { OP_DATAGRAM, PACKET_ONLY },
	[0x65] = { OP_DATAGRAM, PACKET_ONLY | PACKET_IMMEDIATE },
	[0x81] = { OP_CNP, PACKET_ONLY },
};

/* A place in a frame that is being written or read. Past the end, it reads zeroes. */
struct cursor {
	u8 *frame;
	size_t at;
	size_t end;
	bool writing;
};

/* Write @value as a big-endian number, or read one. Returns what the frame now holds. */
static u64 number(struct cursor *c, unsigned int size, u64 value)
{
	u64 result = 0;

	for (; size--; c->at++) {
		if (c->writing)
			c->frame[c->at] = value >> 8 * size;
		result = result << 8 | (c->at < c->end ? c->frame[c->at] : 0);
	}
	return result;
}

static void bytes(struct cursor *c, u8 *data, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		data[i] = number(c, 1, data[i]);
}

/* The headers between the BTH and the payload, in either direction */
static void extended_headers(struct cursor *c, struct packet *p)
{
	if (p->op == OP_DATAGRAM) {
		p->qkey = number(c, 4, p->qkey);
		p->src_qp = number(c, 4, p->src_qp) & PSN_MASK;
	}
	if (p->op == OP_READ || (p->op == OP_WRITE && p->flags & PACKET_FIRST)) {
		p->addr = number(c, 8, p->addr);
		p->key = number(c, 4, p->key);
		p->length = number(c, 4, p->length);
	}
	if (p->op == OP_CMP_SWAP || p->op == OP_FETCH_ADD) {
		p->addr = number(c, 8, p->addr);
		p->key = number(c, 4, p->key);
		p->swap = number(c, 8, p->swap);
		p->compare = number(c, 8, p->compare);
	}
	if (p->op >= OP_READ_RESPONSE && p->op != OP_CNP && p->flags) {
		p->syndrome = number(c, 1, p->syndrome);
		p->msn = number(c, 3, p->msn);
	}
	if (p->op == OP_ATOMIC_ACK)
		p->original = number(c, 8, p->original);
	if (p->flags & (PACKET_IMMEDIATE | PACKET_INVALIDATE))
		p->immediate = number(c, 4, p->immediate);
	for (int i = 0; p->op == OP_CNP && i < CNP_RESERVED_BYTES; i++)
		number(c, 1, 0);
}

static size_t network_bytes(enum bnxt_re_network network)
{
	return network == BNXT_RE_NET_ROCE_V1 ? GRH_BYTES :
	       (network == BNXT_RE_NET_IPV4 ? IPV4_BYTES : GRH_BYTES) + UDP_BYTES;
}

/* @len runs from the network header to the ICRC. Fields that routers change count as all ones. */
static u32 icrc(enum bnxt_re_network network, const u8 *header, size_t len)
{
	size_t bth = network_bytes(network), headers = bth + BTH_BYTES;
	u8 masked[8 + GRH_BYTES + UDP_BYTES + BTH_BYTES], *copy = masked + 8;

	memset(masked, 0xff, 8);
	memcpy(copy, header, headers);
	if (network == BNXT_RE_NET_IPV4) {
		copy[1] = 0xff;
		copy[8] = 0xff;
		memset(copy + 10, 0xff, 2);
	} else {
		copy[0] |= 0x0f;
		memset(copy + 1, 0xff, 3);
		copy[7] = 0xff;
	}
	if (network != BNXT_RE_NET_ROCE_V1)
		memset(copy + bth - 2, 0xff, 2);
	copy[bth + 4] = 0xff;
	return crc32(crc32(0, masked, 8 + headers), header + headers, len - headers);
}

static void put_ipv4(struct cursor *c, struct route *route, size_t len)
{
	struct cursor header = { .frame = c->frame, .at = c->at, .end = c->end };
	size_t start = c->at;
	u32 sum = 0;

	number(c, 2, 0x4500 | route->tos);
	number(c, 2, len);
	number(c, 4, IPV4_DONT_FRAGMENT);
	number(c, 1, route->hop_limit);
	number(c, 1, IPPROTO_UDP);
	number(c, 2, 0);
	bytes(c, route->sgid + 12, 4);
	bytes(c, route->dgid + 12, 4);

	while (header.at < c->at)
		sum += number(&header, 2, 0);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	c->frame[start + 10] = ~sum >> 8;
	c->frame[start + 11] = ~sum;
}

/* @len is all that follows the Ethernet header. */
static void put_network(struct cursor *c, struct route *route, size_t len)
{
	size_t end = c->at + len;

	if (route->network == BNXT_RE_NET_IPV4) {
		put_ipv4(c, route, len);
	} else {
		number(c, 4, 6 << 28 | route->tos << 20 | (route->flow_label & 0xfffff));
		number(c, 2, len - GRH_BYTES);
		number(c, 1, route->network == BNXT_RE_NET_IPV6 ? IPPROTO_UDP : NEXT_HEADER_BTH);
		number(c, 1, route->hop_limit);
		bytes(c, route->sgid, GID_BYTES);
		bytes(c, route->dgid, GID_BYTES);
	}
	if (route->network != BNXT_RE_NET_ROCE_V1) {
		size_t udp_len = end - c->at;

		number(c, 2, route->udp_port);
		number(c, 2, ROCE_V2_PORT);
		number(c, 2, udp_len);
		number(c, 2, 0);
	}
}

static void put_transport(struct cursor *c, struct packet *p)
{
	unsigned int pad = -p->payload_len % 4, opcode = 0;

	while (opcodes[opcode].op != p->op || opcodes[opcode].flags != p->flags) {
		opcode++;
		g_assert(opcode < G_N_ELEMENTS(opcodes));
	}

	number(c, 1, opcode);
	/* With the bit that says the path has migrated, as there is no other */
	number(c, 1, p->solicited << 7 | BIT(6) | pad << 4);
	number(c, 2, DEFAULT_PKEY);
	number(c, 1, p->op == OP_CNP ? BIT(6) : 0);
	number(c, 3, p->dest_qp);
	number(c, 1, p->ack_request << 7);
	number(c, 3, p->psn);
	extended_headers(c, p);
	if (p->payload_len)
		memcpy(c->frame + c->at, p->payload, p->payload_len);
	c->at += p->payload_len;
	number(c, pad, 0);
}

/* Returns the frame's length. */
size_t packet_build(const struct packet *packet, u8 *frame)
{
	struct cursor c = { .frame = frame, .end = SIZE_MAX, .writing = true };
	struct packet p = *packet;
	enum bnxt_re_network network = p.route.network;
	size_t start, len;
	u32 crc;

	bytes(&c, p.route.dmac, ETH_ALEN);
	bytes(&c, p.route.smac, ETH_ALEN);
	if (p.route.tagged)
		number(&c, 4, (u32)ETH_P_8021Q << 16 | p.route.vlan_tci);
	number(&c, 2, network == BNXT_RE_NET_IPV4 ? ETH_P_IP :
		      network == BNXT_RE_NET_IPV6 ? ETH_P_IPV6 : ETHERTYPE_ROCE_V1);

	start = c.at;
	c.at += network_bytes(network);
	put_transport(&c, &p);
	len = c.at - start;
	c.at = start;
	put_network(&c, &p.route, len + ICRC_BYTES);

	crc = icrc(network, frame + start, len);
	memcpy(frame + start + len, &crc, ICRC_BYTES);
	return start + len + ICRC_BYTES;
}

static void get_ipv4_gid(struct cursor *c, u8 *gid)
{
	memset(gid + 10, 0xff, 2);
	bytes(c, gid + 12, 4);
}

/* Returns the length from the network header to the end of the ICRC, or 0. */
static size_t get_network(struct cursor *c, struct route *route)
{
	u32 word = number(c, 4, 0);
	size_t len;

	if (route->network == BNXT_RE_NET_IPV4) {
		len = word >> 24 == 0x45 ? word & 0xffff : 0;
		route->tos = word >> 16;
		c->at += 4;
		route->hop_limit = number(c, 1, 0);
		c->at += 3;
		get_ipv4_gid(c, route->sgid);
		get_ipv4_gid(c, route->dgid);
	} else {
		route->tos = word >> 20;
		route->flow_label = word & 0xfffff;
		len = GRH_BYTES + number(c, 2, 0);
		c->at++;
		route->hop_limit = number(c, 1, 0);
		bytes(c, route->sgid, GID_BYTES);
		bytes(c, route->dgid, GID_BYTES);
	}
	if (route->network != BNXT_RE_NET_ROCE_V1)
		route->udp_port = number(c, UDP_BYTES, 0) >> 48;
	return len;
}

/* Read up to the BTH, and bring the cursor's end in to where the ICRC starts. */
static bool get_route(struct cursor *c, struct packet *p)
{
	struct route *route = &p->route;
	size_t start, len;
	u16 type;

	bytes(c, route->dmac, ETH_ALEN);
	bytes(c, route->smac, ETH_ALEN);
	type = number(c, 2, 0);
	route->tagged = type == ETH_P_8021Q;
	if (route->tagged) {
		route->vlan_tci = number(c, 2, 0);
		type = number(c, 2, 0);
	}
	if (type != ETH_P_IP && type != ETH_P_IPV6 && type != ETHERTYPE_ROCE_V1)
		return false;
	route->network = type == ETH_P_IP ? BNXT_RE_NET_IPV4 :
			 type == ETH_P_IPV6 ? BNXT_RE_NET_IPV6 : BNXT_RE_NET_ROCE_V1;

	start = c->at;
	len = get_network(c, route);
	if (len < network_bytes(route->network) + BTH_BYTES + ICRC_BYTES || start + len > c->end)
		return false;
	p->network_header = c->frame + start;
	c->end = start + len - ICRC_BYTES;
	return true;
}

static u32 frame_icrc(const struct cursor *c, const struct packet *p)
{
	return icrc(p->route.network, p->network_header, c->frame + c->end - p->network_header);
}

/* Fill in the ICRC of a frame that the host built, whose last four bytes are for that. */
bool packet_seal(u8 *frame, size_t len)
{
	struct cursor c = { .frame = frame, .end = len };
	struct packet p = {};
	u32 crc;

	if (!get_route(&c, &p) || c.end + ICRC_BYTES != len)
		return false;
	crc = frame_icrc(&c, &p);
	memcpy(frame + c.end, &crc, ICRC_BYTES);
	return true;
}

/* Returns false for a frame that is cut short or has a wrong ICRC. */
bool packet_parse(struct packet *p, const u8 *frame, size_t len)
{
	struct cursor c = { .frame = (u8 *)frame, .end = len };
	u8 opcode, bits, pad;
	u32 crc;

	*p = (struct packet) { .frame = frame, .frame_len = len };
	if (!get_route(&c, p))
		return false;
	crc = frame_icrc(&c, p);
	if (memcmp(frame + c.end, &crc, ICRC_BYTES))
		return false;

	opcode = number(&c, 1, 0);
	if (opcode < G_N_ELEMENTS(opcodes)) {
		p->op = opcodes[opcode].op;
		p->flags = opcodes[opcode].flags;
	}
	bits = number(&c, 1, 0);
	p->solicited = bits >> 7;
	pad = bits >> 4 & 3;
	p->pkey = number(&c, 2, 0);
	p->dest_qp = number(&c, 4, 0) & PSN_MASK;
	p->ack_request = number(&c, 1, 0) >> 7;
	p->psn = number(&c, 3, 0);
	extended_headers(&c, p);
	if (c.at + pad > c.end)
		return false;
	p->payload = frame + c.at;
	p->payload_len = c.end - c.at - pad;
	return p->payload_len <= MAX_PAYLOAD;
}
