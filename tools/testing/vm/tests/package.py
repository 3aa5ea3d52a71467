#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Installing the driver and going back, by the DKMS package and by 'make install'.

Each test has a copy of the rig's file tree. It installs into that in a sandbox, as an emulated CPU
would compile for a quarter of an hour. A guest then boots from the copy, and uninstalls.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import boot_command, call, check, expect, run, run_main, workspace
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
"""

# The newer kernel comes later, as in an upgrade, whose hook this runs.
INSTALL_PACKAGE = """
make deb
mv /usr/lib/modules/$latest /usr/lib/later
dpkg --install build/bnxt-re-dkms_*_all.deb
mv /usr/lib/later /usr/lib/modules/$latest
[[ $(modinfo -k $latest -n bnxt_re) == */kernel/drivers/* ]]
run-parts --exit-on-error --arg=$latest /etc/kernel/header_postinst.d
"""

# The device has the name again after a firmware reset.
UNDER_UDEV = """
export DEV=rocep1s0 PEER_DEV=rocep2s0
[ ! -e /sys/module/bnxt_re ]
/usr/lib/systemd/systemd-udevd --daemon
udevadm trigger --action=add --subsystem-match=auxiliary
demo_with_ours
before=$(stat -Lc %i /sys/class/infiniband/$DEV)
nicctl eth0 reset
while [ "$(stat -Lc %i /sys/class/infiniband/$DEV 2>/dev/null)" = "$before" ]; do sleep 1; done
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
}
traffic_with_stock() {
    rmmod bnxt_re
    modprobe bnxt_re
    GID_INDEX=$(wait-rdma)
    [ ! -e /sys/module/bnxt_re/version ]
    pair ibv_rc_pingpong -g $GID_INDEX -n 200
    pair ib_write_bw -x $GID_INDEX -F -n 200
    [ -z "$(find /lib/modules/*/updates /usr/bin /usr/local/bin -name 'bnxt_re*' 2>/dev/null)" ]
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
            dpkg --remove bnxt-re-dkms
            traffic_with_stock""")


def make_install() -> None:
    with installed("make", "make -j$(nproc) KDIR=/lib/modules/$lts/build install") as cache:
        guest(cache, "uninstalled", ["--model-option=--stock"], """
            modprobe bnxt_re
            demo_with_ours
            make -C /var/lib/clone uninstall
            traffic_with_stock""")


def package_says_what_it_lacks() -> None:
    with installed("refusal", """
            make deb
            rm -r /usr/lib/modules/$latest /usr/src/linux-source-*.tar.xz
            dpkg --install build/bnxt-re-dkms_*_all.deb &>/tmp/said && exit 1
            grep 'apt-get install linux-source-6.12=' /tmp/said
            dpkg --remove bnxt-re-dkms
            [[ $(modinfo -k $lts -n bnxt_re) == */kernel/drivers/* && -z $(dkms status) ]]"""):
        pass


if __name__ == "__main__":
    run_main(lambda: run([package, make_install, package_says_what_it_lacks]))
