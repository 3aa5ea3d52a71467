// SPDX-License-Identifier: GPL-2.0
/* "nicctl DEV set": firmware's capabilities, and quirks that a test can bring on */
#include "check.h"
#include "control.h"
#include "pci.h"

static const struct {
	const char *name;
	uint32_t max;
	/* Defaults */
	uint32_t p4, p5, p7;
} settings[SETTINGS] = {
	[SET_PHANTOM_EVERY] = { "phantom_every", UINT32_MAX },
	[SET_TABLE_SKEW] = { "table_skew", 1 },
	[SET_UD_STALL_AFTER] = { "ud_stall_after", UINT32_MAX, .p4 = 0x400000 },
	[SET_LATE_NOTIFY] = { "late_notify", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_EXT_STATS] = { "ext_stats", 1, .p5 = 1, .p7 = 1 },
	[SET_UNIFIED_MR] = { "unified_mr", 1, .p7 = 1 },
	[SET_HW_RETRANSMIT] = { "hw_retransmit", 1, .p7 = 1 },
	[SET_MSN_TABLE] = { "msn_table", 1, .p7 = 1 },
	[SET_FAST_MODIFY] = { "fast_modify", 1, .p7 = 1 },
	[SET_RNR_TIMER_AT_RTS] = { "rnr_timer_at_rts", 1, .p7 = 1 },
	[SET_CQ_COALESCING] = { "cq_coalescing", 1, .p5 = 1, .p7 = 1 },
	[SET_RELAXED_ORDERING] = { "relaxed_ordering", 1, .p5 = 1, .p7 = 1 },
	[SET_MORE_SRQS] = { "more_srqs", 1, .p7 = 1 },
	[SET_RATE_LIMIT] = { "rate_limit", 1, .p5 = 1, .p7 = 1 },
	[SET_SRQ_SGES] = { "srq_sges", 13, .p4 = 6, .p5 = 6, .p7 = 13 },
	[SET_GIDS] = { "gids", 128, .p4 = 32, .p5 = 128, .p7 = 128 },
	[SET_COMMAND_TIME] = { "command_time", UINT16_MAX, .p4 = 10, .p5 = 10, .p7 = 10 },
	[SET_HWRM_TIMEOUT] = { "hwrm_timeout", UINT16_MAX, .p4 = 5000, .p5 = 5000, .p7 = 5000 },
	[SET_WATCHDOG] = { "watchdog", 1 },
	[SET_VECTORS] = { "vectors", PCI_VECTORS, PCI_VECTORS, PCI_VECTORS, PCI_VECTORS },
	[SET_REPLY_JITTER] = { "reply_jitter", 10000 },
	[SET_DESTROY_NOISE] = { "destroy_noise", 1 },
	[SET_LOSSLESS_QUEUES] = { "lossless_queues", 1 },
	[SET_HOLD_QP_ERRORS] = { "hold_qp_errors", 1 },
	[SET_SRQ_TERMINAL] = { "srq_terminal", 1 },
	[SET_INIT_DOORBELLS] = { "init_doorbells", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_UD_HEADER_INFO] = { "ud_header_info", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_CC_DEFAULTS] = { "cc_defaults", 1 },
	[SET_LINK_SPEED] = { "link_speed", 400 },
	[SET_FLOW_STATS_ERROR] = { "flow_stats_error", UINT16_MAX },
	[SET_REPLY_CODES] = { "reply_codes", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_EARLY_LIMITS] = { "early_limits", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_COMMAND_MS] = { "command_ms", 60000 },
	[SET_CAPS_CHANGE] = { "caps_change", 1 },
	[SET_SHAPERS] = { "shapers", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_PROFILE_TYPES] = { "profile_types", 1, .p5 = 1, .p7 = 1 },
	[SET_ROCE_QUEUE_FIRST] = { "roce_queue_first", 1 },
	[SET_DCBX_AGENT] = { "dcbx_agent", 1 },
	[SET_PORT_DSCP_WINS] = { "port_dscp_wins", 2 },
	[SET_QP_STATS] = { "qp_stats", 4096, .p7 = 64 },
	[SET_QP_STATS_BOTH] = { "qp_stats_both", 1 },
	[SET_QP_STATS_STALE] = { "qp_stats_stale", 1 },
	[SET_QP_STATS_KEPT] = { "qp_stats_kept", 1 },
	[SET_QP_STATS_LATE] = { "qp_stats_late", 1, .p4 = 1, .p5 = 1, .p7 = 1 },
	[SET_FIRMWARE_LAG] = { "firmware_lag", 1, .p4 = 1, .p5 = 1 },
	[SET_HARDWARE_LAG] = { "hardware_lag", 1, .p7 = 1 },
	[SET_PORTS] = { "ports", 4, .p4 = 2, .p5 = 2, .p7 = 2 },
	[SET_MULTI_HOST] = { "multi_host", 1 },
	[SET_PARTITIONED] = { "partitioned", 1 },
};

void settings_init(struct nic *nic)
{
	enum chip_gen gen = nic->chip->gen;

	for (int i = 0; i < SETTINGS; i++)
		nic->setting[i] = gen == CHIP_P4 ? settings[i].p4 :
				  gen == CHIP_P5 ? settings[i].p5 : settings[i].p7;

	if (!stock_driver())
		return;
	/* While it waits for a late notification, the stock driver drops those of other CQs. */
	nic->setting[SET_LATE_NOTIFY] = 0;
	/* Most of its versions size SRQ entries by this, though they are always 128 bytes. */
	nic->setting[SET_SRQ_SGES] = 6;
	/* It flushes an error CQE away if the event overtakes its poll. */
	nic->setting[SET_HOLD_QP_ERRORS] = 1;
}

static bool run_set(struct nic *nic, int argc, char **argv, GString *out)
{
	uint64_t value;

	if (!argc) {
		for (int i = 0; i < SETTINGS; i++)
			control_stat(out, settings[i].name, nic->setting[i]);
		return true;
	}
	if (argc != 2)
		return false;

	for (int i = 0; i < SETTINGS; i++) {
		if (strcmp(argv[0], settings[i].name))
			continue;
		if (!control_number(argv[1], settings[i].max, &value)) {
			g_string_printf(out, "%s takes a number from 0 to %u", argv[0],
					settings[i].max);
			return false;
		}
		nic->setting[i] = value;
		return true;
	}
	g_string_printf(out, "no setting '%s'; 'set' alone lists them", argv[0]);
	return false;
}

const struct control_command settings_commands[] = {
	{ "set", "[NAME VALUE]", run_set },
	{}
};
