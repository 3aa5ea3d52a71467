/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel consumer that counts what its verbs cost. It knows nothing of the driver. */
#ifndef BNXT_RE_BENCH_H
#define BNXT_RE_BENCH_H

#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>

#define PORT		1
#define MESSAGE		64
#define MAX_SGES	6
#define BATCH		16
#define PATIENCE	(60 * HZ)

/* What every case starts with */
struct bench {
	struct seq_file *out;
	struct ib_device *device;
	struct ib_pd *pd;
	struct rdma_ah_attr path;	/* to ourselves */
	void *buffer;
	dma_addr_t dma;
	struct crowd *crowd;		/* growth.c's objects, which outlast a case */
};

#define BUFFER_SIZE	(2 * BATCH * PAGE_SIZE)

/* A QP that is connected to itself, and what it needs */
struct link {
	struct bench *bench;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ah *ah;
	struct ib_qp *qp;
	struct completion notified;
	u64 notified_at;
};

enum link_kind {
	LINK_RC,
	LINK_SRQ,
	LINK_UD,
};

#define QKEY		0x11111111

/* Instructions, and the operations that they are shared between */
struct tally {
	u64 instructions;
	u32 operations;
};

/* Under QEMU's -icount the TSC counts instructions. This is what reading it takes. */
extern u64 tsc_overhead;

#define COUNT(tally, call) ({					\
	u64 __start, __end;					\
	int __ret;						\
								\
	local_irq_disable();					\
	__start = rdtsc();					\
	barrier();						\
	__ret = (call);						\
	barrier();						\
	__end = rdtsc();					\
	local_irq_enable();					\
	(tally)->instructions += __end - __start - tsc_overhead;	\
	__ret;							\
})

/* main.c */
void report(struct bench *bench, const char *name, const char *suffix, u64 total, u32 count);
u64 median(u64 *samples, size_t count);

/* link.c */
struct ib_cq *cq_new(struct bench *bench, u32 depth, struct link *listener);
struct ib_qp_init_attr qp_shape(const struct link *link, enum ib_qp_type type, u32 depth, u32 sges);
int qp_connect(struct bench *bench, struct ib_qp *qp);
struct link *link_open(struct bench *bench, enum link_kind kind);
int post_write(struct bench *bench, struct ib_qp *qp);
int drain(struct ib_cq *cq, int count);
int count_poll(struct ib_cq *cq, int count, struct tally *tally);

/* These ignore NULL and error pointers. */
void cq_close(struct ib_cq *cq);
void qp_close(struct ib_qp *qp);
void mr_close(struct ib_mr *mr);
void link_close(struct link *link);

DEFINE_FREE(cq, struct ib_cq *, cq_close(_T))
DEFINE_FREE(qp, struct ib_qp *, qp_close(_T))
DEFINE_FREE(mr, struct ib_mr *, mr_close(_T))
DEFINE_FREE(link, struct link *, link_close(_T))

/* notify.c */
int count_interrupt(struct link *link, u64 *instructions);

/* allocations.c */
struct allocations {
	u64 calls;
	u64 bytes;
};

int allocations_start(void);
struct allocations allocations_stop(void);

/* growth.c */
void crowd_close(struct crowd *crowd);

/* The cases */
int run_verbs(struct bench *bench);
int run_qp_life(struct bench *bench);
int run_cq_life(struct bench *bench);
int run_mr_4k_life(struct bench *bench);
int run_mr_2m_life(struct bench *bench);
int run_mr_1g_life(struct bench *bench);
int run_overlap(struct bench *bench);
int run_gather_few(struct bench *bench);
int run_gather_many(struct bench *bench);
int run_growth(struct bench *bench);

#endif
