/* SPDX-License-Identifier: GPL-2.0 */
/* HWRM, the command channel that bnxt_en owns */
#ifndef SIM_HWRM_H
#define SIM_HWRM_H

#include <linux/types.h>

/* The kernel's header takes this and the types above for granted. */
#define __packed __attribute__((__packed__))
#include <linux/bnxt/hsi.h>

#include "control.h"
#include "nic.h"

#define HWRM_WINDOW_SIZE	128
#define HWRM_MAX_MESSAGE	1024
#define HWRM_NO_ID		0xffff
/* Outside the range that identifiers are drawn from */
#define HWRM_MIRROR_VNIC	0x7fff

/* A table of them ends with an empty entry. */
struct hwrm_command {
	const char *name;
	uint16_t type;
	size_t reply_size;
	/*
	 * Returns an HWRM_ERR_CODE. The request is padded with zeros and the reply
	 * starts as zeros. NULL accepts settings that change nothing in a model.
	 */
	int (*run)(struct nic *nic, const void *request, void *reply);
};

#define HWRM_COMMAND(type, layout, run) \
	{ #type, HWRM_##type, sizeof(struct hwrm_##layout##_output), run }

extern const struct hwrm_command dcb_hwrm[], dcb_rules_hwrm[], doorbell_hwrm[], func_hwrm[],
	health_hwrm[], lag_hwrm[], port_hwrm[], ring_hwrm[], stat_ctx_hwrm[], vnic_hwrm[];
extern const struct control_command hwrm_commands[];

/* Store @object in @table under a sparse identifier, which is returned. */
uint16_t hwrm_add_object(struct nic *nic, GHashTable *table, void *object);

static inline void *hwrm_find_object(GHashTable *table, uint32_t id)
{
	return g_hash_table_lookup(table, GUINT_TO_POINTER(id));
}

/* Returns an HWRM_ERR_CODE. */
int hwrm_remove_object(struct nic *nic, GHashTable *table, uint32_t id, const char *what);

void hwrm_init(struct nic *nic);
void hwrm_free(struct nic *nic);
void hwrm_stats(struct nic *nic, GString *out);
void hwrm_window_write(struct nic *nic, uint32_t offset, uint32_t value);
void hwrm_trigger(struct nic *nic);

/* @name is NULL for a request that the model doesn't serve. */
void hwrm_trace(struct nic *nic, const char *name, const struct input *req, size_t size);

#endif
