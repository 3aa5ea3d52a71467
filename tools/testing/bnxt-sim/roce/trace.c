// SPDX-License-Identifier: GPL-2.0
/* Names for objects and addresses in the trace, and its lines for WQEs */
#include <arpa/inet.h>

#include "ring.h"
#include "trace.h"
#include "wire.h"

/* Requests name the other adapter's QPs and keys, so the trace knows both adapters. */
static struct names {
	struct roce *roce;
	GHashTable *by_id[KIND_PD + 1];
	unsigned int count[KIND_PD + 1];
} adapters[NIC_MAX];

void trace_attach(struct roce *roce)
{
	struct names *names = &adapters[roce->nic->index];

	names->roce = roce;
	for (size_t kind = 0; kind < G_N_ELEMENTS(names->by_id); kind++)
		names->by_id[kind] = g_hash_table_new(NULL, NULL);
}

void trace_detach(struct roce *roce)
{
	struct names *names = &adapters[roce->nic->index];

	for (size_t kind = 0; kind < G_N_ELEMENTS(names->by_id); kind++)
		g_hash_table_destroy(names->by_id[kind]);
	*names = (struct names) {};
}

void trace_forget(const struct object *object)
{
	g_hash_table_remove(adapters[object->roce->nic->index].by_id[object->kind],
			    GUINT_TO_POINTER(object->id));
}

const char *trace_name(struct roce *roce, enum kind kind, u32 id)
{
	struct names *names = &adapters[roce->nic->index];
	const void *object = kind < KINDS ? object_find(roce, kind, id) : NULL;
	char text[INET6_ADDRSTRLEN];
	const char *name;

	if (kind == KIND_NQ ? !ring_is_notifier(roce->nic, id) : kind < KINDS && !object)
		return "unknown";
	if (kind == KIND_QP && id == GSI_QPN)
		return "gsi";
	if (kind == KIND_GID)
		return g_intern_string(inet_ntop(AF_INET6, ((const struct gid *)object)->value,
						 text, sizeof(text)));
	if (kind == KIND_NQ) {
		g_snprintf(text, sizeof(text), "vector%u", ring_vector(roce->nic, id));
		return g_intern_string(text);
	}

	name = g_hash_table_lookup(names->by_id[kind], GUINT_TO_POINTER(id));
	if (!name) {
		g_snprintf(text, sizeof(text), "%s%c%u", kind_name(kind), 'A' + roce->nic->index,
			   ++names->count[kind]);
		name = g_intern_string(text);
		g_hash_table_insert(names->by_id[kind], GUINT_TO_POINTER(id), (void *)name);
	}
	return name;
}

/* The other adapter if it has such an object, else this one, which may be talking to itself */
static struct roce *remote_owner(struct roce *roce, enum kind kind, u32 id)
{
	struct roce *other = adapters[roce->nic->index != 1].roce;

	return other && object_find(other, kind, id) ? other : roce;
}

const char *trace_remote_name(struct roce *roce, enum kind kind, u32 id)
{
	return trace_name(remote_owner(roce, kind, id), kind, id);
}

bool trace_mark_control(struct nic *nic, int argc, char **argv, GString *out)
{
	g_autofree char *text = g_strjoinv(" ", argv);

	if (!argc)
		return false;
	for (struct names *names = adapters; names < adapters + NIC_MAX; names++) {
		for (size_t kind = 0; names->roce && kind < G_N_ELEMENTS(names->by_id); kind++) {
			g_hash_table_remove_all(names->by_id[kind]);
			names->count[kind] = 0;
		}
	}
	trace(nic, "mark %s", text);
	return true;
}

void trace_bytes(GString *line, const void *data, size_t len)
{
	for (size_t i = 0; i < len; i++)
		g_string_append_printf(line, "%02x", ((const u8 *)data)[i]);
}

/* An address is given from the start of its region, and a physical one not at all. */
static void append_address(GString *line, struct roce *roce, u32 value, u64 addr)
{
	const struct key *key = object_find(roce, KIND_KEY, key_index(value));

	if (value == BNXT_RE_RESERVED_LKEY)
		g_string_append(line, "physical");
	else
		g_string_append(line, trace_name(roce, KIND_KEY, key_index(value)));
	if (key && key->valid && key->pages.root)
		g_string_append_printf(line, "%+" PRId64, (int64_t)(addr - key->iova));
}

static void append_sgl(GString *line, struct roce *roce, const struct sgl *sgl)
{
	for (unsigned int i = 0; i < sgl->count; i++) {
		g_string_append_printf(line, " sge%u=%u", i, sgl->sge[i].length);
		if (!sgl->sge[i].length)
			continue;
		g_string_append_c(line, '@');
		append_address(line, roce, sgl->sge[i].key, sgl->sge[i].addr);
	}
}

static void append_remote(GString *line, struct roce *roce, u32 key, u64 addr)
{
	g_string_append(line, " remote=");
	append_address(line, remote_owner(roce, KIND_KEY, key_index(key)), key, addr);
}

static void append_local_operation(GString *line, struct roce *roce, const struct wqe *wqe)
{
	const struct bnxt_re_wqe_head *head = &wqe->head;

	g_string_append_printf(line, " access=%#x page_shift=%#x", head->access, head->page_shift);
	if (head->type == BNXT_RE_WQE_BIND) {
		g_string_append_printf(line, " window=%s length=%llu parent=",
				       trace_name(roce, KIND_KEY, key_index(head->window_key)),
				       wqe->ext.bind.length);
		append_address(line, roce, head->parent_key, wqe->ext.bind.addr);
		return;
	}
	g_string_append_printf(line, " key=%s shape=%#llx iova=page+%#llx",
			       trace_name(roce, KIND_KEY, key_index(head->key)), head->reg_length,
			       wqe->ext.reg.iova % NIC_PAGE_SIZE);
}

static void append_hex(GString *line, const char *name, const void *data, size_t len)
{
	g_string_append_printf(line, " %s=", name);
	trace_bytes(line, data, len);
}

static void append_route(GString *line, const struct route *route)
{
	append_hex(line, "dmac", route->dmac, ETH_ALEN);
	append_hex(line, "smac", route->smac, ETH_ALEN);
	append_hex(line, "dgid", route->dgid, GID_BYTES);
	append_hex(line, "sgid", route->sgid, GID_BYTES);
	if (route->tagged)
		g_string_append_printf(line, " vlan_tci=%#x", route->vlan_tci);
	g_string_append_printf(line, " network=%d tos=%#x hop_limit=%u flow_label=%#x udp_port=%u",
			       route->network, route->tos, route->hop_limit, route->flow_label,
			       route->udp_port);
}

/* What an address handle says on other chips, the driver writes into the frame for P4's QP1. */
static void append_headers(GString *line, struct qp *qp, const struct wqe *wqe)
{
	size_t len = (size_t)wqe->length + ICRC_BYTES;
	u8 frame[WIRE_MAX_FRAME];
	struct packet packet;

	if (len < ETH_HLEN || len > sizeof(frame) || !sq_payload(qp, wqe, 0, frame, wqe->length) ||
	    !packet_seal(frame, len) || !packet_parse(&packet, frame, len))
		return;
	append_route(line, &packet.route);
	g_string_append_printf(line, " solicited=%d pkey=%#x dest=%u psn=%#x qkey=%#x source=%u",
			       packet.solicited, packet.pkey, packet.dest_qp, packet.psn,
			       packet.qkey, packet.src_qp);
}

/* Only the fields that a WQE's type has: the provider leaves the others as it found them. */
static void append_request(GString *line, struct qp *qp, const struct wqe *wqe)
{
	const struct bnxt_re_wqe_head *head = &wqe->head;
	struct roce *roce = qp->object.roce;

	g_string_append_printf(line, " size=%u", head->slots);
	if (wqe->op == OP_CMP_SWAP || wqe->op == OP_FETCH_ADD) {
		append_remote(line, roce, head->key, head->atomic_addr);
		g_string_append_printf(line, " swap=%#llx", wqe->ext.atomic.swap);
		if (wqe->op == OP_CMP_SWAP || qp_is_kernel(qp))
			g_string_append_printf(line, " compare=%#llx", wqe->ext.atomic.compare);
	} else {
		g_string_append_printf(line, " length=%u", head->length);
	}

	if (wqe->op == OP_WRITE || wqe->op == OP_READ)
		append_remote(line, roce, wqe->ext.rdma.key, wqe->ext.rdma.addr);
	if (head->type == BNXT_RE_WQE_SEND_IMM || head->type == BNXT_RE_WQE_WRITE_IMM ||
	    qp_is_raw(qp))
		g_string_append_printf(line, " immediate=%#x", head->key);
	if (head->type == BNXT_RE_WQE_SEND_INV)
		g_string_append_printf(line, " invalidate=%s",
				       trace_remote_name(roce, KIND_KEY, key_index(head->key)));
	if (qp->type == BNXT_RE_QP_UD || qp->type == BNXT_RE_QP_GSI) {
		g_string_append_printf(line, " qkey=%#x ah=%s", head->qkey,
				       trace_name(roce, KIND_AH, wqe->ext.ud.ah));
		g_string_append_printf(line, " dest=%s",
				       trace_remote_name(roce, KIND_QP, wqe->ext.ud.qpn));
	}
	if (qp->type == BNXT_RE_QP_RAW_GSI && !wqe->flaw)
		append_headers(line, qp, wqe);

	if (!(head->flags & BNXT_RE_WQE_INLINE))
		append_sgl(line, roce, &wqe->sgl);
	else if (!wqe->flaw)
		append_hex(line, "inline", wqe->sgl.sge, wqe->length);
}

void trace_send_wqe(struct qp *qp, const struct wqe *wqe)
{
	struct roce *roce = qp->object.roce;
	GString *line;

	if (!tracing())
		return;
	line = g_string_new(NULL);
	g_string_printf(line, "send %#x queue=%s slot=%u flags=%#x", wqe->head.type,
			trace_name(roce, KIND_QP, qp->object.id), wqe->slot, wqe->head.flags);
	if (wqe->op)
		append_request(line, qp, wqe);
	else if (!wqe->flaw)
		append_local_operation(line, roce, wqe);
	trace(roce->nic, "%s", line->str);
	g_string_free(line, TRUE);
}

void trace_receive_wqe(const struct object *queue, u32 index, const struct receive *receive)
{
	GString *line;

	if (!tracing())
		return;
	line = g_string_new(NULL);
	g_string_printf(line, "receive %s queue=%s index=%u tag=%u",
			queue->kind == KIND_SRQ ? "srq" : "rq",
			trace_name(queue->roce, queue->kind, queue->id), index, receive->tag);
	append_sgl(line, queue->roce, &receive->sgl);
	trace(queue->roce->nic, "%s", line->str);
	g_string_free(line, TRUE);
}
