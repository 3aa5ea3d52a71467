// SPDX-License-Identifier: GPL-2.0
/*
 * Link aggregation: the first function's QPs use both of the card's ports. Each QP has a home port,
 * which the QPs of one doorbell page get in turn. It moves to the other while that is not active.
 */
#include "command.h"
#include "lag.h"
#include "qp.h"
#include "stat_ctx.h"

u16 aggregation_caps(struct roce *roce)
{
	if (!nic_other_port(roce->nic))
		return 0;
	return BNXT_RE_CAP_LAG_KNOWN | (roce->cap[SET_FIRMWARE_LAG] ? BNXT_RE_CAP_LAG : 0);
}

/* Returns the engine that has both of this function's card's ports, or NULL. */
struct roce *aggregation_lead(struct nic *nic)
{
	struct nic *first = nic->function ? nic->kin : nic;

	return first && first->roce->lag.mode ? first->roce : NULL;
}

void aggregation_check_off(struct nic *nic, const char *what)
{
	struct roce *lead = aggregation_lead(nic);

	check(nic, !lead || lead->lag.excused || lead->excused, "lag-order",
	      "%s while the ports are aggregated", what);
}

static bool is_valid_mode(struct nic *nic, const struct bnxt_re_cmd_set_lag *req)
{
	if (req->mode == BNXT_RE_LAG_ACTIVE_BACKUP)
		return req->active != BNXT_RE_LAG_BOTH_PORTS;
	if (lag_in_hardware(nic))
		return req->mode == BNXT_RE_LAG_XOR || req->mode == BNXT_RE_LAG_LACP;
	return req->mode == BNXT_RE_LAG_ALL_ACTIVE;
}

static bool check_fields(struct nic *nic, const struct bnxt_re_cmd_set_lag *req)
{
	bool valid = !req->enable ? !req->active && !req->members && !req->mode :
		     req->members == BNXT_RE_LAG_BOTH_PORTS && !(req->active & ~req->members) &&
		     is_valid_mode(nic, req);

	return check(nic, valid && req->mask == BNXT_RE_LAG_ALL_FIELDS, "lag-fields",
		     "mask %#x, enable %u, ports %#x of %#x, mode %u", req->mask, req->enable,
		     req->active, req->members, req->mode);
}

/* What has to be in place before the ports are aggregated, and for as long as they are */
static bool check_preparations(struct command *cmd, struct nic *second)
{
	const struct bnxt_re_cmd_set_lag *req = &cmd->set_lag;
	struct roce *roce = cmd->roce;
	bool hardware = lag_in_hardware(roce->nic);
	bool excused = roce->lag.excused || roce->excused || second->roce->excused ||
		       second->roce->orphaned || cmd->fault == PLAN_DELAY;

	if (!stat_ctx_is_lent(second, req->stats_ctx[1])) {
		check(roce->nic, excused, "lag-stats-context",
		      "%#x was not allocated for the second function", req->stats_ctx[1]);
		return false;
	}
	if (second->roce->initialized != hardware ||
	    (hardware && !lag_hardware_is(roce->nic, req->mode, req->active))) {
		check(roce->nic, excused, "lag-order", "%s", hardware ?
		      "the second function must run, and FUNC_LAG_* have said the same" :
		      "the second function must be stopped");
		return false;
	}
	return true;
}

bool do_set_aggregation(struct command *cmd)
{
	const struct bnxt_re_cmd_set_lag *req = &cmd->set_lag;
	struct roce *roce = cmd->roce;
	struct nic *nic = roce->nic, *second = nic_other_port(nic);

	if (!check(nic, second && !nic->function &&
		   roce->cap[SET_FIRMWARE_LAG] != lag_in_hardware(nic), "capability",
		   "this function can't aggregate ports") ||
	    !check_fields(nic, req) || (req->enable && !check_preparations(cmd, second)))
		return false;

	roce->lag.mode = req->mode;
	roce->lag.active = req->active;
	roce->lag.stats_ctx = req->stats_ctx[1];
	return true;
}

u8 aggregation_home_port(struct roce *roce, u32 dpi)
{
	int balance = 0;
	GHashTableIter iter;
	struct qp *qp;

	if (!nic_other_port(roce->nic))
		return 0;
	g_hash_table_iter_init(&iter, roce->objects[KIND_QP]);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&qp))
		if (qp->dpi == dpi)
			balance += qp->home_port ? -1 : 1;
	return balance > 0;
}

/* Returns the function through whose port such a QP sends, or NULL if no port is active. */
struct nic *aggregation_port(struct roce *roce, u8 home)
{
	u8 active = roce->lag.active;

	if (!roce->lag.mode)
		return roce->nic;
	if (!active)
		return NULL;
	return (active & BIT(home) ? home : !home) ? roce->nic->kin : roce->nic;
}
