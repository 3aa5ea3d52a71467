// SPDX-License-Identifier: GPL-2.0
/* The kernel's header has no layouts for these requests, so the model shares the driver's. */
#include "check.h"
#include "hsi/lag.h"
#include "hwrm.h"
#include "lag.h"

#define LAG_ID		2

/* Each reply is this long, and a create's has the ID after its header. */
struct hwrm_lag_output {
	struct output header;
	uint8_t id;
	uint8_t rest[7];
};

static struct nic *first_port(struct nic *nic)
{
	return nic->function ? nic->kin : nic;
}

bool lag_in_hardware(const struct nic *nic)
{
	return nic_other_port(nic) && nic->setting[SET_HARDWARE_LAG];
}

uint8_t lag_hardware_id(struct nic *nic)
{
	return first_port(nic)->lag_mode ? LAG_ID : BNXT_RE_NO_LAG_ID;
}

bool lag_hardware_is(struct nic *nic, uint8_t mode, uint8_t active)
{
	return first_port(nic)->lag_mode == mode && first_port(nic)->lag_active == active;
}

static bool check_id(struct nic *nic, uint8_t expected)
{
	return check(nic, lag_in_hardware(nic) && lag_hardware_id(nic) == expected,
		     "lag-hardware-id", "the card's LAG is %#x, not %#x, or it can have none",
		     lag_hardware_id(nic), expected);
}

static int configure(struct nic *nic, uint8_t id, const struct bnxt_re_hwrm_lag *lag)
{
	if (!check_id(nic, id) ||
	    !check(nic, lag->set == BNXT_RE_LAG_SET_ALL && lag->members == BNXT_RE_LAG_BOTH_PORTS &&
		   !(lag->active & ~lag->members) && lag->mode >= BNXT_RE_LAG_ACTIVE_BACKUP &&
		   lag->mode <= BNXT_RE_LAG_LACP, "lag-hardware-fields",
		   "enables %#x, ports %#x of %#x, mode %u", lag->set, lag->active, lag->members,
		   lag->mode))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	first_port(nic)->lag_mode = lag->mode;
	first_port(nic)->lag_active = lag->active;
	return 0;
}

static int create(struct nic *nic, const void *request, void *reply)
{
	const struct bnxt_re_hwrm_lag_create *in = request;

	((struct hwrm_lag_output *)reply)->id = LAG_ID;
	return configure(nic, BNXT_RE_NO_LAG_ID, &in->lag);
}

static int update(struct nic *nic, const void *request, void *reply)
{
	const struct bnxt_re_hwrm_lag_change *in = request;

	return configure(nic, in->id, &in->lag);
}

static int release(struct nic *nic, const void *request, void *reply)
{
	const struct bnxt_re_hwrm_lag_change *in = request;

	if (!check_id(nic, in->id))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	first_port(nic)->lag_mode = BNXT_RE_LAG_OFF;
	return 0;
}

const struct hwrm_command lag_hwrm[] = {
	HWRM_COMMAND(FUNC_LAG_CREATE, lag, create),
	HWRM_COMMAND(FUNC_LAG_UPDATE, lag, update),
	HWRM_COMMAND(FUNC_LAG_FREE, lag, release),
	{}
};
