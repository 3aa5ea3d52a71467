// SPDX-License-Identifier: GPL-2.0
/* The methods of the driver's own ioctl objects. Each returns 0 or a negative error number. */

#include <sys/mman.h>

#include "pages.h"

void *diverted_output;

/* The command's first attribute is the new handle, and its last an output. */
static int create(const struct side *side, union command *command, struct page *page)
{
	struct ib_uverbs_attr *attrs = command->header.attrs;
	int err;

	if (diverted_output)
		attrs[command->header.num_attrs - 1].data = (uintptr_t)diverted_output;
	err = execute(side, command);
	page->handle = attrs[0].data;
	return err;
}

static int destroy(const struct side *side, int object, int method, int attribute, u32 handle)
{
	union command command;

	command_init(&command, object, method);
	add_handle(&command, attribute, handle);
	return execute(side, &command);
}

int alloc_page(const struct side *side, u64 type, struct page *page)
{
	union command command;

	command_init(&command, BNXT_RE_OBJECT_ALLOC_PAGE, BNXT_RE_METHOD_ALLOC_PAGE);
	add_handle(&command, BNXT_RE_ALLOC_PAGE_HANDLE, 0);
	add_value(&command, BNXT_RE_ALLOC_PAGE_TYPE, type, sizeof(u64));
	add_pointer(&command, BNXT_RE_ALLOC_PAGE_MMAP_OFFSET, &page->offset, sizeof(page->offset));
	add_pointer(&command, BNXT_RE_ALLOC_PAGE_MMAP_LENGTH, &page->length, sizeof(page->length));
	add_pointer(&command, BNXT_RE_ALLOC_PAGE_DPI, &page->dpi, sizeof(page->dpi));
	return create(side, &command, page);
}

int free_page(const struct side *side, u32 handle)
{
	return destroy(side, BNXT_RE_OBJECT_ALLOC_PAGE, BNXT_RE_METHOD_DESTROY_PAGE,
		       BNXT_RE_DESTROY_PAGE_HANDLE, handle);
}

int alloc_region(const struct side *side, struct page *page)
{
	struct bnxt_re_db_region region = { .reserved = ~0U, .reserved2 = ~0ULL };
	union command command;
	int err;

	command_init(&command, BNXT_RE_OBJECT_DBR, BNXT_RE_METHOD_DBR_ALLOC);
	add_handle(&command, BNXT_RE_ALLOC_DBR_HANDLE, 0);
	add_pointer(&command, BNXT_RE_ALLOC_DBR_ATTR, &region, sizeof(region));
	add_pointer(&command, BNXT_RE_ALLOC_DBR_OFFSET, &page->offset, sizeof(page->offset));
	err = create(side, &command, page);
	require(err || job.stock || !(region.reserved | region.reserved2),
		"a region's reserved fields are not zero");
	page->dpi = region.dpi;
	page->length = PAGE;
	return err;
}

int free_region(const struct side *side, u32 handle)
{
	return destroy(side, BNXT_RE_OBJECT_DBR, BNXT_RE_METHOD_DBR_FREE, BNXT_RE_FREE_DBR_HANDLE,
		       handle);
}

u32 default_dpi(const struct side *side)
{
	struct bnxt_re_db_region region = {};
	union command command;

	command_init(&command, BNXT_RE_OBJECT_DEFAULT_DBR, BNXT_RE_METHOD_GET_DEFAULT_DBR);
	add_pointer(&command, BNXT_RE_DEFAULT_DBR_ATTR, &region, sizeof(region));
	must(execute(side, &command));
	return region.dpi;
}

void need_toggles(void)
{
	if (far.chip != CHIP_P7)
		skip("only BCM576xx has toggle pages");
}

static void toggle_init(union command *command)
{
	command_init(command, BNXT_RE_OBJECT_GET_TOGGLE_MEM, BNXT_RE_METHOD_GET_TOGGLE_MEM);
	add_handle(command, BNXT_RE_TOGGLE_MEM_HANDLE, 0);
}

static int get_toggle(const struct side *side, union command *command, struct page *page)
{
	u32 offset_in_page;

	add_pointer(command, BNXT_RE_TOGGLE_MEM_MMAP_PAGE, &page->offset, sizeof(page->offset));
	add_pointer(command, BNXT_RE_TOGGLE_MEM_MMAP_LENGTH, &page->length, sizeof(page->length));
	add_pointer(command, BNXT_RE_TOGGLE_MEM_MMAP_OFFSET, &offset_in_page, sizeof(u32));
	return create(side, command, page);
}

int toggle_by_id(const struct side *side, u64 type, u32 id, struct page *page)
{
	union command command;

	toggle_init(&command);
	add_value(&command, BNXT_RE_TOGGLE_MEM_TYPE, type, sizeof(u64));
	add_value(&command, BNXT_RE_TOGGLE_MEM_RES_ID, id, sizeof(u32));
	return get_toggle(side, &command, page);
}

/* An attribute of 0 names no queue at all. */
int toggle_by_handle(const struct side *side, int attribute, u32 handle, struct page *page)
{
	union command command;

	toggle_init(&command);
	if (attribute)
		add_handle(&command, attribute, handle);
	return get_toggle(side, &command, page);
}

int toggle_by_both(const struct side *side, u32 cq, u32 srq, struct page *page)
{
	union command command;

	toggle_init(&command);
	add_handle(&command, BNXT_RE_TOGGLE_MEM_CQ_HANDLE, cq);
	add_handle(&command, BNXT_RE_TOGGLE_MEM_SRQ_HANDLE, srq);
	return get_toggle(side, &command, page);
}

int release_toggle(const struct side *side, u32 handle)
{
	return destroy(side, BNXT_RE_OBJECT_GET_TOGGLE_MEM, BNXT_RE_METHOD_RELEASE_TOGGLE_MEM,
		       BNXT_RE_RELEASE_TOGGLE_MEM_HANDLE, handle);
}

u32 *map_page(const struct side *side, const struct page *page, int prot)
{
	return map_new(page->length, prot, MAP_SHARED, command_fd(side), page->offset);
}

/* As the provider works it out */
u32 fifo_occupancy(const u32 *pacing, const u32 *registers)
{
	u32 room = __atomic_load_n(&registers[pacing[PACING_REGISTER] % PAGE / sizeof(u32)],
				   __ATOMIC_RELAXED);

	return pacing[PACING_DEPTH] - ((room & pacing[PACING_MASK]) >> pacing[PACING_SHIFT]);
}
