# SPDX-License-Identifier: GPL-2.0
"""Each allocation that the driver makes fails in turn, by the kernel's fault injection."""

from functools import cache, partial
from itertools import count
from os.path import exists

from lib.py import bench
from lib.py.adapter import near, need_model
from lib.py.ksft import check, defer, need, note, run_tests, wait_until
from lib.py.system import read, write
from lib.py.workloads import Workload, client, error_of, kernel_verbs, start, user_verbs

SLAB, PAGES = "/sys/kernel/debug/failslab", "/sys/kernel/debug/fail_page_alloc"
# How many calls below the driver's own code an allocation may be and still count. This reaches
# through the DMA API as far as the IOMMU's list of pages.
DEPTH = 7


@cache
def symbols() -> bytes:
    with open("/proc/kallsyms", "rb") as file:
        text = file.read()
    return text[text.rindex(b"\n", 0, text.index(b"\t[")):]


def code_of(module: str) -> tuple[int, int]:
    """Return the bounds of a module's code, with room for its last function."""
    suffix = f"\t[{module}]".encode()
    lines = [line.split() for line in symbols().splitlines() if line.endswith(suffix)]
    starts = [int(words[0], 16) for words in lines if words[1] in (b"t", b"T")]
    return min(starts), max(starts) + 512


@cache
def dma_allocator() -> tuple[int, int]:
    """Return the bounds of dma_alloc_attrs()."""
    with open("/proc/kallsyms", "rb") as file:
        found = next(line for line in file if line.endswith(b" dma_alloc_attrs\n"))
        first = int(found.split()[0], 16)
        return first, next(end for line in file if (end := int(line.split()[0], 16)) > first)


def aim(allocator: str, spare_core: bool) -> None:
    """Let only the driver's allocations fail, and none yet."""
    ours, spared = code_of("bnxt_re"), code_of("ib_core") if spare_core else (0, 0)
    # On some kernels each page of a DMA buffer is within DEPTH, and a start has about a thousand.
    # The sweep of the slabs fails those buffers already.
    if allocator == PAGES:
        spared = dma_allocator()
    knobs = {"times": 0, "verbose": 0, "ignore-gfp-wait": 0, "stacktrace-depth": DEPTH,
             "require-start": ours[0], "require-end": ours[1],
             "reject-start": spared[0], "reject-end": spared[1], "probability": 100}
    if allocator == PAGES:
        knobs |= {"min-order": 0, "ignore-gfp-highmem": 0}
    defer(lambda: write(f"{allocator}/probability", 0))
    for name, value in knobs.items():
        write(f"{allocator}/{name}", value)


def fail_nth(allocator: str, nth: int) -> None:
    # The kernel fails an allocation when its running count is a multiple of the interval. The
    # count can't be read or cleared, but it stops at a failure, and is then equal to the interval.
    counted = int(read(f"{allocator}/interval"))
    write(f"{allocator}/interval", (counted if counted > 1 else 0) + nth)
    write(f"{allocator}/times", 1)


def await_clean(work: Workload) -> None:
    """On P4 a start may leave the core's PD without the two keys of its fence."""
    if (work is start and near.chip == "p4" and near.instance() and
            read(f"{near.port}/hw_counters/active_mws") == "0"):
        wait_until(lambda: not bench.litter(missing=2))
    else:
        bench.await_clean()


def sweep(work: Workload, allocator: str, stride: int) -> list[str]:
    """Go on until the workload ends before the chosen allocation. Return each case's error."""
    def meets_failure() -> bool:
        bench.prepare(work)
        error_of(work)
        return read(f"{allocator}/times") == "0"

    # To register a device the core makes hundreds, which to the driver are all the same.
    aim(allocator, spare_core=work is start)
    errors: list[str] = []
    for nth in count(1 + bench.SEED % stride, stride):
        note(f"{work.__name__}: {allocator} number {nth}")
        bench.prepare(work)
        fail_nth(allocator, nth)
        error = error_of(work)
        if read(f"{allocator}/times") != "0":
            check(not error, f"with no failed allocation, the workload ends with: {error}")
            break
        errors.append(error)
        # The device works or is absent, and nothing is left behind or parked.
        if work is start and near.instance():
            user_verbs()
        elif work is not start and error:
            work()
        await_clean(work)
    check(errors, f"the sweep of {allocator} found nothing to try")
    # Bring the count up to the interval, for the next sweep.
    wait_until(meets_failure)
    return errors


def sweep_both(work: Workload) -> None:
    if work is kernel_verbs:
        # Its module must load before anything fails.
        client("--kernel")
    errors = sweep(work, SLAB, bench.STRIDE)
    # The only bare pages are those shared with processes: a context's, and the one for pacing.
    if work is user_verbs or work is start and near.figure("fifo_depth"):
        errors += sweep(work, PAGES, 1)
    check(any(errors) or bench.STRIDE > 1, "no failure reached the caller")
    bench.finish(len(errors))


def set_up() -> None:
    need_model()
    need(exists(f"{SLAB}/require-start") and exists(f"{PAGES}/require-start"),
         "needs fault injection with a stack filter")
    bench.set_up()


run_tests({work.__name__: partial(sweep_both, work) for work in (user_verbs, kernel_verbs, start)},
          set_up, bench.begin)
