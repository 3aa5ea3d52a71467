// SPDX-License-Identifier: GPL-2.0
/* The only code that knows bnxt_en's structures and functions */
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/bnxt/ulp.h>

#include "en.h"
#include "hsi/hwrm.h"

/* A bit of bnxt_en's state word, which no public header defines */
#define EN_STATE_FW_FATAL	6

/* Returns the PCI function that @adev stands for. */
struct pci_dev *bnxt_re_en_init(struct bnxt_re_en *en, struct auxiliary_device *adev)
{
	struct bnxt_en_dev *dev = container_of(adev, struct bnxt_aux_priv, aux_dev)->edev;

	*en = (struct bnxt_re_en) {
		.netdev = dev->net,
		.regs = dev->bar0,
		.l2_db_size = dev->l2_db_size,
		.l2_db_offset = dev->l2_db_offset,
		.chip = dev->chip_num,
		.port = dev->pf_port_id,
		.stats_size = dev->hw_ring_stats_size,
		.vf = dev->flags & BNXT_EN_FLAG_VF,
		.sets_vf_quotas = dev->flags & BNXT_EN_FLAG_ROCE_VF_RES_MGMT,
		.dev = dev,
	};
	return dev->pdev;
}

static void convert_vectors(struct bnxt_re_en *en, const struct bnxt_msix_entry *entries,
			    struct bnxt_re_vector_list *list)
{
	list->count = min_t(u32, en->dev->ulp_tbl->msix_requested, BNXT_RE_MAX_VECTORS);
	for (u32 i = 0; i < list->count; i++)
		list->entry[i] = (struct bnxt_re_vector) {
			.irq = entries[i].vector,
			.ring_index = entries[i].ring_idx,
			.db_offset = entries[i].db_offset,
		};
}

/* Gives the vectors that bnxt_en listed when we registered, or before the last resume. */
void bnxt_re_en_list_vectors(struct bnxt_re_en *en, struct bnxt_re_vector_list *list)
{
	convert_vectors(en, en->dev->msix_entries, list);
}

static void ulp_event(void *handle, struct hwrm_async_event_cmpl *cmpl)
{
	const struct bnxt_re_hwrm_event *event = (void *)cmpl;
	struct bnxt_re_en *en = handle;

	if (le16_to_cpu(event->id) == BNXT_RE_EN_EVENT_DCB)
		en->ops->dcb_changed(en);
}

static void ulp_irq_stop(void *handle, bool reset)
{
	struct bnxt_re_en *en = handle;

	en->ops->irq_stop(en, reset);
}

static void ulp_irq_restart(void *handle, struct bnxt_msix_entry *entries)
{
	struct bnxt_re_vector_list list;
	struct bnxt_re_en *en = handle;

	if (entries)
		convert_vectors(en, entries, &list);
	en->ops->irq_restart(en, entries ? &list : NULL);
}

static struct bnxt_ulp_ops ulp_ops = {
	.ulp_async_notifier = ulp_event,
	.ulp_irq_stop = ulp_irq_stop,
	.ulp_irq_restart = ulp_irq_restart,
};

/* Registers with bnxt_en, which takes its own locks and waits for firmware. */
int bnxt_re_en_join(struct bnxt_re_en *en, const struct bnxt_re_en_ops *ops)
{
	en->ops = ops;
	return bnxt_register_dev(en->dev, &ulp_ops, en);
}

void bnxt_re_en_leave(struct bnxt_re_en *en)
{
	bnxt_unregister_dev(en->dev);
}

void bnxt_re_en_watch_dcb(struct bnxt_re_en *en)
{
	en->events = BIT(BNXT_RE_EN_EVENT_DCB);
	bnxt_register_async_events(en->dev, &en->events, BNXT_RE_EN_EVENT_DCB);
}

/* Whether a crash of firmware is behind the suspend that is under way */
bool bnxt_re_en_saw_crash(struct bnxt_re_en *en)
{
	return test_bit(EN_STATE_FW_FATAL, &en->dev->en_state);
}

/*
 * Sends a request to the Ethernet firmware (HWRM) and waits. The caller fills in the header of
 * @req. @resp may be NULL.
 */
int bnxt_re_en_send(struct bnxt_re_en *en, void *req, size_t req_size, void *resp,
		    size_t resp_size, u32 timeout_ms)
{
	struct bnxt_fw_msg msg = {
		.msg = req,
		.msg_len = req_size,
		.resp = resp,
		.resp_max_len = resp_size,
		.timeout = timeout_ms,
	};

	return bnxt_send_msg(en->dev, &msg);
}
