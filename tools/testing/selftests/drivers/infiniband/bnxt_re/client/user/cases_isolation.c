// SPDX-License-Identifier: GPL-2.0
/* One context can't name, map or disturb what is another's, nor learn anything of the kernel's. */

#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bare.h"

#define MAX_DOORBELLS	65536

/* Objects of every kind in the far side's context. Returns a handle that is beyond them all. */
static u32 populate(struct end **rc, struct end **ud)
{
	struct page region;

	*rc = pair(.srq = srq_new(&far, 16, 2));
	*ud = pair(.ud = true);
	must(alloc_region(&far, &region));
	return region.handle + 1;
}

static void require_unknown(const struct side *stranger, u32 handle)
{
	struct ib_uverbs_modify_qp stop = {
		.qp_handle = handle, .attr_mask = IBV_QP_STATE, .qp_state = IBV_QPS_ERR,
	};
	struct page page;

	require(bare_destroy(stranger, BARE_CQ, handle) &&
		bare_destroy(stranger, BARE_QP, handle) &&
		bare_destroy(stranger, BARE_SRQ, handle) &&
		execute_write(stranger, IB_USER_VERBS_CMD_DEREG_MR, &handle, 4, NULL, 0) &&
		execute_write(stranger, IB_USER_VERBS_CMD_DESTROY_AH, &handle, 4, NULL, 0) &&
		execute_write(stranger, IB_USER_VERBS_CMD_MODIFY_QP, &stop, sizeof(stop),
			      NULL, 0) &&
		bare_resize(stranger, handle, 200, bare.ring, sizeof(u64)) &&
		free_page(stranger, handle) && free_region(stranger, handle) &&
		toggle_by_handle(stranger, BNXT_RE_TOGGLE_MEM_CQ_HANDLE, handle, &page) &&
		toggle_by_handle(stranger, BNXT_RE_TOGGLE_MEM_SRQ_HANDLE, handle, &page),
		"another context could use handle %u", handle);
}

static void test_foreign_ids(void)
{
	struct side *stranger = bare_context(&far);
	u32 handle, handles, cq, srq;
	struct end *rc, *ud;
	struct page page;

	bare_init();
	must(bare_create(BARE_CQ, ASK(), &cq));
	require(toggle_by_id(stranger, BNXT_RE_CQ_TOGGLE_MEM, bare.reply[0], &page),
		"got the page of another context's CQ");
	must(bare_create(BARE_SRQ, ASK(), &srq));
	require(toggle_by_id(stranger, BNXT_RE_SRQ_TOGGLE_MEM, bare.reply[0], &page),
		"got the page of another context's SRQ");

	handles = populate(&rc, &ud);
	take_census();
	for (handle = 0; handle < handles; handle++)
		require_unknown(stranger, handle);
	require_census("another context's handles", false);
	transfer_mix(rc, 11, 100);
	transfer_mix(ud, 11, 100);
	must(bare_destroy(&far, BARE_SRQ, srq));
	must(bare_destroy(&far, BARE_CQ, cq));
}

static int try_map(const struct side *side, u64 offset, size_t size, int prot, int flags)
{
	void *page = mmap(NULL, size, prot, flags, command_fd(side), offset);

	return page == MAP_FAILED ? -errno : munmap(page, size);
}

static void require_no_page(const struct side *side, u64 offset)
{
	require(try_map(side, offset, PAGE, PROT_READ, MAP_SHARED) &&
		try_map(side, offset, PAGE, PROT_WRITE, MAP_SHARED),
		"offset %#llx could be mapped", offset);
}

static void test_foreign_offsets(void)
{
	struct side *stranger = bare_context(&far);
	struct page region;
	struct end *rc, *ud;
	u64 offset;

	populate(&rc, &ud);
	must(alloc_region(&far, &region));
	take_census();
	/* Offset 0 is a page of its own in each context. */
	for (offset = PAGE; offset <= region.offset; offset += PAGE)
		require_no_page(stranger, offset);
	require_no_page(bare_file(&far), 0);
	require_no_page(&far, region.offset + PAGE);
	require_no_page(&far, (1ULL << 32) * PAGE);
	require_no_page(&far, INT64_MAX - 2 * PAGE + 1);
	require_no_page(&far, -(u64)PAGE);

	/* The neighbours of a doorbell page are other processes'. */
	refused(try_map(&far, region.offset, 2 * PAGE, PROT_WRITE, MAP_SHARED), -EINVAL);
	refused(try_map(&far, 0, 2 * PAGE, PROT_READ, MAP_SHARED), -EINVAL);
	refused(try_map(&far, region.offset, PAGE, PROT_WRITE, MAP_PRIVATE), -EINVAL);
	require(mremap(map_page(&far, &region, PROT_WRITE), PAGE, 2 * PAGE, MREMAP_MAYMOVE) ==
		MAP_FAILED, "a doorbell mapping grew");
}

static void require_zeros(const u32 *words, int from, int to, const char *page)
{
	for (; from < to; from++)
		require(!words[from], "word %d of the %s page is %#x", from, page, words[from]);
}

static bool has_pacing(void)
{
	return replies.context.comp_mask & BNXT_RE_UCNTX_CMASK_DBR_PACING_ENABLED;
}

static void test_pages_zeroed(void)
{
	const int words = PAGE / sizeof(u32), ah_id = BNXT_RE_AVID_OFFT / sizeof(u32);
	const struct page first = { .length = PAGE };
	u32 *own = map_page(&far, &first, PROT_READ), *other;
	struct side *stranger;
	struct page page;
	struct end *end;
	int i;

	stock_cannot("it is not known to survive this");
	/* A page that was just freed is the likeliest to be given out next. */
	for (i = 0; i < 8; i++) {
		stranger = bare_context(&far);
		other = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, command_fd(stranger), 0);
		require(other != MAP_FAILED, "cannot map the shared page: %m");
		require_zeros(other, 0, words, "shared");
		memset(other, 0xff, PAGE);
		munmap(other, PAGE);
		release(stranger);
	}
	other = map_page(bare_context(&far), &first, PROT_READ);
	end = pair(.ud = true);
	require_zeros(own, 0, ah_id, "shared");
	require_zeros(own, ah_id + 1, words, "shared");
	require_zeros(other, 0, words, "other context's shared");

	if (has_pacing()) {
		must(alloc_page(&far, BNXT_RE_ALLOC_DBR_PAGE, &page));
		require_zeros(map_page(&far, &page, PROT_READ), PACING_DEAD, words, "pacing");
	}
	if (far.chip == CHIP_P7) {
		must(toggle_by_handle(&far, BNXT_RE_TOGGLE_MEM_CQ_HANDLE,
				      end->peer->recv_cq->cq->handle, &page));
		require_zeros(map_page(&far, &page, PROT_READ), 0, words, "toggle");
	}
}

/* The kernel does the writing, so that a refusal is an error rather than a signal. */
static void require_unwritable(void *page)
{
	int zeros = open("/dev/zero", O_RDONLY), memory = open("/proc/self/mem", O_WRONLY);
	u32 word = 0, handle;

	require(zeros >= 0 && memory >= 0, "cannot open a file: %m");
	require(mprotect(page, PAGE, READ_WRITE), "the page was made writable");
	require(read(zeros, page + PAGE - sizeof(word), sizeof(word)) < 0, "the page was written");
	require(pwrite(memory, &word, sizeof(word), (uintptr_t)page + PAGE - sizeof(word)) < 0,
		"a debugger could write the page");
	require(!ibv_reg_mr(far.pd, page, PAGE, FULL_ACCESS), "the page became a writable region");
	require(bare_create(BARE_CQ, ASK(.depth = 1, .ring = (uintptr_t)page), &handle),
		"the page became a ring");
	close(memory);
	close(zeros);
}

static void check_read_only(const struct page *page)
{
	require_eq(try_map(&far, page->offset, PAGE, READ_WRITE, MAP_SHARED), -EPERM);
	require(try_map(&far, page->offset, PAGE, PROT_READ, MAP_PRIVATE), "got a private copy");
	require_unwritable(map_page(&far, page, PROT_READ));
}

static void test_read_only_pages(void)
{
	struct page page;

	if (!has_pacing())
		need_toggles();
	bare_init();
	if (has_pacing()) {
		must(alloc_page(&far, BNXT_RE_ALLOC_DBR_PAGE, &page));
		check_read_only(&page);
		/* The provider asks to write the registers, and is given only the right to read. */
		must(alloc_page(&far, BNXT_RE_ALLOC_DBR_BAR_PAGE, &page));
		require_unwritable(map_page(&far, &page, PROT_WRITE));
	}
	if (far.chip == CHIP_P7) {
		must(toggle_by_handle(&far, BNXT_RE_TOGGLE_MEM_CQ_HANDLE, bare.cq, &page));
		check_read_only(&page);
	}
}

static void check_toggle_after_destroy(enum bare_kind kind, u64 type)
{
	struct page page, again;
	u32 handle, id;

	must(bare_create(kind, ASK(), &handle));
	id = bare.reply[0];
	must(toggle_by_id(&far, type, id, &page));
	must(bare_destroy(&far, kind, handle));
	require_no_page(&far, page.offset);
	require(toggle_by_id(&far, type, id, &again), "got the page of a queue that is gone");

	/* The page has gone with its queue, whether or not the provider releases it. */
	must(alloc_region(&far, &again));
	require_eq(again.offset, page.offset);
	must(free_region(&far, again.handle));
	must(release_toggle(&far, page.handle));
}

static void test_map_after_destroy(void)
{
	struct side *side = bare_context(&far);
	struct page page;
	u64 type;

	bare_init();
	take_census();
	must(alloc_region(side, &page));
	must(try_map(side, page.offset, PAGE, PROT_WRITE, MAP_SHARED));
	must(free_region(side, page.handle));
	require_no_page(side, page.offset);
	for (type = 0; type <= BNXT_RE_ALLOC_DBR_PAGE; type++) {
		if (alloc_page(side, type, &page) == -EOPNOTSUPP)
			continue;
		must(try_map(side, page.offset, PAGE, PROT_READ, MAP_SHARED));
		must(free_page(side, page.handle));
		require_no_page(side, page.offset);
		require(free_page(side, page.handle), "a page was freed twice");
		/* There is one push page at a time, not one for ever. */
		must(alloc_page(side, type, &page));
		must(free_page(side, page.handle));
	}
	if (far.chip == CHIP_P7) {
		check_toggle_after_destroy(BARE_CQ, BNXT_RE_CQ_TOGGLE_MEM);
		check_toggle_after_destroy(BARE_SRQ, BNXT_RE_SRQ_TOGGLE_MEM);
	}
	require_census("pages that were destroyed", true);
}

/* No page is given out twice, the kernel's never, and running out harms nobody who has one. */
static void test_all_doorbells(void)
{
	struct side *hoarder = bare_context(&far), *late;
	bool *taken = zalloc(MAX_DOORBELLS);
	struct bnxt_re_pd_resp pd;
	struct end *end = pair();
	struct page region;
	u32 handle;
	int err;

	stock_cannot("it is not known to survive this");
	taken[0] = true;
	taken[default_dpi(&far)] = true;
	while (!(err = alloc_region(hoarder, &region))) {
		require(region.dpi < MAX_DOORBELLS && !taken[region.dpi], "got page %u",
			region.dpi);
		taken[region.dpi] = true;
	}
	require_eq(err, -ENOMEM);

	late = bare_context(&far);
	require_eq(alloc_bare_pd(late, &pd, &handle), -ENOMEM);
	transfer_mix(pair(), 11, 100);
	transfer_mix(end, 11, 100);
	release(hoarder);
	must(alloc_bare_pd(late, &pd, &handle));
	require(taken[pd.dpi] && pd.dpi != default_dpi(&far), "got page %u", pd.dpi);
}

/* From now on, only so many more bytes can be pinned. The case has the process to itself. */
static void limit_pinning(size_t bytes)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];
	rlim_t limit = pinned_kib() * KIB + bytes;

	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ limit, limit }));
	must(syscall(SYS_capget, &header, caps));
	caps[CAP_TO_INDEX(CAP_IPC_LOCK)].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
	must(syscall(SYS_capset, &header, caps));
}

/* A process can claim to have seen the cut-off entry, so the last ring stays pinned. No more do. */
static void test_resize_keeps_rings(void)
{
	const int depth = 2 * PAGE / 32 - 1, ring_kib = 2 * PAGE / KIB;
	struct cq *cq;
	s64 before;
	u32 handle;

	bare_init();
	take_census();
	before = pinned_kib();
	must(bare_create(BARE_CQ, ASK(.depth = depth), &handle));
	must(bare_resize(&far, handle, depth, bare.ring + MIB, sizeof(u64)));
	require_eq(bare_poll(&far, handle), 0);
	require_eq(pinned_kib() - before, 2 * ring_kib);
	must(bare_destroy(&far, BARE_CQ, handle));
	require_census("a resized CQ", true);

	/* The provider doubles each depth. */
	cq = cq_new(&far, depth / 2, 0);
	must(ibv_resize_cq(cq->cq, depth / 2 - 1));
	must(ibv_resize_cq(cq->cq, depth / 2 - 2));
	require_eq(pinned_kib() - before, 2 * ring_kib);
	release(cq);
	require_eq(pinned_kib(), before);
}

/* Rings count against the limit on locked memory. */
static void test_locked_memory(void)
{
	bare_init();
	limit_pinning(PAGE);
	take_census();
	refused(bare_create(BARE_CQ, ASK(), &(u32){ 0 }), -ENOMEM);
	refused(bare_create(BARE_QP, ASK(), &(u32){ 0 }), -ENOMEM);
	refused(bare_create(BARE_SRQ, ASK(), &(u32){ 0 }), -ENOMEM);
	refused(bare_resize(&far, bare.cq, 200, bare.ring, sizeof(u64)), -ENOMEM);
}

static void churn(void)
{
	struct ibv_context *context = ibv_open_device(far.pd->context->device);
	struct ibv_cq *cq;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!context || !ibv_alloc_pd(context))
		_exit(KSFT_FAIL);
	while ((cq = ibv_create_cq(context, 4, NULL, NULL, 0)) && !ibv_req_notify_cq(cq, 0) &&
	       !ibv_destroy_cq(cq))
		;
	_exit(KSFT_FAIL);
}

static void stop_churn(void *child)
{
	int status;

	kill(*(pid_t *)child, SIGKILL);
	waitpid(*(pid_t *)child, &status, 0);
	require(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "the other process failed");
}

/* No wake-up is lost while another process makes, arms and destroys CQs on the same vector. */
static void test_notify_beside_process(void)
{
	struct ibv_srq_attr limit = { .srq_limit = 2 };
	pid_t *child = zalloc(sizeof(*child));
	struct batch *batch;
	struct ibv_srq *srq;
	struct end *end;
	struct cq *cq;
	int round;

	stock_cannot("destroying a CQ can swallow the notifications of others");
	*child = fork();
	require(*child >= 0, "cannot fork: %m");
	if (!*child)
		churn();
	defer(stop_churn, child);
	srq = srq_new(&far, 16, 1);
	end = pair(.srq = srq);
	cq = end->peer->recv_cq;

	for (round = 1; round <= MAX_EVENTS - 4; round++) {
		batch = batch_of(end, IB_WR_SEND, 10, 4);
		batch_post_receives(batch);
		must(ibv_modify_srq(srq, &limit, IBV_SRQ_LIMIT));
		must(ibv_req_notify_cq(cq->cq, 0));
		batch_post_sends(batch);
		wait_for(cq_notifications(cq) == round, "notification %d was lost", round);
		wait_for(count_events(&far, IB_EVENT_SRQ_LIMIT_REACHED, srq) == round,
			 "limit event %d was lost", round);
		batch_finish(batch);
	}
}

/* Returns the page that a new context gets, and gives it back. */
static u32 next_doorbell(void)
{
	struct side *side = bare_context(&far);
	u32 dpi = default_dpi(side);

	release(side);
	return dpi;
}

/* Makes a queue in a context of its own, and closes that while firmware refuses the destroy. */
static void leave_queue(enum bare_kind kind, const char *opcode)
{
	struct ibv_pd *own_pd = far.pd;
	struct side *side = bare_context(&far);
	u32 handle, dpi = default_dpi(side);
	struct bnxt_re_pd_resp pd;
	struct page region;

	must(alloc_bare_pd(side, &pd, &side->pd->handle));
	far.pd = side->pd;
	if (kind == BARE_QP) {
		must(bare_create(BARE_CQ, ASK(), &bare.cq));
		must(alloc_region(side, &region));
		dpi = region.dpi;
	}
	must(bare_create(kind, ASK(.ring = bare.ring + MIB,
				   .region = kind == BARE_QP ? &region.handle : NULL), &handle));
	far.pd = own_pd;
	shell("nicctl %s cmd %s fail times %d", far.job->device, opcode, ALWAYS);
	release(side);
	require(next_doorbell() > dpi, "page %u is free although %s failed", dpi, opcode);
}

/* The next owner of the page could ring for the queue that is left. */
static void test_leftover_doorbells(void)
{
	u32 dpi;

	need_model();
	bare_init();
	dpi = next_doorbell();
	require_eq(next_doorbell(), dpi);
	leave_queue(BARE_CQ, "DESTROY_CQ");
	leave_queue(BARE_SRQ, "DESTROY_SRQ");
	leave_queue(BARE_QP, "DESTROY_QP");
	shell("nicctl %s clear", far.job->device);
	wait_for(next_doorbell() == dpi, "page %u did not come back", dpi);
}

/* A device that is registered anew has another inode in sysfs. Returns 0 while there is none. */
static ino_t device_inode(const struct side *side)
{
	struct stat status;
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s", side->job->device);
	return stat(path, &status) ? 0 : status.st_ino;
}

/* $DISTURB takes the near device away. The provider must not wait for its FIFO to drain. */
static void test_pages_after_removal(void)
{
	ino_t inode = device_inode(&near);
	const u32 *pacing, *registers;
	struct page page;
	u32 *doorbell;

	stock_cannot("it is not known to survive this");
	if (!has_pacing())
		skip("the device offers no doorbell pacing");
	must(alloc_page(&near, BNXT_RE_ALLOC_DBR_PAGE, &page));
	pacing = map_page(&near, &page, PROT_READ);
	must(alloc_page(&near, BNXT_RE_ALLOC_DBR_BAR_PAGE, &page));
	registers = map_page(&near, &page, PROT_WRITE);
	must(alloc_region(&near, &page));
	doorbell = map_page(&near, &page, READ_WRITE);

	near.dead = true;
	shell("eval \"${DISTURB:?}\"");
	wait_for(device_inode(&near) && device_inode(&near) != inode, "the device did not return");
	require_eq(alloc_region(&near, &page), -EIO);
	require_eq(fifo_occupancy(pacing, registers), 0);
	/* Where the doorbells were, there is now plain memory. */
	__atomic_store_n(doorbell, 0x5a5a5a5a, __ATOMIC_RELAXED);
	require_eq(__atomic_load_n(doorbell, __ATOMIC_RELAXED), 0x5a5a5a5a);
	require_no_page(&near, 0);
}

const struct test_case isolation_cases[] = {
	BY_NAME(foreign_ids),
	BY_NAME(foreign_offsets),
	BY_NAME(pages_zeroed),
	BY_NAME(read_only_pages),
	BY_NAME(map_after_destroy),
	BY_NAME(all_doorbells),
	BY_NAME(resize_keeps_rings),
	BY_NAME(locked_memory),
	BY_NAME(notify_beside_process),
	BY_NAME(leftover_doorbells),
	BY_NAME(pages_after_removal),
	{}
};
