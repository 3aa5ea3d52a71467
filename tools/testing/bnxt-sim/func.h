/* SPDX-License-Identifier: GPL-2.0 */
/* The function as HWRM sees it: versions, capabilities, reservations and events */
#ifndef SIM_FUNC_H
#define SIM_FUNC_H

#include "nic.h"

struct hwrm_async_event_cmpl;

/* Returns false if bnxt_en is not listening for it. */
bool func_send_event(struct nic *nic, const struct hwrm_async_event_cmpl *event);

void func_ring_freed(struct nic *nic, uint32_t id);
void func_init(struct nic *nic);
void func_reset(struct nic *nic);

#endif
