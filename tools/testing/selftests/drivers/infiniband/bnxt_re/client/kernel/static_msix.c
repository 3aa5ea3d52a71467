// SPDX-License-Identifier: GPL-2.0
/*
 * When its channels change, bnxt_en takes the RDMA driver's interrupts away and gives them back,
 * but only on platforms that cannot add MSI-X vectors one by one. x86 can. While this module is
 * loaded the PCI core says that it cannot, so that those callbacks can be tested there too.
 */

#include <linux/kprobes.h>
#include <linux/module.h>

static unsigned int restarts;
module_param(restarts, uint, 0444);
MODULE_PARM_DESC(restarts, "How often bnxt_en has given the interrupts back");

static int answer_no(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	regs_set_return_value(regs, false);
	return 0;
}

static int count_restart(struct kprobe *probe, struct pt_regs *regs)
{
	restarts++;
	return 0;
}

static struct kretprobe question = {
	.kp.symbol_name = "pci_msix_can_alloc_dyn",
	.handler = answer_no,
};

static struct kprobe restart = {
	.symbol_name = "bnxt_ulp_irq_restart",
	.pre_handler = count_restart,
};

static int __init static_msix_init(void)
{
	int err = register_kprobe(&restart);

	if (err)
		return err;
	err = register_kretprobe(&question);
	if (err)
		unregister_kprobe(&restart);
	return err;
}

static void __exit static_msix_exit(void)
{
	unregister_kretprobe(&question);
	unregister_kprobe(&restart);
}

module_init(static_msix_init);
module_exit(static_msix_exit);
MODULE_DESCRIPTION("Makes bnxt_en reallocate all its MSI-X vectors, for the bnxt_re selftests");
MODULE_LICENSE("GPL");
