// SPDX-License-Identifier: GPL-2.0
/*
 * Writes, reads and sends in both directions over an RC connection. Whatever completes without an
 * error must have moved its data, and whatever doesn't complete must be explained by an event.
 */
#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "load.h"

#define PORT		1
#define MAX_GIDS	64
#define LONGEST		16384
#define ACCESS		(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)
/* 0.27 s, so that a dead path is given up after about 2 s */
#define ACK_TIMEOUT	16
#define RETRIES		7
#define DEFAULT_PATIENCE "60"

static struct end {
	struct ibv_context *context;
	struct ibv_gid_entry gid;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
} ends[2];

static int patience_ms;

/* Any verb may fail, as the device can go away at any time. */
static void need(bool ok)
{
	if (!ok)
		_exit(EXIT_CUT_OFF);
}

static void find_gid(struct end *end, const char *address)
{
	struct ibv_gid_entry *entry = &end->gid;
	union ibv_gid wanted;
	char mapped[64];

	snprintf(mapped, sizeof(mapped), "::ffff:%s", address);
	if (inet_pton(AF_INET6, mapped, &wanted) != 1)
		errx(EXIT_WRONG, "'%s' is not an IPv4 address", address);
	for (int i = 0; i < MAX_GIDS; i++)
		if (!ibv_query_gid_ex(end->context, PORT, i, entry, 0) &&
		    entry->gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    !memcmp(&entry->gid, &wanted, sizeof(wanted)))
			return;
	need(false);
}

static void open_end(struct end *end, struct ibv_device **devices, const char *name,
		     const char *address)
{
	struct ibv_port_attr port;

	while (*devices && strcmp(ibv_get_device_name(*devices), name))
		devices++;
	need(*devices);
	end->context = ibv_open_device(*devices);
	need(end->context && !ibv_query_port(end->context, PORT, &port) &&
	     port.state == IBV_PORT_ACTIVE);
	find_gid(end, address);
}

static void create_objects(struct end *end)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 4, 4, 1, 1 } };
	struct ibv_pd *pd = ibv_alloc_pd(end->context);

	end->channel = ibv_create_comp_channel(end->context);
	need(pd && end->channel);
	end->mr = ibv_reg_mr(pd, malloc(LONGEST), LONGEST, ACCESS | IBV_ACCESS_LOCAL_WRITE);
	end->cq = ibv_create_cq(end->context, 16, NULL, end->channel, 0);
	need(end->mr && end->cq);
	init.send_cq = end->cq;
	init.recv_cq = end->cq;
	end->qp = ibv_create_qp(pd, &init);
	need(end->qp);
}

static void connect_to(struct end *end, const struct end *peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.qp_access_flags = ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->qp->qp_num,
		/* QP numbers come round again, and the last session's packets may be about. */
		.rq_psn = getpid() << 12 & 0xffffff,
		.sq_psn = getpid() << 12 & 0xffffff,
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
		.min_rnr_timer = 14,
		.ah_attr = {
			.is_global = 1,
			.port_num = PORT,
			.grh.dgid = peer->gid.gid,
			.grh.sgid_index = end->gid.gid_index,
			.grh.hop_limit = 64,
		},
	};

	need(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			    IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	need(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
			    IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
			    IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	need(!ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
			    IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
}

static void take_async_event(struct end *end)
{
	struct ibv_async_event event;

	need(!ibv_get_async_event(end->context, &event));
	ibv_ack_async_event(&event);
	need(event.event_type != IBV_EVENT_DEVICE_FATAL && event.event_type != IBV_EVENT_QP_FATAL);
}

static void await_news(struct end *end)
{
	struct pollfd fds[] = {
		{ end->channel->fd, POLLIN },
		{ end->context->async_fd, POLLIN },
	};
	int ready = poll(fds, 2, patience_ms);
	struct ibv_cq *cq;
	void *unused;

	if (!ready)
		errx(EXIT_WRONG, "%s gave neither a completion nor an event",
		     ibv_get_device_name(end->context->device));
	if (fds[1].revents)
		take_async_event(end);
	if (fds[0].revents) {
		need(!ibv_get_cq_event(end->channel, &cq, &unused));
		ibv_ack_cq_events(cq, 1);
	}
}

static void complete(struct end *end, uint64_t id)
{
	struct ibv_wc wc;
	int count;

	for (;;) {
		need(!ibv_req_notify_cq(end->cq, 0));
		count = ibv_poll_cq(end->cq, 1, &wc);
		if (count)
			break;
		await_news(end);
	}
	need(count == 1 && wc.status == IBV_WC_SUCCESS);
	if (wc.wr_id != id)
		errx(EXIT_WRONG, "request %#lx completed instead of %#lx", wc.wr_id, id);
}

static void transfer(struct end *end, struct end *peer, enum ibv_wr_opcode opcode, uint32_t size,
		     uint64_t stamp)
{
	struct ibv_sge here = { (uintptr_t)end->mr->addr, size, end->mr->lkey };
	struct ibv_sge there = { (uintptr_t)peer->mr->addr, size, peer->mr->lkey };
	struct ibv_recv_wr receive = { .wr_id = stamp, .sg_list = &there, .num_sge = 1 }, *bad_recv;
	struct ibv_send_wr *bad_send, send = {
		.wr_id = stamp,
		.sg_list = &here,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { there.addr, peer->mr->rkey },
	};
	bool read = opcode == IBV_WR_RDMA_READ;

	fill((read ? peer : end)->mr->addr, size, stamp);
	need(opcode != IBV_WR_SEND || !ibv_post_recv(peer->qp, &receive, &bad_recv));
	need(!ibv_post_send(end->qp, &send, &bad_send));
	complete(end, stamp);
	if (opcode == IBV_WR_SEND)
		complete(peer, stamp);
	if (!holds((read ? end : peer)->mr->addr, size, stamp))
		errx(EXIT_WRONG, "operation %d of %u bytes completed without its data", opcode,
		     size);
}

static void session(char **argv)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_SEND
	};
	struct ibv_device **devices = ibv_get_device_list(NULL);
	unsigned int seed = 1;

	need(devices);
	for (int i = 0; i < 2; i++)
		open_end(&ends[i], devices, argv[2 * i], argv[2 * i + 1]);
	for (int i = 0; i < 2; i++)
		create_objects(&ends[i]);
	for (int i = 0; i < 2; i++)
		connect_to(&ends[i], &ends[!i]);
	session_started();

	for (uint64_t round = 1;; round++) {
		transfer(&ends[round % 2], &ends[!(round % 2)], opcodes[round % 3],
			 8 * (1 + rand_r(&seed) % (LONGEST / 8)), (uint64_t)getpid() << 32 | round);
		round_done();
	}
}

/* Load the providers once, rather than in every session. */
static void prepare(char **argv)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	if (devices)
		ibv_free_device_list(devices);
	patience_ms = 1000 * atoi(getenv("PATIENCE") ?: DEFAULT_PATIENCE);
}

const struct load verbs_load = { "verbs", 4, prepare, session };
