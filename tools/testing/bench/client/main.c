// SPDX-License-Identifier: GPL-2.0
/* Reading a file of debugfs's bnxt_re_bench/ runs that case, and gives "name value" lines. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sort.h>
#include <rdma/ib_cache.h>

#include "bench.h"

#define NEIGHBOURS	8

static char *device = "bnxt_re0";
module_param(device, charp, 0444);
MODULE_PARM_DESC(device, "The RDMA device");

static int gid_index;
module_param(gid_index, int, 0444);
MODULE_PARM_DESC(gid_index, "The index of a RoCEv2 GID of the device");

struct bench_case {
	const char *name;
	int (*run)(struct bench *bench);
};

static struct bench_case cases[] = {
	{ "verbs", run_verbs },
	{ "qp", run_qp_life },
	{ "cq", run_cq_life },
	{ "mr_4k", run_mr_4k_life },
	{ "mr_2m", run_mr_2m_life },
	{ "mr_1g", run_mr_1g_life },
	{ "overlap", run_overlap },
	{ "gather_few", run_gather_few },
	{ "gather_many", run_gather_many },
	{ "growth", run_growth },
};

u64 tsc_overhead;
static struct bench the_bench;
/* In an empty table of objects, each newcomer would pay for a whole tree of nodes. */
static struct link *neighbours[NEIGHBOURS];
static struct dentry *directory;
static DEFINE_MUTEX(one_at_a_time);

/* Prints a mean, to one decimal place. */
void report(struct bench *bench, const char *name, const char *suffix, u64 total, u32 count)
{
	u64 tenths = DIV_ROUND_CLOSEST(total * 10, count);

	seq_printf(bench->out, "%s%s %llu.%llu\n", name, suffix, tenths / 10, tenths % 10);
}

static int compare(const void *a, const void *b)
{
	return (*(u64 *)a > *(u64 *)b) - (*(u64 *)a < *(u64 *)b);
}

u64 median(u64 *samples, size_t count)
{
	sort(samples, count, sizeof(*samples), compare, NULL);
	return samples[count / 2];
}

static int case_show(struct seq_file *out, void *unused)
{
	const struct bench_case *which = out->private;

	guard(mutex)(&one_at_a_time);
	the_bench.out = out;
	return which->run(&the_bench);
}
DEFINE_SHOW_ATTRIBUTE(case);

static int find_path(struct bench *bench)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(bench->device, PORT, gid_index);
	int err;

	if (IS_ERR(gid))
		return PTR_ERR(gid);
	bench->path.type = RDMA_AH_ATTR_TYPE_ROCE;
	rdma_ah_set_port_num(&bench->path, PORT);
	rdma_ah_set_grh(&bench->path, (union ib_gid *)&gid->gid, 0, gid_index, 64, 0);
	err = rdma_read_gid_l2_fields(gid, NULL, bench->path.roce.dmac);
	rdma_put_gid_attr(gid);
	return err;
}

static void release(struct bench *bench)
{
	crowd_close(no_free_ptr(bench->crowd));
	for (int i = 0; i < NEIGHBOURS; i++)
		link_close(no_free_ptr(neighbours[i]));
	dma_free_coherent(bench->device->dma_device, BUFFER_SIZE, bench->buffer, bench->dma);
	ib_dealloc_pd(bench->pd);
}

static int add_device(struct ib_device *ibdev)
{
	struct bench *bench = &the_bench;
	int err;

	if (strcmp(dev_name(&ibdev->dev), device))
		return -EOPNOTSUPP;
	bench->device = ibdev;
	err = find_path(bench);
	if (err)
		return err;
	bench->pd = ib_alloc_pd(ibdev, IB_PD_UNSAFE_GLOBAL_RKEY);
	if (IS_ERR(bench->pd))
		return PTR_ERR(bench->pd);
	bench->buffer = dma_alloc_coherent(ibdev->dma_device, BUFFER_SIZE, &bench->dma, GFP_KERNEL);
	if (!bench->buffer) {
		ib_dealloc_pd(bench->pd);
		return -ENOMEM;
	}

	for (int i = 0; !err && i < NEIGHBOURS; i++) {
		neighbours[i] = link_open(bench, LINK_UD);
		err = PTR_ERR_OR_ZERO(neighbours[i]);
	}
	if (err) {
		release(bench);
		return err;
	}

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (int i = 0; i < ARRAY_SIZE(cases); i++)
		debugfs_create_file(cases[i].name, 0400, directory, &cases[i], &case_fops);
	return 0;
}

static void remove_device(struct ib_device *ibdev, void *unused)
{
	debugfs_remove(directory);
	release(&the_bench);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init bench_init(void)
{
	struct tally nothing = {};

	COUNT(&nothing, 0);
	tsc_overhead = nothing.instructions;
	return ib_register_client(&client);
}

static void __exit bench_exit(void)
{
	ib_unregister_client(&client);
}

module_init(bench_init);
module_exit(bench_exit);
MODULE_DESCRIPTION("Counts the cost of kernel verbs");
MODULE_LICENSE("GPL");
