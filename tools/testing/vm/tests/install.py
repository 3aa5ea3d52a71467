#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The top-level Makefile: where it finds bnxt_en's headers, and what 'make install' achieves."""

from common import check, expect, in_root, run, run_main, workspace

MAKE_FAILED = 2
PRIVATE = "drivers/net/ethernet/broadcom/bnxt"

# A system with few modules, so that depmod is quick. The stock driver is one of them.
INSTALL = """
release=$(</opt/kernel/lts/release)
modules=/tmp/root/lib/modules/$release
mkdir -p $modules
(cd /lib/modules/$release &&
 cp -a --parents modules.{order,builtin*} kernel/drivers/infiniband/{core,hw/bnxt_re} \
    kernel/drivers/net/ethernet/broadcom/bnxt $modules)
for target in install uninstall; do
    make -s DESTDIR=/tmp/root $target >&2
    modprobe -d /tmp/root -S $release --show-depends bnxt_re | tail -n 1 | sed "s|.*$release/||"
    /tmp/root/usr/local/bin/bnxt_re-stat --explain tx_bytes 2>&1 | grep -c 'bytes sent' || :
done
"""


def no_headers_are_named() -> None:
    expect(in_root("make", "make KDIR=/no/such"), MAKE_FAILED, "Install linux-headers-")


def unsupported_kernels_are_refused() -> None:
    for name, edit, reason in (
            ("utsrelease.h", 's/".*"/"6.1.0-9-amd64"/', "Linux 6.1.0-9-amd64: it is too old"),
            ("autoconf.h", "/CONFIG_INFINIBAND_MODULE/d", "built without CONFIG_INFINIBAND"),
            ("autoconf.h", "s/BNXT_RE_MODULE/BNXT_RE/", "has the stock driver built in")):
        expect(in_root("make", f"""
            cp -a "$KDIR" /tmp/headers
            sed -i '{edit}' /tmp/headers/include/generated/{name}
            make KDIR=/tmp/headers O=/tmp/out"""), MAKE_FAILED, reason)


def other_source_version_is_refused() -> None:
    script = """
    mkdir /tmp/dpkg
    cp -rs /var/lib/dpkg/info /tmp/dpkg
    sed '/^Package: linux-source-/,/^$/s/^Version: .*/&+other/' /var/lib/dpkg/status \
        >/tmp/dpkg/status
    DPKG_ADMINDIR=/tmp/dpkg make O=/tmp/out"""
    expect(in_root("make", script), MAKE_FAILED, "apt-get install linux-source-6.12=6.12.")


def unpackaged_headers_are_refused() -> None:
    script = 'cp -a "$KDIR" /tmp/headers; make KDIR=/tmp/headers O=/tmp/out'
    expect(in_root("make", script), MAKE_FAILED, "Set KDIR to that kernel's full source tree")


def full_source_tree_is_used() -> None:
    expect(in_root("make", f"""
    mkdir -p /tmp/linux/{PRIVATE} /tmp/objects
    echo 'include /tmp/linux/Makefile' >/tmp/objects/Makefile
    touch /tmp/linux/Makefile
    for name in ulp hsi; do echo $name >/tmp/linux/{PRIVATE}/bnxt_$name.h; done
    scripts/bnxt-en-headers /tmp/linux /mnt/linux
    scripts/bnxt-en-headers /tmp/objects /mnt/objects"""))
    for kdir in ("linux", "objects"):
        for name in ("ulp", "hsi"):
            header = workspace("make") / kdir / f"linux/bnxt/{name}.h"
            check(header.read_text() == f"{name}\n", f"{header} is not the tree's")


def modprobe_prefers_ours_once_installed() -> None:
    chosen = expect(in_root("make", INSTALL)).split()
    check(chosen == ["updates/bnxt_re.ko", "1",
                     "kernel/drivers/infiniband/hw/bnxt_re/bnxt_re.ko", "0"],
          f"after install and uninstall, modprobe's choice and bnxt_re-stat gave {chosen}")


if __name__ == "__main__":
    run_main(lambda: run([no_headers_are_named, unsupported_kernels_are_refused,
                          other_source_version_is_refused,
                          unpackaged_headers_are_refused, full_source_tree_is_used,
                          modprobe_prefers_ours_once_installed]))
