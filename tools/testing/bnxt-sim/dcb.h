/* SPDX-License-Identifier: GPL-2.0 */
/* Data center bridging (DCB): the port's queues, and how traffic is sorted into them */
#ifndef SIM_DCB_H
#define SIM_DCB_H

#include "hwrm.h"

#define DCB_PRIORITIES	8
#define DCB_QUEUES	8
#define DCB_DSCPS	64
/* As many as bnxt_en's buffer holds */
#define DCB_APPS	8

enum queue_role {
	QUEUE_ETHERNET,
	/* The first such queue is RoCE's default. */
	QUEUE_LOSSLESS,
	QUEUE_CNP,
};

struct port_queue {
	uint8_t id;
	enum queue_role role;
	uint32_t min_rate;
	uint32_t max_rate;
	uint8_t scheduler;
	uint8_t level;
	uint8_t weight;
};

struct dscp_rule {
	uint8_t dscp;
	uint8_t mask;
	uint8_t priority;
};

/* This is the port's, so it outlasts a reset of the function, but not one of firmware. */
struct dcb {
	bool profile_types;
	/* Firmware negotiates DCB with the switch, and bnxt_en then refuses to set it. */
	bool agent;
	unsigned int queue_count;
	struct port_queue queues[DCB_QUEUES];
	struct port_queue *queue_of[DCB_PRIORITIES];
	/* A bit for each priority */
	uint8_t pfc;

	/* The oldest first */
	struct dscp_rule rules[DCB_DSCPS];
	unsigned int rule_count;
	struct hwrm_struct_data_dcbx_app apps[DCB_APPS];
	unsigned int app_count;
};

extern const struct control_command dcb_commands[];

/* dcb.c */
void dcb_init(struct nic *nic);
void dcb_reset(struct nic *nic);
void dcb_stats(struct nic *nic, GString *out);
bool dcb_may_configure(struct nic *nic);
int dcb_changed(struct nic *nic);
struct port_queue *dcb_first_queue(struct dcb *dcb, enum queue_role role);
uint8_t dcb_priority_of_role(struct dcb *dcb, enum queue_role role);

/* dcb_rules.c */
void dcb_add_rule(struct dcb *dcb, uint8_t dscp, uint8_t priority);
uint8_t dcb_classify(const struct dcb *dcb, uint8_t dscp, uint8_t otherwise);
uint8_t dcb_dscp_of_role(struct dcb *dcb, enum queue_role role);

#endif
