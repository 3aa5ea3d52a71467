// SPDX-License-Identifier: GPL-2.0
/* Making and unmaking memory regions and windows, by command and by WQE */
#include "command.h"
#include "memory.h"
#include "pci.h"

#define FAST_REG_MAX_PAGES	512
#define FAST_REG_PAGE_SHIFT	GENMASK(4, 0)
#define WINDOW_ACCESS		(BNXT_RE_ACCESS_REMOTE_READ | BNXT_RE_ACCESS_REMOTE_WRITE | \
				 BNXT_RE_ACCESS_REMOTE_ATOMIC)

static u32 key_value(const struct key *key)
{
	return key->object.id << 8 | key->tag;
}

static struct key *new_key(struct command *cmd, enum bnxt_re_key_type type, u32 pd)
{
	struct roce *roce = cmd->roce;
	struct key *key;

	if (!command_check_pd(cmd, pd))
		return NULL;
	key = command_create(cmd, KIND_KEY, sizeof(*key), object_pick_id(roce, KIND_KEY));
	if (!key)
		return NULL;
	key->type = type;
	key->pd = pd;
	key->tag = roce->key_tag++;
	cmd->reply.id = key_value(key);
	return key;
}

bool do_allocate_key(struct command *cmd)
{
	const struct bnxt_re_cmd_alloc_key *req = &cmd->alloc_key;
	bool consumer_owned = req->flags & BNXT_RE_KEY_CONSUMER_OWNED;
	struct key *key;

	if (!check(cmd->roce->nic, consumer_owned ?
		   req->type == BNXT_RE_KEY_PHYS_MR || req->type == BNXT_RE_KEY_WINDOW_2B :
		   req->type <= BNXT_RE_KEY_WINDOW_1, "key-type", "type %u with flags %#x",
		   req->type, req->flags))
		return false;
	key = new_key(cmd, req->type, req->pd);
	if (!key)
		return false;
	key->consumer_owned = consumer_owned;
	key->handle = req->handle;
	return true;
}

static struct key *parent_of(const struct key *window)
{
	return object_find(window->object.roce, KIND_KEY, key_index(window->parent));
}

static void make_invalid(struct key *key)
{
	if (key->valid && key_is_window(key))
		parent_of(key)->windows--;
	key->valid = false;
}

bool do_deallocate_key(struct command *cmd)
{
	struct key *key = command_object(cmd, KIND_KEY, key_index(cmd->free_key.key));

	if (!key || !check(cmd->roce->nic, key->type == cmd->free_key.type, "key-type",
			   "a key of type %u is freed as type %u", key->type, cmd->free_key.type))
		return false;
	if (key->windows)
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
	make_invalid(key);
	object_free(&key->object);
	return true;
}

static bool check_registration(struct command *cmd, const struct pages *pages)
{
	const struct bnxt_re_cmd_reg_mr *req = &cmd->reg_mr;
	struct roce *roce = cmd->roce;
	struct nic *nic = roce->nic;

	if (!check(nic, !(req->hdr.flags & BNXT_RE_REG_ALLOC_KEY) || roce->cap[SET_UNIFIED_MR],
		   "capability", "firmware can't allocate a key in REGISTER_MR") ||
	    !check(nic, !(req->hdr.flags & BNXT_RE_REG_RELAXED) ||
		   (roce->cap[SET_RELAXED_ORDERING] && pci_relaxed_ordering_enabled(nic)),
		   "capability", "relaxed ordering is off in firmware or in PCIe"))
		return false;

	if (!req->root)
		return check(nic, !(req->hdr.flags & BNXT_RE_REG_ALLOC_KEY) && !pages->levels &&
			     !req->iova && req->length == UINT64_MAX, "dma-region",
			     "without a table, a region is all of memory, under its own key; "
			     "this has %#llx bytes at %#llx, in pages of %u bits",
			     (unsigned long long)req->length, (unsigned long long)req->iova,
			     pages->page_shift);
	return req->length <= MAX_MR_BYTES &&
	       pages_check(pages, req->iova % BIT_ULL(pages->page_shift) + req->length,
			   PAGES_REGION);
}

bool do_register_mr(struct command *cmd)
{
	const struct bnxt_re_cmd_reg_mr *req = &cmd->reg_mr;
	struct roce *roce = cmd->roce;
	const struct pages pages = {
		.roce = roce,
		.what = "region",
		.root = req->root,
		.levels = FIELD_GET(BNXT_RE_REG_LEVELS, req->shape),
		.page_shift = FIELD_GET(BNXT_RE_REG_PAGE_SHIFT, req->shape),
		.table_shift = req->table_shift,
	};
	struct key *key;

	if (!check_registration(cmd, &pages))
		return false;
	if (req->hdr.flags & BNXT_RE_REG_ALLOC_KEY)
		key = new_key(cmd, BNXT_RE_KEY_MR, req->key);
	else
		key = command_object(cmd, KIND_KEY, key_index(req->key));
	if (!key ||
	    !check(roce->nic, !key->valid && !key->consumer_owned &&
		   (key->type == BNXT_RE_KEY_PHYS_MR || (key->type == BNXT_RE_KEY_MR && req->root)),
		   "key-type", "key %#x of type %u can't take this region", req->key, key->type))
		return false;

	key->valid = true;
	key->access = req->access;
	key->iova = req->iova;
	key->length = req->length;
	key->pages = pages;
	cmd->reply.id = key_value(key);
	tally(roce, last_mr_levels) = pages.levels;
	tally(roce, last_mr_page_shift) = pages.page_shift;
	tally(roce, last_mr_relaxed) = !!(req->hdr.flags & BNXT_RE_REG_RELAXED);
	return true;
}

bool do_deregister_mr(struct command *cmd)
{
	struct key *key = command_object(cmd, KIND_KEY, key_index(cmd->id.id));

	if (key && key->windows)
		return command_refuse(cmd, BNXT_RE_STATUS_FAILED);
	if (key)
		make_invalid(key);
	return key;
}

static struct key *own_key(const struct domain *domain, u32 value)
{
	struct key *key = object_find(domain->roce, KIND_KEY, key_index(value));

	return key && key->pd == domain->pd ? key : NULL;
}

bool key_fast_register(const struct domain *domain, const struct bnxt_re_wqe_head *head,
		       const union bnxt_re_wqe_ext *ext)
{
	u64 length = FIELD_GET(BNXT_RE_FAST_REG_LENGTH, head->reg_length), span;
	struct key *key = own_key(domain, head->key);
	const struct pages pages = {
		.roce = domain->roce,
		.what = "fast-reg",
		.root = ext->reg.table,
		.levels = FIELD_GET(BNXT_RE_FAST_REG_LEVELS, head->reg_length),
		.page_shift = 12 + FIELD_GET(FAST_REG_PAGE_SHIFT, head->page_shift),
		.table_shift = 12 + FIELD_GET(BNXT_RE_FAST_REG_TABLE_SHIFT, head->reg_length),
	};

	if (!key || !key->consumer_owned || key_is_window(key) || key->valid)
		return false;
	span = ext->reg.iova % BIT_ULL(pages.page_shift) + length;
	if (!check(domain->roce->nic, pages.levels == 1 &&
		   head->access & BNXT_RE_ACCESS_LOCAL_WRITE &&
		   span <= (u64)FAST_REG_MAX_PAGES << pages.page_shift, "fast-reg",
		   "it needs one table level, local write and at most %d pages",
		   FAST_REG_MAX_PAGES) || (length && !pages_check(&pages, span, PAGES_REGION)))
		return false;

	key->valid = true;
	key->tag = head->key;
	key->access = head->access;
	key->iova = ext->reg.iova;
	key->length = length;
	key->pages = pages;
	return true;
}

/* One of type 1 is bound over and over, and to nothing to end that. Type 2 is invalidated first. */
static bool may_bind(const struct key *window, const struct bnxt_re_wqe_head *head, u64 length)
{
	if (head->access & ~WINDOW_ACCESS)
		return false;
	if (window->type == BNXT_RE_KEY_WINDOW_1)
		return !head->key;
	return window->type == BNXT_RE_KEY_WINDOW_2B && !window->valid && length &&
	       (head->key & ~BNXT_RE_BIND_ZERO_BASED) == BNXT_RE_BIND_TYPE_2;
}

bool key_bind(const struct domain *domain, const struct bnxt_re_wqe_head *head,
	      const union bnxt_re_wqe_ext *ext)
{
	bool writes = head->access & (BNXT_RE_ACCESS_REMOTE_WRITE | BNXT_RE_ACCESS_REMOTE_ATOMIC);
	struct key *window = own_key(domain, head->window_key);

	if (!window || !may_bind(window, head, ext->bind.length) ||
	    key_check(domain, head->parent_key, ext->bind.addr, ext->bind.length,
		      BNXT_RE_ACCESS_BIND | (writes ? BNXT_RE_ACCESS_LOCAL_WRITE : 0)))
		return false;

	make_invalid(window);
	window->valid = ext->bind.length;
	window->tag = head->window_key;
	window->access = head->access;
	window->base = ext->bind.addr;
	window->iova = head->key & BNXT_RE_BIND_ZERO_BASED ? 0 : window->base;
	window->length = ext->bind.length;
	window->parent = head->parent_key;
	window->qpn = domain->qpn;
	parent_of(window)->windows += window->valid;
	return true;
}

/*
 * Only a fast-reg region or a window of type 2 can be invalidated, and one that is free may be so
 * again. A peer reaches a window only through the QP that bound it.
 */
struct key *key_invalidate(const struct domain *domain, u32 value, bool remote)
{
	struct key *key = own_key(domain, value);

	if (!key || !key->consumer_owned || key->windows)
		return NULL;
	if (key->valid &&
	    (key_value(key) != value || (remote && key_is_window(key) && key->qpn != domain->qpn)))
		return NULL;
	make_invalid(key);
	return key;
}
