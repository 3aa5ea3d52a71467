// SPDX-License-Identifier: GPL-2.0
/*
 * The HWRM requests for the port's queues. DCB sets those up through bnxt_en, but for one: where
 * firmware has no profile types, bnxt_en leaves the queue for congestion notification packets
 * (CNPs) to this driver.
 */
#include "hwrm_send.h"

#define HIGHEST_LEVEL	7

/* Each request is about the port of @func, which in a bond may be the second function. */
static struct bnxt_re_hwrm_hdr header_for(const struct bnxt_re_dev *rdev,
					  const struct bnxt_re_func *func)
{
	return (struct bnxt_re_hwrm_hdr) {
		.target = cpu_to_le16(func == rdev->func ? 0 : bnxt_re_pf_target(func)),
	};
}

static int query_queues(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func,
			struct bnxt_re_hwrm_queues_reply *port)
{
	struct bnxt_re_hwrm_query_queues req = {
		.hdr = header_for(rdev, func),
		.port = cpu_to_le16(func->en.port),
	};

	return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_QUEUE_QPORTCFG, &req, sizeof(req), port,
				 sizeof(*port));
}

/* Finds out whether firmware tells the port's queues apart by service profiles. */
int bnxt_re_hwrm_query_profiles(struct bnxt_re_dev *rdev, bool *has_profiles)
{
	struct bnxt_re_hwrm_queues_reply port = {};
	int err = query_queues(rdev, rdev->func, &port);

	if (!err)
		*has_profiles = port.info & BNXT_RE_QUEUES_HAVE_PROFILES;
	return err;
}

static u8 queue_count(const struct bnxt_re_hwrm_queues_reply *port)
{
	return min_t(u8, port->count, ARRAY_SIZE(port->queues));
}

/* Returns the ID of the first queue with that profile. */
static int find_queue(const struct bnxt_re_hwrm_queues_reply *port, u8 profile)
{
	for (int i = 0; i < queue_count(port); i++)
		if (port->queues[i].profile == profile)
			return port->queues[i].id;
	return -ENOENT;
}

/* Firmware forgets the share of a queue that a request leaves out, so all are sent back. */
static int serve_queue_first(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func, u8 queue,
			     u8 count)
{
	struct bnxt_re_hwrm_query_shares query = {
		.hdr = header_for(rdev, func),
		.port = cpu_to_le16(func->en.port),
	};
	struct bnxt_re_hwrm_set_shares req = { .hdr = query.hdr, .port = query.port };
	struct bnxt_re_hwrm_shares_reply now = {};
	int err;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_QUEUE_COS2BW_QCFG, &query, sizeof(query), &now,
				sizeof(now));
	if (err)
		return err;

	req.first_id = now.first_id;
	req.first = now.first;
	memcpy(req.others, now.others, sizeof(req.others));
	req.which = cpu_to_le32(BIT(count) - 1);
	for (int i = 0; i < count; i++) {
		struct bnxt_re_queue_share *share = i ? &req.others[i - 1].share : &req.first;

		if ((i ? req.others[i - 1].id : req.first_id) != queue)
			continue;
		share->scheduler = BNXT_RE_SCHEDULE_STRICT;
		share->level = HIGHEST_LEVEL;
		return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_QUEUE_COS2BW_CFG, &req, sizeof(req),
					 NULL, 0);
	}
	return -EPROTO;
}

/* Leads the priorities in the mask @wanted to @queue, and any others that went there to @spare. */
static int reserve_queue(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func, u8 queue,
			 u8 wanted, u8 spare)
{
	struct bnxt_re_hwrm_query_priorities query = {
		.hdr = header_for(rdev, func),
		.flags = cpu_to_le32(BNXT_RE_PRIORITY_QUERY_INNER),
		.port = func->en.port,
	};
	struct bnxt_re_hwrm_set_priorities req = {
		.hdr = query.hdr,
		.flags = cpu_to_le32(BNXT_RE_PRIORITY_BOTH_WAYS | BNXT_RE_PRIORITY_INNER),
		.port = query.port,
	};
	struct bnxt_re_hwrm_priorities_reply now = {};
	int err;

	err = bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_QUEUE_PRI2COS_QCFG, &query, sizeof(query), &now,
				sizeof(now));
	if (err)
		return err;

	for (int i = 0; i < ARRAY_SIZE(req.queue); i++) {
		bool belongs = wanted & BIT(i);
		bool is_there = now.queue[i] == queue;

		if (belongs == is_there)
			continue;
		req.which |= cpu_to_le32(BIT(i));
		req.queue[i] = belongs ? queue : spare;
	}
	if (!req.which)
		return 0;
	return bnxt_re_hwrm_send(rdev, BNXT_RE_HWRM_QUEUE_PRI2COS_CFG, &req, sizeof(req), NULL, 0);
}

/*
 * Gives the CNPs' queue to @priority alone, and has it served before all others. Priority 0 is that
 * of all ordinary traffic, so it leaves the queue unused. On a port that has profile types, or no
 * such queue, there is nothing to do.
 */
int bnxt_re_hwrm_set_cnp_queue(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func,
			       u8 priority)
{
	struct bnxt_re_hwrm_queues_reply port = {};
	int queue, spare, err;

	err = query_queues(rdev, func, &port);
	if (err || (port.info & BNXT_RE_QUEUES_HAVE_PROFILES))
		return err;
	queue = find_queue(&port, BNXT_RE_PROFILE_CNP);
	spare = find_queue(&port, BNXT_RE_PROFILE_LOSSY);
	if (queue < 0 || spare < 0)
		return 0;

	if (!priority)
		return reserve_queue(rdev, func, queue, 0, spare);
	return serve_queue_first(rdev, func, queue, queue_count(&port)) ?:
	       reserve_queue(rdev, func, queue, BIT(priority), spare);
}
