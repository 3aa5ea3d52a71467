// SPDX-License-Identifier: GPL-2.0
/*
 * A reset replaces the IB device. The new one is registered with the old one's name and
 * description and in its network namespace, so that a container's device never shows in the host.
 */
#include <net/net_namespace.h>

#include "identity.h"

#define FIRST_NODE_DESC	"Broadcom NetXtreme-C/E RoCE Driver HCA"

/* If the namespace has ended meanwhile, the device goes to the host, as a live one would have. */
struct net *bnxt_re_identity_get_net(const struct bnxt_re_identity *identity)
{
	struct net *net;

	guard(rcu)();
	for_each_net_rcu(net)
		if (net->net_cookie == identity->net_cookie && maybe_get_net(net))
			return net;
	return get_net(&init_net);
}

void bnxt_re_identity_put_net(struct bnxt_re_dev *rdev)
{
	if (rdev->net)
		put_net(rdev->net);
	rdev->net = NULL;
}

/* Tries the next name whenever someone has given another device the one before. */
static int register_by_name(struct bnxt_re_dev *rdev)
{
	const char *last = rdev->identity->name;
	char first[IB_DEVICE_NAME_MAX];
	int err = -ENFILE;

	/* The core would take a name with a percent sign for a format. */
	if (*last && !strchr(last, '%'))
		err = ib_register_device(&rdev->ibdev, last, rdev->dev);
	snprintf(first, sizeof(first), "bnxt_re%d", rdev->func->index);
	if (err == -ENFILE && !rdev->second)
		err = ib_register_device(&rdev->ibdev, first, rdev->dev);
	if (err == -ENFILE)
		err = ib_register_device(&rdev->ibdev,
					 rdev->second ? "bnxt_re_bond%d" : "bnxt_re%d", rdev->dev);
	if (!err && *last && strcmp(last, dev_name(&rdev->ibdev.dev)))
		dev_warn(rdev->dev, "RoCE: the device can't have its name %*pE back\n",
			 (int)strlen(last), last);
	return err;
}

int bnxt_re_identity_register(struct bnxt_re_dev *rdev)
{
	const struct bnxt_re_identity *identity = rdev->identity;
	struct ib_device *ibdev = &rdev->ibdev;
	int err;

	if (*identity->name)
		memcpy(ibdev->node_desc, identity->node_desc, sizeof(ibdev->node_desc));
	else
		strscpy(ibdev->node_desc, FIRST_NODE_DESC, sizeof(ibdev->node_desc));
	err = register_by_name(rdev);
	/* From now on the core moves the device out if the namespace ends. */
	bnxt_re_identity_put_net(rdev);
	return err;
}

/* An unregistered device keeps its pointer even if the namespace is freed, so only compare that. */
static u64 net_cookie_of(struct ib_device *ibdev)
{
	struct net *net;

	guard(rcu)();
	for_each_net_rcu(net)
		if (net_eq(net, rdma_dev_net(ibdev)))
			return net->net_cookie;
	return init_net.net_cookie;
}

/* The identity is read afterwards, when nobody can rename or move the device any more. */
void bnxt_re_identity_unregister(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_identity *identity = rdev->identity;
	struct ib_device *ibdev = &rdev->ibdev;

	ib_unregister_device(ibdev);
	identity->net_cookie = net_cookie_of(ibdev);
	strscpy(identity->name, dev_name(&ibdev->dev), sizeof(identity->name));
	memcpy(identity->node_desc, ibdev->node_desc, sizeof(identity->node_desc));
}
