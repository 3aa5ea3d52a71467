// SPDX-License-Identifier: GPL-2.0
/* Cases for P4's QP1, whose frames the driver builds */
#include "frame.h"
#include "roce/packet.h"
#include "steps.h"

#define GRH_PAYLOAD_LENGTH	4
/* The BTH, the DETH and a MAD */
#define PAYLOAD_BYTES		(12 + 8 + 256)
#define FRAME_BYTES		(ETH_HLEN + GRH_BYTES + PAYLOAD_BYTES)

static void create_qp1(void)
{
	struct bnxt_re_cmd_create_qp cmd = prepare_qp(BNXT_RE_QP_RAW_GSI);

	driver.qp.id = command_send(BNXT_RE_OP_CREATE_QP1, &cmd, offsetof(typeof(cmd), irrq));
}

static void send_frame(void)
{
	struct area frame = memory_alloc(FRAME_BYTES);
	struct wqe_image wqe = {
		.head = {
			.type = BNXT_RE_WQE_SEND,
			.slots = sizeof(wqe) / BNXT_RE_SLOT_SIZE,
			.key = BNXT_RE_RAW_ICRC,
			.length = FRAME_BYTES,
		},
		.sge = { frame.addr, BNXT_RE_RESERVED_LKEY, FRAME_BYTES },
	};

	frame_put16(frame.data + FRAME_TYPE_OFFSET, ETHERTYPE_ROCE);
	frame_put16(frame.data + ETH_HLEN + GRH_PAYLOAD_LENGTH, PAYLOAD_BYTES + ICRC_BYTES);
	post_send_wqe(&wqe, 1);
	poll_cq();
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ add_gid, P4 },
	{ create_cq, ALL },
	{ create_qp1, P4 },
	{ to_init, P4 },
	{ to_rtr, P4 },
	{ to_rts, P4 },
	{ send_frame, P4 },
	{ destroy_qp, P4 },
	{ destroy_cq, ALL },
	{ delete_gid, P4 },
	{ stop_firmware, ALL },
	{}
};

static const struct test_case cases[] = {
	CASE("qp-type", P5 | P7, create_qp1),
	CASE("qp-type", P4, create_qp1, CMD(create_qp, type, BNXT_RE_QP_UD)),
	CASE("raw-frame", P4, send_frame, ENTRY(wqe_image, head.key, 0)),
	CASE("raw-frame", P4, send_frame, ENTRY(wqe_image, head.length, FRAME_BYTES + 4),
	     ENTRY(wqe_image, sge.length, FRAME_BYTES + 4)),
	CASE_AT("gid-zero", P4, destroy_qp, delete_gid),
	{}
};

const struct topic qp1_topic = { "QP1", steps, cases };
