// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the calling task's allocations from the slab, vmalloc and coherent DMA
 * allocators, whoever makes them. What the last two need for their own
 * bookkeeping adds to the bytes, but not to the calls.
 */
#include <linux/kprobes.h>
#include <trace/events/kmem.h>

#include "bench.h"

static struct task_struct *watched;
static struct allocations counted;
static int depth;

static bool is_watched(void)
{
	return in_task() && current == watched;
}

static void count(size_t bytes)
{
	if (!is_watched())
		return;
	counted.calls += !depth;
	counted.bytes += bytes;
}

static void saw_kmalloc(void *unused, unsigned long site, const void *object, size_t wanted,
			size_t bytes, gfp_t gfp, int node)
{
	count(bytes);
}

static void saw_cache_alloc(void *unused, unsigned long site, const void *object,
			    struct kmem_cache *cache, gfp_t gfp, int node)
{
	count(kmem_cache_size(cache));
}

/* A result other than 0 means that the return isn't reported. */
static int enter(size_t bytes)
{
	if (!is_watched())
		return 1;
	count(bytes);
	depth++;
	return 0;
}

static int enter_vmalloc(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return enter(PAGE_ALIGN(regs_get_kernel_argument(regs, 0)));
}

/* Without an IOMMU, this takes a power of two of pages. */
static int enter_coherent(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return enter(PAGE_SIZE << get_order(regs_get_kernel_argument(regs, 1)));
}

static int leave(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	depth--;
	return 0;
}

static struct kretprobe vmalloc_probe, coherent_probe;
static struct kretprobe *probes[] = { &vmalloc_probe, &coherent_probe };

int allocations_start(void)
{
	int err;

	vmalloc_probe = (struct kretprobe) {
		.kp.symbol_name = "__vmalloc_node_range_noprof",
		.entry_handler = enter_vmalloc,
		.handler = leave,
	};
	coherent_probe = (struct kretprobe) {
		.kp.symbol_name = "dma_alloc_attrs",
		.entry_handler = enter_coherent,
		.handler = leave,
	};
	err = register_kretprobes(probes, ARRAY_SIZE(probes));
	if (err)
		return err;
	err = register_trace_kmalloc(saw_kmalloc, NULL);
	if (err)
		goto remove_probes;
	err = register_trace_kmem_cache_alloc(saw_cache_alloc, NULL);
	if (err)
		goto remove_kmalloc;

	counted = (struct allocations) {};
	WRITE_ONCE(watched, current);
	return 0;

remove_kmalloc:
	unregister_trace_kmalloc(saw_kmalloc, NULL);
remove_probes:
	unregister_kretprobes(probes, ARRAY_SIZE(probes));
	return err;
}

struct allocations allocations_stop(void)
{
	WRITE_ONCE(watched, NULL);
	unregister_trace_kmem_cache_alloc(saw_cache_alloc, NULL);
	unregister_trace_kmalloc(saw_kmalloc, NULL);
	tracepoint_synchronize_unregister();
	unregister_kretprobes(probes, ARRAY_SIZE(probes));
	return counted;
}
