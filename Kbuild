# SPDX-License-Identifier: GPL-2.0
#
# The out-of-tree build. BNXT_EN_INCLUDE names a directory that holds bnxt_en's
# linux/bnxt/ulp.h and linux/bnxt/hsi.h, for kernels that don't ship them.

bnxt_re_top := $(abspath $(src))

# Our user ABI header has to win over the kernel's, which may be older.
export NOSTDINC_FLAGS += -I$(bnxt_re_top)/include/uapi $(addprefix -I,$(BNXT_EN_INCLUDE))

# Stable kernels take backports, so look for each feature, not at the version.
bnxt_re_has = $(if $(shell grep -Rls '$(2)' $(3)),-DHAVE_$(1))
bnxt_re_rdma := $(srctree)/include/rdma
bnxt_re_en := $(or $(BNXT_EN_INCLUDE),$(srctree)/include/linux/bnxt)

subdir-ccflags-y += \
	$(call bnxt_re_has,UDATA_HELPERS,ib_no_udata_io,$(bnxt_re_rdma)/uverbs_ioctl.h) \
	$(call bnxt_re_has,UMEM_ATTRS,ib_umem_get_cq_buf_or_va,$(bnxt_re_rdma)/ib_umem.h) \
	$(call bnxt_re_has,ROBUST_UDATA,uverbs_robust_udata,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,DMA_HANDLES,struct ib_dmah,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,RESIZE_USER_CQ,resize_user_cq,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,CREATE_USER_CQ,create_user_cq,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,PRE_DESTROY_CQ,pre_destroy_cq,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,CORE_PORT_EVENTS,report_port_event,$(bnxt_re_rdma)/ib_verbs.h) \
	$(call bnxt_re_has,ULP_EVENTS,ulp_async_notifier,$(bnxt_re_en)) \
	$(call bnxt_re_has,ULP_RESET_HINT,ulp_irq_stop.*bool,$(bnxt_re_en)) \
	$(call bnxt_re_has,ROCE_MIRROR,EXT3_MIRROR_ON_ROCE,$(bnxt_re_en))

# No header shows that the stock driver renamed its counters in Linux 6.18.
bnxt_re_release := $(shell printf %d%02d $(VERSION) $(PATCHLEVEL))
subdir-ccflags-y += $(if $(call test-ge,$(bnxt_re_release),618),-DHAVE_LATER_COUNTER_NAMES)

obj-m += drivers/infiniband/hw/bnxt_re/
