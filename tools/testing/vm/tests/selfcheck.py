#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: selfcheck.py [TEST...]

The rig itself: it must report what a command did, and fail when anything else went wrong.
"""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

import selfcheck_matrix
from common import VM, boot, boot_command, call, check, expect, in_root, run, run_main, workspace
from rig import tap
from rig.host import EXIT_FAILURE, EXIT_TIMEOUT

NO_DRIVER = ["--driver=none"]
BARE = ["--no-adapters", *NO_DRIVER]

WARNING_MODULE = """
#include <linux/module.h>
static int __init warn_init(void) { WARN_ON(1); return 0; }
module_init(warn_init);
MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("Warns");
"""

# No doorbell is one byte wide.
BAD_DOORBELL = """
cd -P /sys/class/net/eth0/device
echo "${PWD##*/}" >driver/unbind
echo 1 >enable
python3 - <<EOF
import mmap
with open("resource2", "r+b") as bar:
    mmap.mmap(bar.fileno(), 0)[0x10000] = 1
EOF"""


def processes_of(name: str) -> list[str]:
    """Return the processes that have a run's directory mounted, or named as an argument."""
    found = []
    logs = workspace(name) / "logs"
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            command = (process / "cmdline").read_text(errors="replace")
            if str(logs) in command or (process / "root/rig").samefile(logs):
                found.append(command.split("\0")[0])
    return found


def output_status_and_share() -> None:
    (workspace("status") / "in").write_text("it's \"$data\"\n")
    script = "cat /mnt/in; nproc >/mnt/out; echo complaint >/dev/stderr; sleep 1000 & exit 7"
    output = expect(boot("status", [*BARE, "--cpus=3"], script), 7, "complaint")
    check(output == "it's \"$data\"\n", f"standard output was {output!r}")
    check((workspace("status") / "out").read_text() == "3\n", "the guest did not see 3 CPUs")
    check(not processes_of("status"), "processes are left")


def timeout_fails() -> None:
    expect(boot("timeout", BARE, "sleep 1000", timeout=2), EXIT_TIMEOUT, "timed out")
    check(not processes_of("timeout"), "processes are left")


def kernel_warning_fails() -> None:
    (workspace("warning") / "warn.c").write_text(WARNING_MODULE)
    (workspace("warning") / "Kbuild").write_text("obj-m := warn.o\n")
    expect(in_root("warning", 'make -C "$KDIR" M=/mnt modules', "latest"))
    expect(boot("warning", [*BARE, "--kernel=latest"], "insmod /mnt/warn.ko"),
           EXIT_FAILURE, "kernel warning: ")


def violation_fails() -> None:
    expect(boot("violation", NO_DRIVER, BAD_DOORBELL), EXIT_FAILURE, "model: violation: ")


def killed_run_leaves_nothing() -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with subprocess.Popen(boot_command("killed", NO_DRIVER, "sleep 1000"),
                              stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            while "qemu-system-x86_64" not in processes_of("killed"):
                check(child.poll() is None, "QEMU never ran")
                time.sleep(0.2)
            child.send_signal(number)
        # After SIGKILL it is the kernel that ends the sandboxes, in its own time.
        deadline = time.monotonic() + (30 if number == signal.SIGKILL else 0)
        while left := processes_of("killed"):
            check(time.monotonic() < deadline, f"{number.name} left {left}")
            time.sleep(0.2)


def bad_options_are_refused() -> None:
    for options, complaint in (("--chip p6", "invalid choice"), ("--cpus 0", "not a positive"),
                               ("--share /no/such", "not a directory"),
                               ("--icount --cpus 2", "only one CPU")):
        expect(call(VM / "run", *options.split(), "--", "true"), 2, complaint)


def broken_test_programs_count_as_failures() -> None:
    for text, status, counts in (("1..2,ok 1 a,ok 2 b # SKIP why", 0, (1, 0, 1)),
                                 ("1..2,ok 1 a,not ok 2 b", 1, (1, 1, 0)),
                                 ("1..2,ok 1 a", 0, (1, 1, 0)),
                                 ("1..1,ok 1 a", 139, (1, 1, 0)),
                                 ("1..1,ok 1 a", None, (1, 1, 0)),
                                 ("", 0, (0, 1, 0))):
        results = tap.parse(text.split(","), status, may_skip=["b"])
        check((results.passed, len(results.failures), results.skipped) == counts,
              f"'{text}' with status {status} gave {results}")


def run_tests_reports_failures() -> None:
    script = """
        run-tests . false true && exit 1 || [ $? = 3 ]
        run-tests --check-between . true true
        echo 512 >/proc/sys/kernel/tainted
        run-tests --check-between . true true"""
    output = expect(boot("run-tests", BARE, script), EXIT_FAILURE,
                    "after 'true': the kernel is tainted")
    check(output.count("clean after test") == 1, f"the output was:\n{output}")


if __name__ == "__main__":
    tests = [output_status_and_share, timeout_fails, kernel_warning_fails, violation_fails,
             killed_run_leaves_nothing, run_tests_reports_failures, bad_options_are_refused,
             broken_test_programs_count_as_failures, *selfcheck_matrix.TESTS]
    run_main(lambda: run([test for test in tests if test.__name__ in sys.argv[1:] or
                          not sys.argv[1:]]))
