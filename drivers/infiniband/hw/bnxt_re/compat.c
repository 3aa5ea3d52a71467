// SPDX-License-Identifier: GPL-2.0
/* Port events, for an IB core that doesn't raise them itself */
#include "ib_verbs/verbs.h"

#ifndef HAVE_CORE_PORT_EVENTS
static int link_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct ib_device *ibdev;
	struct bnxt_re_dev *rdev;
	enum ib_port_state state;

	if (event != NETDEV_UP && event != NETDEV_DOWN && event != NETDEV_CHANGE)
		return NOTIFY_DONE;
	ibdev = ib_device_get_by_netdev(netdev_notifier_info_to_dev(info), RDMA_DRIVER_BNXT_RE);
	if (!ibdev)
		return NOTIFY_DONE;

	rdev = to_bnxt_re_dev(ibdev);
	state = bnxt_re_port_state(rdev);
	if (state != rdev->compat_port_state) {
		rdev->compat_port_state = state;
		bnxt_re_port_event(rdev, state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
								   IB_EVENT_PORT_ERR);
	}
	ib_device_put(ibdev);
	return NOTIFY_DONE;
}

static struct notifier_block link_notifier = { .notifier_call = link_event };

int bnxt_re_compat_register(struct auxiliary_driver *driver)
{
	int err = register_netdevice_notifier(&link_notifier);

	if (err)
		return err;
	err = __auxiliary_driver_register(driver, THIS_MODULE, KBUILD_MODNAME);
	if (err)
		bnxt_re_compat_exit();
	return err;
}

void bnxt_re_compat_exit(void)
{
	unregister_netdevice_notifier(&link_notifier);
}
#endif
