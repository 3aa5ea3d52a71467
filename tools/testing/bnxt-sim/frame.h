/* SPDX-License-Identifier: GPL-2.0 */
/* Finding one's way in an Ethernet frame, and the offloads that change one */
#ifndef SIM_FRAME_H
#define SIM_FRAME_H

#include "nic.h"

#define ETHERTYPE_ROCE		0x8915
#define VLAN_TAG_LEN		4
#define FRAME_TYPE_OFFSET	(2 * ETH_ALEN)

/* Offsets are from the start of the frame. */
struct frame_layout {
	bool tagged;
	uint16_t ethertype;
	size_t network;
	/* These are zero unless it is whole IP or RoCE v1. */
	uint8_t protocol;
	size_t transport;
	size_t end;
	bool roce;
};

static inline uint16_t frame_get16(const uint8_t *p)
{
	return p[0] << 8 | p[1];
}

static inline void frame_put16(uint8_t *p, uint16_t value)
{
	p[0] = value >> 8;
	p[1] = value;
}

static inline bool mac_is_group(const uint8_t *mac)
{
	return mac[0] & 1;
}

static inline bool mac_is_broadcast(const uint8_t *mac)
{
	return !memcmp(mac, "\xff\xff\xff\xff\xff\xff", ETH_ALEN);
}

/* @len must be at least ETH_HLEN. */
struct frame_layout frame_parse(const uint8_t *frame, size_t len);

/* Fill in the TCP or UDP checksum. */
void frame_checksum(uint8_t *frame, size_t len);

/*
 * Build in @out the TCP segment that carries @size bytes from @offset in the
 * payload of @frame, and is its @index-th. Returns the segment's length.
 */
size_t frame_segment(uint8_t *out, const uint8_t *frame, size_t len, size_t headers,
		     size_t offset, size_t size, unsigned int index);

/* Set "congestion experienced" in an ECN-capable packet. Returns whether it was one. */
bool frame_mark_congestion(uint8_t *frame, size_t len);

#endif
