// SPDX-License-Identifier: GPL-2.0
/* What an object's life takes from the allocators, and whether two lives can overlap */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/mman.h>

#include "bench.h"

#define DEPTH		256
#define HEAD_START_MS	200

/* Make, connect and destroy a QP. */
static int qp_life(struct bench *bench, struct ib_cq *cq)
{
	struct link cqs = { .send_cq = cq, .recv_cq = cq };
	struct ib_qp_init_attr shape = qp_shape(&cqs, IB_QPT_RC, DEPTH, MAX_SGES);
	struct ib_qp *qp __free(qp) = ib_create_qp(bench->pd, &shape);

	return PTR_ERR_OR_ZERO(qp) ?: qp_connect(bench, qp);
}

static int cq_life(struct bench *bench)
{
	struct ib_cq *cq __free(cq) = cq_new(bench, 4 * DEPTH, NULL);

	return PTR_ERR_OR_ZERO(cq);
}

static int mr_life(struct bench *bench, unsigned long start, size_t size)
{
	struct ib_mr *mr __free(mr) = ib_reg_user_mr(bench->pd, start, size, start,
						     IB_ACCESS_REMOTE_READ);

	return PTR_ERR_OR_ZERO(mr);
}

static int finish(struct bench *bench, const char *name, int err)
{
	struct allocations counted = allocations_stop();

	report(bench, name, "_calls", counted.calls, 1);
	report(bench, name, "_bytes", counted.bytes, 1);
	return err;
}

/* The commands that the caller counts include those of the CQ. */
int run_qp_life(struct bench *bench)
{
	struct ib_cq *cq __free(cq) = cq_new(bench, DEPTH, NULL);

	return PTR_ERR_OR_ZERO(cq) ?: allocations_start() ?:
	       finish(bench, "qp", qp_life(bench, cq));
}

int run_cq_life(struct bench *bench)
{
	return allocations_start() ?: finish(bench, "cq", cq_life(bench));
}

static int fill_with(struct page *page, unsigned long start, size_t size)
{
	struct vm_area_struct *vma;
	int err = 0;

	mmap_write_lock(current->mm);
	vma = vma_lookup(current->mm, start);
	for (size_t offset = 0; !err && offset < size; offset += PAGE_SIZE)
		err = vm_insert_page(vma, start + offset, page);
	mmap_write_unlock(current->mm);
	return err;
}

/*
 * The region is one page over and over, so no two are neighbours, and each run needs the same,
 * largest, tables. The mapping is shared, as pinning a private one would copy its pages.
 */
static int run_mr_life(struct bench *bench, const char *name, size_t size)
{
	unsigned long start = vm_mmap(NULL, 0, size, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, 0);
	struct page *page;
	int err = -ENOMEM;

	if (IS_ERR_VALUE(start))
		return start;
	page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (page) {
		err = fill_with(page, start, size) ?: allocations_start() ?:
		      finish(bench, name, mr_life(bench, start, size));
		put_page(page);
	}
	vm_munmap(start, size);
	return err;
}

int run_mr_4k_life(struct bench *bench)
{
	return run_mr_life(bench, "mr_4k", SZ_4K);
}

int run_mr_2m_life(struct bench *bench)
{
	return run_mr_life(bench, "mr_2m", SZ_2M);
}

int run_mr_1g_life(struct bench *bench)
{
	return run_mr_life(bench, "mr_1g", SZ_1G);
}

static int life_of_each_kind(struct bench *bench)
{
	struct link *shared __free(link) = link_open(bench, LINK_SRQ);
	struct link *datagram __free(link) = link_open(bench, LINK_UD);
	struct ib_mr *mr __free(mr) = ib_alloc_mr(bench->pd, IB_MR_TYPE_MEM_REG, 1);

	return PTR_ERR_OR_ZERO(shared) ?: PTR_ERR_OR_ZERO(datagram) ?: PTR_ERR_OR_ZERO(mr);
}

struct rival {
	struct work_struct work;
	struct bench *bench;
	bool done;
	int err;
};

static void run_rival(struct work_struct *work)
{
	struct rival *rival = container_of(work, struct rival, work);

	rival->err = life_of_each_kind(rival->bench);
	WRITE_ONCE(rival->done, true);
}

/*
 * The caller has told firmware to sit on one command for a good while, which a
 * rival thread runs into. If that holds up ours too, the two end together.
 */
int run_overlap(struct bench *bench)
{
	struct rival rival = { .bench = bench };
	int err;

	INIT_WORK_ONSTACK(&rival.work, run_rival);
	queue_work(system_long_wq, &rival.work);
	msleep(HEAD_START_MS);
	err = life_of_each_kind(bench);
	msleep(HEAD_START_MS);
	report(bench, "held_up", "", READ_ONCE(rival.done), 1);
	flush_work(&rival.work);
	destroy_work_on_stack(&rival.work);
	return err ?: rival.err;
}
