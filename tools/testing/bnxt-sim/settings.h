/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_SETTINGS_H
#define SIM_SETTINGS_H

struct nic;

/* What "nicctl DEV set" changes. Capabilities take effect when a driver next loads. */
enum setting {
	SET_PHANTOM_EVERY,
	SET_TABLE_SKEW,
	SET_UD_STALL_AFTER,
	SET_LATE_NOTIFY,
	SET_EXT_STATS,
	SET_UNIFIED_MR,
	SET_HW_RETRANSMIT,
	SET_MSN_TABLE,
	SET_FAST_MODIFY,
	SET_RNR_TIMER_AT_RTS,
	SET_CQ_COALESCING,
	SET_RELAXED_ORDERING,
	SET_MORE_SRQS,
	SET_RATE_LIMIT,
	SET_SRQ_SGES,
	SET_COMMAND_TIME,
	SETTINGS
};

void settings_init(struct nic *nic);

#endif
