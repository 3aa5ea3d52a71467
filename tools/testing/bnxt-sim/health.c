// SPDX-License-Identifier: GPL-2.0
/*
 * A death goes as on a real adapter: a fatal reset notification reaches bnxt_en,
 * which stops its users, closes, polls with VER_GET, and reopens. Firmware comes
 * back at that poll rather than after a time, so that a slow host changes nothing.
 *
 * bnxt_en's watchdog is not offered, so a hang lasts until "nicctl DEV reset".
 */
#include "func.h"
#include "health.h"
#include "hwrm.h"
#include "roce_hooks.h"
#include "stat_ctx.h"
#include "vnic.h"

#define STATUS_HEALTHY		0x8000
#define STATUS_CRASHED		0x8001

/* How long bnxt_en waits before it polls, and at most, in tenths of a second */
#define RESET_MIN_WAIT		1
#define RESET_MAX_WAIT		1200

struct health {
	bool dead;
	bool state_lost;
	/* FUNC_DRV_IF_CHANGE has yet to tell of a reset. */
	bool unreported;
	uint64_t resets;
};

bool health_state_lost(struct nic *nic)
{
	return nic->health->state_lost;
}

uint32_t health_status(struct nic *nic)
{
	return nic->health->dead ? STATUS_CRASHED : STATUS_HEALTHY;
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

static void restart(struct nic *nic)
{
	nic_reset(nic);
	nic->health->state_lost = true;
	nic->health->unreported = true;
	nic->health->resets++;
}

bool health_answers(struct nic *nic, uint16_t type)
{
	if (nic->health->dead && type == HWRM_VER_GET)
		restart(nic);
	return !nic->fw_silent;
}

void health_hang(struct nic *nic)
{
	nic->fw_silent = true;
}

static bool run_hang(struct nic *nic, int argc, char **argv, GString *out)
{
	if (argc)
		return false;

	health_hang(nic);
	return true;
}

void health_die(struct nic *nic)
{
	const struct hwrm_async_event_cmpl event = {
		.event_id = ASYNC_EVENT_CMPL_EVENT_ID_RESET_NOTIFY,
		.event_data1 =
			ASYNC_EVENT_CMPL_RESET_NOTIFY_EVENT_DATA1_REASON_CODE_FW_EXCEPTION_FATAL,
		.event_data2 = STATUS_CRASHED,
		.timestamp_lo = RESET_MIN_WAIT,
		.timestamp_hi = RESET_MAX_WAIT,
	};

	if (nic->health->dead)
		return;

	nic->fw_silent = true;
	nic->health->dead = true;
	nic->health->state_lost = true;
	/* The rings stay for now, since one of them carries the notification. */
	roce_reset(nic);
	vnic_reset(nic);
	stat_ctx_reset(nic);

	/* With the interface down, bnxt_en finds out when it is next opened. */
	if (!func_send_event(nic, &event))
		restart(nic);
}

static bool run_reset(struct nic *nic, int argc, char **argv, GString *out)
{
	if (argc)
		return false;

	health_die(nic);
	return true;
}

const struct control_command health_commands[] = {
	{ "hang", "", run_hang },
	{ "reset", "", run_reset },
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
	return 0;
}

const struct hwrm_command health_hwrm[] = {
	HWRM_COMMAND(FUNC_DRV_IF_CHANGE, func_drv_if_change, if_change),
	{}
};

void health_stats(struct nic *nic, GString *out)
{
	control_stat(out, "fw_resets", nic->health->resets);
}

void health_reset(struct nic *nic)
{
	*nic->health = (struct health){ .resets = nic->health->resets };
	nic->fw_silent = false;
}

void health_init(struct nic *nic)
{
	nic->health = g_new0(struct health, 1);
}
