# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_INFINIBAND_BNXT_RE) += bnxt_re.o
obj-$(CONFIG_INFINIBAND_BNXT_RE_KUNIT_TEST) += tests/

ccflags-y += -I$(src)

bnxt_re-y += main.o en.o lifecycle.o order.o pci_reset.o restart.o stages.o trace.o

bnxt_re-y += $(addprefix ib_verbs/, ah.o context.o cq.o device.o events.o \
	exposure.o fatal.o flow.o gid.o gsi.o gsi_upkeep.o ioctl.o mr.o pd.o qp.o \
	qp_modify.o reserve.o srq.o)

bnxt_re-y += $(addprefix hw_counters/, counters.o pma.o sampler.o table.o)

bnxt_re-y += $(addprefix diag/, coredump.o debugfs.o errors.o restrack.o settings.o \
	sysfs.o)

bnxt_re-y += $(addprefix qplib_fp/, cq.o nq.o p4_fence.o p4_gsi.o qp.o qp1.o rq.o \
	sq.o wq.o)

bnxt_re-y += $(addprefix qplib_rcfw/, cc.o channel.o evq.o func.o health.o hwrm.o \
	leftover.o slots.o)

bnxt_re-y += $(addprefix qplib_res/, caps.o ctx_mem.o doorbell.o layout.o mem.o \
	pacing.o parking.o quota.o)
