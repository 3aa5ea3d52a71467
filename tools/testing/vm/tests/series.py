#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: series.py [quick|documentation|boot]

What 'make patches' writes applies to the newest kernel, and passes the checks that a maintainer
would run. "quick" only applies it, checks the manual's links and compiles the driver.
"documentation" builds only the manual. "boot" only builds a kernel and runs it. checkpatch is not
asked for a sign-off, nor about MAINTAINERS.
"""

import sys

from common import boot, check, expect, in_root, run, run_main, workspace
from kernel_source import EXTRAS, configure, unpacked

DRIVER = "drivers/infiniband/hw/bnxt_re"
MANUAL = "Documentation/infiniband/bnxt_re"
SELFTESTS = "drivers/infiniband/bnxt_re"
OUT = "/mnt/out/x86"


def in_kernel(script: str) -> str:
    """Run a script in the kernel's source, and return all that it said."""
    return expect(in_root("series", f"""
        exec 2>&1
        unset KDIR KSELFTEST_DIR
        export MAKEFLAGS=-sj$(nproc)
        cd /mnt/linux
        {script}"""))


def silently(script: str) -> None:
    said = in_kernel(script)
    check(not said, said)


# To add all of the kernel's files would take git a minute.
def applies() -> None:
    in_kernel(f"""
        /src/scripts/make-patches . /mnt/out/patches 'test <test@localhost>'
        git init -q
        git config user.name test
        git config user.email test@localhost
        git add -f MAINTAINERS Documentation/infiniband drivers/infiniband include/uapi/rdma \
            tools/testing/selftests/Makefile LICENSES
        git commit -qm Linux
        git am --whitespace=error /mnt/out/patches/*.patch
        [ ! -e {DRIVER}/roce_hsi.h ]""")


def has_no_compatibility_code() -> None:
    silently(f"grep -rE '\\<HAVE_[A-Z]|compat[._/]|COMPAT|LINUX_VERSION' {DRIVER} || :")


def edits_no_source() -> None:
    silently(f"""diff -r -x compat -x Kconfig /src/{DRIVER} {DRIVER}
        diff -r -x GNUmakefile {{/src/,}}tools/testing/selftests/{SELFTESTS}
        diff -r -x install.rst -x '*-provider.rst' -x 'testing-*.rst' /src/{MANUAL} {MANUAL}
        grep -l '^+++ b/include/uapi' /mnt/out/patches/* || :""")


def manual_has_no_dead_links() -> None:
    """The series leaves some pages out. Plain Sphinx is much quicker than the kernel's build."""
    silently(f"sphinx-build -q -W --keep-going -C -b dummy {MANUAL} /tmp/manual")


def is_not_signed_off() -> None:
    silently("grep Signed-off-by /mnt/out/patches/* || :")


# It asks of every patch that adds a file whether MAINTAINERS is up to date.
def checkpatch() -> None:
    silently("""printf '%s\\n' /mnt/out/patches/*.patch | xargs -n 1 -P $(nproc) \
        scripts/checkpatch.pl --strict --terse --no-summary --show-types --no-signoff \
        --ignore FILE_PATH_CHANGES""")


def compiles() -> None:
    silently(f"""cp -r {DRIVER} /tmp/driver
        make -C /opt/kernel/latest/build M=/tmp/driver W=1 CONFIG_INFINIBAND_BNXT_RE=m""")


# KUnit changes task_struct. If only some builds had it, each would start from nothing.
def build(options: list[str], targets: str) -> None:
    silently(f"{configure(OUT, ['KUNIT=m', *options])} make -C {OUT} {targets}")


def passes_traffic() -> None:
    """The patched tree's own module, on the kernel that it was built with."""
    in_kernel(f"""cat /src/tools/testing/vm/kernels/config \\
            tools/testing/selftests/{SELFTESTS}/config >/mnt/out/wanted
        make KCONFIG_ALLCONFIG=/mnt/out/wanted allnoconfig
        make bzImage modules""")
    said = expect(boot("series-boot", [f"--kernel-dir={workspace('series')}/linux", "--chip=p7",
                                       "--driver=none"], """
        modprobe bnxt_re
        [ -e /sys/module/bnxt_re/version ]
        [ "$(modinfo -F intree bnxt_re)" = Y ]
        GID_INDEX=$(wait-rdma) demo"""))
    check(" sent " in said, f"the demo did not get to its end:\n{said}")


def built_in() -> None:
    build([*EXTRAS, "INFINIBAND_BNXT_RE=y"], "vmlinux")
    in_kernel(f"nm {OUT}/vmlinux | grep -q bnxt_re_uapi")


def module() -> None:
    build([*EXTRAS, "INFINIBAND_BNXT_RE=m", "INFINIBAND_BNXT_RE_KUNIT_TEST=m"], "vmlinux modules")
    in_kernel(f"ls {OUT}/{DRIVER}/{{bnxt_re,tests/bnxt_re_kunit}}.ko")


def without_user_access() -> None:
    build([*EXTRAS[1:], "INFINIBAND_BNXT_RE=m"], "vmlinux modules")


def sparse() -> None:
    said = in_kernel(f"make -C {OUT} C=2 V=1 {DRIVER}/ --no-silent")
    check("sparse -D" in said, "sparse did not run")
    complaints = [line for line in said.splitlines()
                  if (" warning: " in line or " error: " in line) and DRIVER in line]
    check(not complaints, "\n".join(complaints))


def documentation() -> None:
    said = in_kernel(f"""make O={OUT} SPHINXDIRS=infiniband htmldocs
        ls {OUT}/Documentation/output/infiniband/bnxt_re/counters.html""")
    check(not any("bnxt_re" in line and ("WARNING" in line or "ERROR" in line)
                  for line in said.splitlines()), said)


def selftests() -> None:
    in_kernel(f"""make O={OUT} headers
        make -C tools/testing/selftests O={OUT} KDIR={OUT} TARGETS={SELFTESTS} FORCE_TARGETS=1 \
            INSTALL_PATH=/mnt/out/selftests install
        ls /mnt/out/selftests/{SELFTESTS}/{{verbs_client,bnxt_re_test.ko,lib.sh}}""")
    # There is no adapter here, so each must skip.
    said = in_kernel("/mnt/out/selftests/run_kselftest.sh")
    verdicts = [line for line in said.splitlines() if line.startswith(("ok", "not ok"))]
    check(verdicts and all(line.endswith("# SKIP") for line in verdicts), said)


def main() -> int:
    tests = [applies, has_no_compatibility_code, edits_no_source, manual_has_no_dead_links,
             is_not_signed_off, compiles]
    if sys.argv[1:] == ["documentation"]:
        tests = [applies, documentation]
    elif sys.argv[1:] == ["boot"]:
        tests = [applies, passes_traffic]
    elif sys.argv[1:] != ["quick"]:
        tests += [checkpatch, built_in, module, sparse, documentation, selftests,
                  without_user_access, passes_traffic]
    with unpacked("series"):
        return run(tests)


if __name__ == "__main__":
    run_main(main)
