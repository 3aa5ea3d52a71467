// SPDX-License-Identifier: GPL-2.0
/* The handshake by which a CQ or an SRQ has at most one notification pending */
#include "cq.h"
#include "ring.h"

bool notifier_init(struct roce *roce, struct notifier *notifier, u32 ring, u64 handle)
{
	*notifier = (struct notifier) { .ring = ring, .handle = handle };
	return check(roce->nic, ring_is_notifier(roce->nic, ring), "unknown-object",
		     "there is no NQ %u", ring);
}

struct bnxt_re_nqe notifier_entry(struct roce *roce, struct notifier *notifier, u8 type, u8 code)
{
	if (gen(roce) == CHIP_P7)
		notifier->toggle = (notifier->toggle + 1) % 4;
	notifier->enabled = false;
	notifier->sent++;
	tally(roce, notifications)++;

	return (struct bnxt_re_nqe) {
		.type = type | FIELD_PREP(BNXT_RE_EVENT_TOGGLE, notifier->toggle),
		.code = code,
		.handle_lo = notifier->handle,
		.handle_hi = notifier->handle >> 32,
	};
}

void notifier_send(struct roce *roce, struct notifier *notifier, u8 type, u8 code)
{
	struct bnxt_re_nqe entry = notifier_entry(roce, notifier, type, code);

	ring_notify(roce->nic, notifier->ring, &entry);
}

void notifier_enable(struct roce *roce, struct notifier *notifier, const struct doorbell *db)
{
	if (check(roce->nic, !db->dpi && !db->index && !db->epoch, "arm-enable",
		  "it belongs on the privileged page, with index 0") &&
	    check(roce->nic, db->toggle == notifier->toggle, "arm-enable-toggle",
		  "toggle %u after a notification with %u", db->toggle, notifier->toggle))
		notifier->enabled = true;
}

/* An arm that crossed a notification on its way is stale, and is ignored. */
bool notifier_accepts_arm(struct roce *roce, struct notifier *notifier, const struct doorbell *db)
{
	if (db->toggle == notifier->toggle)
		return true;
	tally(roce, stale_arms)++;
	return false;
}
