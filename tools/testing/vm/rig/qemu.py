# SPDX-License-Identifier: GPL-2.0
"""QEMU's command line."""

import json
import os
import re
from argparse import Namespace
from pathlib import Path

from .host import ARCHIVE_KERNELS, DEBUG_KERNELS, TREE_KERNELS, VM
from .tree import inside, kernel_dir

# Where the run's directory is, for QEMU, its back ends and the guest.
RUN = "/rig"
MEMORY = "2G"

CPU = "max,la57=off"
# With these, the kernel and libc clear and copy memory by "rep stosb" and "rep movsb", which the
# emulator does a byte at a time. Without them, a restart of the driver costs a quarter less.
FAST_STRINGS = ("erms", "fsrm", "fsrs", "fsrc", "fzrm")

KERNEL_ARGS = [
    "console=ttyS0", "loglevel=5", "panic=-1", "oops=panic", "sysrq_always_enabled",
    "rootfstype=virtiofs", "root=root", "rw", f"init={inside(VM / 'guest/init')}",
    # These only cost time.
    "mitigations=off", "cryptomgr.notests", "audit=0",
    # Enterprise Linux 9 would wait for entropy, and can crash while it makes its own.
    "random.trust_cpu=on",
    # A busy host takes the guest's CPUs away for long stretches.
    "no_timer_check", "tsc=reliable", "watchdog_thresh=60", "rcupdate.rcu_cpu_stall_timeout=120",
]
# With all of the debug kernel's checks, mapping QP1's 512 receives is half of a device's restart.
DEBUG_ARGS = ["ib_core.recv_queue_size=64", "ib_core.send_queue_size=64"]
# 6.12's check of the DMA API warns whenever a program registers two regions in one page, whatever
# the driver. The RDMA core of later kernels is exempt.
DEBUG_LTS_ARGS = ["dma_debug=off"]


def use_kvm(args: Namespace) -> bool:
    """Tell whether this guest can run on the host's own CPU."""
    return (not args.icount and os.access("/dev/kvm", os.R_OK | os.W_OK) and
            re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text()) is not None)


def _cpus(args: Namespace) -> list[str]:
    line = ["-accel", "kvm"] if use_kvm(args) else []
    line += ["-accel", "tcg"]
    # The benchmark's counts of instructions depend on which routines the guest chooses.
    if args.icount:
        return [*line, "-cpu", CPU, "-smp", "1", "-icount", "shift=0"]
    cpu = ",".join([CPU, *(f"{feature}=off" for feature in FAST_STRINGS)])
    return [*line, "-cpu", cpu, "-smp", str(args.cpus)]


def _tsc_rate() -> list[str]:
    """Tell the guest the rate of its TSC, which is the host's.

    On a busy host its own calibration can be several times off, and its clock with it.
    """
    # On x86, BogoMIPS are twice the TSC's rate in MHz, whatever the cores are running at.
    match = re.search(r"bogomips\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text())
    return [f"tsc_early_khz={round(float(match[1]) * 500)}"] if match else []


def _function(socket: int, port: int, number: int, is_one_of_two: bool) -> list[str]:
    device = {"driver": "vfio-user-pci", "bus": f"port{port}", "addr": f"0.{number}",
              "multifunction": is_one_of_two,
              "socket": {"type": "unix", "path": f"{RUN}/nic{socket}"}}
    return ["-device", json.dumps(device)]


def _adapters(args: Namespace) -> list[str]:
    line = []
    for index in (0, 1):
        # After a bus reset Linux waits for a faster link to report in, which QEMU's never does.
        line += ["-device",
                 f"pcie-root-port,id=port{index},chassis={index + 1},x-speed=2_5,x-width=1",
                 *_function(index, index, 0, args.two_ports and not index)]
    if args.two_ports:
        line += _function(2, 0, 1, True)
    line += ["-device", "virtio-serial-pci,max_ports=2",
             "-chardev", f"socket,id=control,path={RUN}/control",
             "-device", "virtserialport,chardev=control,name=nicctl"]
    if args.soft_roce:
        line += ["-netdev", f"stream,id=peer,server=off,addr.type=unix,addr.path={RUN}/peer",
                 "-device", "virtio-net-pci,netdev=peer,romfile="]
    return line


def command(args: Namespace, interactive: bool) -> list[str]:
    """Return the command that boots a guest. A shell gets the second serial port."""
    kernel_args = KERNEL_ARGS + ([] if args.icount else _tsc_rate())
    line = ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot",
            "-M", "q35,memory-backend=ram,sata=off,smbus=off", "-m", MEMORY,
            "-object", f"memory-backend-memfd,id=ram,size={MEMORY},share=on", *_cpus(args),
            "-monitor", f"unix:{RUN}/monitor,server=on,wait=off",
            "-serial", f"file:{RUN}/console.log"]
    if interactive:
        line += ["-chardev", "stdio,id=shell,signal=off", "-serial", "chardev:shell"]
    if args.iommu:
        # QEMU wants it before the devices that it translates for.
        line += ["-device", "intel-iommu,caching-mode=on"]
        kernel_args += ["intel_iommu=on", "iommu.strict=1"]
    if args.kernel in DEBUG_KERNELS:
        kernel_args += DEBUG_ARGS
    if args.kernel == "debug-lts":
        kernel_args += DEBUG_LTS_ARGS
    if args.adapters:
        line += _adapters(args)
    debian = args.kernel in (*TREE_KERNELS, *ARCHIVE_KERNELS)
    # The entry point of an uncompressed kernel runs instrumented code before KASAN is ready.
    image = kernel_dir(args.kernel) / ("vmlinux" if debian else "bzImage")
    # Last, so that a suspend, which virtiofs refuses, turns back before it reaches nicctl's port.
    line += ["-chardev", f"socket,id=fs,path={RUN}/fs",
             "-device", "vhost-user-fs-pci,chardev=fs,tag=root"]
    return [*line, "-kernel", str(image), "-append", " ".join(kernel_args)]
