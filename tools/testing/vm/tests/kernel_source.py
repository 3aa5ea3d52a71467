# SPDX-License-Identifier: GPL-2.0
"""For the tests that build in the newest kernel's source."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from common import expect, in_root, workspace

# Little more than the driver needs, so that a kernel builds in minutes
OPTIONS = """64BIT=y SMP=y MODULES=y PCI=y PCI_MSI=y PCI_IOV=y NET=y INET=y NETDEVICES=y ETHERNET=y
NET_VENDOR_BROADCOM=y BNXT=y INFINIBAND=y""".split()
EXTRAS = ["INFINIBAND_USER_ACCESS=y", "DEBUG_FS=y", "FTRACE=y", "ENABLE_DEFAULT_TRACERS=y"]


@contextmanager
def unpacked(name: str) -> Iterator[None]:
    """Have the source at /mnt/linux of a workspace. It and /mnt/out are large, and go again."""
    try:
        expect(in_root(name, """
            rm -rf /mnt/linux /mnt/out
            mkdir /mnt/linux /mnt/out
            tar -xf /usr/src/linux-source-$(cut -d. -f1,2 /opt/kernel/latest/release).tar.xz \
                -C /mnt/linux --strip-components=1 --no-same-owner"""))
        yield
    finally:
        for directory in ("linux", "out"):
            shutil.rmtree(workspace(name) / directory, ignore_errors=True)


def configure(out: str, options: list[str]) -> str:
    """Return a script that configures a build directory, and fails if an option doesn't take."""
    return f"""
    mkdir -p {out}
    printf 'CONFIG_%s\\n' {" ".join(OPTIONS + options)} >{out}/wanted
    make -sC /mnt/linux O={out} KCONFIG_ALLCONFIG={out}/wanted allnoconfig
    if grep -vxFf {out}/.config {out}/wanted >&2; then exit 1; fi
    """
