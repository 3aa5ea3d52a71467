// SPDX-License-Identifier: GPL-2.0
/* The attributes by which ibstat and node_exporter know an adapter */
#include "describe.h"

static struct bnxt_re_dev *rdev_of_device(struct device *dev)
{
	return rdma_device_to_drv_device(dev, struct bnxt_re_dev, ibdev);
}

static ssize_t hw_rev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%x\n", rdev_of_device(dev)->func->pdev->revision);
}
static DEVICE_ATTR_RO(hw_rev);

static ssize_t hca_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%x\n", rdev_of_device(dev)->func->pdev->device);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t board_id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", rdev_of_device(dev)->board_id);
}
static DEVICE_ATTR_RO(board_id);

static struct attribute *identity_attrs[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_hw_rev.attr,
	NULL
};

static const struct attribute_group identity_group = { .attrs = identity_attrs };
static const struct ib_device_ops sysfs_ops = { .device_group = &identity_group };

/* Read once, as VPD is slow and monitoring tools ask often. Without VPD, board_id stays empty. */
static void read_part_number(struct bnxt_re_dev *rdev)
{
	unsigned int size, length;
	const char *vpd;
	int at;

	vpd = pci_vpd_alloc(rdev->func->pdev, &size);
	if (IS_ERR(vpd))
		return;
	at = pci_vpd_find_ro_info_keyword(vpd, size, PCI_VPD_RO_KEYWORD_PARTNO, &length);
	if (at >= 0)
		snprintf(rdev->board_id, sizeof(rdev->board_id), "%.*s", length, vpd + at);
	kfree(vpd);
}

int bnxt_re_sysfs_add(struct bnxt_re_dev *rdev)
{
	if (rdev->caps.vf)
		snprintf(rdev->board_id, sizeof(rdev->board_id), "0x%x-VF",
			 rdev->func->pdev->device);
	else
		read_part_number(rdev);
	ib_set_device_ops(&rdev->ibdev, &sysfs_ops);
	return 0;
}
