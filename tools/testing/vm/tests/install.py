#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The top-level Makefile: which kernels it takes, how it learns bnxt_en's interface, and what
'make install' achieves."""

import re

from common import CHECKOUT, boot, check, expect, in_root, run, run_main, workspace

MAKE_FAILED = 2
PRIVATE = "drivers/net/ethernet/broadcom/bnxt"

# A system with few modules, so that depmod is quick. The stock driver is one of them.
FEW_MODULES = f"""
release=$(</opt/kernel/lts/release)
modules=/tmp/root/lib/modules/$release
mkdir -p $modules
(cd /lib/modules/$release &&
 cp -a --parents modules.{{order,builtin*}} kernel/drivers/infiniband/{{core,hw/bnxt_re}} \
    kernel/{PRIVATE} $modules)
"""

INSTALL = FEW_MODULES + """
for target in install uninstall; do
    make -s DESTDIR=/tmp/root $target >&2
    modprobe -d /tmp/root -S $release --show-depends bnxt_re | tail -n 1 | sed "s|.*$release/||"
    /tmp/root/usr/local/bin/bnxt_re-stat --explain tx_bytes 2>&1 | grep -c 'bytes sent' || :
done
find /tmp/root/{usr,etc} -type f 2>/dev/null || :
"""

# Headers of a kernel that isn't installed, in /tmp/headers
STRANGE_HEADERS = """
cp -a "$KDIR" /tmp/headers
sed -i 's/".*"/"6.12.0-strange"/' /tmp/headers/include/generated/utsrelease.h
"""

# This is all that tells Broadcom's own bnxt_en, or an OFED's ib_core, from the kernel's.
DISOWN = """
disown_module() {
    objcopy --remove-section=.BTF "$(modinfo -k "$release" -n $1)" $2
    sed -i 's/intree=Y/intrex=Y/' $2
}
"""


def no_headers_are_named() -> None:
    expect(in_root("make", "make KDIR=/no/such"), MAKE_FAILED, "Install linux-headers-")


def unsupported_kernels_are_refused() -> None:
    for name, edit, reason in (
            ("utsrelease.h", 's/".*"/"6.7.12-amd64"/', "Linux 6.7.12-amd64: it needs 6.8 or later"),
            ("autoconf.h", "/CONFIG_INFINIBAND_MODULE/d", "built without CONFIG_INFINIBAND"),
            ("autoconf.h", "s/BNXT_RE_MODULE/BNXT_RE/", "has the stock driver built in")):
        expect(in_root("make", f"""
            cp -a "$KDIR" /tmp/headers
            sed -i '{edit}' /tmp/headers/include/generated/{name}
            make KDIR=/tmp/headers O=/tmp/out"""), MAKE_FAILED, reason)


def the_oldest_kernels_are_taken() -> None:
    for release, enterprise, status in (("6.8.0-59-generic", "", 0), ("5.14.0-503.el9", "9 5", 1),
                                        ("5.14.0-570.el9", "9 6", 0), ("5.14.0-800.el9", "9 10", 0),
                                        ("4.18.0-553.el8", "8 10", 1), ("5.15.0-9-generic", "", 1)):
        expect(in_root("make", f"""
            mkdir -p /tmp/headers/include
            cp -a "$KDIR/include/generated" /tmp/headers/include
            cd /tmp/headers/include/generated
            sed -i 's/".*"/"{release}"/' utsrelease.h
            [ -z "{enterprise}" ] ||
                printf '#define RHEL_MAJOR %s\\n#define RHEL_MINOR %s\\n' {enterprise} \
                    >>uapi/linux/version.h
            /src/scripts/check-kernel /tmp/headers"""), status)


def header_from(script: str) -> str:
    """Return the header for the kernel that a script sets up in /tmp/headers."""
    return expect(in_root("make", f"""{script}
        python3 -B scripts/bnxt-en-header /tmp/headers /tmp/out
        cat /tmp/out/linux/bnxt/ulp.h"""))


def btf_comes_from_any_image() -> None:
    """The same declarations come from the headers' vmlinux, and from an image or a module that is
    compressed in any of the usual ways."""
    copy = 'cp -a "$KDIR" /tmp/headers'
    wanted = header_from(copy).partition("\n")[2]
    check("static_assert(offsetof(struct bnxt_en_dev, chip_num)" in wanted, wanted)
    scripts = [f"{copy}; rm /tmp/headers/vmlinux"]
    scripts += [f"""{copy}
        (echo a boot loader; {program} <$KDIR/vmlinux; echo a signature) >/tmp/headers/vmlinux
        mkdir -p /tmp/headers/{PRIVATE}
        {program} <$(modinfo -k $(</opt/kernel/lts/release) -n bnxt_en) \
            >/tmp/headers/{PRIVATE}/bnxt_en.ko""" for program in ("gzip -1", "xz -0", "zstd")]
    for script in scripts:
        check(header_from(script).partition("\n")[2] == wanted, f"it differs after: {script}")


def another_kernels_btf_is_refused() -> None:
    expect(in_root("make", f"""{STRANGE_HEADERS}
        mkdir -p /tmp/headers/{PRIVATE}
        cp $(modinfo -k $(</opt/kernel/latest/release) -n bnxt_en) /tmp/headers/{PRIVATE}
        make KDIR=/tmp/headers O=/tmp/out"""), MAKE_FAILED, "can't learn bnxt_en's interface")


def a_missing_bnxt_en_is_named() -> None:
    expect(in_root("make", f"{STRANGE_HEADERS} make KDIR=/tmp/headers O=/tmp/out"), MAKE_FAILED,
           "bnxt_en is not installed")


def full_source_tree_is_the_last_resort() -> None:
    header = header_from(f"""{STRANGE_HEADERS}
        mkdir -p /tmp/linux/{PRIVATE}
        touch /tmp/linux/Makefile
        echo 'include /tmp/linux/Makefile' >/tmp/headers/Makefile
        echo 'struct from_ulp;' >/tmp/linux/{PRIVATE}/bnxt_ulp.h
        printf 'struct %s {{\\n\\tint id;\\n}};\\n' bnxt_aux_priv bnxt \
            >/tmp/linux/{PRIVATE}/bnxt.h""")
    check(re.findall(r"struct (\w+)", header) == ["from_ulp", "bnxt_aux_priv"], header)


def an_unknown_interface_is_refused() -> None:
    """Once with a callback more, and once with a layout that isn't the module's."""
    for edit, reason in (
            ("/ulp_irq_restart)(/s/$/ void (*ulp_new)(void *);/; /sizeof(struct bnxt_ulp_ops)/d",
             "has a callback that is unknown to bnxt_re"),
            ("s/u16 chip_num/u32 chip_num/", "offsetof(struct bnxt_en_dev, hw_ring_stats_size)")):
        script = f"""
            out=build/$(</opt/kernel/lts/release)
            mkdir /tmp/out
            cp -rL $out/{{Kbuild,features.mk,bnxt_en}} drivers include /tmp/out
            sed -i '{edit}' /tmp/out/bnxt_en/linux/bnxt/ulp.h
            make -C $KDIR M=/tmp/out drivers/infiniband/hw/bnxt_re/compat/en.o"""
        expect(in_root("make", script), MAKE_FAILED, reason)


def strangers_are_refused_by_the_build() -> None:
    for module in ("bnxt_en", "ib_core"):
        script = f"""{FEW_MODULES}{DISOWN}
            mkdir $modules/updates /tmp/bin
            disown_module {module} $modules/updates/{module}.ko
            depmod -b /tmp/root $release
            printf '#!/bin/sh\\nexec /usr/sbin/modinfo -b /tmp/root "$@"' >/tmp/bin/modinfo
            chmod +x /tmp/bin/modinfo
            PATH=/tmp/bin:$PATH make O=/tmp/out"""
        expect(in_root("make", script), MAKE_FAILED,
               f"updates/{module}.ko is not the kernel's own {module}")


def a_stranger_is_refused_at_load() -> None:
    expect(in_root("stranger", f"""release=$(</opt/kernel/lts/release){DISOWN}
        disown_module bnxt_en /mnt/bnxt_en.ko"""))
    expect(boot("stranger", ["--no-adapters"], """
        rmmod bnxt_re bnxt_en
        insmod /mnt/bnxt_en.ko
        if modprobe bnxt_re; then exit 1; fi"""))
    log = (workspace("stranger") / "logs/console.log").read_text()
    check("needs the kernel's own bnxt_en" in log, log[-1000:])


def modprobe_prefers_ours_once_installed() -> None:
    chosen = expect(in_root("make", INSTALL)).split()
    check(chosen == ["updates/bnxt_re.ko", "1",
                     "kernel/drivers/infiniband/hw/bnxt_re/bnxt_re.ko", "0"],
          f"modprobe's choices, bnxt_re-stat's answers and the files left behind are {chosen}")


def the_package_has_the_reference() -> None:
    """The manual leaves the counters' meanings and the debugfs files to these."""
    expect(in_root("make", """
        scripts/make-deb /tmp/out 'a <a@localhost>'
        dpkg-deb --extract /tmp/out/*.deb /tmp/root
        ls /tmp/root/usr/share/doc/bnxt-re-dkms/{index.rst,{debug,sys}fs-driver-bnxt_re}
        /tmp/root/usr/bin/bnxt_re-stat --explain tx_bytes | grep 'bytes sent'"""))


def the_tools_are_whole_wherever_they_go() -> None:
    """'make install' and both packages have the same files. None is in /etc or enables a unit."""
    expect(in_root("make", """
        scripts/install-tools install /tmp/made /usr/local
        scripts/make-deb /tmp/out 'a <a@localhost>'
        scripts/make-rpm /tmp/out 'a <a@localhost>'
        dpkg-deb --extract /tmp/out/*.deb /tmp/deb
        tools() { sed 's/[.]gz$//' | grep -Ev '^src/|dkms' | sort; }
        files() { find $1 ! -type d -printf '%P\\n' | tools; }
        diff <(files /tmp/made/usr/local) <(files /tmp/deb/usr)
        diff <(files /tmp/made/usr/local) <(rpm -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\\n]' \
            /tmp/out/*.rpm | sed -n 's|^-[^ ]* /usr/||p' | tools)
        [ -z "$(find /tmp/made /tmp/deb -type l -o -path '*/etc/*' -type f ! -name '*dkms')" ]
        dpkg-deb --field /tmp/out/*.deb Depends | grep 'ethtool, iproute2'
        [ "$(rpm -qp --requires /tmp/out/*.rpm | grep -cx 'ethtool\\|iproute')" = 2 ]

        cd /tmp/made/usr/local
        ls share/man/man{1/bnxt_re-stat.1,5/bnxt_re.conf.5,8/bnxt_re-setup.8} \
            share/bash-completion/completions/bnxt_re-s{etup,tat} share/bnxt_re/alerts.yml \
            lib/systemd/system/bnxt_re-stat.{service,timer}
        udevadm verify lib/udev/rules.d/*
        grep -F '"/usr/local/sbin/bnxt_re-setup apply' lib/udev/rules.d/*
        grep -F '"/usr/sbin/bnxt_re-setup apply' /tmp/deb/usr/lib/udev/rules.d/*
        sbin/bnxt_re-setup check --config share/bnxt_re/bnxt_re.conf.example nothing 2>&1 |
            grep 'there is no .*device'

        /src/scripts/install-tools install / /tmp/prefix
        unit=/tmp/prefix/lib/systemd/system/bnxt_re-setup@.service
        said=$(systemd-analyze verify --man=no $unit 2>&1)
        [ -z "$said" ] || { echo "$said" >&2; false; }"""))


def there_is_one_version() -> None:
    versions = expect(in_root("make", """
        modinfo -F version build/$(</opt/kernel/lts/release)/bnxt_re.ko
        scripts/make-deb /tmp/out 'a <a@localhost>' >&2
        dpkg-deb --field /tmp/out/*.deb Version
        dpkg-deb --extract /tmp/out/*.deb /tmp/root
        for tool in bin/bnxt_re-stat sbin/bnxt_re-{setup,dkms}; do
            /tmp/root/usr/$tool --version | cut -d ' ' -f 2
        done
        scripts/make-rpm /tmp/out 'a <a@localhost>' >&2
        rpm --query --queryformat '%{VERSION}' --package /tmp/out/*.rpm""")).split()
    newest = re.findall(r"^## (.*)", (CHECKOUT / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
    check(versions == [newest] * 6, f"the changelog has {newest}, and the rest have {versions}")


if __name__ == "__main__":
    run_main(lambda: run([
        no_headers_are_named, unsupported_kernels_are_refused, the_oldest_kernels_are_taken,
        modprobe_prefers_ours_once_installed, the_package_has_the_reference, there_is_one_version,
        the_tools_are_whole_wherever_they_go,
        btf_comes_from_any_image, another_kernels_btf_is_refused, a_missing_bnxt_en_is_named,
        full_source_tree_is_the_last_resort, an_unknown_interface_is_refused,
        strangers_are_refused_by_the_build, a_stranger_is_refused_at_load]))
