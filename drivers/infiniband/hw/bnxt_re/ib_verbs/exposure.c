// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping peers out of memory that a kernel consumer is about to free.
 *
 * A process's memory can be parked, but a kernel consumer's buffers are its own, and it frees them
 * once its QP has stopped or its key is revoked. If firmware won't confirm that, the driver takes
 * the gentlest step that works: it stops the QPs through which the key could be used, or all of
 * firmware's RoCE side, or else the function's DMA. Only the last interrupts Ethernet.
 */
#include <linux/module.h>

#include "verbs.h"

/* Within a reset of its own, bnxt_en gets this long to turn DMA on again. */
#define EN_RESET_TIME	(30 * HZ)

static bool stop_dma = true;
module_param(stop_dma, bool, 0644);
MODULE_PARM_DESC(stop_dma, "Reset the function if a peer could reach freed kernel memory (default Y)");

static bool is_consumers_kernel_qp(const struct bnxt_re_qp *qp)
{
	return !qp->user && qp->owner->qp_type != IB_QPT_GSI;
}

/* A QP gets to the error state only by firmware's word, or after one of the steps here. */
bool bnxt_re_qp_exposes_memory(const struct bnxt_re_qp *qp)
{
	enum ib_qp_state state = bnxt_re_qp_state(qp);

	return is_consumers_kernel_qp(qp) && state >= IB_QPS_RTR && state != IB_QPS_ERR;
}

/* Doesn't sleep. pci_reset.c brings the function back. */
void bnxt_re_stop_dma(struct bnxt_re_aux *aux)
{
	bool en_resets = READ_ONCE(aux->suspended);

	if (!READ_ONCE(stop_dma))
		return;
	pci_clear_master(aux->adapter.pdev);
	mod_delayed_work(system_long_wq, &aux->pci_reset_work, en_resets ? EN_RESET_TIME : 0);
}

/* When this returns, the adapter touches no consumer's memory. The IB device is dead by then. */
void bnxt_re_halt(struct bnxt_re_dev *rdev, const char *cause)
{
	struct bnxt_re_hw *hw = &rdev->hw;

	guard(mutex)(&hw->halt_lock);
	if (READ_ONCE(hw->halted))
		return;
	bnxt_re_rcfw_kill(&rdev->rcfw, cause);
	if (!bnxt_re_fw_deinit(&rdev->rcfw) || !READ_ONCE(stop_dma)) {
		bnxt_re_request_restart(hw, cause);
	} else if (!READ_ONCE(hw->halted)) {
		/* That is, unless a reset has come to light while we waited. */
		WRITE_ONCE(hw->detached, true);
		bnxt_re_rcfw_detach(&rdev->rcfw, cause);
		bnxt_re_stop_dma(rdev->aux);
	}
	WRITE_ONCE(hw->halted, true);
}

static void note_exposure(void *qp, void *exposed)
{
	*(bool *)exposed |= bnxt_re_qp_exposes_memory(qp);
}

/* For a channel that has died, before requests are flushed */
void bnxt_re_halt_if_exposed(struct bnxt_re_dev *rdev)
{
	bool exposed = false;

	if (atomic_read(&rdev->hw.kernel_qps))
		bnxt_re_visit_all(&rdev->qps, note_exposure, &exposed);
	if (exposed)
		bnxt_re_halt(rdev, rdev->rcfw.cause);
}

static struct bnxt_re_qp *next_kernel_qp(struct bnxt_re_dev *rdev, unsigned long *id)
{
	struct bnxt_re_qp *qp;

	guard(spinlock_irq)(&rdev->qps.xa_lock);
	xa_for_each_start(&rdev->qps, *id, qp, *id)
		if (is_consumers_kernel_qp(qp))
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

		guard(mutex)(&rdev->hw.kernel_qp_lock);
		qp = next_kernel_qp(rdev, &id);
		if (!qp)
			return;
		state = bnxt_re_qp_state(qp);
		if ((ibpd && qp->ibqp.pd != ibpd) || state == IB_QPS_RESET || state == IB_QPS_ERR)
			continue;
		set_bit(BNXT_RE_QP_DO_FATAL_EVENT, &qp->todo);
		bnxt_re_qp_modify(qp, &stop, IB_QP_STATE);
	}
}

/* A key works only through QPs of its own PD. No more of those start until it is revoked. */
void bnxt_re_contain_key(struct ib_pd *ibpd, u32 ticket)
{
	struct bnxt_re_dev *rdev = to_bnxt_re_dev(ibpd->device);

	if (READ_ONCE(rdev->hw.halted) || bnxt_re_leftover_insist(&rdev->rcfw, ticket))
		return;
	bnxt_re_leftover_keep_number(&rdev->rcfw, ticket, BNXT_RE_NUMBER_EXPOSED_PD,
				     to_bnxt_re_pd(ibpd)->id);
	bnxt_re_stop_kernel_qps(rdev, ibpd);
}

/*
 * Leaves every receive of a QP that firmware may still have with no room, so that a packet fails
 * the QP instead of landing in a buffer. That spares Ethernet when only QP1 is left running.
 */
void bnxt_re_blunt_receives(struct bnxt_re_qp *qp)
{
	const struct bnxt_re_wq_layout *layout = &qp->rq.layout;

	for (u32 slot = 0; slot < layout->slots; slot++) {
		struct bnxt_re_sge *sge = bnxt_re_buf_at(&qp->rq.buf, slot * BNXT_RE_SLOT_SIZE);

		if (slot % layout->wqe_slots >= BNXT_RE_HDR_SLOTS)
			WRITE_ONCE(sge->length, 0);
	}
	/* The ring must say so before the caller frees the buffers. */
	dma_wmb();
}
