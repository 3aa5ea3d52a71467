// SPDX-License-Identifier: GPL-2.0
/* The fields of each command: what lies outside them is reserved, and the trace lists the rest */
#include "command.h"
#include "trace.h"

enum format {
	/* Values below these are an enum kind, for a field that holds an ID. */
	NUMBER = 16,
	BYTES,
	/* Differs from run to run, so only whether it is set is of interest */
	OPAQUE,
	IOVA,
	DPI,
	KEY,
	KEY_OR_PD,
	PEER_QP,
};

struct field {
	const char *name;
	u8 offset;
	u8 size;
	u8 format;
	/* The bits that may be set, if not all */
	u64 bits;
	/* An ID counts only if the command's flags or mask have this bit. */
	u32 when;
};

#define FIELD(type, member, ...) \
	{ .name = #member, .offset = offsetof(struct bnxt_re_cmd_##type, member), \
	  .size = sizeof(((struct bnxt_re_cmd_##type *)0)->member), .format = __VA_ARGS__ }
#define FIELDS(...) ((const struct field[]) { __VA_ARGS__, {} })
#define ID(...) FIELDS(FIELD(id, id, __VA_ARGS__))
#define QUERY(...) FIELDS(FIELD(id, hdr.resp_units, NUMBER), FIELD(id, hdr.resp_addr, OPAQUE), \
			  ##__VA_ARGS__)

static const struct field create_qp[] = {
	FIELD(create_qp, handle, OPAQUE),
	FIELD(create_qp, flags, NUMBER, GENMASK(4, 0) | BNXT_RE_QP_EXT_STATS),
	FIELD(create_qp, type, NUMBER),
	FIELD(create_qp, sq_shape, NUMBER),
	FIELD(create_qp, rq_shape, NUMBER),
	FIELD(create_qp, dpi, DPI),
	FIELD(create_qp, sq_size, NUMBER),
	FIELD(create_qp, rq_size, NUMBER),
	FIELD(create_qp, sq_sges, NUMBER, GENMASK(3, 0)),
	FIELD(create_qp, rq_sges, NUMBER, GENMASK(3, 0)),
	FIELD(create_qp, send_cq, KIND_CQ),
	FIELD(create_qp, recv_cq, KIND_CQ),
	FIELD(create_qp, srq, KIND_SRQ, .when = BNXT_RE_QP_USES_SRQ),
	FIELD(create_qp, pd, KIND_PD),
	FIELD(create_qp, sq_root, OPAQUE),
	FIELD(create_qp, rq_root, OPAQUE),
	FIELD(create_qp, irrq, OPAQUE),
	FIELD(create_qp, orrq, OPAQUE),
	{}
};

static const struct field modify_qp[] = {
	FIELD(modify_qp, id, KIND_QP),
	FIELD(modify_qp, hdr.flags, NUMBER, BNXT_RE_MODIFY_USES_SRQ),
	FIELD(modify_qp, hdr.arg, NUMBER),
	FIELD(modify_qp, mask, NUMBER),
	FIELD(modify_qp, state, NUMBER, 0xdf),
	FIELD(modify_qp, access, NUMBER, GENMASK(3, 0)),
	FIELD(modify_qp, pkey, NUMBER),
	FIELD(modify_qp, qkey, NUMBER),
	FIELD(modify_qp, path.dgid, BYTES),
	FIELD(modify_qp, path.flow_label, NUMBER),
	FIELD(modify_qp, path.sgid, KIND_GID, .when = BNXT_RE_MOD_SGID),
	FIELD(modify_qp, path.hop_limit, NUMBER),
	FIELD(modify_qp, path.traffic_class, NUMBER),
	FIELD(modify_qp, path.dmac, BYTES),
	FIELD(modify_qp, path.tos, NUMBER),
	FIELD(modify_qp, path.mtu, NUMBER, BNXT_RE_PATH_MTU),
	FIELD(modify_qp, path.timeout, NUMBER),
	FIELD(modify_qp, path.retries, NUMBER),
	FIELD(modify_qp, path.rnr_retries, NUMBER),
	FIELD(modify_qp, path.rnr_timer, NUMBER),
	FIELD(modify_qp, path.rq_psn, NUMBER),
	FIELD(modify_qp, path.sq_psn, NUMBER),
	FIELD(modify_qp, path.orrq_entries, NUMBER),
	FIELD(modify_qp, path.irrq_entries, NUMBER),
	FIELD(modify_qp, path.sq_slots, NUMBER),
	FIELD(modify_qp, path.rq_slots, NUMBER),
	FIELD(modify_qp, path.sq_sges, NUMBER),
	FIELD(modify_qp, path.rq_sges, NUMBER),
	FIELD(modify_qp, path.inline_bytes, NUMBER),
	FIELD(modify_qp, path.dest_qp, PEER_QP, .when = BNXT_RE_MOD_DEST_QP),
	FIELD(modify_qp, vlan_tci, NUMBER),
	FIELD(modify_qp, mask2, NUMBER, BNXT_RE_MOD2_RATE_LIMIT | BNXT_RE_MOD2_QP_STATS),
	FIELD(modify_qp, qp_stats, KIND_QP_STATS, .when = BNXT_RE_MOD2_QP_STATS),
	FIELD(modify_qp, rate_limit, NUMBER),
	{}
};

static const struct field create_srq[] = {
	FIELD(create_srq, handle, OPAQUE),
	FIELD(create_srq, shape, NUMBER, BNXT_RE_RING_LEVELS | BNXT_RE_RING_PAGE),
	FIELD(create_srq, nq, KIND_NQ),
	FIELD(create_srq, depth, NUMBER),
	FIELD(create_srq, dpi, DPI),
	FIELD(create_srq, pd, KIND_PD),
	FIELD(create_srq, root, OPAQUE),
	{}
};

static const struct field create_cq[] = {
	FIELD(create_cq, hdr.flags, NUMBER, BNXT_RE_CQ_COALESCE),
	FIELD(create_cq, handle, OPAQUE),
	FIELD(create_cq, shape, NUMBER, BNXT_RE_RING_LEVELS | BNXT_RE_RING_PAGE),
	FIELD(create_cq, nq, KIND_NQ, GENMASK(11, 0)),
	FIELD(create_cq, dpi, DPI),
	FIELD(create_cq, depth, NUMBER),
	FIELD(create_cq, root, OPAQUE),
	FIELD(create_cq, coalescing, NUMBER, GENMASK(19, 0)),
	{}
};

static const struct field resize_cq[] = {
	FIELD(resize_cq, id, KIND_CQ),
	FIELD(resize_cq, shape, NUMBER, GENMASK(28, 0)),
	FIELD(resize_cq, root, OPAQUE),
	{}
};

static const struct field alloc_key[] = {
	FIELD(alloc_key, handle, OPAQUE),
	FIELD(alloc_key, type, NUMBER),
	FIELD(alloc_key, flags, NUMBER, BNXT_RE_KEY_CONSUMER_OWNED),
	FIELD(alloc_key, pd, KIND_PD),
	{}
};

static const struct field reg_mr[] = {
	FIELD(reg_mr, hdr.flags, NUMBER, BNXT_RE_REG_ALLOC_KEY | BNXT_RE_REG_RELAXED),
	FIELD(reg_mr, shape, NUMBER, BNXT_RE_REG_LEVELS | BNXT_RE_REG_PAGE_SHIFT),
	FIELD(reg_mr, access, NUMBER, GENMASK(5, 0)),
	FIELD(reg_mr, table_shift, NUMBER, GENMASK(4, 0)),
	FIELD(reg_mr, key, KEY_OR_PD),
	FIELD(reg_mr, root, OPAQUE),
	FIELD(reg_mr, iova, IOVA),
	FIELD(reg_mr, length, NUMBER),
	{}
};

static const struct field add_gid[] = {
	FIELD(add_gid, gid, BYTES),
	FIELD(add_gid, smac, BYTES),
	FIELD(add_gid, vlan, NUMBER),
	FIELD(add_gid, stats_ctx, OPAQUE),
	{}
};

static const struct field modify_gid[] = {
	FIELD(modify_gid, gid, BYTES),
	FIELD(modify_gid, smac, BYTES),
	FIELD(modify_gid, vlan, NUMBER),
	FIELD(modify_gid, id, KIND_GID),
	{}
};

static const struct field create_ah[] = {
	FIELD(create_ah, handle, OPAQUE),
	FIELD(create_ah, dgid, BYTES),
	FIELD(create_ah, network, NUMBER),
	FIELD(create_ah, hop_limit, NUMBER),
	FIELD(create_ah, sgid, KIND_GID),
	FIELD(create_ah, flow, NUMBER),
	FIELD(create_ah, pd, KIND_PD),
	FIELD(create_ah, dmac, BYTES),
	FIELD(create_ah, traffic_class, NUMBER),
	{}
};

static const struct field init_fw[] = {
	FIELD(init_fw, hdr.flags, NUMBER, BNXT_RE_INIT_HW_RETRANSMIT | BNXT_RE_INIT_FAST_MODIFY |
	      BNXT_RE_INIT_L2_OWNS_VFS | BNXT_RE_INIT_MIRROR),
	FIELD(init_fw, shape, BYTES),
	FIELD(init_fw, db_page_shift, NUMBER, GENMASK(3, 0)),
	FIELD(init_fw, root, OPAQUE),
	FIELD(init_fw, quotas.total, BYTES),
	FIELD(init_fw, quotas.per_vf, BYTES),
	FIELD(init_fw, quotas.gids_per_vf, NUMBER),
	FIELD(init_fw, quotas.stats_ctx, OPAQUE),
	{}
};

static const struct field set_resources[] = {
	FIELD(set_resources, quotas.total, BYTES),
	FIELD(set_resources, quotas.per_vf, BYTES),
	FIELD(set_resources, quotas.gids_per_vf, NUMBER),
	FIELD(set_resources, quotas.stats_ctx, OPAQUE),
	{}
};

static const struct field set_lag[] = {
	FIELD(set_lag, mask, NUMBER),
	FIELD(set_lag, enable, NUMBER, 1),
	FIELD(set_lag, active, NUMBER),
	FIELD(set_lag, members, NUMBER),
	FIELD(set_lag, mode, NUMBER),
	FIELD(set_lag, stats_ctx[1], OPAQUE),
	{}
};

static const struct field modify_cc[] = {
	/* Where the command is wrapped, this is its size in bytes. */
	FIELD(modify_cc, hdr.units, NUMBER),
	FIELD(modify_cc, mask, NUMBER, GENMASK(15, 0)),
	FIELD(modify_cc, enable, NUMBER),
	FIELD(modify_cc, g, NUMBER),
	FIELD(modify_cc, phases, NUMBER),
	FIELD(modify_cc, phase_packets, NUMBER),
	FIELD(modify_cc, init_cr, NUMBER),
	FIELD(modify_cc, init_tr, NUMBER),
	FIELD(modify_cc, tos, NUMBER),
	FIELD(modify_cc, alt_pcp, NUMBER),
	FIELD(modify_cc, alt_dscp, NUMBER),
	FIELD(modify_cc, rtt, NUMBER),
	FIELD(modify_cc, tcp_cp, NUMBER),
	FIELD(modify_cc, mode, NUMBER),
	FIELD(modify_cc, tx_queue, NUMBER),
	FIELD(modify_cc, inactivity, NUMBER),
	FIELD(modify_cc, phase_time, NUMBER),
	{}
};

/* Commands have grown over the years, so a length lies between the oldest and the newest. */
static const struct layout {
	u8 min_units;
	u8 max_units;
	const struct field *fields;
} layouts[UINT8_MAX + 1] = {
	[BNXT_RE_OP_CREATE_QP] = { 6, 7, create_qp },
	[BNXT_RE_OP_CREATE_QP1] = { 5, 5, create_qp },
	[BNXT_RE_OP_DESTROY_QP] = { 2, 2, ID(KIND_QP) },
	[BNXT_RE_OP_MODIFY_QP] = { 8, 9, modify_qp },
	[BNXT_RE_OP_QUERY_QP] = { 2, 2, QUERY(FIELD(id, id, KIND_QP)) },
	[BNXT_RE_OP_CREATE_SRQ] = { 3, 4, create_srq },
	[BNXT_RE_OP_DESTROY_SRQ] = { 2, 2, ID(KIND_SRQ) },
	[BNXT_RE_OP_QUERY_SRQ] = { 2, 2, QUERY(FIELD(id, id, KIND_SRQ)) },
	[BNXT_RE_OP_CREATE_CQ] = { 3, 4, create_cq },
	[BNXT_RE_OP_DESTROY_CQ] = { 2, 2, ID(KIND_CQ) },
	[BNXT_RE_OP_RESIZE_CQ] = { 3, 3, resize_cq },
	[BNXT_RE_OP_ALLOCATE_MRW] = { 2, 2, alloc_key },
	[BNXT_RE_OP_DEALLOCATE_KEY] = { 2, 2, FIELDS(FIELD(free_key, type, NUMBER),
						     FIELD(free_key, key, KEY)) },
	[BNXT_RE_OP_REGISTER_MR] = { 3, 4, reg_mr },
	[BNXT_RE_OP_DEREGISTER_MR] = { 2, 2, ID(KEY) },
	[BNXT_RE_OP_ADD_GID] = { 3, 3, add_gid },
	[BNXT_RE_OP_MODIFY_GID] = { 3, 3, modify_gid },
	[BNXT_RE_OP_DELETE_GID] = { 2, 2, ID(KIND_GID, GENMASK(15, 0)) },
	[BNXT_RE_OP_CREATE_AH] = { 4, 4, create_ah },
	[BNXT_RE_OP_DESTROY_AH] = { 2, 2, ID(KIND_AH) },
	[BNXT_RE_OP_INITIALIZE_FW] = { 7, 7, init_fw },
	[BNXT_RE_OP_DEINITIALIZE_FW] = { 1, 1, (const struct field[]) { {} } },
	[BNXT_RE_OP_QUERY_FUNC] = { 1, 1, QUERY() },
	[BNXT_RE_OP_SET_FUNC_RESOURCES] = { 4, 4, set_resources },
	[BNXT_RE_OP_SET_LINK_AGGR_MODE] = { 3, 3, set_lag },
	[BNXT_RE_OP_READ_CONTEXT] = { 2, 2, QUERY(FIELD(read_context, id, OPAQUE),
						  FIELD(read_context, type, NUMBER)) },
	[BNXT_RE_OP_QUERY_VERSION] = { 1, 1, (const struct field[]) { {} } },
	[BNXT_RE_OP_MODIFY_ROCE_CC] = { 4, 11, modify_cc },
	[BNXT_RE_OP_QUERY_ROCE_CC] = { 1, 1, QUERY() },
	[BNXT_RE_OP_QUERY_ROCE_STATS] = { 2, 2, QUERY() },
	[BNXT_RE_OP_QUERY_ROCE_STATS_EXT] = { 2, 2,
		QUERY(FIELD(id, hdr.flags, NUMBER, BNXT_RE_STATS_BY_FUNCTION),
		      FIELD(id, id, NUMBER, GENMASK(24, 0))) },
	[BNXT_RE_OP_ALLOC_QP_STATS] = { 2, 2, FIELDS(FIELD(alloc_qp_stats, addr, OPAQUE),
						     FIELD(alloc_qp_stats, period_ms, NUMBER)) },
	[BNXT_RE_OP_FREE_QP_STATS] = { 2, 2, ID(KIND_QP_STATS) },
	[BNXT_RE_OP_QUERY_QP_STATS] = { 2, 2, QUERY(FIELD(id, id, KIND_QP_STATS)) },
	[BNXT_RE_OP_ROCE_MIRROR_CFG] = { 2, 2, ID(NUMBER, BNXT_RE_MIRROR_ENABLE) },
};

bool layout_check(struct command *cmd)
{
	const struct layout *layout = &layouts[cmd->hdr.opcode];
	const char *name = bnxt_re_opcode_name(cmd->hdr.opcode);
	u32 units = cmd->length / BNXT_RE_CMD_UNIT;
	struct nic *nic = cmd->roce->nic;
	union {
		struct bnxt_re_cmd_hdr hdr;
		u8 bytes[COMMAND_MAX_BYTES];
	} allowed = { .bytes = {} };

	allowed.hdr.opcode = UINT8_MAX;
	allowed.hdr.units = UINT8_MAX;
	allowed.hdr.cookie = UINT16_MAX;
	for (const struct field *field = layout->fields; field->name; field++) {
		if (field->bits)
			memcpy(allowed.bytes + field->offset, &field->bits, field->size);
		else
			memset(allowed.bytes + field->offset, UINT8_MAX, field->size);
	}
	for (int i = 0; i < COMMAND_MAX_BYTES; i++)
		if (!check(nic, !(cmd->bytes[i] & ~allowed.bytes[i]), "command-reserved",
			   "%s has reserved bits %#x in byte %d", name,
			   cmd->bytes[i] & ~allowed.bytes[i], i))
			return false;

	return check(nic, units >= layout->min_units && units <= layout->max_units, "command-size",
		     "%s is %u slots long", name, units);
}

static u32 flags_for(const struct command *cmd, const struct field *field)
{
	if (cmd->hdr.opcode != BNXT_RE_OP_MODIFY_QP)
		return cmd->create_qp.flags;
	return field->format == KIND_QP_STATS ? cmd->modify_qp.mask2 : cmd->modify_qp.mask;
}

static void describe(struct command *cmd, const struct field *field, GString *line)
{
	static const u8 zeroes[COMMAND_MAX_BYTES];
	const u8 *bytes = cmd->bytes + field->offset;
	bool zero = !memcmp(bytes, zeroes, field->size);
	u8 format = field->when && !(flags_for(cmd, field) & field->when) ? NUMBER : field->format;
	struct roce *roce = cmd->roce;
	u64 value = 0;

	memcpy(&value, bytes, MIN(field->size, sizeof(value)));
	if (format == KEY_OR_PD)
		format = cmd->hdr.flags & BNXT_RE_REG_ALLOC_KEY ? KIND_PD : KEY;
	if (zero && format >= NUMBER && format != DPI)
		return;

	g_string_append_printf(line, " %s=", field->name);
	switch (format) {
	case NUMBER:
		g_string_append_printf(line, "%#" PRIx64, value);
		break;
	case BYTES:
		trace_bytes(line, bytes, field->size);
		break;
	case OPAQUE:
		g_string_append(line, "set");
		break;
	case IOVA:
		g_string_append_printf(line, "page+%#" PRIx64, value % NIC_PAGE_SIZE);
		break;
	case DPI:
		g_string_append(line, value ? "user" : "privileged");
		break;
	case KEY:
		g_string_append(line, trace_name(roce, KIND_KEY, value >> 8));
		break;
	case PEER_QP:
		g_string_append(line, trace_remote_name(roce, KIND_QP, value));
		break;
	default:
		g_string_append(line, trace_name(roce, format, value));
	}
}

/* A field that is zero is left out. */
void layout_trace(struct command *cmd)
{
	GString *line;

	if (!tracing())
		return;

	line = g_string_new(NULL);
	for (const struct field *field = layouts[cmd->hdr.opcode].fields; field->name; field++)
		describe(cmd, field, line);
	if (cmd->wrapped) {
		g_string_append(line, " tlv=");
		trace_bytes(line, &cmd->tlv.tlv, sizeof(cmd->tlv.tlv));
		g_string_append(line, " ext_tlv=");
		trace_bytes(line, &cmd->tlv.ext_tlv, sizeof(cmd->tlv.ext_tlv));
		g_string_append_printf(line, " ext_mask=%#llx ext=", cmd->tlv.ext_mask);
		trace_bytes(line, cmd->tlv.ext, sizeof(cmd->tlv.ext));
	}
	trace(cmd->roce->nic, "command %s%s bytes=%u%s", bnxt_re_opcode_name(cmd->hdr.opcode),
	      line->str, cmd->length,
	      cmd->hdr.cookie & BNXT_RE_COOKIE_SPINNING ? " spinning=1" : "");
	g_string_free(line, TRUE);
}
