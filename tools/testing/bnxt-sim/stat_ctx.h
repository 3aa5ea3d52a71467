/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics contexts, which firmware copies to the host periodically, and flow counters */
#ifndef SIM_STAT_CTX_H
#define SIM_STAT_CTX_H

#include "control.h"
#include "nic.h"

/* In the order of the block in host memory */
enum stat_field {
	STAT_RX_UCAST_PKTS,
	STAT_RX_MCAST_PKTS,
	STAT_RX_BCAST_PKTS,
	STAT_RX_DISCARD_PKTS,
	STAT_RX_ERROR_PKTS,
	STAT_RX_UCAST_BYTES,
	STAT_RX_MCAST_BYTES,
	STAT_RX_BCAST_BYTES,
	STAT_TX_UCAST_PKTS,
	STAT_TX_MCAST_PKTS,
	STAT_TX_BCAST_PKTS,	/* recoverable errors, in a RoCE context */
	STAT_TX_ERROR_PKTS,
	STAT_TX_DISCARD_PKTS,
	STAT_TX_UCAST_BYTES,
	STAT_TX_MCAST_BYTES,
	STAT_TX_BCAST_BYTES,
	STAT_FIELDS
};

/* Whether context @id exists and was allocated with the RoCE flag */
bool stat_ctx_is_roce(struct nic *nic, uint32_t id);

/* Whether it is also one that the card's other function has asked for */
bool stat_ctx_is_lent(struct nic *nic, uint32_t id);

/* Does nothing if there is no such context. */
void stat_ctx_add(struct nic *nic, uint32_t id, enum stat_field field, uint64_t amount);

/* What HWRM_CFA_FLOW_STATS reports on */
enum flow {
	FLOW_CNP,
	FLOW_ROCE_V1,
	FLOW_ROCE_V2,
	FLOWS
};

/* Count one frame of @len bytes, its Ethernet CRC not included. */
void flow_count(struct nic *nic, enum flow flow, bool received, size_t len);

void stat_ctx_init(struct nic *nic);
void stat_ctx_reset(struct nic *nic);
void stat_ctx_free(struct nic *nic);
void stat_ctx_stats(struct nic *nic, GString *out);

extern const struct control_command stat_ctx_commands[];

#endif
