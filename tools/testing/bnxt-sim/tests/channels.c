// SPDX-License-Identifier: GPL-2.0
/* The driver's end of HWRM and of the RoCE mailbox. No run is long enough for a ring to wrap. */
#include "host.h"
#include "hsi/cmd_cc.h"

#define HWRM_TRIGGER	0x100
#define LONGEST_COMMAND	512

static struct {
	u8 *ring;
	u32 producer;
	const struct bnxt_re_creqe *next_reply;
} channel;

/* Fills in the request's header, and returns the reply. */
const void *hwrm_send(u16 type, void *request, size_t size)
{
	struct area area = memory_alloc(2 * HWRM_MAX_MESSAGE);
	const struct output *reply = area.data + HWRM_MAX_MESSAGE;
	struct hwrm_short_input pointer = {
		.req_type = type,
		.signature = SHORT_REQ_SIGNATURE_SHORT_CMD,
		.size = size,
		.req_addr = area.addr,
	};
	const u32 *words = (u32 *)&pointer;

	*(struct input *)request = (struct input) {
		.req_type = type,
		.target_id = ((struct input *)request)->target_id ?: HWRM_NO_ID,
		.cmpl_ring = HWRM_NO_ID,
		.resp_addr = area.addr + HWRM_MAX_MESSAGE,
	};
	memcpy(area.data, request, size);
	host_spoil(PART_HWRM, area.data, size);
	host_spoil(PART_HWRM_POINTER, &pointer, sizeof(pointer));

	for (size_t i = 0; i < sizeof(pointer) / sizeof(*words); i++)
		host_write_register(i * sizeof(*words), words[i]);
	host_write_register(HWRM_TRIGGER, 1);
	host_expect(reply->resp_len && !reply->error_code, "an HWRM request to succeed");
	return reply;
}

void channel_open(const struct area *creq, u16 creq_id)
{
	struct area ring = memory_alloc(BNXT_RE_CMDQ_UNITS * BNXT_RE_CMD_UNIT);

	channel.ring = ring.data;
	channel.producer = 0;
	channel.next_reply = creq->data;
	host_write_register(BNXT_RE_MBOX_RING_LO, ring.addr);
	host_write_register(BNXT_RE_MBOX_RING_HI, ring.addr >> 32);
	host_write_register(BNXT_RE_MBOX_CONFIG,
			    FIELD_PREP(BNXT_RE_MBOX_SLOTS, BNXT_RE_CMDQ_UNITS) |
			    FIELD_PREP(BNXT_RE_MBOX_CREQ, creq_id));
}

/* The producer moves by the size that the command states, so that one edit changes both. */
void channel_post(const void *command, size_t size)
{
	void *slot = channel.ring + channel.producer * BNXT_RE_CMD_UNIT;
	u32 restart = channel.producer ? 0 : BNXT_RE_MBOX_PROD_RESTART;
	const struct bnxt_re_cmd_hdr *plain = slot;
	const struct bnxt_re_tlv *wrapped = slot;

	memcpy(slot, command, size);
	host_spoil(PART_COMMAND, slot, LONGEST_COMMAND);
	channel.producer += (wrapped->marker == BNXT_RE_TLV_MARKER ? wrapped->units :
								     plain->units) ?: 1;
	host_write_register(BNXT_RE_MBOX_PROD, channel.producer | restart);
	host_write_register(BNXT_RE_MBOX_TRIGGER, 1);
}

/* Returns the ID in the next reply. */
u32 channel_await(void)
{
	const struct bnxt_re_creqe *reply = channel.next_reply++;

	host_wait(&reply->phase, BNXT_RE_EVENT_PHASE);
	host_expect(reply->code < BNXT_RE_CODE_QP_ERROR && !reply->status, "a command to succeed");
	return reply->id;
}

/* Fills in the opcode and the size, and returns the ID in the reply. */
u32 command_send(enum bnxt_re_opcode opcode, void *command, size_t size)
{
	struct bnxt_re_cmd_hdr *hdr = command;

	hdr->opcode = opcode;
	hdr->units = (size + BNXT_RE_CMD_UNIT - 1) / BNXT_RE_CMD_UNIT;
	channel_post(command, size);
	return channel_await();
}

void command_send_id(enum bnxt_re_opcode opcode, u32 id)
{
	struct bnxt_re_cmd_id cmd = { .id = id };

	command_send(opcode, &cmd, sizeof(cmd));
}

/* As command_send(), with the largest side buffer, which is returned */
const void *command_query(enum bnxt_re_opcode opcode, void *command, size_t size)
{
	struct area side = memory_alloc(PAGE);
	struct bnxt_re_cmd_hdr *hdr = command;

	hdr->resp_units = UINT8_MAX;
	hdr->resp_addr = side.addr;
	command_send(opcode, command, size);
	return side.data;
}
