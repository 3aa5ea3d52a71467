/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One emulated adapter.
 *
 * The model has one thread, which runs GLib's default main context. It needs a
 * little-endian host, as the guest is, so it reads wire formats in place.
 */
#ifndef SIM_NIC_H
#define SIM_NIC_H

#include <glib.h>
#include <linux/if_ether.h>
#include <stdbool.h>
#include <stdint.h>

#include "settings.h"

/* The near adapter, the far one, and the near one's second port if it has one */
#define NIC_SECOND	2
#define NIC_MAX		3
#define NIC_PAGE_SIZE	4096
#define NIC_GRC_WINDOWS	16

enum chip_gen {
	CHIP_P4 = 4,
	CHIP_P5 = 5,
	CHIP_P7 = 7,
};

/* A kind of PCI function */
struct chip {
	const char *name;
	enum chip_gen gen;
	bool vf;
	uint16_t device_id;
	uint16_t chip_num;
	uint32_t db_bar_size;
	/* Offset of RoCE's privileged doorbell page, DPI 0, in BAR 2 */
	uint32_t roce_db_offset;
	/* Bytes at the start of BAR 2 that bnxt_en is told to map */
	uint32_t l2_db_size;
	/* Entries in the doorbell FIFO, or 0 if there is no pacing */
	uint32_t fifo_depth;
	/* WQEs may be pushed through write-combining pages. */
	bool push;
	/* RoCE traffic can be copied to a raw QP. */
	bool mirror;
};

struct nic {
	const struct chip *chip;
	const char *name;
	unsigned int index;
	/* The PCI function number, which is also the port's ID */
	unsigned int function;
	uint16_t fid;
	/* The other function of its firmware: the card's other PF, its VF or its PF; or NULL */
	struct nic *kin;
	uint8_t permanent_mac[ETH_ALEN];
	uint8_t mac[ETH_ALEN];
	/* Seeded, and not drawn on by the cable */
	GRand *rand;
	uint32_t setting[SETTINGS];
	/* Of struct plan */
	GQueue plans;
	/* Firmware is hung or dead, and answers no command of either kind. */
	bool fw_silent;
	/* The default VNIC has been told to carry RoCE. */
	bool roce_enabled;
	/* The QP to which the mirror VNIC leads, if one is configured */
	bool mirroring;
	uint32_t mirror_qp;
	/* On a card's first PF, its LAG in hardware. The mode is 0 without one. */
	uint8_t lag_mode;
	uint8_t lag_active;

	struct vfio *vfio;
	struct pci *pci;
	struct dma *dma;
	struct hwrm *hwrm;
	struct func *func;
	GHashTable *rings;
	struct stat_ctxs *stat_ctxs;
	struct vnics *vnics;
	struct port *port;
	struct dcb *dcb;
	struct health *health;
	struct doorbells *doorbells;
	struct roce *roce;

	/* Where in the chip each 4 KiB window of BAR 0 looks */
	uint32_t grc_window[NIC_GRC_WINDOWS];
};

/* Returns the PF that has the card's other port, or NULL. */
static inline struct nic *nic_other_port(const struct nic *nic)
{
	return nic->kin && !nic->chip->vf && !nic->kin->chip->vf ? nic->kin : NULL;
}

/* Returns the PF's one VF, or NULL. */
static inline struct nic *nic_vf(const struct nic *nic)
{
	return nic->kin && nic->kin->chip->vf ? nic->kin : NULL;
}

const struct chip *chip_find(const char *name, bool vf);

struct nic *nic_new(unsigned int index, const struct chip *chip, uint32_t seed);
void nic_share_firmware(struct nic *pf, struct nic *other);
void nic_reset(struct nic *nic);
void nic_restart(struct nic *nic);
void nic_free(struct nic *nic);
void nic_stats(struct nic *nic, GString *out);

uint64_t nic_bar_read(struct nic *nic, unsigned int bar, uint32_t offset, unsigned int size);
void nic_bar_write(struct nic *nic, unsigned int bar, uint32_t offset, uint64_t value,
		   unsigned int size);

#endif
