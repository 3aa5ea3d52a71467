/* SPDX-License-Identifier: GPL-2.0 */
/* The server's side of vfio-user, as in QEMU's docs/interop/vfio-user.rst */
#ifndef SIM_VFIO_USER_H
#define SIM_VFIO_USER_H

#include "nic.h"

/* @loop is told to quit when the client goes. */
bool vfio_listen(struct nic *nic, const char *path, GMainLoop *loop, GError **error);
void vfio_free(struct nic *nic);

/* Act on the posted writes that are waiting. */
void vfio_flush(struct nic *nic);

#endif
