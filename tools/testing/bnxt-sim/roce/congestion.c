// SPDX-License-Identifier: GPL-2.0
/* Congestion-control settings. Only the switch and those that mark packets have an effect. */
#include "command.h"
#include "dcb.h"
#include "packet.h"

#define MAX_MODE	1
#define MAX_PHASE_MS	15
/* From P5 on */
#define MAX_RTT_US	2047
#define MAX_FIRST_RATE	1024
/* Not the codepoint that drivers choose, so that a test can tell whose it is */
#define FIRMWARE_ECN	2

#define BASE_FIELD(bit, member) \
	{ BNXT_RE_CC_##bit, offsetof(struct bnxt_re_cmd_modify_cc, member), \
	  offsetof(struct bnxt_re_cc_info, member), sizeof(((struct bnxt_re_cc_info *)0)->member) }

static const struct {
	u32 bit;
	u8 from;
	u8 to;
	u8 size;
} base_fields[] = {
	BASE_FIELD(ENABLE, enable),
	BASE_FIELD(G, g),
	BASE_FIELD(PHASES, phases),
	BASE_FIELD(INIT_CR, init_cr),
	BASE_FIELD(INIT_TR, init_tr),
	BASE_FIELD(ALT_PCP, alt_pcp),
	BASE_FIELD(ALT_DSCP, alt_dscp),
	BASE_FIELD(RTT, rtt),
	BASE_FIELD(MODE, mode),
	BASE_FIELD(TCP_CP, tcp_cp),
	BASE_FIELD(TX_QUEUE, tx_queue),
	BASE_FIELD(INACTIVITY, inactivity),
	BASE_FIELD(PHASE_TIME, phase_time),
	BASE_FIELD(PHASE_PACKETS, phase_packets),
};

#define CC_EXT(name, bit, offset, size, min, max) { #name, bit, offset, size, min, max }

static const struct {
	const char *name;
	u8 bit;
	u8 offset;
	u8 size;
	u32 min;
	u32 max;
} ext_fields[] = {
#include "hsi/cc_fields.h"
};

/* Firmware with profile types takes these from DCB, in place of whatever a driver has set. */
void roce_dcb_changed(struct nic *nic)
{
	struct bnxt_re_cc_info *cc = &nic->roce->cc.base;
	struct dcb *dcb = nic->dcb;

	if (!dcb->profile_types)
		return;
	cc->tos = FIELD_PREP(BNXT_RE_TOS_DSCP, dcb_dscp_of_role(dcb, QUEUE_LOSSLESS)) |
		  (cc->tos & ECN_BITS);
	cc->alt_dscp = dcb_dscp_of_role(dcb, QUEUE_CNP);
	cc->alt_pcp = dcb_priority_of_role(dcb, QUEUE_CNP);
}

/*
 * Where the driver has no say, firmware or the PF is taken to have switched it on.
 * Firmware applies defaults of its own only when it starts.
 */
void congestion_reset(struct roce *roce)
{
	bool own = roce->nic->setting[SET_CC_DEFAULTS];
	bool on = own || gen(roce) == CHIP_P4 || roce->nic->chip->vf;

	roce->cc = (struct congestion) {
		.base = {
			.enable = on,
			.tos = own ? FIRMWARE_ECN : on,
			.g = 5,
			.phases = 2,
			.init_cr = 512,
			.init_tr = 1023,
			.rtt = 40,
			.inactivity = 10000,
			.phase_time = 1,
			.phase_packets = 1,
		},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(ext_fields); i++)
		memcpy(roce->cc.ext + ext_fields[i].offset, &ext_fields[i].min, ext_fields[i].size);
	roce_dcb_changed(roce->nic);
}

u8 congestion_cnp_ecn(struct roce *roce)
{
	size_t i = 0;

	while (!g_str_equal(ext_fields[i].name, "cnp_ecn"))
		i++;
	return roce->cc.ext[ext_fields[i].offset];
}

static bool check_wrapping(struct command *cmd)
{
	const struct bnxt_re_cmd_modify_cc_tlv *all = &cmd->tlv;
	struct nic *nic = cmd->roce->nic;

	if (gen(cmd->roce) == CHIP_P4)
		return check(nic, !cmd->wrapped, "cc-tlv", "P4 takes the plain command");
	return check(nic, cmd->wrapped && cmd->length == sizeof(*all) &&
		     all->tlv.type == BNXT_RE_TLV_COMMAND && all->tlv.flags & BNXT_RE_TLV_MORE &&
		     all->tlv.length == sizeof(all->base) && cmd->hdr.units == sizeof(all->base) &&
		     all->ext_tlv.marker == BNXT_RE_TLV_MARKER &&
		     all->ext_tlv.type == BNXT_RE_TLV_MODIFY_CC_EXT &&
		     !(all->ext_tlv.flags & BNXT_RE_TLV_MORE) &&
		     !(all->ext_mask >> G_N_ELEMENTS(ext_fields)), "cc-tlv",
		     "the command must be two records, with its inner size in bytes");
}

static bool apply_ext(struct congestion *cc, const struct bnxt_re_cmd_modify_cc_tlv *req)
{
	/* The upper half of the inactivity threshold goes with the lower. */
	if (req->base.mask & BNXT_RE_CC_INACTIVITY)
		memcpy(cc->ext, req->ext, sizeof(u16));

	for (size_t i = 0; i < G_N_ELEMENTS(ext_fields); i++) {
		u32 value = 0;

		if (!(req->ext_mask & BIT_ULL(ext_fields[i].bit)))
			continue;
		memcpy(&value, req->ext + ext_fields[i].offset, ext_fields[i].size);
		if (value < ext_fields[i].min || value > ext_fields[i].max)
			return false;
		memcpy(cc->ext + ext_fields[i].offset, &value, ext_fields[i].size);
	}
	return true;
}

static bool base_in_range(struct roce *roce, const struct bnxt_re_cc_info *base)
{
	if (base->enable > 1 || base->mode > MAX_MODE || base->phase_time > MAX_PHASE_MS)
		return false;
	return gen(roce) == CHIP_P4 ||
	       (base->rtt <= MAX_RTT_US && MAX(base->init_cr, base->init_tr) <= MAX_FIRST_RATE);
}

bool do_modify_cc(struct command *cmd)
{
	const struct bnxt_re_cmd_modify_cc *req = &cmd->modify_cc;
	u8 tos_bits = (req->mask & BNXT_RE_CC_ECN ? BNXT_RE_TOS_ECN : 0) |
		      (req->mask & BNXT_RE_CC_DSCP ? BNXT_RE_TOS_DSCP : 0);
	struct congestion cc = cmd->roce->cc;

	if (!check_wrapping(cmd) ||
	    !check(cmd->roce->nic, !cmd->roce->nic->chip->vf, "cc-on-vf",
		   "congestion control belongs to the PF"))
		return false;

	for (size_t i = 0; i < G_N_ELEMENTS(base_fields); i++)
		if (req->mask & base_fields[i].bit)
			memcpy((u8 *)&cc.base + base_fields[i].to, cmd->bytes + base_fields[i].from,
			       base_fields[i].size);
	cc.base.tos = (cc.base.tos & ~tos_bits) | (req->tos & tos_bits);
	if (!base_in_range(cmd->roce, &cc.base) || !apply_ext(&cc, &cmd->tlv))
		return false;
	cmd->roce->cc = cc;
	return true;
}

bool do_query_cc(struct command *cmd)
{
	const struct congestion *cc = &cmd->roce->cc;
	struct bnxt_re_cc_info_tlv info = {
		.tlv = {
			.marker = BNXT_RE_TLV_MARKER,
			.flags = BNXT_RE_TLV_MORE,
			.type = BNXT_RE_TLV_COMMAND,
			.length = sizeof(info.base),
			.units = DIV_ROUND_UP(sizeof(info), BNXT_RE_CMD_UNIT),
		},
		.base = cc->base,
		.ext_tlv = {
			.marker = BNXT_RE_TLV_MARKER,
			.type = BNXT_RE_TLV_QUERY_CC_EXT,
			.length = sizeof(info.ext),
		},
	};

	command_side_header(cmd, &info.base.hdr);
	memcpy(info.ext, cc->ext, sizeof(info.ext));
	if (gen(cmd->roce) == CHIP_P4)
		return command_answer(cmd, &info.base, sizeof(info.base), sizeof(info.base));
	return command_answer(cmd, &info, sizeof(info), sizeof(info));
}
