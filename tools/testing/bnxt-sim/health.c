// SPDX-License-Identifier: GPL-2.0
/*
 * A death goes as on a real adapter: a fatal reset notification reaches bnxt_en,
 * which stops its users, closes, polls with VER_GET, and reopens. Firmware comes
 * back at that poll rather than after a time, so that a slow host changes nothing.
 *
 * Functions that share firmware hang and die together, but each comes back at its own poll.
 *
 * Unless bnxt_en's watchdog is offered, a hang lasts until "nicctl DEV reset".
 */
#include "func.h"
#include "health.h"
#include "hwrm.h"
#include "roce_hooks.h"
#include "stat_ctx.h"
#include "vnic.h"

#define STATUS_HEALTHY		0x8000
#define STATUS_CRASHED		0x8001

/* More registers in BAR 0, which only the watchdog uses */
#define REG_HEARTBEAT		(HEALTH_STATUS_REG + 4)
#define REG_RESET_COUNT		(HEALTH_STATUS_REG + 8)
#define REG_RESET_UNDER_WAY	(HEALTH_STATUS_REG + 12)
#define IN_BAR0			ERROR_RECOVERY_QCFG_RESP_RESET_REG_ADDR_SPACE_BAR0

/* How long bnxt_en waits before it polls, and at most, in tenths of a second */
#define RESET_MIN_WAIT		1
#define RESET_MAX_WAIT		1200
/* Nothing is gained by waiting long for firmware that won't come back. */
#define HOPELESS_MAX_WAIT	5

#define REASON(name)		ASYNC_EVENT_CMPL_RESET_NOTIFY_EVENT_DATA1_REASON_CODE_##name
#define WATCHDOG(name)		ASYNC_EVENT_CMPL_ERROR_RECOVERY_EVENT_DATA1_FLAGS_##name

enum life {
	ALIVE,
	/* It has announced a restart, and works until the driver has let go. */
	LEAVING,
	/* It restarts when it is next polled. */
	DEAD,
	STAYS_DEAD,
};

struct health {
	enum life life;
	bool state_lost;
	/* FUNC_DRV_IF_CHANGE has yet to tell of a reset. */
	bool unreported;
	uint32_t heartbeat;
	uint64_t resets;
};

bool health_state_lost(struct nic *nic)
{
	return nic->health->state_lost;
}

uint32_t health_read(struct nic *nic, uint32_t offset)
{
	struct health *health = nic->health;

	switch (offset) {
	case HEALTH_STATUS_REG:
		return health->life >= DEAD ? STATUS_CRASHED : STATUS_HEALTHY;
	case REG_HEARTBEAT:
		return nic->fw_silent ? health->heartbeat : ++health->heartbeat;
	case REG_RESET_COUNT:
		return health->resets;
	default:
		return 0;
	}
}

/* A signed block inside the chip says where the status register is. */
uint32_t health_grc_read(struct nic *nic, uint32_t addr)
{
	switch (addr - HCOMM_STATUS_STRUCT_LOC) {
	case offsetof(struct hcomm_status, sig_ver):
		return HCOMM_STATUS_SIGNATURE_VAL | HCOMM_STATUS_VER_LATEST;
	case offsetof(struct hcomm_status, fw_status_loc):
		return HEALTH_STATUS_REG | HCOMM_STATUS_FW_STATUS_LOC_ADDR_SPACE_BAR0;
	default:
		return 0;
	}
}

void health_restart(struct nic *nic)
{
	nic_restart(nic);
	nic->health->state_lost = true;
	nic->health->unreported = true;
	nic->health->resets++;
}

bool health_answers(struct nic *nic, uint16_t type)
{
	struct health *health = nic->health;

	if (health->life == LEAVING && type == HWRM_FUNC_DRV_UNRGTR)
		health->life = DEAD;
	if (health->life == DEAD && type == HWRM_VER_GET)
		health_restart(nic);
	return !nic->fw_silent;
}

void health_hang(struct nic *nic)
{
	nic->fw_silent = true;
	if (nic->kin)
		nic->kin->fw_silent = true;
}

static bool run_hang(struct nic *nic, int argc, char **argv, GString *out)
{
	if (argc)
		return false;

	health_hang(nic);
	return true;
}

/* Returns false if nobody listens, as with the interface down. */
static bool announce(struct nic *nic)
{
	enum life life = nic->health->life;
	const struct hwrm_async_event_cmpl event = {
		.event_id = ASYNC_EVENT_CMPL_EVENT_ID_RESET_NOTIFY,
		.event_data1 = life == LEAVING ? REASON(MANAGEMENT_RESET_REQUEST) :
						 REASON(FW_EXCEPTION_FATAL),
		.event_data2 = health_read(nic, HEALTH_STATUS_REG),
		.timestamp_lo = RESET_MIN_WAIT,
		.timestamp_hi = life == STAYS_DEAD ? HOPELESS_MAX_WAIT : RESET_MAX_WAIT,
	};

	return func_send_event(nic, &event);
}

static void lose_state(struct nic *nic)
{
	nic->fw_silent = true;
	nic->health->state_lost = true;
	/* The rings stay for now, since one of them carries the notification. */
	roce_reset(nic);
	vnic_reset(nic);
	stat_ctx_reset(nic);
}

static void go_alone(struct nic *nic, enum life to)
{
	struct health *health = nic->health;

	if (health->life == STAYS_DEAD && to != STAYS_DEAD) {
		health_restart(nic);
	} else if (health->life < DEAD) {
		health->life = to;
		if (to != LEAVING)
			lose_state(nic);
		/* Otherwise bnxt_en finds out when the interface is next opened. */
		if (!announce(nic) && to != STAYS_DEAD)
			health_restart(nic);
	} else if (to == STAYS_DEAD) {
		health->life = to;
	}
}

static void go(struct nic *nic, enum life to)
{
	go_alone(nic, to);
	if (nic->kin)
		go_alone(nic->kin, to);
}

/* In the middle of a command. If nobody listens, bnxt_en learns of it from the status register. */
void health_die(struct nic *nic)
{
	nic->health->life = DEAD;
	lose_state(nic);
	announce(nic);
	if (nic->kin)
		go_alone(nic->kin, DEAD);
}

static bool run_reset(struct nic *nic, int argc, char **argv, GString *out)
{
	if (!argc)
		go(nic, DEAD);
	else if (argc == 1 && g_str_equal(argv[0], "planned"))
		go(nic, LEAVING);
	else if (argc == 1 && g_str_equal(argv[0], "fail"))
		go(nic, STAYS_DEAD);
	else
		return false;
	return true;
}

const struct control_command health_commands[] = {
	{ "hang", "", run_hang },
	{ "reset", "[planned|fail]", run_reset },
	{}
};

static int if_change(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_func_drv_if_change_input *in = request;
	struct hwrm_func_drv_if_change_output *out = reply;

	if (in->flags & FUNC_DRV_IF_CHANGE_REQ_FLAGS_UP && nic->health->unreported) {
		out->flags = FUNC_DRV_IF_CHANGE_RESP_FLAGS_HOT_FW_RESET_DONE;
		nic->health->unreported = false;
	}
	if (in->flags & FUNC_DRV_IF_CHANGE_REQ_FLAGS_UP && nic->setting[SET_CAPS_CHANGE]) {
		out->flags |= FUNC_DRV_IF_CHANGE_RESP_FLAGS_CAPS_CHANGE;
		nic->setting[SET_CAPS_CHANGE] = 0;
	}
	return 0;
}

/* Only a bnxt_en that was offered the watchdog asks for this event. */
void health_start_watchdog(struct nic *nic)
{
	const struct hwrm_async_event_cmpl event = {
		.event_id = ASYNC_EVENT_CMPL_EVENT_ID_ERROR_RECOVERY,
		.event_data1 = WATCHDOG(MASTER_FUNC) | WATCHDOG(RECOVERY_ENABLED),
	};

	func_send_event(nic, &event);
}

static int recovery_qcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_error_recovery_qcfg_output *out = reply;

	out->flags = ERROR_RECOVERY_QCFG_RESP_FLAGS_HOST;
	out->driver_polling_freq = RESET_MIN_WAIT;
	out->master_func_wait_period = RESET_MIN_WAIT;
	out->normal_func_wait_period = RESET_MIN_WAIT;
	out->master_func_wait_period_after_reset = RESET_MIN_WAIT;
	out->max_bailout_time_after_reset = RESET_MAX_WAIT;
	out->fw_health_status_reg = HEALTH_STATUS_REG | IN_BAR0;
	out->fw_heartbeat_reg = REG_HEARTBEAT | IN_BAR0;
	out->fw_reset_cnt_reg = REG_RESET_COUNT | IN_BAR0;
	out->reset_inprogress_reg = REG_RESET_UNDER_WAY | IN_BAR0;
	out->reset_inprogress_reg_mask = 1;
	out->reg_array_cnt = 1;
	out->reset_reg[0] = HEALTH_RESTART_REG | IN_BAR0;
	out->reset_reg_val[0] = 1;
	return 0;
}

const struct hwrm_command health_hwrm[] = {
	HWRM_COMMAND(FUNC_DRV_IF_CHANGE, func_drv_if_change, if_change),
	HWRM_COMMAND(ERROR_RECOVERY_QCFG, error_recovery_qcfg, recovery_qcfg),
	{}
};

void health_stats(struct nic *nic, GString *out)
{
	control_stat(out, "fw_resets", nic->health->resets);
	control_stat(out, "fw_silent", nic->fw_silent);
}

void health_reset(struct nic *nic)
{
	*nic->health = (struct health){
		.heartbeat = nic->health->heartbeat,
		.resets = nic->health->resets,
	};
	nic->fw_silent = false;
}

void health_init(struct nic *nic)
{
	nic->health = g_new0(struct health, 1);
}
