/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of random_verbs share. */
#ifndef BNXT_RE_TEST_RANDOM_H
#define BNXT_RE_TEST_RANDOM_H

#include "../user/names.h"

#define PORT		1
#define SIDES		2
#define MR_SIZE		(32 * 1024)	/* at least */
#define MAX_DEPTH	40
#define MAX_SGES	6

struct options {
	const char *device[SIDES];
	unsigned int gid_index[SIDES];
	unsigned int patience_s;
	bool tolerant;		/* any verb may fail, and the devices may be absent */
};

/* Shared with the supervisor. It outlives a worker, and goes to the next. */
struct record {
	u64 steps;
	u64 transfers;
	u64 refusals;
	bool in_verb;		/* one that is a system call */
};

extern struct options options;
extern struct record *record;

enum kind { KIND_PD, KIND_MR, KIND_AH, KIND_CQ, KIND_SRQ, KIND_QP };

struct object {
	enum kind kind;
	int side;
	union {
		void *any;	/* NULL while the entry is free */
		struct ibv_pd *pd;
		struct ibv_mr *mr;
		struct ibv_ah *ah;
		struct ibv_cq *cq;
		struct ibv_srq *srq;
		struct ibv_qp *qp;
	};
	struct object *needs[3];
	int users;
	bool reserved;		/* made for a link, and never picked for anything else */
};

/* Evaluates a call that enters the kernel. */
#define VERB(call) ({						\
	WRITE_SHARED(record->in_verb, true);			\
	__auto_type __result = (call);				\
	WRITE_SHARED(record->in_verb, false);			\
	__result;						\
})

#define WRITE_SHARED(word, value)	__atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define READ_SHARED(word)		__atomic_load_n(&(word), __ATOMIC_RELAXED)

/* worker.c */
extern struct ibv_context *contexts[SIDES];

u32 below(u32 bound);
u64 now_ms(void);
bool worked(bool success, const char *what);
void run_worker(u64 seed, u64 last_step);

/* objects.c */
struct ibv_ah_attr path_from(int side);
struct object *pick(enum kind kind, int side);
struct object *make_mr(struct object *pd);
struct object *make_ah(struct object *pd);
struct object *make_cq(int side, int depth);
struct object *make_srq(struct object *pd);
struct object *make_qp(struct object *pd, struct object *cq, struct object *srq, bool ud);
bool room_for(int count);
void step_create(void);
void step_destroy(void);
void step_query(void);
void step_change(void);
void destroy_all(void);

/* links.c */
void step_link(void);
void step_transfer(void);
void step_resize(void);
void step_unlink(void);
void unlink_all(void);

#endif
