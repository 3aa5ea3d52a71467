// SPDX-License-Identifier: GPL-2.0
/* Dispatch of firmware commands, and what their handlers have in common */
#include "command.h"
#include "qp.h"
#include "ring.h"
#include "trace.h"

static bool (*const handlers[UINT8_MAX + 1])(struct command *cmd) = {
	[BNXT_RE_OP_CREATE_QP] = do_create_qp,
	[BNXT_RE_OP_CREATE_QP1] = do_create_qp,
	[BNXT_RE_OP_DESTROY_QP] = do_destroy_qp,
	[BNXT_RE_OP_MODIFY_QP] = do_modify_qp,
	[BNXT_RE_OP_QUERY_QP] = do_query_qp,
	[BNXT_RE_OP_CREATE_SRQ] = do_create_srq,
	[BNXT_RE_OP_DESTROY_SRQ] = do_destroy_srq,
	[BNXT_RE_OP_QUERY_SRQ] = do_query_srq,
	[BNXT_RE_OP_CREATE_CQ] = do_create_cq,
	[BNXT_RE_OP_DESTROY_CQ] = do_destroy_cq,
	[BNXT_RE_OP_RESIZE_CQ] = do_resize_cq,
	[BNXT_RE_OP_ALLOCATE_MRW] = do_allocate_key,
	[BNXT_RE_OP_DEALLOCATE_KEY] = do_deallocate_key,
	[BNXT_RE_OP_REGISTER_MR] = do_register_mr,
	[BNXT_RE_OP_DEREGISTER_MR] = do_deregister_mr,
	[BNXT_RE_OP_ADD_GID] = do_add_gid,
	[BNXT_RE_OP_MODIFY_GID] = do_modify_gid,
	[BNXT_RE_OP_DELETE_GID] = do_delete_gid,
	[BNXT_RE_OP_CREATE_AH] = do_create_ah,
	[BNXT_RE_OP_DESTROY_AH] = do_destroy_ah,
	[BNXT_RE_OP_INITIALIZE_FW] = do_initialize,
	[BNXT_RE_OP_DEINITIALIZE_FW] = do_deinitialize,
	[BNXT_RE_OP_QUERY_FUNC] = do_query_function,
	[BNXT_RE_OP_SET_FUNC_RESOURCES] = do_set_resources,
	[BNXT_RE_OP_SET_LINK_AGGR_MODE] = do_set_aggregation,
	[BNXT_RE_OP_READ_CONTEXT] = do_read_context,
	[BNXT_RE_OP_QUERY_VERSION] = do_query_version,
	[BNXT_RE_OP_MODIFY_ROCE_CC] = do_modify_cc,
	[BNXT_RE_OP_QUERY_ROCE_CC] = do_query_cc,
	[BNXT_RE_OP_QUERY_ROCE_STATS] = do_query_stats,
	[BNXT_RE_OP_QUERY_ROCE_STATS_EXT] = do_query_ext_stats,
	[BNXT_RE_OP_ALLOC_QP_STATS] = do_alloc_qp_stats,
	[BNXT_RE_OP_FREE_QP_STATS] = do_free_qp_stats,
	[BNXT_RE_OP_QUERY_QP_STATS] = do_query_qp_stats,
	[BNXT_RE_OP_ROCE_MIRROR_CFG] = do_mirror,
};

bool command_refuse(struct command *cmd, enum bnxt_re_cmd_status status)
{
	cmd->reply.status = status;
	return false;
}

/* A destroy whose reply was lost may be tried again, and a delayed command be overtaken. */
static bool excused(const struct command *cmd)
{
	return cmd->roce->excused || cmd->fault == PLAN_DELAY;
}

void *command_object(struct command *cmd, enum kind kind, u32 id)
{
	struct object *object = object_find(cmd->roce, kind, id);

	if (!object && !excused(cmd))
		violation(cmd->roce->nic, "unknown-object", "%s names %s %#x, which doesn't exist",
			  bnxt_re_opcode_name(cmd->hdr.opcode), kind_name(kind), id);
	return object;
}

static u32 id_in_use(struct roce *roce, enum kind kind)
{
	GHashTableIter iter;
	u32 highest = 0;
	void *id;

	g_hash_table_iter_init(&iter, roce->objects[kind]);
	while (g_hash_table_iter_next(&iter, &id, NULL))
		highest = MAX(highest, GPOINTER_TO_UINT(id));
	return kind == KIND_KEY ? highest << 8 : highest;
}

/* Say that an object was made, without making one. */
static void pretend(struct command *cmd, enum kind kind)
{
	cmd->pretended = true;
	if (cmd->fault == PLAN_TAKEN)
		cmd->reply.id = id_in_use(cmd->roce, kind);
	else
		cmd->reply.id = cmd->fault == PLAN_ONES ? UINT32_MAX : 0;
}

void *command_create(struct command *cmd, enum kind kind, size_t size, u32 id)
{
	struct roce *roce = cmd->roce;
	struct object *object;

	check(roce->nic, roce->limits_requeried, "limits-requery",
	      "an object was made without a QUERY_FUNC after INITIALIZE_FW");
	if (object_count(roce, kind) >= object_limit(roce, kind) || !context_store(roce, kind)) {
		command_refuse(cmd, BNXT_RE_STATUS_NO_RESOURCES);
		return NULL;
	}
	if (cmd->fault >= PLAN_TAKEN) {
		pretend(cmd, kind);
		return NULL;
	}
	object = object_new(roce, kind, size, id);
	object->excused = cmd->fault == PLAN_LOSE || cmd->fault == PLAN_DELAY;
	cmd->reply.id = id;
	return object;
}

bool command_may_destroy(struct command *cmd, struct object *object)
{
	if (!object)
		return false;
	if (!object->users)
		return true;

	check(cmd->roce->nic, objects_excused(cmd->roce), "object-in-use",
	      "%s %#x is destroyed while it has %u users", kind_name(object->kind), object->id,
	      object->users);
	return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
}

void command_side_header(struct command *cmd, struct bnxt_re_resp_hdr *hdr)
{
	*hdr = (struct bnxt_re_resp_hdr) {
		.opcode = cmd->hdr.opcode,
		.cookie = cmd->hdr.cookie,
		.units = cmd->hdr.resp_units,
	};
}

void command_garble(struct command *cmd, void *result, size_t size)
{
	if (cmd->fault == PLAN_ONES || cmd->fault == PLAN_ZEROS)
		memset(result, cmd->fault == PLAN_ONES ? 0xff : 0, size);
}

/* Fill the side buffer, which must hold @needed bytes and gets up to @size. */
bool command_answer(struct command *cmd, const void *answer, size_t needed, size_t size)
{
	size_t room = cmd->hdr.resp_units * BNXT_RE_CMD_UNIT;
	u8 padded[UINT8_MAX * BNXT_RE_CMD_UNIT] = {};
	struct nic *nic = cmd->roce->nic;

	if (!check(nic, room >= needed, "side-buffer", "%s has room for %zu bytes, not %zu",
		   bnxt_re_opcode_name(cmd->hdr.opcode), room, needed))
		return false;
	memcpy(padded, answer, MIN(room, size));
	if (cmd->hdr.opcode != BNXT_RE_OP_QUERY_FUNC)
		command_garble(cmd, padded, room);
	return dma_write(nic, cmd->hdr.resp_addr, padded, room, "side buffer");
}

bool command_check_dpi(struct command *cmd, u32 dpi)
{
	const struct chip *chip = cmd->roce->nic->chip;
	u64 offset = chip->roce_db_offset + (u64)dpi * NIC_PAGE_SIZE;

	return check(cmd->roce->nic, offset < chip->db_bar_size &&
		     (!dpi || chip->gen != CHIP_P7 || offset >= chip->l2_db_size), "doorbell-page",
		     "DPI %u is outside the BAR or in bnxt_en's part of it", dpi);
}

bool command_check_pd(struct command *cmd, u32 pd)
{
	return check(cmd->roce->nic, pd < MAX_PDS, "pd-range", "PD %#x", pd);
}

static bool allowed_now(struct command *cmd)
{
	struct roce *roce = cmd->roce;
	u8 opcode = cmd->hdr.opcode;

	if (opcode == BNXT_RE_OP_QUERY_FUNC || opcode == BNXT_RE_OP_QUERY_VERSION ||
	    (opcode == BNXT_RE_OP_INITIALIZE_FW ? !roce->initialized : roce->initialized))
		return true;
	if (!excused(cmd) && !(roce->orphaned && opcode == BNXT_RE_OP_DEINITIALIZE_FW))
		violation(roce->nic, "command-order", "%s %s INITIALIZE_FW",
			  bnxt_re_opcode_name(opcode), roce->initialized ? "after" : "before");
	return false;
}

/* After these faults, the driver and firmware may disagree about what exists. */
static bool command_confuses_driver(const struct command *cmd)
{
	if (cmd->pretended)
		return true;
	if (cmd->fault == PLAN_NONE || cmd->fault == PLAN_DUPLICATE || cmd->fault >= PLAN_TAKEN)
		return false;

	switch (cmd->hdr.opcode) {
	case BNXT_RE_OP_INITIALIZE_FW:
		return cmd->fault != PLAN_FAIL;
	case BNXT_RE_OP_QUERY_VERSION:
		/* This is how a driver tells whether firmware is there at all. */
		return cmd->fault != PLAN_FAIL && cmd->roce->initialized;
	case BNXT_RE_OP_MODIFY_QP:
		/* A driver that can't stop a QP may stop firmware instead. */
		return cmd->modify_qp.mask & BNXT_RE_MOD_STATE &&
		       FIELD_GET(BNXT_RE_STATE, cmd->modify_qp.state) == QP_ERROR;
	case BNXT_RE_OP_DESTROY_QP:
	case BNXT_RE_OP_DESTROY_SRQ:
	case BNXT_RE_OP_DESTROY_CQ:
	case BNXT_RE_OP_DESTROY_AH:
	case BNXT_RE_OP_DEALLOCATE_KEY:
	case BNXT_RE_OP_DEREGISTER_MR:
	case BNXT_RE_OP_DELETE_GID:
	case BNXT_RE_OP_FREE_QP_STATS:
	case BNXT_RE_OP_DEINITIALIZE_FW:
		return true;
	default:
		return false;
	}
}

static bool run(struct command *cmd)
{
	struct roce *roce = cmd->roce;
	u8 opcode = cmd->hdr.opcode;

	if (!check(roce->nic, handlers[opcode], "command-opcode", "opcode %#x", opcode))
		return command_refuse(cmd, BNXT_RE_STATUS_NOT_IMPLEMENTED);
	layout_trace(cmd);
	if (!layout_check(cmd) || !allowed_now(cmd))
		return command_refuse(cmd, BNXT_RE_STATUS_BAD_COMMAND);
	if (opcode == BNXT_RE_OP_QUERY_FUNC)
		roce->limits_requeried = roce->initialized;
	if (cmd->fault == PLAN_FAIL || cmd->fault == PLAN_IGNORE)
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
	return handlers[opcode](cmd) || cmd->pretended;
}

/* The stock driver's header gives MODIFY_GID's reply the code of ADD_GID's. */
static u8 reply_code(const struct command *cmd)
{
	if (!cmd->roce->nic->setting[SET_REPLY_CODES])
		return 0;
	return cmd->hdr.opcode == BNXT_RE_OP_MODIFY_GID ? BNXT_RE_OP_ADD_GID : cmd->hdr.opcode;
}

/* Notes what a driver can't be held to after the fault, if any, that @cmd meets. */
void command_excuse_driver(struct command *cmd)
{
	cmd->roce->excused |= command_confuses_driver(cmd);
	if (cmd->hdr.opcode == BNXT_RE_OP_SET_LINK_AGGR_MODE)
		cmd->roce->lag.excused |= cmd->fault != PLAN_NONE && cmd->fault != PLAN_DUPLICATE;
}

void command_execute(struct command *cmd)
{
	struct roce *roce = cmd->roce;

	cmd->executed = true;
	cmd->reply.type = BNXT_RE_EVENT_FIRMWARE;
	cmd->reply.code = reply_code(cmd);
	cmd->reply.cookie = cmd->hdr.cookie;
	if (!run(cmd)) {
		cmd->reply.status = cmd->reply.status ?: BNXT_RE_STATUS_BAD_PARAMETER;
		tally(roce, fw_failures)++;
		trace(roce->nic, "refused %s status=%u",
		      bnxt_re_opcode_name(cmd->hdr.opcode) ?: "?", cmd->reply.status);
	}
	command_excuse_driver(cmd);
}
