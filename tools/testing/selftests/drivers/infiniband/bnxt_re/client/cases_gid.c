// SPDX-License-Identifier: GPL-2.0
/* Objects whose source address changes under them, by the command $DISTURB. */

#include "verbs.h"

static bool sends_from(struct end *end, s64 mac)
{
	transfer_one(end, IB_WR_SEND, 100);
	return !mac || model_stat(&far, "last_rx_smac") == mac;
}

/* Each datagram has the handle's own GID as its source, and in the end $SOURCE_MAC if it is set. */
static void test_held_ah(void)
{
	s64 mac = shell("echo 0x${SOURCE_MAC:-0} | tr -d :");
	struct end *end = pair(.ud = true);

	transfer_one(end, IB_WR_SEND, 100);
	shell("eval \"${DISTURB:?}\"");
	wait_for(sends_from(end, mac), "the source MAC doesn't become %012llx", mac);
}

static void test_held_path(void)
{
	struct end *end = pair();

	transfer_mix(end, 5, 300);
	shell("eval \"${DISTURB:?}\"");
	transfer_mix(end, 11, 300);
	transfer_mix(end->peer, 11, 300);
}

const struct test_case gid_cases[] = {
	BY_NAME(held_ah),
	BY_NAME(held_path),
	{}
};
