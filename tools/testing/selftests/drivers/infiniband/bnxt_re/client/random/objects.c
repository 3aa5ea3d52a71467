// SPDX-License-Identifier: GPL-2.0
/* A worker's objects, which are made, shared, changed and destroyed in any order that is legal. */

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include "random.h"

#define MAX_OBJECTS	64
#define PAGE		4096
#define MAX_POOL_CQES	600

static struct object objects[MAX_OBJECTS];

bool room_for(int count)
{
	int i;

	for (i = 0; i < MAX_OBJECTS; i++)
		count -= !objects[i].any;
	return count <= 0;
}

/* Records @made, unless the verb named @what has failed. There is room for it. */
static struct object *add(const char *what, struct object made)
{
	struct object *object = objects;
	int i;

	if (!worked(made.any, what))
		return NULL;
	while (object->any)
		object++;
	*object = made;
	for (i = 0; i < ARRAY_SIZE(made.needs); i++)
		if (made.needs[i])
			made.needs[i]->users++;
	return object;
}

static struct object *any_object(bool (*fits)(const struct object *, const struct object *),
				 const struct object *pattern)
{
	struct object *object, *choice = NULL;
	u32 seen = 0;

	for (object = objects; object < objects + MAX_OBJECTS; object++)
		if (object->any && fits(object, pattern) && !below(++seen))
			choice = object;
	return choice;
}

static bool is_like(const struct object *object, const struct object *pattern)
{
	return object->kind == pattern->kind && object->side == pattern->side && !object->reserved;
}

static bool is_unused(const struct object *object, const struct object *pattern)
{
	return !object->users;
}

static struct object *find(enum kind kind, int side)
{
	return any_object(is_like, &(struct object){ .kind = kind, .side = side });
}

static struct object *make_pd(int side)
{
	struct ibv_pd *pd = VERB(ibv_alloc_pd(contexts[side]));

	return add("ibv_alloc_pd", (struct object){ KIND_PD, side, { pd } });
}

/* A PD or a CQ, which is new if there was none. */
struct object *pick(enum kind kind, int side)
{
	return find(kind, side) ?:
	       kind == KIND_PD ? make_pd(side) : make_cq(side, 1 + below(MAX_POOL_CQES));
}

/* Each has memory of its own, so that abandoned requests can spoil no later transfer. */
struct object *make_mr(struct object *pd)
{
	size_t offset = below(PAGE), length = MR_SIZE + below(MR_SIZE);
	u8 *data = mmap(NULL, offset + length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);
	struct ibv_mr *mr;

	if (data == MAP_FAILED)
		err(KSFT_FAIL, "mmap");
	mr = VERB(ibv_reg_mr(pd->pd, data + offset, length, IBV_ACCESS_LOCAL_WRITE |
			     IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE));
	return add("ibv_reg_mr", (struct object){ KIND_MR, pd->side, { mr }, { pd } });
}

/* Without a GID, the path is one that the next verb refuses. */
struct ibv_ah_attr path_from(int side)
{
	struct ibv_ah_attr path = {
		.is_global = 1,
		.port_num = PORT,
		.grh = { .sgid_index = options.gid_index[side], .hop_limit = 64 },
	};

	worked(!ibv_query_gid(contexts[!side], PORT, options.gid_index[!side], &path.grh.dgid),
	       "ibv_query_gid");
	return path;
}

struct object *make_ah(struct object *pd)
{
	struct ibv_ah_attr path = path_from(pd->side);
	struct ibv_ah *ah = VERB(ibv_create_ah(pd->pd, &path));

	return add("ibv_create_ah", (struct object){ KIND_AH, pd->side, { ah }, { pd } });
}

struct object *make_cq(int side, int depth)
{
	int vector = below(contexts[side]->num_comp_vectors);
	struct ibv_cq *cq = VERB(ibv_create_cq(contexts[side], depth, NULL, NULL, vector));

	return add("ibv_create_cq", (struct object){ KIND_CQ, side, { cq } });
}

struct object *make_srq(struct object *pd)
{
	struct ibv_srq_init_attr init = {};
	struct ibv_srq *srq;

	init.attr.max_wr = 2 + below(MAX_DEPTH - 1);
	init.attr.max_sge = 1 + below(MAX_SGES);
	srq = VERB(ibv_create_srq(pd->pd, &init));
	return add("ibv_create_srq", (struct object){ KIND_SRQ, pd->side, { srq }, { pd } });
}

struct object *make_qp(struct object *pd, struct object *cq, struct object *srq, bool ud)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq->cq,
		.recv_cq = cq->cq,
		.srq = srq ? srq->srq : NULL,
		.qp_type = ud ? IBV_QPT_UD : IBV_QPT_RC,
		.sq_sig_all = 1,
	};
	struct ibv_qp *qp;

	init.cap.max_send_wr = 2 + below(MAX_DEPTH - 1);
	init.cap.max_recv_wr = 2 + below(MAX_DEPTH - 1);
	init.cap.max_send_sge = 1 + below(MAX_SGES);
	init.cap.max_recv_sge = 1 + below(MAX_SGES);
	qp = VERB(ibv_create_qp(pd->pd, &init));
	return add("ibv_create_qp", (struct object){ KIND_QP, pd->side, { qp }, { pd, cq, srq } });
}

static void make_idle_qp(struct object *pd)
{
	struct object *cq = pick(KIND_CQ, pd->side);
	struct object *srq = below(2) ? find(KIND_SRQ, pd->side) : NULL;

	if (cq)
		make_qp(pd, cq, srq, below(2));
}

void step_create(void)
{
	enum kind kind = below(KIND_QP + 1);
	int side = below(SIDES);
	struct object *pd;

	if (!room_for(3))
		return;
	/* A CQ may come before the context's first PD. */
	if (kind == KIND_CQ) {
		make_cq(side, 1 + below(MAX_POOL_CQES));
		return;
	}
	pd = kind == KIND_PD ? make_pd(side) : pick(KIND_PD, side);
	if (pd && kind == KIND_MR)
		make_mr(pd);
	else if (pd && kind == KIND_AH)
		make_ah(pd);
	else if (pd && kind == KIND_SRQ)
		make_srq(pd);
	else if (pd && kind == KIND_QP)
		make_idle_qp(pd);
}

static int destroy_mr(struct ibv_mr *mr)
{
	size_t offset = (uintptr_t)mr->addr % PAGE, length = mr->length;
	u8 *data = mr->addr;

	return ibv_dereg_mr(mr) ?: munmap(data - offset, offset + length);
}

static int try_destroy(struct object *object)
{
	switch (object->kind) {
	case KIND_PD:
		return ibv_dealloc_pd(object->pd);
	case KIND_MR:
		return destroy_mr(object->mr);
	case KIND_AH:
		return ibv_destroy_ah(object->ah);
	case KIND_CQ:
		return ibv_destroy_cq(object->cq);
	case KIND_SRQ:
		return ibv_destroy_srq(object->srq);
	default:
		return ibv_destroy_qp(object->qp);
	}
}

/* The provider can't go on with an object whose destroy failed, so all that it needs stays too. */
static void destroy(struct object *object)
{
	bool gone = worked(!VERB(try_destroy(object)), "freeing an object");
	int i;

	for (i = 0; gone && i < ARRAY_SIZE(object->needs); i++)
		if (object->needs[i])
			object->needs[i]->users--;
	*object = (struct object){};
}

void step_destroy(void)
{
	struct object *object = any_object(is_unused, NULL);

	if (object)
		destroy(object);
}

void destroy_all(void)
{
	struct object *object;

	while ((object = any_object(is_unused, NULL)))
		destroy(object);
}

void step_query(void)
{
	int side = below(SIDES);
	struct object *qp = find(KIND_QP, side), *srq = find(KIND_SRQ, side);
	struct ibv_srq_attr srq_attr;
	struct ibv_qp_init_attr init;
	struct ibv_port_attr port;
	struct ibv_qp_attr attr;

	worked(!VERB(ibv_query_port(contexts[side], PORT, &port)), "ibv_query_port");
	if (qp)
		worked(!VERB(ibv_query_qp(qp->qp, &attr, IBV_QP_STATE, &init)), "ibv_query_qp");
	if (srq)
		worked(!VERB(ibv_query_srq(srq->srq, &srq_attr)), "ibv_query_srq");
}

/* Of an idle QP: to RESET, to the error state, or from RESET on to INIT. */
static void change_state(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = { .port_num = PORT };
	int mask = IBV_QP_STATE;

	attr.qp_state = below(2) ? IBV_QPS_RESET : IBV_QPS_ERR;
	if (qp->state == IBV_QPS_RESET) {
		attr.qp_state = IBV_QPS_INIT;
		mask |= IBV_QP_PORT | IBV_QP_PKEY_INDEX |
			(qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
	}
	worked(!VERB(ibv_modify_qp(qp, &attr, mask)), "ibv_modify_qp");
}

/* A PD that is in use has to stay. But once a device has left, the core lets any handle go. */
static void try_to_free_busy(struct ibv_pd *pd)
{
	struct ibv_context *context = pd->context;
	struct ibv_port_attr port;

	if (VERB(ibv_dealloc_pd(pd)))
		return;
	if (options.tolerant && VERB(ibv_query_port(context, PORT, &port)) == EIO)
		_exit(KSFT_PASS);
	errx(KSFT_FAIL, "a PD was freed under its QP");
}

void step_change(void)
{
	int side = below(SIDES);
	struct object *qp = find(KIND_QP, side), *srq = find(KIND_SRQ, side);
	struct ibv_srq_attr limit = { .srq_limit = below(3) };

	if (qp)
		change_state(qp->qp);
	if (srq)
		worked(!VERB(ibv_modify_srq(srq->srq, &limit, IBV_SRQ_LIMIT)), "ibv_modify_srq");
	if (qp)
		try_to_free_busy(qp->needs[0]->pd);
}
