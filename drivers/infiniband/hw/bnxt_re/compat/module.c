// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading out of tree, where the modules beside us need not be the kernel's own */
#include <linux/module.h>

/* The modules that we depend on are loaded by now, and can't be replaced while we are loaded. */
static bool is_out_of_tree(const char *name)
{
	struct kobject *kobj = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, name);
	struct module *module = kobj ? container_of(kobj, struct module_kobject, kobj)->mod : NULL;
	bool outsider = module && test_bit(TAINT_OOT_MODULE, &module->taints);

	kobject_put(kobj);
	return outsider;
}

/*
 * Broadcom's own bnxt_en, and an OFED's IB core, export the names that we use, but with other
 * layouts behind them. Only some kernels check that.
 */
static int refuse_out_of_tree(const char *name)
{
	if (!is_out_of_tree(name))
		return 0;
	pr_err("bnxt_re: this driver needs the kernel's own %s, but another is loaded. Uninstall that one, or use the bnxt_re that came with it.\n",
	       name);
	return -ENODEV;
}

int bnxt_re_compat_register(struct auxiliary_driver *driver)
{
	int err = refuse_out_of_tree("bnxt_en") ?: refuse_out_of_tree("ib_core") ?:
		  bnxt_re_compat_port_events_init();

	if (err)
		return err;
	bnxt_re_compat_filter_suspends(driver);
	err = __auxiliary_driver_register(driver, THIS_MODULE, KBUILD_MODNAME);
	if (err)
		bnxt_re_compat_port_events_exit();
	return err;
}

void bnxt_re_compat_unregister(struct auxiliary_driver *driver)
{
	(auxiliary_driver_unregister)(driver);
	bnxt_re_compat_port_events_exit();
}
