/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests to the hardware resource manager (HWRM), the firmware interface that bnxt_en uses. They
 * are sent through bnxt_en, not on the RoCE command channel.
 */
#ifndef BNXT_RE_HWRM_H
#define BNXT_RE_HWRM_H

#include "hsi/hwrm.h"
#include "qplib_res/pacing.h"
#include "qplib_res/parking.h"

/* How many flows bnxt_re_hwrm_query_flows() asks for */
#define BNXT_RE_FLOWS	6

/* Firmware's ID of another PF of the card. As the target of a request, 0 means our own function. */
static inline u16 bnxt_re_pf_target(const struct bnxt_re_func *func)
{
	return PCI_FUNC(func->pdev->devfn) + 1;
}

bool bnxt_re_hwrm_answers(struct bnxt_re_dev *rdev);
void bnxt_re_hwrm_drain(struct bnxt_re_en *en);
int bnxt_re_hwrm_read_caps(struct bnxt_re_dev *rdev);
int bnxt_re_hwrm_query_vfs(struct bnxt_re_dev *rdev, u16 *first);
int bnxt_re_hwrm_count_ports(struct bnxt_re_dev *rdev);
int bnxt_re_hwrm_query_fifo(struct bnxt_re_dev *rdev, struct bnxt_re_fifo *fifo);
int bnxt_re_hwrm_ring_alloc(struct bnxt_re_dev *rdev, const struct bnxt_re_mem *mem, u32 depth,
			    u32 ring_index);
int bnxt_re_hwrm_ring_free(struct bnxt_re_dev *rdev, u16 id);
int bnxt_re_stats_ctx_alloc(struct bnxt_re_dev *rdev, struct bnxt_re_stats_ctx *ctx);
void bnxt_re_stats_ctx_free(struct bnxt_re_dev *rdev, struct bnxt_re_stats_ctx *ctx);
int bnxt_re_hwrm_query_flows(struct bnxt_re_dev *rdev, u16 target,
			     struct bnxt_re_hwrm_flows_reply *stats);
int bnxt_re_hwrm_query_profiles(struct bnxt_re_dev *rdev, bool *has_profiles);
int bnxt_re_hwrm_set_cnp_queue(struct bnxt_re_dev *rdev, const struct bnxt_re_func *func,
			       u8 priority);
int bnxt_re_hwrm_mirror_vnic_alloc(struct bnxt_re_dev *rdev, u32 qpn);
void bnxt_re_hwrm_mirror_vnic_free(struct bnxt_re_dev *rdev);

/* Whether firmware may have carried out a request although it failed with @err */
static inline bool bnxt_re_hwrm_unsure(int err)
{
	return err == -EBUSY || err == -ETIMEDOUT;
}

/* Releases a ring's or statistics context's memory, or parks it until a reset if it is @in_use. */
static inline void bnxt_re_hwrm_put(struct bnxt_re_dev *rdev, struct bnxt_re_mem *mem, bool in_use)
{
	bnxt_re_mem_put(rdev, mem, in_use ? BNXT_RE_UNTIL_RESET : BNXT_RE_UNUSED);
}

#endif
