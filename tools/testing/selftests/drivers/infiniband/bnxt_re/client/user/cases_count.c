// SPDX-License-Identifier: GPL-2.0
/* As many objects as are advertised can be made. One more is refused, and leaves nothing. */

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bare.h"

/* More would take an emulated CPU too long. */
#define MOST_QUEUES	8192

static s64 gauge(const char *kind)
{
	return shell("cat /sys/class/infiniband/%s/ports/1/hw_counters/active_%s", far.job->device,
		     kind);
}

/* They all share one ring, as none is ever used. */
static void check_count(enum bare_kind kind, const char *name, int most)
{
	u32 handle, *handles;
	int i, room;

	if (most > MOST_QUEUES)
		skip("%d are too many to make", most);
	bare_init();
	room = most - gauge(name);
	handles = zalloc(room * sizeof(*handles));
	for (i = 0; i < room; i++)
		must(bare_create(kind, ASK(.depth = 1, .recv_depth = 1), &handles[i]));

	take_census();
	require_eq(bare_create(kind, ASK(), &handle), -ENOMEM);
	require_census("one too many", true);
	must(bare_destroy(&far, kind, handles[0]));
	must(bare_create(kind, ASK(), &handles[0]));
	for (i = 0; i < room; i++)
		must(bare_destroy(&far, kind, handles[i]));
}

static void test_most_qps(void)
{
	/* The relay of P4's QP1 is one of them, though no gauge shows it. */
	check_count(BARE_QP, "qps", far.attr.max_qp - (far.chip == CHIP_P4));
}

static void test_most_cqs(void)
{
	check_count(BARE_CQ, "cqs", far.attr.max_cq);
}

static void test_most_srqs(void)
{
	check_count(BARE_SRQ, "srqs", far.attr.max_srq);
}

static void test_most_pds(void)
{
	struct bnxt_re_pd_resp reply;
	int room = far.attr.max_pd - gauge("pds");
	struct side *hoarder;
	u32 handle;

	take_census();
	hoarder = bare_context(&far);
	while (room--)
		must(alloc_bare_pd(hoarder, &reply, &handle));
	require_eq(alloc_bare_pd(hoarder, &reply, &handle), -ENOMEM);
	release(hoarder);
	require_census("every PD", false);
}

static void set_privilege(bool on)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	must(syscall(SYS_capget, &header, sets));
	sets->effective &= ~CAP_TO_MASK(CAP_SYS_RESOURCE);
	sets->effective |= on ? CAP_TO_MASK(CAP_SYS_RESOURCE) : 0;
	must(syscall(SYS_capset, &header, sets));
}

static void regain_privilege(void *unused)
{
	set_privilege(true);
}

/* A user takes all that it can get, which leaves enough for the administrator. */
static void check_reserve(int (*take_one)(const struct side *hoarder))
{
	struct side *hoarder = bare_context(&far);
	int err;

	defer(regain_privilege, NULL);
	set_privilege(false);
	do
		err = take_one(hoarder);
	while (!err);
	require_eq(err, -ENOMEM);
	set_privilege(true);
	for (int i = 0; i < 4; i++)
		must(take_one(hoarder));
}

static int take_doorbell_page(const struct side *hoarder)
{
	struct page page;

	return alloc_region(hoarder, &page);
}

static int take_pd(const struct side *hoarder)
{
	struct bnxt_re_pd_resp reply;
	u32 handle;

	return alloc_bare_pd(hoarder, &reply, &handle);
}

static void give_srq_back(void *handle)
{
	must(bare_destroy(&far, BARE_SRQ, *(u32 *)handle));
}

static int take_srq(const struct side *unused)
{
	u32 *handle = zalloc(sizeof(*handle));
	int err = bare_create(BARE_SRQ, ASK(.depth = 1), handle);

	if (!err)
		defer(give_srq_back, handle);
	return err;
}

static void test_reserved_pages(void)
{
	check_reserve(take_doorbell_page);
}

static void test_reserved_pds(void)
{
	check_reserve(take_pd);
}

static void test_reserved_srqs(void)
{
	if (far.attr.max_srq > MOST_QUEUES / 2)
		skip("%d are too many to make", far.attr.max_srq);
	bare_init();
	check_reserve(take_srq);
}

const struct test_case count_cases[] = {
	BY_NAME(most_qps),
	BY_NAME(most_cqs),
	BY_NAME(most_srqs),
	BY_NAME(most_pds),
	BY_NAME(reserved_pages),
	BY_NAME(reserved_pds),
	BY_NAME(reserved_srqs),
	{}
};
