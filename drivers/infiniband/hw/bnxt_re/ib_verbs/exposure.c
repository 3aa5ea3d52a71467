// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping peers out of memory that a kernel consumer is about to free.
 *
 * A process's memory can be parked: kept pinned until the adapter is done with it. But a kernel
 * consumer frees its buffers itself, once its QP has stopped or its key is revoked. If firmware
 * won't confirm that, the driver takes the gentlest step that works: it stops the QPs through which
 * the key could be used, or all of firmware's RoCE side, or else the function's DMA. Only the last
 * interrupts Ethernet.
 */
#include "exposure.h"
#include "pd.h"

static void note_exposure(void *qp, void *exposed)
{
	*(bool *)exposed |= bnxt_re_qp_exposes_memory(qp);
}

/*
 * Halts the adapter if a kernel consumer's QP may still be running. This is called when the command
 * channel has died, before the flush that lets consumers free their buffers.
 */
void bnxt_re_halt_if_exposed(struct bnxt_re_dev *rdev)
{
	bool exposed = false;

	if (atomic_read(&rdev->kernel_qps))
		bnxt_re_visit_all(&rdev->qps, note_exposure, &exposed);
	if (exposed)
		bnxt_re_halt(rdev, rdev->cause);
}

static struct bnxt_re_qp *next_kernel_qp(struct bnxt_re_dev *rdev, unsigned long *id)
{
	struct bnxt_re_qp *qp;

	guard(spinlock_irq)(&rdev->qps.xa_lock);
	xa_for_each_start(&rdev->qps, *id, qp, *id)
		if (bnxt_re_is_consumers_kernel_qp(qp))
			return qp;
	return NULL;
}

/* Stops every QP of a kernel consumer, or those of @ibpd, and tells their owners. */
void bnxt_re_stop_kernel_qps(struct bnxt_re_dev *rdev, const struct ib_pd *ibpd)
{
	static const struct ib_qp_attr stop = { .qp_state = IB_QPS_ERR };

	for (unsigned long id = 0; ; id++) {
		struct bnxt_re_qp *qp;
		enum ib_qp_state state;

		guard(mutex)(&rdev->kernel_qp_lock);
		qp = next_kernel_qp(rdev, &id);
		if (!qp)
			return;
		state = bnxt_re_qp_state(qp);
		if ((ibpd && qp->ibqp.pd != ibpd) || state == IB_QPS_RESET || state == IB_QPS_ERR)
			continue;
		set_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo);
		bnxt_re_qp_change(qp, &stop, IB_QP_STATE);
	}
}

/*
 * Firmware hasn't confirmed that a kernel consumer's key is revoked. If it still doesn't, stop the
 * kernel QPs of the key's PD, as only they can use it, and let no more start until it is revoked.
 */
void bnxt_re_contain_key(struct ib_pd *ibpd, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);

	if (READ_ONCE(rdev->halted) || bnxt_re_leftover_insist(rdev, ticket))
		return;
	bnxt_re_leftover_keep_number(rdev, ticket, BNXT_RE_NUMBER_EXPOSED_PD,
				     to_bnxt_re_pd(ibpd)->id);
	bnxt_re_stop_kernel_qps(rdev, ibpd);
}

/*
 * Sets the length of every receive buffer to 0, for a QP that firmware may still have. A packet
 * then fails the QP instead of landing in freed memory. When only QP1 is left running, this avoids
 * halting the adapter, which could interrupt Ethernet.
 */
void bnxt_re_zero_recv_lengths(struct bnxt_re_qp *qp)
{
	const struct bnxt_re_wq_layout *layout = &qp->rq.layout;

	for (u32 slot = 0; slot < layout->slots; slot++) {
		struct bnxt_re_sge *sge = bnxt_re_buf_at(&qp->rq.buf, slot * BNXT_RE_SLOT_SIZE);

		if (slot % layout->wqe_slots >= BNXT_RE_HDR_SLOTS)
			WRITE_ONCE(sge->length, 0);
	}
	/* The chip must see the zero lengths before the caller frees the buffers. */
	dma_wmb();
}
