#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: package.py [TEST...]

Installing the driver and going back, by the DKMS packages and by 'make install'.

Each test has a copy of the rig's file tree. It installs into that in a sandbox, as an emulated CPU
would compile for a quarter of an hour. A guest then boots from the copy, and uninstalls.

Skipped kernels, the upgrade from 0.1 and back, and the rpm are checked without a guest. Debian's
rpm installs that, and the initramfs tools are stand-ins. The upgrade needs the git history.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import CHECKOUT, boot_command, call, check, expect, run, run_main, workspace
from rig.host import cache_dir
from rig.tree import Tree

RELEASES = "lts=$(</opt/kernel/lts/release) latest=$(</opt/kernel/latest/release)\n"

# With thousands of modules, depmod would take a guest minutes.
PRUNE = """
for release in $lts $latest; do
    modprobe -S $release -a --show-depends bnxt_re rdma_ucm overlay virtio_console |
        awk '$1 == "insmod" { print $2 }' | xargs realpath >/tmp/needed
    find /usr/lib/modules/$release/kernel -name '*.ko*' | grep -vxFf /tmp/needed | xargs rm
    depmod $release
done
"""

# The repository has the checkout's files as they are, committed or not.
CLONE = """
git init -q --bare /tmp/origin
git -C /src --git-dir=/tmp/origin --work-tree=/src add --all
git -C /src --git-dir=/tmp/origin --work-tree=/src -c user.name=test -c user.email=test@localhost \
    commit -qm all
git clone -q file:///tmp/origin /var/lib/clone
cd /var/lib/clone
version=$(scripts/version)
has() { found=$(modinfo -k $1 -F version bnxt_re) && [ "$found" = "${2#stock}" ]; }
reported() { grep -F "bnxt_re: Linux $1: $2" /tmp/said || { cat /tmp/said; false; }; }
"""

# The newer kernel comes later, as in an upgrade, whose hook this runs.
INSTALL_PACKAGE = """
make deb
rm /usr/src/linux-source-*
mv /usr/lib/modules/$latest /usr/lib/later
dpkg --install build/bnxt-re-dkms_*_all.deb &>/tmp/said
reported $lts "built and installed version $version"
mv /usr/lib/later /usr/lib/modules/$latest
has $latest stock
run-parts --exit-on-error --arg=$latest /etc/kernel/header_postinst.d &>/tmp/said
reported $latest "built and installed version $version"
"""

# The first release, from the project's history
OLD_COMMIT, OLD_VERSION = "6497d7e", "0.1"

# Each kernel fails in its own way: the older is too old, and the newer breaks the compilation.
SKIPPED_KERNELS = """
sed -i 's/"6.12/"6.1/' /usr/src/linux-headers-$lts/include/generated/utsrelease.h
sed -i '1i #error from the future' \
    /usr/src/linux-headers-${latest%-amd64}-common/include/rdma/iter.h
mkdir -p /usr/lib/modules/9.9-bare/kernel
make deb
dpkg --install build/bnxt-re-dkms_*_all.deb &>/tmp/said
reported $lts "skipped, so it has the stock driver"
grep "it needs 6.8 or later" /tmp/said
reported $latest "skipped, so it has the stock driver"
grep "from the future" /tmp/said
grep "from the future" /var/log/bnxt_re-dkms-$latest.log
reported 9.9-bare "skipped until its headers are installed"
if grep "built and installed" /tmp/said; then exit 1; fi
for hooks in postinst.d header_postinst.d; do
    run-parts --exit-on-error --arg=$lts /etc/kernel/$hooks
done
has $lts stock
has $latest stock
rm -r /usr/lib/modules/$latest
mkdir -p /tmp/headers/{DEBIAN,usr/src/late-headers}
printf '%s\\n' 'Package: late-headers' 'Version: 1' 'Architecture: all' 'Description: no hooks' \
    'Maintainer: test <test@localhost>' >/tmp/headers/DEBIAN/control
dpkg-deb --build /tmp/headers
dpkg --install /tmp/headers.deb &>/tmp/said
reported $lts "skipped, so it has the stock driver"
dpkg --purge bnxt-re-dkms
[[ -z $(dkms status) && -z $(find /etc/kernel /var/log -name 'bnxt*') ]]
"""

# The stand-ins say that the initramfs holds the module, and note each time that it is made.
INITRAMFS = """
rm -r /usr/lib/modules/$latest
printf '#!/bin/sh\\necho usr/lib/modules/x/bnxt_re.ko.xz' >/usr/bin/{lister}
printf '#!/bin/sh\\necho "$*" >>/tmp/made' >/usr/bin/{maker}
chmod +x /usr/bin/{lister} /usr/bin/{maker}
refreshed() {{
    grep -F -- "{options} $lts" /tmp/made
    rm /tmp/made
}}
"""

UPGRADE = INITRAMFS.format(lister="lsinitramfs", maker="update-initramfs", options="-u -k") + f"""
make deb
mkdir /tmp/old
tar -xf /mnt/old.tar -C /tmp/old
make -C /tmp/old deb
dpkg --install /tmp/old/build/*.deb
has $lts {OLD_VERSION}
dpkg --install build/*.deb
has $lts $version
refreshed
[[ $(dkms status) != *{OLD_VERSION}* && ! -e /usr/src/bnxt_re-{OLD_VERSION} ]]
run-parts --exit-on-error --arg=$lts /etc/kernel/preinst.d
has $lts stock
dpkg --install /tmp/old/build/*.deb
has $lts {OLD_VERSION}
run-parts --exit-on-error --arg=$lts /etc/kernel/header_postinst.d
[[ $(dkms status) != *$version* ]]
dpkg --remove bnxt-re-dkms
has $lts stock
"""

# Debian's rpm runs the scripts, though it knows of no installed package for the dependencies.
RPM = INITRAMFS.format(lister="lsinitrd", maker="dracut", options="--force --kver") + """
make rpm AUTHOR='100%(touch /tmp/ran) <a@localhost>'
rpm() { command rpm --noplugins --dbpath /tmp/db "$@"; }
[[ $(rpm -qp --qf '%{PACKAGER}' build/*.rpm) == '100%(touch /tmp/ran) <a@localhost>' ]]
[ ! -e /tmp/ran ]
make deb
shared() { grep -E '^/usr/(s?bin|src|share/bnxt_re)/.*[^/]$' | sort; }
diff <(rpm -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\\n]' build/*.rpm | sed -n 's/^-[^ ]* //p' |
       shared) <(dpkg-deb --fsys-tarfile build/*.deb | tar -t | cut -c 2- | shared)

mv /usr/lib/modules/$lts /usr/lib/later
rpm --install --nodeps build/*.rpm &>/tmp/said
grep "nothing was built" /tmp/said
mv /usr/lib/later /usr/lib/modules/$lts
/usr/lib/kernel/install.d/41-bnxt-re-dkms.install add $lts &>/tmp/said
reported $lts "built and installed version $version"
has $lts $version
refreshed
rpm -qp --filetriggers build/*.rpm | grep -A 2 'transfiletriggerin.* -- /usr/src/kernels' |
    grep 'bnxt_re-dkms install'

rm build/*.rpm
sed -i "s/\\"$version\\"/\\"$version.1\\"/" drivers/infiniband/hw/bnxt_re/version.h
make rpm
rpm --upgrade --nodeps build/*.rpm &>/tmp/said
reported $lts "removed version $version"
[ ! -e /usr/src/bnxt_re-$version ]
version=$version.1
has $lts $version
refreshed
systemctl enable bnxt_re-stat.timer
rpm --erase bnxt-re-dkms &>/tmp/said
reported $lts "removed version $version"
has $lts stock
refreshed
[[ -z $(dkms status) && ! -e /usr/src/bnxt_re-$version && -z $(find /etc -name 'bnxt_re-*') ]]
"""

# udev has all of Debian's rules, and renames the devices. The file knows the interface by a name
# that it gets only later. After a firmware reset, the device has its name and its settings again.
UNDER_UDEV = """
export DEV=rocep1s0 PEER_DEV=rocep2s0
[ ! -e /sys/module/bnxt_re ]
[ ! -e /etc/bnxt_re.conf ]
printf '[0000:02:00.0]\\nlossless = on\\n[fabric]\\nlossless = on\\n' >/etc/bnxt_re.conf
has_pfc() { udevadm settle --timeout 300 && [ "$(nicctl $1 stats dcb_pfc)" = "dcb_pfc $2" ]; }
/usr/lib/systemd/systemd-udevd --daemon
udevadm trigger --action=add --subsystem-match=auxiliary
demo_with_ours
has_pfc eth1 8
has_pfc eth0 0
udevadm info /sys/class/infiniband/$DEV | grep 'SYSTEMD_WANTS=.*bnxt_re-setup@0000:01:00.0.service'
ip link set eth0 name fabric
has_pfc eth0 8
before=$(stat -Lc %i /sys/class/infiniband/$DEV)
nicctl eth0 reset
while [ "$(stat -Lc %i /sys/class/infiniband/$DEV 2>/dev/null)" = "$before" ]; do sleep 1; done
GID_INDEX=$(wait-rdma)
has_pfc eth0 8
bnxt_re-setup check
GID_INDEX=$(wait-rdma) && pair ibv_rc_pingpong -g $GID_INDEX -n 20
"""

GUEST = """
set -x
modprobe overlay
for dir in usr var etc; do
    mkdir /run/$dir /run/$dir.work
    mount -t overlay -o lowerdir=/$dir,upperdir=/run/$dir,workdir=/run/$dir.work overlay /$dir
done
demo_with_ours() {
    GID_INDEX=$(wait-rdma)
    [ -e /sys/module/bnxt_re/version ]
    demo
    bnxt_re-stat --explain tx_bytes
    bnxt_re-setup show
}
traffic_with_stock() {
    rmmod bnxt_re
    modprobe bnxt_re
    GID_INDEX=$(wait-rdma)
    [ ! -e /sys/module/bnxt_re/version ]
    pair ibv_rc_pingpong -g $GID_INDEX -n 200
    pair ib_write_bw -x $GID_INDEX -F -n 200
    [ -z "$(find /lib/modules/*/updates /usr/{,local/}{bin,sbin,lib/{udev,systemd/system}} \
        /usr/{,local/}share/{bnxt_re,man/man?} /etc/systemd -name 'bnxt_re*' 2>/dev/null)" ]
}
"""


@contextmanager
def installed(name: str, script: str) -> Iterator[Path]:
    """Yield a cache whose tree has had a script run on it, in a clone of the project."""
    tree = Tree()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache_dir()) as cache:
        root = Path(cache) / tree.root.name
        root.mkdir()
        # Hard links will do where files are only ever replaced, not written to.
        for options, names in (("-al", ("usr", "opt", "boot")), ("-a", ("etc", "var"))):
            expect(call("cp", options, *(tree.root / top for top in names), root))
        binds = {f"/{top}": root / top for top in ("usr", "etc", "var")}
        binds["/mnt"] = workspace(name)
        outcome = call(*tree.command(["bash", "-exc", RELEASES + PRUNE + CLONE + script],
                                     binds=binds, options=["--unsetenv", "KDIR"]))
        (workspace(name) / "install.log").write_text(outcome.stdout + outcome.stderr)
        expect(outcome)
        yield Path(cache)


def guest(cache: Path, name: str, options: list[str], script: str) -> None:
    command = boot_command(name, ["--driver=none", *options], GUEST + script, timeout=900)
    output = expect(subprocess.run(command, env={**os.environ, "BNXT_RE_CACHE": str(cache)},
                                   stdin=subprocess.DEVNULL, capture_output=True, text=True))
    check(" sent " in output, f"the demo did not get to its end:\n{output}")


def package() -> None:
    with installed("package", INSTALL_PACKAGE) as cache:
        guest(cache, "upgraded", ["--kernel=latest", "--chip=p7"], UNDER_UDEV)
        guest(cache, "removed", ["--model-option=--stock"], """
            modprobe bnxt_re
            demo_with_ours
            [ "$(systemctl is-enabled bnxt_re-stat.timer)" = disabled ]
            systemctl enable bnxt_re-stat.timer
            dpkg --remove bnxt-re-dkms
            traffic_with_stock""")


def make_install() -> None:
    with installed("make", "make -j$(nproc) KDIR=/lib/modules/$lts/build install") as cache:
        guest(cache, "uninstalled", ["--model-option=--stock"], """
            modprobe bnxt_re
            demo_with_ours
            systemctl enable bnxt_re-stat.timer
            make -C /var/lib/clone uninstall
            traffic_with_stock""")


def skipped_kernels() -> None:
    with installed("skipped", SKIPPED_KERNELS):
        pass


def upgrade_and_back() -> None:
    expect(call("git", "-C", CHECKOUT, "archive", "-o", workspace("upgrade") / "old.tar",
                OLD_COMMIT))
    with installed("upgrade", UPGRADE):
        pass


def rpm() -> None:
    with installed("rpm", RPM):
        pass


TESTS = [package, make_install, skipped_kernels, upgrade_and_back, rpm]

if __name__ == "__main__":
    run_main(lambda: run([test for test in TESTS if test.__name__ in sys.argv or not sys.argv[1:]]))
