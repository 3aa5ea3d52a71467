/* SPDX-License-Identifier: GPL-2.0 */
/* The physical port as HWRM shows it: link, pause and counters */
#ifndef SIM_PORT_H
#define SIM_PORT_H

#include "nic.h"

/* Count a frame that crossed the connector. */
void port_count(struct nic *nic, bool received, size_t len);

void port_link_changed(struct nic *nic);

void port_init(struct nic *nic);
void port_reset(struct nic *nic);
void port_stats(struct nic *nic, GString *out);

#endif
