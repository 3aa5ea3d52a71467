// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>

#include "frame.h"

#define ROCE_UDP_PORT	4791

#define IPV4_LEN	20
#define IPV4_TOS	1
#define IPV4_LENGTH	2
#define IPV4_ID		4
#define IPV4_FRAGMENT	6
#define IPV4_PROTOCOL	9
#define IPV4_CHECKSUM	10
#define IPV4_ADDRESSES	12
#define IPV4_FRAGMENTED	0x3fff

#define IPV6_LEN	40
#define IPV6_LENGTH	4
#define IPV6_NEXT	6
#define IPV6_ADDRESSES	8

#define UDP_LEN		8
#define UDP_PORT	2
#define UDP_CHECKSUM	6

#define TCP_LEN		20
#define TCP_SEQUENCE	4
#define TCP_FLAGS	13
#define TCP_CHECKSUM	16
#define TCP_FIN_PSH	0x09
#define TCP_CWR		0x80

#define ECN_CE		3

static void parse_ipv4(struct frame_layout *layout, const uint8_t *frame, size_t len)
{
	const uint8_t *ip = frame + layout->network;

	if (len < layout->network + IPV4_LEN || (ip[0] & 0xf) * 4 < IPV4_LEN)
		return;

	layout->transport = layout->network + (ip[0] & 0xf) * 4;
	layout->end = layout->network + frame_get16(ip + IPV4_LENGTH);
	if (!(frame_get16(ip + IPV4_FRAGMENT) & IPV4_FRAGMENTED))
		layout->protocol = ip[IPV4_PROTOCOL];
}

static bool is_extension(uint8_t protocol)
{
	return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING ||
	       protocol == IPPROTO_DSTOPTS;
}

/* RoCE v1's GRH has this layout too. */
static void parse_ipv6(struct frame_layout *layout, const uint8_t *frame, size_t len)
{
	const uint8_t *ip = frame + layout->network;

	if (len < layout->network + IPV6_LEN)
		return;

	layout->transport = layout->network + IPV6_LEN;
	layout->end = layout->transport + frame_get16(ip + IPV6_LENGTH);
	layout->protocol = ip[IPV6_NEXT];
	while (is_extension(layout->protocol) && layout->transport + 2 <= len) {
		layout->protocol = frame[layout->transport];
		layout->transport += (frame[layout->transport + 1] + 1) * 8;
	}
}

struct frame_layout frame_parse(const uint8_t *frame, size_t len)
{
	struct frame_layout layout = {
		.ethertype = frame_get16(frame + FRAME_TYPE_OFFSET),
		.network = ETH_HLEN,
	};

	while ((layout.ethertype == ETH_P_8021Q || layout.ethertype == ETH_P_8021AD) &&
	       layout.network + VLAN_TAG_LEN <= len) {
		layout.tagged = true;
		layout.ethertype = frame_get16(frame + layout.network + 2);
		layout.network += VLAN_TAG_LEN;
	}

	if (layout.ethertype == ETH_P_IP)
		parse_ipv4(&layout, frame, len);
	else if (layout.ethertype == ETH_P_IPV6 || layout.ethertype == ETHERTYPE_ROCE)
		parse_ipv6(&layout, frame, len);

	if (layout.end > len || layout.transport > layout.end) {
		layout.protocol = 0;
		layout.transport = 0;
		layout.end = 0;
	}
	layout.roce = layout.ethertype == ETHERTYPE_ROCE ||
		      (layout.protocol == IPPROTO_UDP && layout.transport + UDP_LEN <= layout.end &&
		       frame_get16(frame + layout.transport + UDP_PORT) == ROCE_UDP_PORT);
	return layout;
}

static uint32_t sum_bytes(const uint8_t *p, size_t len)
{
	uint32_t sum = len % 2 ? p[len - 1] << 8 : 0;

	for (size_t i = 0; i + 1 < len; i += 2)
		sum += frame_get16(p + i);
	return sum;
}

static uint16_t fold(uint32_t sum)
{
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static void checksum_ipv4(uint8_t *ip)
{
	frame_put16(ip + IPV4_CHECKSUM, 0);
	frame_put16(ip + IPV4_CHECKSUM, fold(sum_bytes(ip, (ip[0] & 0xf) * 4)));
}

void frame_checksum(uint8_t *frame, size_t len)
{
	struct frame_layout layout = frame_parse(frame, len);
	size_t size = layout.end - layout.transport;
	const uint8_t *ip = frame + layout.network;
	uint8_t *header = frame + layout.transport;
	uint32_t sum = layout.protocol + size;
	uint8_t *field;

	if (layout.protocol == IPPROTO_TCP && size >= TCP_LEN)
		field = header + TCP_CHECKSUM;
	else if (layout.protocol == IPPROTO_UDP && size >= UDP_LEN)
		field = header + UDP_CHECKSUM;
	else
		return;

	if (layout.ethertype == ETH_P_IP)
		sum += sum_bytes(ip + IPV4_ADDRESSES, 2 * sizeof(struct in_addr));
	else
		sum += sum_bytes(ip + IPV6_ADDRESSES, 2 * sizeof(struct in6_addr));
	frame_put16(field, 0);
	frame_put16(field, fold(sum + sum_bytes(header, size)) ?: 0xffff);
}

static void renumber_tcp(uint8_t *tcp, size_t offset, bool last)
{
	uint32_t sequence;

	memcpy(&sequence, tcp + TCP_SEQUENCE, sizeof(sequence));
	sequence = htonl(ntohl(sequence) + offset);
	memcpy(tcp + TCP_SEQUENCE, &sequence, sizeof(sequence));
	if (offset)
		tcp[TCP_FLAGS] &= ~TCP_CWR;
	if (!last)
		tcp[TCP_FLAGS] &= ~TCP_FIN_PSH;
}

size_t frame_segment(uint8_t *out, const uint8_t *frame, size_t len, size_t headers,
		     size_t offset, size_t size, unsigned int index)
{
	struct frame_layout layout = frame_parse(frame, len);
	size_t ip_size = headers + size - layout.network;
	uint8_t *ip = out + layout.network;

	memcpy(out, frame, headers);
	memcpy(out + headers, frame + headers + offset, size);
	if (layout.protocol != IPPROTO_TCP || layout.transport + TCP_LEN > headers)
		return headers + size;

	if (layout.ethertype == ETH_P_IP) {
		frame_put16(ip + IPV4_LENGTH, ip_size);
		frame_put16(ip + IPV4_ID, frame_get16(ip + IPV4_ID) + index);
		checksum_ipv4(ip);
	} else {
		frame_put16(ip + IPV6_LENGTH, ip_size - IPV6_LEN);
	}
	renumber_tcp(out + layout.transport, offset, headers + offset + size == len);
	frame_checksum(out, headers + size);
	return headers + size;
}

bool frame_mark_congestion(uint8_t *frame, size_t len)
{
	struct frame_layout layout = frame_parse(frame, len);
	/* In IPv6 the traffic class straddles the first two bytes. */
	uint8_t ce = layout.ethertype == ETH_P_IP ? ECN_CE : ECN_CE << 4;
	uint8_t *ip = frame + layout.network;

	if (!layout.transport || layout.ethertype == ETHERTYPE_ROCE || !(ip[IPV4_TOS] & ce))
		return false;

	ip[IPV4_TOS] |= ce;
	if (layout.ethertype == ETH_P_IP)
		checksum_ipv4(ip);
	return true;
}
