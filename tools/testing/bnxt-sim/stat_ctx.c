// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "check.h"
#include "dma.h"
#include "hwrm.h"
#include "roce_hooks.h"
#include "stat_ctx.h"

#define MAX_CONTEXTS		64
#define BLOCK_SIZE		sizeof(struct ctx_hw_stats)

#define FLOW_HANDLE_FIRST	0x1000
#define FLOW_HANDLE_RECEIVE	0x8000
#define FLOWS_PER_REQUEST	10

struct stat_ctx {
	/* The function that asked for it, in whose address space @addr is */
	struct nic *nic;
	uint64_t addr;
	bool roce;
	guint timer;
	uint64_t values[STAT_FIELDS];
};

struct flow_counter {
	uint64_t packets;
	uint64_t bytes;
};

struct stat_ctxs {
	GHashTable *contexts;
	/* Sent, then received */
	struct flow_counter flows[2][FLOWS];
	uint64_t flow_queries;
};

static const char *const field_names[STAT_FIELDS] = {
	"rx_ucast_pkts", "rx_mcast_pkts", "rx_bcast_pkts", "rx_discard_pkts", "rx_error_pkts",
	"rx_ucast_bytes", "rx_mcast_bytes", "rx_bcast_bytes",
	"tx_ucast_pkts", "tx_mcast_pkts", "tx_bcast_pkts", "tx_error_pkts", "tx_discard_pkts",
	"tx_ucast_bytes", "tx_mcast_bytes", "tx_bcast_bytes",
};

static const char *const flow_names[FLOWS] = { "cnp", "v1", "v2" };

static uint64_t low_bits(uint64_t value, unsigned int width)
{
	return value & (UINT64_MAX >> (64 - width));
}

bool stat_ctx_is_roce(struct nic *nic, uint32_t id)
{
	struct stat_ctx *ctx = hwrm_find_object(nic->stat_ctxs->contexts, id);

	return ctx && ctx->roce;
}

bool stat_ctx_is_lent(struct nic *nic, uint32_t id)
{
	struct stat_ctx *ctx = hwrm_find_object(nic->stat_ctxs->contexts, id);

	return ctx && ctx->roce && ctx->nic != nic;
}

void stat_ctx_add(struct nic *nic, uint32_t id, enum stat_field field, uint64_t amount)
{
	struct stat_ctx *ctx = hwrm_find_object(nic->stat_ctxs->contexts, id);

	if (ctx)
		ctx->values[field] += amount;
}

/* Each counter is written in one piece, since the host reads them at any time. */
static gboolean refresh(gpointer data)
{
	struct stat_ctx *ctx = data;
	struct nic *nic = ctx->nic;

	for (int i = 0; i < STAT_FIELDS && !nic->fw_silent; i++) {
		uint64_t value = low_bits(ctx->values[i], nic->chip->gen == CHIP_P4 ? 64 : 48);

		if (!dma_write(nic, ctx->addr + i * sizeof(value), &value, sizeof(value),
			       "statistics context"))
			break;
	}
	return G_SOURCE_CONTINUE;
}

static int ctx_alloc(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_stat_ctx_alloc_input *in = request;
	struct nic *owner = in->target_id == HWRM_NO_ID ? nic : nic->kin;
	struct hwrm_stat_ctx_alloc_output *out = reply;
	struct stat_ctx *ctx;

	if (!check(nic, in->stats_dma_length == BLOCK_SIZE, "stat-ctx-length",
		   "%u bytes instead of %zu", in->stats_dma_length, BLOCK_SIZE))
		return HWRM_ERR_CODE_INVALID_PARAMS;
	if (g_hash_table_size(owner->stat_ctxs->contexts) >= MAX_CONTEXTS)
		return HWRM_ERR_CODE_RESOURCE_ALLOC_ERROR;

	ctx = g_new0(struct stat_ctx, 1);
	ctx->nic = nic;
	ctx->addr = in->stats_dma_addr;
	ctx->roce = in->stat_ctx_flags & STAT_CTX_ALLOC_REQ_STAT_CTX_FLAGS_ROCE;
	if (in->update_period_ms)
		ctx->timer = g_timeout_add(in->update_period_ms, refresh, ctx);
	out->stat_ctx_id = hwrm_add_object(owner, owner->stat_ctxs->contexts, ctx);

	if (ctx->roce)
		trace(nic, "hwrm STAT_CTX_ALLOC period=%u length=%u", in->update_period_ms,
		      in->stats_dma_length);
	return 0;
}

static int ctx_free(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_stat_ctx_free_input *in = request;

	if (stat_ctx_is_roce(nic, in->stat_ctx_id)) {
		trace(nic, "hwrm STAT_CTX_FREE");
		roce_stat_ctx_freed(nic, in->stat_ctx_id);
	}
	return hwrm_remove_object(nic, nic->stat_ctxs->contexts, in->stat_ctx_id,
				  "statistics context");
}

/* Only the receive side counts the Ethernet CRC. */
void flow_count(struct nic *nic, enum flow flow, bool received, size_t len)
{
	struct flow_counter *counter = &nic->stat_ctxs->flows[received][flow];

	counter->packets++;
	counter->bytes += len + (received ? ETH_FCS_LEN : 0);
}

static struct flow_counter *find_flow(struct nic *nic, uint16_t handle)
{
	for (int flow = 0; flow < FLOWS; flow++)
		if ((handle & ~FLOW_HANDLE_RECEIVE) == FLOW_HANDLE_FIRST << flow)
			return &nic->stat_ctxs->flows[!!(handle & FLOW_HANDLE_RECEIVE)][flow];
	return NULL;
}

/* The two counts of a flow share 64 bits in the chip. */
static int flow_stats(struct nic *nic, const void *request, void *reply)
{
	unsigned int byte_bits = nic->chip->gen == CHIP_P4 ? 36 : 35;
	const struct hwrm_cfa_flow_stats_input *in = request;
	uint64_t packets[FLOWS_PER_REQUEST] = {};
	uint64_t bytes[FLOWS_PER_REQUEST] = {};
	uint16_t handles[FLOWS_PER_REQUEST];

	nic->stat_ctxs->flow_queries++;
	if (nic->setting[SET_FLOW_STATS_ERROR])
		return nic->setting[SET_FLOW_STATS_ERROR];
	if (in->num_flows > FLOWS_PER_REQUEST)
		return HWRM_ERR_CODE_INVALID_PARAMS;

	memcpy(handles, (const char *)in + offsetof(typeof(*in), flow_handle_0), sizeof(handles));
	for (unsigned int i = 0; i < in->num_flows; i++) {
		const struct flow_counter *counter = find_flow(nic, handles[i]);

		if (!check(nic, counter, "flow-handle", "no flow is %#x", handles[i]))
			return HWRM_ERR_CODE_INVALID_PARAMS;
		packets[i] = low_bits(counter->packets, 64 - byte_bits);
		bytes[i] = low_bits(counter->bytes, byte_bits);
	}

	memcpy((char *)reply + offsetof(struct hwrm_cfa_flow_stats_output, packet_0), packets,
	       sizeof(packets));
	memcpy((char *)reply + offsetof(struct hwrm_cfa_flow_stats_output, byte_0), bytes,
	       sizeof(bytes));
	return 0;
}

const struct hwrm_command stat_ctx_hwrm[] = {
	HWRM_COMMAND(STAT_CTX_ALLOC, stat_ctx_alloc, ctx_alloc),
	HWRM_COMMAND(STAT_CTX_FREE, stat_ctx_free, ctx_free),
	HWRM_COMMAND(CFA_FLOW_STATS, cfa_flow_stats, flow_stats),
	{}
};

/* The new value reaches the host at once, to spare tests the wait. */
static bool preset_field(struct nic *nic, const char *name, uint64_t value)
{
	struct stat_ctx *ctx;
	GHashTableIter iter;
	int field = 0;

	while (!g_str_equal(field_names[field], name))
		if (++field == STAT_FIELDS)
			return false;

	g_hash_table_iter_init(&iter, nic->stat_ctxs->contexts);
	while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&ctx)) {
		if (ctx->roce) {
			ctx->values[field] = value;
			refresh(ctx);
		}
	}
	return true;
}

static bool preset_flow(struct nic *nic, const char *name, uint64_t value)
{
	g_auto(GStrv) words = g_strsplit(name, "_", 0);
	bool received;

	if (g_strv_length(words) != 3)
		return false;
	received = g_str_equal(words[0], "rx");
	if (!received && !g_str_equal(words[0], "tx"))
		return false;

	for (int flow = 0; flow < FLOWS; flow++) {
		struct flow_counter *counter = &nic->stat_ctxs->flows[received][flow];

		if (!g_str_equal(words[1], flow_names[flow]))
			continue;
		if (g_str_equal(words[2], "pkts"))
			counter->packets = value;
		else if (g_str_equal(words[2], "bytes"))
			counter->bytes = value;
		else
			return false;
		return true;
	}
	return false;
}

static bool preset(struct nic *nic, const char *name, uint64_t value)
{
	if (g_str_has_prefix(name, "flow."))
		return preset_flow(nic, name + strlen("flow."), value);
	if (g_str_has_prefix(name, "ctx."))
		return preset_field(nic, name + strlen("ctx."), value);
	return roce_preset_counter(nic, name, value) || preset_field(nic, name, value);
}

static bool run_counter(struct nic *nic, int argc, char **argv, GString *out)
{
	uint64_t value;

	if (!argc || argc % 2)
		return false;

	for (int i = 0; i < argc; i += 2) {
		if (!control_number(argv[i + 1], UINT64_MAX, &value)) {
			g_string_printf(out, "'%s' is not a 64-bit number", argv[i + 1]);
			return false;
		}
		if (!preset(nic, argv[i], value)) {
			g_string_printf(out, "unknown counter '%s'", argv[i]);
			return false;
		}
	}
	return true;
}

const struct control_command stat_ctx_commands[] = {
	{ "counter", "FIELD VALUE [FIELD VALUE]...", run_counter },
	{}
};

void stat_ctx_stats(struct nic *nic, GString *out)
{
	control_stat(out, "hwrm_stat_contexts", g_hash_table_size(nic->stat_ctxs->contexts));
	control_stat(out, "flow_queries", nic->stat_ctxs->flow_queries);
	for (int received = 0; received < 2; received++) {
		for (int flow = 0; flow < FLOWS; flow++) {
			const struct flow_counter *counter = &nic->stat_ctxs->flows[received][flow];
			const char *way = received ? "rx" : "tx";

			g_string_append_printf(out, "flow_%s_%s_pkts %" PRIu64 "\n", way,
					       flow_names[flow], counter->packets);
			g_string_append_printf(out, "flow_%s_%s_bytes %" PRIu64 "\n", way,
					       flow_names[flow], counter->bytes);
		}
	}
}

static void destroy_context(gpointer data)
{
	struct stat_ctx *ctx = data;

	g_clear_handle_id(&ctx->timer, g_source_remove);
	g_free(ctx);
}

void stat_ctx_init(struct nic *nic)
{
	nic->stat_ctxs = g_new0(struct stat_ctxs, 1);
	nic->stat_ctxs->contexts = g_hash_table_new_full(NULL, NULL, NULL, destroy_context);
}

static gboolean is_asked_for_by(void *id, void *ctx, void *nic)
{
	return ((struct stat_ctx *)ctx)->nic == nic;
}

void stat_ctx_reset(struct nic *nic)
{
	if (nic->kin)
		g_hash_table_foreach_remove(nic->kin->stat_ctxs->contexts, is_asked_for_by, nic);
	g_hash_table_remove_all(nic->stat_ctxs->contexts);
	memset(nic->stat_ctxs->flows, 0, sizeof(nic->stat_ctxs->flows));
}

void stat_ctx_free(struct nic *nic)
{
	g_hash_table_unref(nic->stat_ctxs->contexts);
	g_free(nic->stat_ctxs);
}
