// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the adapter which ports carry a bonded device's QPs.
 *
 * Broadcom's Ethernet driver sends the HWRM requests for a LAG in hardware. The kernel's doesn't,
 * so they are sent from here. Each follows a query, which makes it safe to repeat any step.
 */
#include "hwrm_send.h"
#include "rcfw.h"

/* Returns the ID of the card's LAG in hardware, BNXT_RE_NO_LAG_ID or an error. */
static int query_hardware_lag(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_config_reply cfg = { .lag_id = BNXT_RE_NO_LAG_ID };

	return bnxt_re_hwrm_query_config(rdev, &cfg) ?: cfg.lag_id;
}

/* As Broadcom's does, this sends through a port whose interface is up, if there is one. */
static int send_lag_request(struct bnxt_re_dev *rdev, u16 type, void *req, size_t size)
{
	struct bnxt_re_en *en = &rdev->func->en;

	if (!netif_running(en->netdev) && netif_running(rdev->second->en.netdev) &&
	    !READ_ONCE(rdev->second->suspended))
		en = &rdev->second->en;
	return bnxt_re_hwrm_send_via(rdev, en, type, req, size, NULL, 0);
}

static u8 map_by_port_id(const struct bnxt_re_dev *rdev, u8 map)
{
	return (map & BIT(0) ? BIT(rdev->func->en.port) : 0) |
	       (map & BIT(1) ? BIT(rdev->second->en.port) : 0);
}

static int set_hardware_lag(struct bnxt_re_dev *rdev, enum bnxt_re_lag_mode mode, u8 active)
{
	struct bnxt_re_hwrm_lag_create create = {
		.lag.set = BNXT_RE_LAG_SET_ALL,
		.lag.active = map_by_port_id(rdev, active),
		.lag.members = map_by_port_id(rdev, BNXT_RE_LAG_BOTH_PORTS),
		.lag.mode = mode,
	};
	struct bnxt_re_hwrm_lag_change update = { .lag = create.lag };
	int id = query_hardware_lag(rdev);

	if (id < 0)
		return id;
	if (id == BNXT_RE_NO_LAG_ID)
		return send_lag_request(rdev, BNXT_RE_HWRM_FUNC_LAG_CREATE, &create,
					sizeof(create));
	update.id = id;
	return send_lag_request(rdev, BNXT_RE_HWRM_FUNC_LAG_UPDATE, &update, sizeof(update));
}

static int free_hardware_lag(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_hwrm_lag_change req = {};
	int id = query_hardware_lag(rdev);

	if (id < 0 || id == BNXT_RE_NO_LAG_ID)
		return min(id, 0);
	req.id = id;
	return send_lag_request(rdev, BNXT_RE_HWRM_FUNC_LAG_FREE, &req, sizeof(req));
}

static int send_aggregation(struct bnxt_re_dev *rdev, enum bnxt_re_lag_mode mode, u8 active)
{
	struct bnxt_re_cmd_set_lag cmd = {
		.hdr.opcode = BNXT_RE_OP_SET_LINK_AGGR_MODE,
		.mask = cpu_to_le32(BNXT_RE_LAG_ALL_FIELDS),
		.enable = mode != BNXT_RE_LAG_OFF,
		.active = active,
		.members = mode != BNXT_RE_LAG_OFF ? BNXT_RE_LAG_BOTH_PORTS : 0,
		.mode = mode,
		.stats_ctx[1] = cpu_to_le16(rdev->second_stats.id),
	};

	return bnxt_re_exec_retry(rdev, &BNXT_RE_CALL(cmd));
}

/* Starts the aggregation, or moves QPs so that they use just the @active ports. */
int bnxt_re_fw_set_lag(struct bnxt_re_dev *rdev, enum bnxt_re_lag_mode mode, u8 active)
{
	if (rdev->caps.hardware_lag)
		return set_hardware_lag(rdev, mode, active) ?: send_aggregation(rdev, mode, active);
	if (mode != BNXT_RE_LAG_ACTIVE_BACKUP)
		mode = BNXT_RE_LAG_ALL_ACTIVE;
	return send_aggregation(rdev, mode, active);
}

/* If the command fails, the stop of firmware that follows ends the aggregation all the same. */
void bnxt_re_fw_end_lag(struct bnxt_re_dev *rdev)
{
	int err;

	send_aggregation(rdev, BNXT_RE_LAG_OFF, 0);
	if (!rdev->caps.hardware_lag || !free_hardware_lag(rdev))
		return;
	err = free_hardware_lag(rdev);
	if (err && !bnxt_re_dev_detached(rdev))
		bnxt_re_err(rdev, "the chip may go on aggregating its ports until a reset (%pe)\n",
			    ERR_PTR(err));
}
