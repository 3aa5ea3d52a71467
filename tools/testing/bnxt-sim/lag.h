/* SPDX-License-Identifier: GPL-2.0 */
/* The LAG that P7 has in hardware, as HWRM sets it up. roce/aggregation.c has RoCE's part. */
#ifndef SIM_LAG_H
#define SIM_LAG_H

#include "nic.h"

bool lag_in_hardware(const struct nic *nic);
/* Returns 0xff if there is none. */
uint8_t lag_hardware_id(struct nic *nic);
bool lag_hardware_is(struct nic *nic, uint8_t mode, uint8_t active);

#endif
