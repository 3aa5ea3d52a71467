// SPDX-License-Identifier: GPL-2.0
/* Cases for the two forms of MODIFY_ROCE_CC */
#include "hsi/cmd_cc.h"
#include "steps.h"

static void modify_plain(void)
{
	struct bnxt_re_cmd_modify_cc cmd = { .mask = BNXT_RE_CC_ENABLE, .enable = 1 };

	command_send(BNXT_RE_OP_MODIFY_ROCE_CC, &cmd, sizeof(cmd));
}

static void modify_wrapped(void)
{
	struct bnxt_re_cmd_modify_cc_tlv cmd = {
		.tlv = {
			.marker = BNXT_RE_TLV_MARKER,
			.flags = BNXT_RE_TLV_MORE,
			.type = BNXT_RE_TLV_COMMAND,
			.length = sizeof(cmd.base),
			.units = sizeof(cmd) / BNXT_RE_CMD_UNIT,
		},
		.base.hdr = { BNXT_RE_OP_MODIFY_ROCE_CC, .units = sizeof(cmd.base) },
		.ext_tlv = { .marker = BNXT_RE_TLV_MARKER, .type = BNXT_RE_TLV_MODIFY_CC_EXT },
	};

	channel_post(&cmd, sizeof(cmd));
	channel_await();
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ modify_plain, P4_PF },
	{ modify_wrapped, P5_PF | P7_PF },
	{ stop_firmware, ALL },
	{}
};

#define WRAPPED(member, value) \
	CASE("cc-tlv: two records", P5_PF | P7_PF, modify_wrapped, \
	     CMD(modify_cc_tlv, member, value))

static const struct test_case cases[] = {
	CASE("cc-on-vf", P4_VF, modify_plain),
	CASE("cc-on-vf", P5_VF | P7_VF, modify_wrapped),
	CASE("cc-tlv: plain", P4_PF, modify_wrapped),
	CASE("cc-tlv: two records", P5_PF | P7_PF, modify_plain),
	WRAPPED(tlv.units, 10),
	WRAPPED(tlv.type, 0),
	WRAPPED(tlv.flags, 0),
	WRAPPED(tlv.length, 0),
	WRAPPED(base.hdr.units, 4),
	WRAPPED(ext_tlv.marker, 0),
	WRAPPED(ext_tlv.type, 0),
	WRAPPED(ext_tlv.flags, BNXT_RE_TLV_MORE),
	WRAPPED(ext_mask, BIT_ULL(63)),
	{}
};

const struct topic congestion_topic = { "congestion", steps, cases };
