#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The driver compiles without a warning for other page sizes and the other byte order."""

from collections.abc import Callable

from common import check, expect, in_root, run, run_main
from kernel_source import EXTRAS, configure, unpacked

# The architecture, its compiler, its options, and what file(1) calls the result
TARGETS = {
    "arm64_4k": ("arm64", "aarch64", ["ARM64_4K_PAGES=y"], "LSB relocatable, ARM aarch64"),
    "arm64_64k": ("arm64", "aarch64", ["ARM64_64K_PAGES=y"], "LSB relocatable, ARM aarch64"),
    "ppc64_big_endian": ("powerpc", "powerpc64", ["PPC64=y", "PPC_PSERIES=y", "CPU_BIG_ENDIAN=y"],
                         "MSB relocatable, 64-bit PowerPC"),
}


def cross_test(name: str) -> Callable[[], None]:
    def test() -> None:
        arch, compiler, options, kind = TARGETS[name]
        out = f"/mnt/out/{name}"
        # The kernel itself is not built, so its symbols stay unresolved.
        said = expect(in_root("cross", f"""
            export ARCH={arch} CROSS_COMPILE={compiler}-linux-gnu- MAKEFLAGS=-sj$(nproc)
            {configure(out, EXTRAS + options)}
            make -C {out} modules_prepare
            make KDIR={out} O={out}/driver W=1 KCFLAGS=-Werror KBUILD_MODPOST_WARN=1
            file -L {out}/driver/bnxt_re.ko"""))
        check(kind in said, f"the module is not '{kind}': {said}")

    test.__name__ = name
    return test


def main() -> int:
    with unpacked("cross"):
        return run([cross_test(name) for name in TARGETS])


if __name__ == "__main__":
    run_main(main)
