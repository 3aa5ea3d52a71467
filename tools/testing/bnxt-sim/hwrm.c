// SPDX-License-Identifier: GPL-2.0
#include "check.h"
#include "dma.h"
#include "health.h"
#include "hwrm.h"
#include "plan.h"
#include "ring.h"

struct hwrm {
	uint32_t window[HWRM_WINDOW_SIZE / sizeof(uint32_t)];
	uint64_t commands;
	uint64_t abandoned;
	uint64_t by_type[UINT16_MAX + 1];
};

union request {
	struct input header;
	uint8_t bytes[HWRM_MAX_MESSAGE];
};

union reply {
	struct output header;
	uint64_t alignment;
	uint8_t bytes[HWRM_MAX_MESSAGE];
};

static const struct hwrm_command *const tables[] = {
	func_hwrm, ring_hwrm, stat_ctx_hwrm, vnic_hwrm, port_hwrm, health_hwrm, doorbell_hwrm,
	dcb_hwrm, dcb_rules_hwrm, lag_hwrm,
};

/* By name if there is one, or else by type */
static const struct hwrm_command *find_command(const char *name, uint16_t type)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct hwrm_command *cmd = tables[i]; cmd->name; cmd++)
			if (name ? g_str_equal(cmd->name, name) : cmd->type == type)
				return cmd;
	return NULL;
}

/* CREATE_CQ and CREATE_SRQ have 12 bits for a ring's ID. */
#define OBJECT_IDS	0x1000

uint16_t hwrm_add_object(struct nic *nic, GHashTable *table, void *object)
{
	uint16_t id = g_rand_int_range(nic->rand, 1, OBJECT_IDS);

	g_assert(g_hash_table_size(table) < OBJECT_IDS - 1);
	while (hwrm_find_object(table, id))
		id = id % (OBJECT_IDS - 1) + 1;
	g_hash_table_insert(table, GUINT_TO_POINTER(id), object);
	return id;
}

int hwrm_remove_object(struct nic *nic, GHashTable *table, uint32_t id, const char *what)
{
	if (g_hash_table_remove(table, GUINT_TO_POINTER(id)))
		return HWRM_ERR_CODE_SUCCESS;

	check(nic, health_state_lost(nic), "hwrm-unknown-object", "freeing %s %#x", what, id);
	return HWRM_ERR_CODE_INVALID_PARAMS;
}

void hwrm_window_write(struct nic *nic, uint32_t offset, uint32_t value)
{
	nic->hwrm->window[offset / sizeof(value)] = value;
}

/*
 * bnxt_en frees a request as soon as it stops waiting, which may be before the model has seen the
 * trigger. What its pool leaves in a free block reads as a VER_GET whose reply goes over the
 * block's link. A live request has its reply further on in the block.
 */
static bool is_abandoned(const struct hwrm_short_input *pointer, const struct input *req)
{
	return req->req_type != pointer->req_type || req->resp_addr <= pointer->req_addr;
}

/* The window holds the request itself, or a short one that says where it is. */
static bool fetch_request(struct nic *nic, union request *req, size_t *size)
{
	struct hwrm_short_input pointer;

	memcpy(&pointer, nic->hwrm->window, sizeof(pointer));
	if (pointer.signature != SHORT_REQ_SIGNATURE_SHORT_CMD) {
		memcpy(req, nic->hwrm->window, HWRM_WINDOW_SIZE);
		*size = HWRM_WINDOW_SIZE;
		return true;
	}

	if (!check(nic, pointer.size >= sizeof(req->header) && pointer.size <= sizeof(*req),
		   "hwrm-length", "request %#x has %u bytes", pointer.req_type, pointer.size) ||
	    !dma_read(nic, pointer.req_addr, req, pointer.size, "HWRM request"))
		return false;

	if (is_abandoned(&pointer, &req->header)) {
		nic->hwrm->abandoned++;
		return false;
	}
	*size = pointer.size;
	return true;
}

static void send_reply(struct nic *nic, const struct input *req, union reply *reply, size_t size)
{
	struct hwrm_cmpl done = { .type = CMPL_TYPE_HWRM_DONE, .sequence_id = req->seq_id };

	reply->header.req_type = req->req_type;
	reply->header.seq_id = req->seq_id;
	reply->header.resp_len = size;
	reply->bytes[size - 1] = HWRM_RESP_VALID_KEY;
	dma_publish(nic, req->resp_addr, reply, size, size - sizeof(uint32_t), "HWRM reply");

	if (req->cmpl_ring != HWRM_NO_ID && !ring_complete(nic, req->cmpl_ring, &done))
		check(nic, health_state_lost(nic), "hwrm-completion-ring",
		      "request %#x wants a completion on unknown ring %#x", req->req_type,
		      req->cmpl_ring);
}

/* A PF may speak for the function that shares its firmware. */
static int run_for_target(struct nic *nic, const struct hwrm_command *cmd, union request *req,
			  union reply *reply)
{
	uint16_t target = req->header.target_id;
	struct nic *subject = target == HWRM_NO_ID ? nic : nic->kin;

	if (!check(nic, subject == nic || (subject && !nic->chip->vf && subject->fid == target),
		   "hwrm-target", "%s is for function %#x", cmd->name, target))
		return HWRM_ERR_CODE_RESOURCE_ACCESS_DENIED;
	/* The buffer of such a context is the asker's, so that handler needs both functions. */
	if (cmd->type == HWRM_STAT_CTX_ALLOC)
		subject = nic;
	return cmd->run(subject, req, reply);
}

void hwrm_trigger(struct nic *nic)
{
	const struct hwrm_command *cmd;
	union request req = { .bytes = {} };
	union reply reply = { .bytes = {} };
	enum plan_kind fault;
	int error = 0;
	size_t size;

	if (!fetch_request(nic, &req, &size) || !health_answers(nic, req.header.req_type))
		return;

	nic->hwrm->commands++;
	nic->hwrm->by_type[req.header.req_type]++;
	cmd = find_command(NULL, req.header.req_type);
	hwrm_trace(nic, cmd ? cmd->name : NULL, &req.header, size);
	fault = plan_meet(nic, CHANNEL_HWRM, req.header.req_type).fault;
	if (fault == PLAN_IGNORE || fault == PLAN_HANG || fault == PLAN_RESET)
		return;

	if (!cmd)
		error = HWRM_ERR_CODE_CMD_NOT_SUPPORTED;
	else if (fault == PLAN_FAIL)
		error = HWRM_ERR_CODE_FAIL;
	else if (cmd->run)
		error = run_for_target(nic, cmd, &req, &reply);

	if (fault == PLAN_LOSE)
		return;
	if (error) {
		memset(&reply, 0, sizeof(reply));
		reply.header.error_code = error;
	}
	send_reply(nic, &req.header, &reply,
		   error ? sizeof(struct hwrm_err_output) : cmd->reply_size);
}

static bool run_hwrm(struct nic *nic, int argc, char **argv, GString *out)
{
	const struct hwrm_command *cmd;

	if (!argc)
		return false;
	if (g_str_equal(argv[0], "any"))
		return plan_add(nic, CHANNEL_HWRM, PLAN_ANY, argc - 1, argv + 1);

	cmd = find_command(argv[0], 0);
	if (!cmd) {
		g_string_printf(out, "unknown HWRM request '%s'", argv[0]);
		return false;
	}
	return plan_add(nic, CHANNEL_HWRM, cmd->type, argc - 1, argv + 1);
}

const struct control_command hwrm_commands[] = {
	{ "hwrm", "REQUEST|any " PLAN_USAGE " [after N] [times N]", run_hwrm },
	{}
};

void hwrm_stats(struct nic *nic, GString *out)
{
	control_stat(out, "hwrm_commands", nic->hwrm->commands);
	control_stat(out, "hwrm_abandoned", nic->hwrm->abandoned);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		for (const struct hwrm_command *cmd = tables[i]; cmd->name; cmd++) {
			g_autofree char *name = g_strconcat("hwrm_", cmd->name, NULL);

			control_stat(out, name, nic->hwrm->by_type[cmd->type]);
		}
	}
}

void hwrm_init(struct nic *nic)
{
	nic->hwrm = g_new0(struct hwrm, 1);
}

void hwrm_free(struct nic *nic)
{
	g_free(nic->hwrm);
}
