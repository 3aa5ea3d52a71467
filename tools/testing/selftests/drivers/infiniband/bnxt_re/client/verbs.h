/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs objects that cases work with. They are released when the case ends. */
#ifndef BNXT_RE_TEST_VERBS_H
#define BNXT_RE_TEST_VERBS_H

#include "harness.h"

#define PORT		1
#define QKEY		0x1234abcd
#define GRH_SIZE	40
#define PSN_MASK	0xffffff
#define MAX_SGES	16
#define MAX_EVENTS	64
#define INLINE_SIZE	96	/* what every chip can do */
#define KIB		1024
#define MIB		(1024 * KIB)

#define REMOTE_ACCESS	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define FULL_ACCESS	(IB_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)

enum chip { CHIP_P4, CHIP_P5, CHIP_P7 };

/* One of the two adapters. */
struct side {
	const struct job_side *job;
	struct ib_pd *pd;
	struct ib_device_attr attr;
	enum ib_mtu mtu;
	enum chip chip;
	int max_sge;
	int vectors;
	bool dead;		/* a destroy may fail */
	int num_events;
	struct {
		enum ib_event_type type;
		const void *object;
	} events[MAX_EVENTS];
};

extern struct side near, far;

/* Registered memory, with a copy of what it should hold. The two are compared as a whole. */
struct buffer {
	struct buffer *next;
	struct side *side;
	u8 *data;
	u8 *expected;
	size_t size;
	size_t used;
	u64 addr;
	u32 lkey;
	u32 rkey;
};

/* A key of its own for part of a buffer: a user MR, or a fast-register MR in the kernel. */
struct region {
	struct ib_mr *mr;
	u32 lkey;
	u32 rkey;
};

struct cq {
	struct side *side;
	struct ib_cq *cq;
	int notified;
};

/* What a pair of QPs should be like. Zero asks for a default. */
struct setup {
	bool ud;
	bool loopback;		/* both on the near adapter */
	bool signal_all;
	bool no_rnr_retry;
	int depth;
	int sges;
	int inline_size;
	size_t buffer_size;
	u32 psn;
	enum ib_mtu mtu;
	u8 timeout;
	u8 hop_limit;
	u8 traffic_class;
	u8 sl;
	u8 rd_atomic;
	bool late_rnr_timer;	/* the longest, set only on the way to RTS */
	int denied;		/* access flags that the QPs lack */
	/* For the sender and for the receiver: */
	struct cq *cq[2];	/* for both of its queues */
	struct ib_srq *srq;	/* the receiver's */
};

/* A QP with all that it needs. */
struct end {
	struct setup setup;
	struct side *side;
	struct end *peer;
	struct ib_qp *qp;
	struct ib_qp_cap cap;
	struct cq *send_cq;
	struct cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ah *ah;
	struct buffer *buffer;
};

/* A send work request of any kind. */
struct request {
	u64 id;
	enum ib_wr_opcode opcode;
	int flags;
	int num_sge;
	struct ib_sge sg[MAX_SGES];
	u64 remote_addr;
	u32 rkey;		/* also the key to register or invalidate */
	u32 imm;
	u32 qkey;
	u32 qpn;		/* of a datagram that is not for the peer's QP */
	u64 compare_add;
	u64 swap;
	struct ib_mr *mr;
	int access;
};

/* What each client supplies. Functions that return int give 0 or a negative error number. */
void side_open(struct side *side);
void side_collect_events(struct side *side);
struct ib_pd *pd_new(struct side *side);
void buffer_map(struct buffer *buffer);
struct region *region_new(struct end *end, u64 addr, size_t length, int access);
int cq_create(struct cq *cq, int depth, int vector);
int cq_notifications(struct cq *cq);
int srq_create(struct side *side, struct ib_srq_attr *attr, struct ib_srq **srq);
int qp_create(struct end *end, enum ib_qp_type type);
void path_complete(struct rdma_ah_attr *path, const struct side *to);
struct ib_ah *ah_new(struct side *side, struct rdma_ah_attr *path);
int try_send(struct end *end, const struct request *requests, int count, int *accepted);
int try_recv(struct end *end, struct ib_recv_wr *wr);

/* objects.c */
void open_sides(void);
void record_event(struct side *side, enum ib_event_type type, const void *object);
int count_events(struct side *side, enum ib_event_type type, const void *object);
void expect_event(struct side *side, enum ib_event_type type, const void *object);
void need_atomics(void);
void need_retransmission(void);
s64 model_stat(const struct side *side, const char *name);
struct cq *cq_new(struct side *side, int depth, int vector);
struct ib_srq *srq_new(struct side *side, int depth, int sges);
void path_init(struct rdma_ah_attr *path, const struct end *end);
struct end *end_prepare(struct side *side, const struct setup *setup, int role);
struct end *pair_create(const struct setup *setup);
void pair_connect(struct end *end);
struct end *__pair(const struct setup *setup);
void end_init(struct end *end);
void end_connect(struct end *end);
void set_state(struct end *end, enum ib_qp_state qp_state);
enum ib_qp_state get_state(struct end *end);
void allow_atomics(struct end *end);

/* Two connected QPs, described by initializers for struct setup. Returns the sender. */
#define pair(...) __pair(&(struct setup){ __VA_ARGS__ })

static inline u32 mtu_bytes(enum ib_mtu mtu)
{
	return 128 << mtu;
}

/* memory.c */
void memory_init(void);
u32 next_random(void);
struct buffer *buffer_new(struct side *side, size_t size);
void buffer_track(struct buffer *buffer);
struct ib_sge take(struct buffer *buffer, u32 length);
void take_pieces(struct buffer *buffer, u32 length, struct ib_sge *sg, int count);
u8 *data_at(const struct buffer *buffer, u64 addr);
u8 *expected_at(const struct buffer *buffer, u64 addr);
void scribble(struct buffer *buffer, const struct ib_sge *sg, int count);
void accept_changes(struct buffer *buffer, u64 addr, u32 length);
void expect_copy(struct buffer *to, const struct ib_sge *to_sg, const struct buffer *from,
		 const struct ib_sge *from_sg, u32 length);
void verify_memory(void);

/* traffic.c */

/* One operation from an end to its peer. */
struct op {
	enum ib_wr_opcode opcode;
	u32 length;
	int sges;		/* 0: one, or none if the length is 0 */
	int flags;
	bool unsignalled;
};

/* Operations whose memory is set aside, and whose effect on it is already expected. */
struct batch {
	struct end *end;
	int count;
	struct request *requests;
	struct receipt {
		struct ib_recv_wr wr;
		struct ib_sge sg[MAX_SGES];
		u32 length;
	} *receipts;
};

u64 next_id(void);
void post_send(struct end *end, const struct request *requests, int count);
u64 post_recv(struct end *end, struct ib_sge sge);
struct request plain_request(struct end *end, enum ib_wr_opcode opcode, u32 length);
struct ib_wc expect_completion(struct cq *cq, u64 id, enum ib_wc_status status);
void expect_empty(struct cq *cq);
void run_request(struct end *end, const struct request *request, enum ib_wc_status status);
struct batch *batch_new(struct end *end, const struct op *ops, int count);
struct batch *batch_of(struct end *end, enum ib_wr_opcode opcode, u32 length, int count);
void batch_post_receives(struct batch *batch);
void batch_post_sends(struct batch *batch);
void batch_start(struct batch *batch);
void batch_check_sends(struct batch *batch);
void batch_check_receives(struct batch *batch);
void batch_finish(struct batch *batch);
void transfer(struct end *end, const struct op *ops, int count);
void transfer_one(struct end *end, enum ib_wr_opcode opcode, u32 length);
void transfer_mix(struct end *end, int count, u32 longest);

#endif
