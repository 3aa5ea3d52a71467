/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the firmware that bnxt_en talks to, sent through bnxt_en */
#ifndef BNXT_RE_HWRM_H
#define BNXT_RE_HWRM_H

#include "hsi/hwrm.h"
#include "qplib_res/mem.h"
#include "qplib_res/pacing.h"

/* Traffic counters that firmware writes to host memory: see enum bnxt_re_ctx_stat */
struct bnxt_re_stats_ctx {
	struct bnxt_re_mem *mem;
	u32 id;
};

int bnxt_re_hwrm_send(struct bnxt_re_hw *hw, u16 type, void *req, size_t req_size,
		      void *resp, size_t resp_size);
bool bnxt_re_hwrm_answers(struct bnxt_re_hw *hw);
int bnxt_re_hwrm_read_caps(struct bnxt_re_hw *hw);
int bnxt_re_hwrm_query_fifo(struct bnxt_re_hw *hw, struct bnxt_re_fifo *fifo);
int bnxt_re_hwrm_ring_alloc(struct bnxt_re_hw *hw, const struct bnxt_re_mem *mem, u32 depth,
			    u32 ring_index);
int bnxt_re_hwrm_ring_free(struct bnxt_re_hw *hw, u16 id);
int bnxt_re_stats_ctx_alloc(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx);
void bnxt_re_stats_ctx_free(struct bnxt_re_hw *hw, struct bnxt_re_stats_ctx *ctx);
int bnxt_re_hwrm_mirror_vnic_alloc(struct bnxt_re_hw *hw, u32 qpn);
void bnxt_re_hwrm_mirror_vnic_free(struct bnxt_re_hw *hw);

/* Whether firmware may have carried out a request although it failed with @err */
static inline bool bnxt_re_hwrm_unsure(int err)
{
	return err == -EBUSY || err == -ETIMEDOUT;
}

/* Gives up a ring's or a statistics context's memory. Only a reset frees what is @in_use. */
static inline void bnxt_re_hwrm_put(struct bnxt_re_hw *hw, struct bnxt_re_mem *mem, bool in_use)
{
	bnxt_re_mem_put(hw, mem, in_use ? BNXT_RE_UNTIL_RESET : BNXT_RE_UNUSED);
}

#endif
