# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_INFINIBAND_BNXT_RE) += bnxt_re.o
obj-$(CONFIG_INFINIBAND_BNXT_RE_KUNIT_TEST) += tests/

ccflags-y += -I$(src)

bnxt_re-y += device.o en.o lifecycle.o main.o order.o pci_reset.o restart.o trace.o want.o

bnxt_re-y += $(addprefix lag/, eligible.o events.o machine.o ports.o)

bnxt_re-y += $(addprefix ib_verbs/, ah.o context.o cq.o events.o exposure.o fatal.o \
	flow.o gid.o gsi.o gsi_upkeep.o halt.o ibdev.o identity.o ioctl.o mr.o mw.o pd.o \
	qp.o qp_context.o qp_modify.o qp_setup.o qp_stats.o reserve.o srq.o)

bnxt_re-y += $(addprefix p4/, ctx_mem.o fence.o fence_keys.o post.o relay.o)

bnxt_re-y += $(addprefix hw_counters/, counters.o pma.o qp_counters.o sampler.o table.o \
	vf_counters.o)

bnxt_re-y += $(addprefix settings/, cc.o coalescing.o parse.o)

bnxt_re-y += $(addprefix diag/, coredump.o debugfs.o errors.o restrack.o sysfs.o)

bnxt_re-y += $(addprefix qplib_fp/, cq_poll.o cq_ring.o nq.o qp1.o qp_state.o rq.o \
	sq.o wq.o)

bnxt_re-y += $(addprefix qplib_rcfw/, channel.o cmd_address.o cmd_cc.o cmd_cq.o \
	cmd_diag.o cmd_func.o cmd_lag.o cmd_mr.o cmd_qp.o cmd_qp_modify.o cmd_qp_stats.o \
	creq.o evq.o health.o hwrm.o hwrm_caps.o hwrm_queues.o hwrm_send.o leftover.o \
	reaper.o slots.o vectors.o)

bnxt_re-y += $(addprefix qplib_res/, buf.o caps.o doorbell.o layout.o mem.o pacing.o \
	parking.o quota.o)
