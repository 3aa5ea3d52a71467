/* SPDX-License-Identifier: GPL-2.0 */
/* The cable's third port, for QEMU's "-netdev stream" */
#ifndef SIM_PEER_H
#define SIM_PEER_H

#include "nic.h"

bool peer_listen(const char *path, GError **error);
void peer_free(void);

/* Does nothing while no peer is connected. */
void peer_send(const void *frame, size_t len);

#endif
