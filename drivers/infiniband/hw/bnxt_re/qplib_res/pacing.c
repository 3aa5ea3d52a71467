// SPDX-License-Identifier: GPL-2.0
/*
 * Doorbell pacing keeps processes from overflowing the FIFO in which the chip queues doorbells.
 *
 * Before a doorbell, the provider reads the FIFO's level with a probability that we publish, and
 * waits while it is above a threshold. Above a second level it raises an alarm. We answer by
 * raising the probability, and then let that decay.
 */
#include "pacing.h"

/* The provider reads this, so it is ABI, although no uapi header has it. */
struct pacing_page {
	u32 chance;			/* out of CHANCE_MAX */
	u32 threshold;
	u32 alarm_level;
	u32 fifo_depth;
	u32 room_mask;
	u32 room_shift;
	u32 reg_offset;
	u32 device_dead;
};

#define CHANCE_IDLE	0x7f
#define CHANCE_MAX	0xffff
#define THRESHOLD_IDLE	250
/* High enough for the FIFO's level to vary without reaching 0 or raising another alarm */
#define THRESHOLD_BUSY	(4 * THRESHOLD_IDLE)
#define DECAY_MS	5
#define DRAIN_READS	1000

static u32 fifo_reg_offset(const struct bnxt_re_pacing *pacing)
{
	return BNXT_RE_GRC_WINDOW + (pacing->fifo.reg & BNXT_RE_GRC_OFFSET);
}

/* Returns the raw FIFO register, or 0 once the device is detached. @pacing must not be NULL. */
u32 bnxt_re_pacing_read_fifo(struct bnxt_re_pacing *pacing)
{
	if (bnxt_re_dev_detached(pacing->rdev))
		return 0;
	return readl(pacing->rdev->func->en.regs + fifo_reg_offset(pacing));
}

phys_addr_t bnxt_re_pacing_address(struct bnxt_re_pacing *pacing)
{
	return pci_resource_start(pacing->rdev->func->pdev,
				  BNXT_RE_REG_BAR) + fifo_reg_offset(pacing);
}

/* The register counts free entries. An impossible value, as from a dead chip, counts as empty. */
static u32 fifo_occupancy(struct bnxt_re_pacing *pacing)
{
	u32 unused = (bnxt_re_pacing_read_fifo(pacing) & pacing->fifo.mask) >> pacing->fifo.shift;

	return unused <= pacing->fifo.depth ? pacing->fifo.depth - unused : 0;
}

static void pacing_publish(struct bnxt_re_pacing *pacing, u32 chance, u32 threshold)
{
	struct pacing_page *page = page_address(pacing->page);

	pacing->chance = chance;
	WRITE_ONCE(page->chance, chance);
	WRITE_ONCE(page->threshold, threshold);
	WRITE_ONCE(page->alarm_level, 2 * threshold);
}

static void pacing_answer_alarm(struct bnxt_re_pacing *pacing, u32 threshold)
{
	u32 factor = pacing->chance > CHANCE_IDLE ? 2 : 8;

	for (int i = 0; i < DRAIN_READS && fifo_occupancy(pacing) >= threshold; i++)
		cond_resched();
	pacing_publish(pacing, min_t(u32, pacing->chance * factor, CHANCE_MAX), THRESHOLD_BUSY);
	pacing->alarmed = false;
	bnxt_re_count(pacing->rdev, BNXT_RE_COUNT_PACING_ALERT);
}

static void pacing_work(struct work_struct *work)
{
	struct bnxt_re_pacing *pacing = container_of(work, struct bnxt_re_pacing, work.work);
	struct pacing_page *page = page_address(pacing->page);

	guard(mutex)(&pacing->lock);
	if (bnxt_re_dev_detached(pacing->rdev))
		return;

	if (pacing->alarmed) {
		pacing_answer_alarm(pacing, page->threshold);
	} else {
		u32 chance = pacing->chance;

		if (fifo_occupancy(pacing) <= page->threshold)
			chance -= chance / 8;
		if (chance <= CHANCE_IDLE) {
			pacing_publish(pacing, CHANCE_IDLE, THRESHOLD_IDLE);
			bnxt_re_count(pacing->rdev, BNXT_RE_COUNT_PACING_COMPLETE);
			return;
		}
		pacing_publish(pacing, chance, THRESHOLD_BUSY);
		bnxt_re_count(pacing->rdev, BNXT_RE_COUNT_PACING_RESCHED);
	}
	schedule_delayed_work(&pacing->work, msecs_to_jiffies(DECAY_MS));
}

void bnxt_re_pacing_alarm(struct bnxt_re_pacing *pacing)
{
	struct pacing_page *page;

	if (!pacing)
		return;
	page = page_address(pacing->page);

	guard(mutex)(&pacing->lock);
	/* Have every process wait, and none raise the same alarm again. */
	WRITE_ONCE(page->chance, CHANCE_MAX);
	WRITE_ONCE(page->alarm_level, pacing->fifo.depth);
	pacing->alarmed = true;
	cancel_delayed_work(&pacing->work);
	schedule_delayed_work(&pacing->work, 0);
}

/* Stops the provider from waiting for a FIFO that will never drain. */
void bnxt_re_pacing_report_dead(struct bnxt_re_pacing *pacing)
{
	struct pacing_page *page;

	if (!pacing)
		return;
	page = page_address(pacing->page);
	WRITE_ONCE(page->device_dead, 1);
	/*
	 * No provider looks at device_dead, and once unmapped the register reads 0, which means
	 * full. With a depth of 0 the provider calculates an empty FIFO instead.
	 */
	WRITE_ONCE(page->room_mask, 0);
	WRITE_ONCE(page->fifo_depth, 0);
}

/* Sets @rdev->pacing, unless the FIFO's register makes no sense. */
int bnxt_re_pacing_start(struct bnxt_re_dev *rdev, const struct bnxt_re_fifo *fifo)
{
	struct bnxt_re_pacing *pacing __free(kfree) = kzalloc_obj(*pacing);

	if (!pacing)
		return -ENOMEM;
	pacing->rdev = rdev;
	pacing->fifo = *fifo;
	mutex_init(&pacing->lock);
	INIT_DELAYED_WORK(&pacing->work, pacing_work);

	writel(fifo->reg & BNXT_RE_GRC_PAGE, rdev->func->en.regs + BNXT_RE_GRC_WINDOW_SELECT);
	if (fifo_occupancy(pacing) >= fifo->depth - 1) {
		bnxt_re_err(rdev, "the doorbell FIFO reads as full; carrying on without pacing\n");
		return 0;
	}

	pacing->page = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!pacing->page)
		return -ENOMEM;
	*(struct pacing_page *)page_address(pacing->page) = (struct pacing_page) {
		.fifo_depth = fifo->depth,
		.room_mask = fifo->mask,
		.room_shift = fifo->shift,
		.reg_offset = fifo_reg_offset(pacing),
	};
	pacing_publish(pacing, CHANCE_IDLE, THRESHOLD_IDLE);
	rdev->pacing = no_free_ptr(pacing);
	return 0;
}

void bnxt_re_pacing_stop(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_pacing *pacing = rdev->pacing;

	if (!pacing)
		return;
	rdev->pacing = NULL;
	cancel_delayed_work_sync(&pacing->work);
	/* A process may still have the page mapped. */
	bnxt_re_pacing_report_dead(pacing);
	put_page(pacing->page);
	kfree(pacing);
}
