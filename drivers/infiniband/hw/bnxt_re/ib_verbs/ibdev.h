/* SPDX-License-Identifier: GPL-2.0 */
/* The device and its port, as the IB core sees them */
#ifndef BNXT_RE_IBDEV_H
#define BNXT_RE_IBDEV_H

#include "device.h"

static inline enum ib_port_state bnxt_re_port_state(struct bnxt_re_dev *rdev)
{
	return netif_running(rdev->netdev) && netif_carrier_ok(rdev->netdev) &&
	       !bnxt_re_dev_dead(rdev) ? IB_PORT_ACTIVE : IB_PORT_DOWN;
}

int bnxt_re_ib_register(struct bnxt_re_dev *rdev);
void bnxt_re_ib_link_changed(struct net_device *netdev);
void bnxt_re_ib_unregister(struct bnxt_re_dev *rdev);

#endif
