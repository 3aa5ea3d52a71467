/* SPDX-License-Identifier: GPL-2.0 */
/* VNICs and address filters, which decide where a received frame goes */
#ifndef SIM_VNIC_H
#define SIM_VNIC_H

#include "nic.h"

/* There is no RSS: each frame goes to its VNIC's default ring. */
struct vnic {
	uint16_t rx_ring;
	uint16_t agg_ring;
	uint16_t completion_ring;
	uint16_t stat_ctx;
	uint16_t mru;
	bool strip_vlan;
	bool roce;
	uint32_t rx_mask;
};

/* Whether a filter leads @mac to this function */
bool vnic_owns_address(struct nic *nic, const uint8_t *mac);

/* The VNIC that takes frames to @mac, or NULL */
const struct vnic *vnic_for_address(struct nic *nic, const uint8_t *mac);

void vnic_init(struct nic *nic);
void vnic_reset(struct nic *nic);
void vnic_free(struct nic *nic);

#endif
