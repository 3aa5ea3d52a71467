// SPDX-License-Identifier: GPL-2.0
/* QEMU hides SR-IOV. While this module is loaded, the PCI core says that a PF can have VFs. */

#include <linux/kprobes.h>
#include <linux/module.h>

#define TOTAL_VFS	8

static int answer_with_vfs(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	regs_set_return_value(regs, TOTAL_VFS);
	return 0;
}

static struct kretprobe question = {
	.kp.symbol_name = "pci_sriov_get_totalvfs",
	.handler = answer_with_vfs,
};

static int __init sriov_init(void)
{
	return register_kretprobe(&question);
}

static void __exit sriov_exit(void)
{
	unregister_kretprobe(&question);
}

module_init(sriov_init);
module_exit(sriov_exit);
MODULE_DESCRIPTION("Makes every PF seem to offer VFs, for the bnxt_re selftests");
MODULE_LICENSE("GPL");
