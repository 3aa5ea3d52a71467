// SPDX-License-Identifier: GPL-2.0
/*
 * A learning switch. The card's two ports form a trunk while they speak LACP: frames for it are
 * spread by their UDP source port, and none goes from one of its ports to the other. A bond that
 * sends on both ports without LACP just has its address move back and forth.
 */
#include "frame.h"
#include "switch.h"

#define CARD_PORTS		(1 | 1 << NIC_SECOND)

#define LACP_SUBTYPE		1
#define LACP_VERSION		1
/* It asks for a frame every second, and waits for three. */
#define LACP_TIMEOUT_US		(3500 * 1000)
#define LACP_COLLECTING		0x10
/* Active, with a short timeout, aggregating, in sync, collecting and distributing */
#define LACP_OWN_STATE		0x3f

/* The actor's or the partner's part of a frame. Numbers are big-endian. */
struct lacp_party {
	uint8_t type;
	uint8_t length;
	uint8_t system_priority[2];
	uint8_t system[ETH_ALEN];
	uint8_t key[2];
	uint8_t port_priority[2];
	uint8_t port[2];
	uint8_t state;
	uint8_t reserved[3];
};

struct lacpdu {
	uint8_t destination[ETH_ALEN];
	uint8_t source[ETH_ALEN];
	uint8_t ethertype[2];
	uint8_t subtype;
	uint8_t version;
	struct lacp_party actor;
	struct lacp_party partner;
	uint8_t collector_type;
	uint8_t collector_length;
	uint8_t rest[66];
};

G_STATIC_ASSERT(sizeof(struct lacpdu) == SWITCH_LACPDU_SIZE);

static const uint8_t own_address[ETH_ALEN] = { 0x02, 0, 0, 0, 0xff, 0 };

/* By MAC address, one more than the port on which it was last seen */
static GHashTable *learnt;
static int64_t in_trunk_until[SWITCH_PORTS];

static void *address_key(const uint8_t *mac)
{
	uintptr_t key = 0;

	memcpy(&key, mac, ETH_ALEN);
	return (void *)key;
}

bool switch_in_trunk(unsigned int port)
{
	return g_get_monotonic_time() < in_trunk_until[port];
}

static unsigned int trunk_ports(void)
{
	return switch_in_trunk(0) << 0 | switch_in_trunk(NIC_SECOND) << NIC_SECOND;
}

static unsigned int trunk_port_for(const uint8_t *frame, size_t len, unsigned int trunk)
{
	struct frame_layout layout = frame_parse(frame, len);
	bool odd = layout.transport && __builtin_parity(frame_get16(frame + layout.transport));

	if (trunk != CARD_PORTS)
		return trunk;
	return 1 << (odd ? NIC_SECOND : 0);
}

/* A bridge forwards nothing to the first sixteen addresses from 01:80:c2:00:00:00. */
static bool is_link_local(const uint8_t *mac)
{
	return !memcmp(mac, "\x01\x80\xc2\x00\x00", ETH_ALEN - 1) && mac[ETH_ALEN - 1] < 0x10;
}

unsigned int switch_route(unsigned int from, const uint8_t *frame, size_t len, unsigned int linked)
{
	unsigned int known = GPOINTER_TO_UINT(g_hash_table_lookup(learnt, address_key(frame)));
	unsigned int trunk = trunk_ports(), ports = known ? 1 << (known - 1) : linked;

	if (is_link_local(frame))
		return 0;
	if (!mac_is_group(frame + ETH_ALEN))
		g_hash_table_insert(learnt, address_key(frame + ETH_ALEN),
				    GUINT_TO_POINTER(from + 1));

	if (trunk && ports & CARD_PORTS) {
		ports &= ~CARD_PORTS;
		if (!(CARD_PORTS & 1 << from))
			ports |= trunk_port_for(frame, len, trunk);
	}
	return ports & linked & ~(1 << from);
}

bool switch_answer(unsigned int from, const uint8_t *frame, size_t len, uint8_t *reply)
{
	const struct lacpdu *in = (const struct lacpdu *)frame;
	struct lacpdu out = {
		.subtype = LACP_SUBTYPE,
		.version = LACP_VERSION,
		.actor = { 1, sizeof(out.actor), .system_priority = { 0x80 }, .key = { 0, 1 },
			   .port_priority = { 0x80 }, .port = { 0, from + 1 },
			   .state = LACP_OWN_STATE },
		.collector_type = 3,
		.collector_length = 16,
	};

	if (!(CARD_PORTS & 1 << from) || len < sizeof(*in) ||
	    frame_get16(in->ethertype) != ETH_P_SLOW || in->subtype != LACP_SUBTYPE)
		return false;

	in_trunk_until[from] = in->actor.state & LACP_COLLECTING ?
			       g_get_monotonic_time() + LACP_TIMEOUT_US : 0;
	memcpy(out.destination, in->destination, ETH_ALEN);
	memcpy(out.source, own_address, ETH_ALEN);
	frame_put16(out.ethertype, ETH_P_SLOW);
	memcpy(out.actor.system, own_address, ETH_ALEN);
	out.partner = in->actor;
	out.partner.type = 2;
	memcpy(reply, &out, sizeof(out));
	return true;
}

static gboolean is_on_port(void *address, void *known, void *port)
{
	return known == port;
}

void switch_forget(unsigned int port)
{
	g_hash_table_foreach_remove(learnt, is_on_port, GUINT_TO_POINTER(port + 1));
	in_trunk_until[port] = 0;
}

void switch_init(void)
{
	learnt = g_hash_table_new(NULL, NULL);
	memset(in_trunk_until, 0, sizeof(in_trunk_until));
}

void switch_free(void)
{
	g_clear_pointer(&learnt, g_hash_table_unref);
}
