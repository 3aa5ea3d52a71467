/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver has from bnxt_en, the Ethernet driver that owns the PCI function */
#ifndef BNXT_RE_EN_H
#define BNXT_RE_EN_H

#include <linux/types.h>

#define BNXT_RE_MAX_VECTORS	64

struct auxiliary_device;
struct bnxt_re_en;

/* An MSI-X vector that bnxt_en lends us, with the index and doorbell of its event ring */
struct bnxt_re_vector {
	u32 irq;
	u32 ring_index;
	u32 db_offset;
};

struct bnxt_re_vector_list {
	u32 count;
	struct bnxt_re_vector entry[BNXT_RE_MAX_VECTORS];
};

/**
 * struct bnxt_re_en_ops - What bnxt_en tells a function that has joined it
 * @dcb_changed: firmware has new DCB settings. This must not sleep.
 * @irq_stop: free every vector. @reset says that firmware has been reset.
 * @irq_restart: use these vectors from now on. The list is NULL if there are none.
 *
 * bnxt_en holds its own locks during each.
 */
struct bnxt_re_en_ops {
	void (*dcb_changed)(struct bnxt_re_en *en);
	void (*irq_stop)(struct bnxt_re_en *en, bool reset);
	void (*irq_restart)(struct bnxt_re_en *en, const struct bnxt_re_vector_list *list);
};

/**
 * struct bnxt_re_en - The driver's link to bnxt_en, and what it has copied from there
 * @netdev: the Ethernet interface
 * @regs: the register BAR
 * @l2_db_size: how much of the doorbell BAR bnxt_en has mapped for Ethernet (L2)
 * @l2_db_offset: where in that its own doorbell is
 * @chip: the chip's number
 * @port: firmware's ID of the physical port
 * @stats_size: the size of a statistics context's buffer
 * @vf: the function is a VF
 * @sets_vf_quotas: bnxt_en divides RoCE resources among VFs, so this driver doesn't
 * @dev: bnxt_en's own structure
 * @ops: our callbacks
 * @events: the bitmap of firmware events that we subscribe to, which bnxt_en keeps a pointer to
 */
struct bnxt_re_en {
	/* These stay as they are for the auxiliary device's life. */
	struct net_device *netdev;
	void __iomem *regs;
	u32 l2_db_size;
	u32 l2_db_offset;
	u16 chip;
	u16 port;
	u16 stats_size;
	bool vf;
	bool sets_vf_quotas;

	/* For en.c alone */
	struct bnxt_en_dev *dev;
	const struct bnxt_re_en_ops *ops;
	unsigned long events;
};

struct pci_dev *bnxt_re_en_init(struct bnxt_re_en *en, struct auxiliary_device *adev);
int bnxt_re_en_join(struct bnxt_re_en *en, const struct bnxt_re_en_ops *ops);
void bnxt_re_en_leave(struct bnxt_re_en *en);
void bnxt_re_en_watch_dcb(struct bnxt_re_en *en);
void bnxt_re_en_list_vectors(struct bnxt_re_en *en, struct bnxt_re_vector_list *list);
bool bnxt_re_en_saw_crash(struct bnxt_re_en *en);
int bnxt_re_en_send(struct bnxt_re_en *en, void *req, size_t req_size, void *resp,
		    size_t resp_size, u32 timeout_ms);

#endif
