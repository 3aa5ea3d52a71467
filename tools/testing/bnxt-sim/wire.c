// SPDX-License-Identifier: GPL-2.0
/*
 * The cable joins the two adapters and an optional third port, the peer. A frame
 * goes to the adapter that owns its address, or else to every other port. Faults
 * belong to an adapter's end of the cable, and to a direction.
 *
 * If a card has two ports, each port has a cable of its own, and switch.c is in the middle.
 */
#include <pcap/pcap.h>

#include "eth.h"
#include "frame.h"
#include "peer.h"
#include "port.h"
#include "switch.h"
#include "vnic.h"
#include "wire.h"

#define PEER		NIC_MAX
#define PORTS		SWITCH_PORTS
/* Frames delivered before the sockets get a turn */
#define BATCH		128
/* How long a frame is held back if no other overtakes it */
#define REORDER_MS	2
/* RoCE's checksum does not cover the start of the transport header. */
#define CORRUPT_FROM	16

enum fault {
	FAULT_LOSS,
	FAULT_CORRUPT,
	FAULT_ECN,
	FAULT_DUPLICATE,
	FAULT_REORDER,
	FAULTS
};

static const struct {
	const char *name;
	const char *stat;
} faults[FAULTS] = {
	{ "loss", "wire_lost" },
	{ "corrupt", "wire_corrupted" },
	{ "ecn", "wire_ecn_marked" },
	{ "duplicate", "wire_duplicated" },
	{ "reorder", "wire_reordered" },
};

struct frame {
	unsigned int from;
	unsigned int to;
	size_t len;
	uint8_t data[];
};

/* One direction of one adapter's end */
struct lane {
	double percent[FAULTS];
	uint64_t hits[FAULTS];
	/* RoCE draws from the second, so that stray ARP changes nothing for it. */
	GRand *rand[2];
	struct frame *held;
	guint hold_timer;
	void (*next)(struct frame *frame);
};

struct end {
	struct nic *nic;
	struct lane out;
	struct lane in;
	bool unplugged;
	uint64_t looped;
};

static struct {
	struct end ends[NIC_MAX];
	GQueue in_flight;
	guint drain;
	uint32_t seed;
	pcap_t *pcap;
	pcap_dumper_t *capture;
} wire;

static bool has_switch(void)
{
	return wire.ends[NIC_SECOND].nic;
}

/* Without a switch, pulling either plug takes the link from both adapters. */
bool wire_link_up(struct nic *nic)
{
	if (has_switch())
		return !wire.ends[nic->index].unplugged;
	return !wire.ends[0].unplugged && !wire.ends[1].unplugged;
}

static struct frame *new_frame(unsigned int from, unsigned int to, const void *data, size_t len)
{
	struct frame *frame = g_malloc(sizeof(*frame) + len);

	frame->from = from;
	frame->to = to;
	frame->len = len;
	memcpy(frame->data, data, len);
	return frame;
}

static void arrive(const struct frame *frame)
{
	bool looped = frame->from == frame->to;
	struct nic *nic;

	if (frame->to == PEER) {
		peer_send(frame->data, frame->len);
		return;
	}

	nic = wire.ends[frame->to].nic;
	if (!looped)
		port_count(nic, true, frame->len);
	eth_receive(nic, frame->data, frame->len, looped);
}

static gboolean drain(gpointer unused)
{
	for (int i = 0; i < BATCH && wire.in_flight.length; i++) {
		g_autofree struct frame *frame = g_queue_pop_head(&wire.in_flight);

		arrive(frame);
	}
	if (wire.in_flight.length)
		return G_SOURCE_CONTINUE;

	wire.drain = 0;
	return G_SOURCE_REMOVE;
}

static void enqueue(struct frame *frame)
{
	g_queue_push_tail(&wire.in_flight, frame);
	if (!wire.drain)
		wire.drain = g_idle_add_full(G_PRIORITY_DEFAULT, drain, NULL, NULL);
}

static void release_held(gpointer data)
{
	struct lane *lane = data;

	lane->hold_timer = 0;
	lane->next(g_steal_pointer(&lane->held));
}

static bool corrupt(struct frame *frame, const struct frame_layout *layout, GRand *rand)
{
	size_t first = layout->transport + CORRUPT_FROM;
	unsigned int bit;

	if (first >= layout->end)
		return false;

	bit = g_rand_int_range(rand, first * 8, layout->end * 8);
	frame->data[bit / 8] ^= 1 << bit % 8;
	return true;
}

static bool draw(const struct lane *lane, enum fault fault, GRand *rand)
{
	return lane->percent[fault] && g_rand_double_range(rand, 0, 100) < lane->percent[fault];
}

static void travel(struct lane *lane, struct frame *frame)
{
	struct frame_layout layout = frame_parse(frame->data, frame->len);
	GRand *rand = lane->rand[layout.roce];

	if (draw(lane, FAULT_LOSS, rand)) {
		lane->hits[FAULT_LOSS]++;
		g_free(frame);
		return;
	}
	if (draw(lane, FAULT_CORRUPT, rand))
		lane->hits[FAULT_CORRUPT] += corrupt(frame, &layout, rand);
	if (draw(lane, FAULT_ECN, rand))
		lane->hits[FAULT_ECN] += frame_mark_congestion(frame->data, frame->len);
	if (draw(lane, FAULT_DUPLICATE, rand)) {
		lane->hits[FAULT_DUPLICATE]++;
		lane->next(new_frame(frame->from, frame->to, frame->data, frame->len));
	}

	if (lane->held) {
		lane->next(frame);
		g_source_remove(lane->hold_timer);
		release_held(lane);
	} else if (draw(lane, FAULT_REORDER, rand)) {
		lane->hits[FAULT_REORDER]++;
		lane->held = frame;
		lane->hold_timer = g_timeout_add_once(REORDER_MS, release_held, lane);
	} else {
		lane->next(frame);
	}
}

static void capture(const struct frame *frame)
{
	int64_t now = g_get_real_time();
	struct pcap_pkthdr header = {
		.ts = { now / G_USEC_PER_SEC, now % G_USEC_PER_SEC },
		.caplen = frame->len,
		.len = frame->len,
	};

	pcap_dump((u_char *)wire.capture, &header, frame->data);
	pcap_dump_flush(wire.capture);
}

static void forward(struct frame *frame, unsigned int to)
{
	frame->to = to;
	if (to == PEER)
		enqueue(frame);
	else
		travel(&wire.ends[to].in, frame);
}

static unsigned int cable_route(const struct frame *frame)
{
	for (unsigned int to = 0; to < NIC_SECOND; to++)
		if (to != frame->from && vnic_owns_address(wire.ends[to].nic, frame->data))
			return 1 << to;
	return (1 << 0 | 1 << 1 | 1 << PEER) & ~(1 << frame->from);
}

static unsigned int linked_ports(void)
{
	unsigned int ports = 1 << PEER;

	for (unsigned int i = 0; i < NIC_MAX; i++)
		ports |= !wire.ends[i].unplugged << i;
	return ports;
}

/* The middle of the cable */
static void route(struct frame *frame)
{
	unsigned int from = frame->from, ports;
	uint8_t reply[SWITCH_LACPDU_SIZE];

	if (wire.capture)
		capture(frame);
	if (has_switch() && from != PEER && switch_answer(from, frame->data, frame->len, reply))
		forward(new_frame(PORTS, from, reply, sizeof(reply)), from);

	ports = has_switch() ? switch_route(from, frame->data, frame->len, linked_ports()) :
			       cable_route(frame);
	for (unsigned int to = 0; to < PORTS; to++)
		if (ports & 1 << to)
			forward(new_frame(from, to, frame->data, frame->len), to);
	g_free(frame);
}

void wire_transmit(struct nic *nic, const void *data, size_t len)
{
	struct end *end = &wire.ends[nic->index];

	if (len < ETH_HLEN || len > WIRE_MAX_FRAME)
		return;

	if (vnic_owns_address(nic, data)) {
		end->looped++;
		enqueue(new_frame(nic->index, nic->index, data, len));
	} else if (wire_link_up(nic)) {
		port_count(nic, false, len);
		travel(&end->out, new_frame(nic->index, PORTS, data, len));
	}
}

void wire_from_peer(const void *data, size_t len)
{
	if (len >= ETH_HLEN && len <= WIRE_MAX_FRAME &&
	    (has_switch() || wire_link_up(wire.ends[0].nic)))
		route(new_frame(PEER, PORTS, data, len));
}

static bool run_wire(struct nic *nic, int argc, char **argv, GString *out)
{
	struct end *end = &wire.ends[nic->index];
	bool only_tx = argc == 3 && g_str_equal(argv[2], "tx");
	bool only_rx = argc == 3 && g_str_equal(argv[2], "rx");
	double percent;
	int fault = 0;
	char *rest;

	if (argc != 2 && !only_tx && !only_rx)
		return false;
	while (!g_str_equal(faults[fault].name, argv[0]))
		if (++fault == FAULTS)
			return false;

	percent = g_ascii_strtod(argv[1], &rest);
	if (rest == argv[1] || (*rest && !g_str_equal(rest, "%")) ||
	    !(percent >= 0 && percent <= 100)) {
		g_string_printf(out, "'%s' is not a percentage from 0 to 100", argv[1]);
		return false;
	}

	if (!only_rx)
		end->out.percent[fault] = percent;
	if (!only_tx)
		end->in.percent[fault] = percent;
	return true;
}

static bool run_link(struct nic *nic, int argc, char **argv, GString *out)
{
	bool was_up = wire_link_up(nic);

	if (argc != 1 || !(g_str_equal(argv[0], "up") || g_str_equal(argv[0], "down")))
		return false;

	wire.ends[nic->index].unplugged = g_str_equal(argv[0], "down");
	if (wire_link_up(nic) == was_up)
		return true;

	port_link_changed(nic);
	if (has_switch())
		switch_forget(nic->index);
	else
		port_link_changed(wire.ends[!nic->index].nic);
	return true;
}

const struct control_command wire_commands[] = {
	{ "wire", "loss|reorder|duplicate|corrupt|ecn PERCENT [tx|rx]", run_wire },
	{ "link", "up|down", run_link },
	{}
};

void wire_stats(struct nic *nic, GString *out)
{
	const struct end *end = &wire.ends[nic->index];

	control_stat(out, "looped_frames", end->looped);
	control_stat(out, "lacp_trunk", switch_in_trunk(nic->index));
	for (int fault = 0; fault < FAULTS; fault++)
		control_stat(out, faults[fault].stat, end->out.hits[fault] + end->in.hits[fault]);
}

static void init_lane(struct lane *lane, unsigned int number, void (*next)(struct frame *frame))
{
	lane->next = next;
	for (unsigned int i = 0; i < G_N_ELEMENTS(lane->rand); i++) {
		const uint32_t seeds[] = { wire.seed, number, i };

		lane->rand[i] = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
	}
}

static void free_lane(struct lane *lane)
{
	g_clear_handle_id(&lane->hold_timer, g_source_remove);
	g_free(lane->held);
	for (unsigned int i = 0; i < G_N_ELEMENTS(lane->rand); i++)
		g_rand_free(lane->rand[i]);
}

void wire_attach(struct nic *nic)
{
	struct end *end = &wire.ends[nic->index];

	end->nic = nic;
	init_lane(&end->out, 2 * nic->index, route);
	init_lane(&end->in, 2 * nic->index + 1, enqueue);
}

bool wire_init(const char *pcap_path, uint32_t seed, GError **error)
{
	memset(&wire, 0, sizeof(wire));
	wire.seed = seed;
	switch_init();
	if (!pcap_path)
		return true;

	wire.pcap = pcap_open_dead(DLT_EN10MB, WIRE_MAX_FRAME);
	wire.capture = pcap_dump_open(wire.pcap, pcap_path);
	if (!wire.capture)
		g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
				    pcap_geterr(wire.pcap));
	return wire.capture;
}

void wire_free(void)
{
	switch_free();
	for (unsigned int i = 0; i < NIC_MAX && wire.ends[i].nic; i++) {
		free_lane(&wire.ends[i].out);
		free_lane(&wire.ends[i].in);
	}
	g_clear_handle_id(&wire.drain, g_source_remove);
	g_queue_clear_full(&wire.in_flight, g_free);
	g_clear_pointer(&wire.capture, pcap_dump_close);
	g_clear_pointer(&wire.pcap, pcap_close);
}
