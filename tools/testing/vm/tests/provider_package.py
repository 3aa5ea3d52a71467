#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""The provider's package: it sets the stock provider aside, and never leaves a host without one.

dpkg installs it into an empty root, beside stand-ins for rdma-core's two packages.
"""

from common import expect, in_root, run, run_main
from rig import build
from rig.tree import Tree

PRELUDE = r"""
cd /src
version=$(dpkg-query -W -f '${Version}' libibverbs1)
file=$(echo /usr/lib/*/libibverbs/libbnxt_re-*.so)
scripts/make-provider-deb build/provider-distro /tmp/ours 'test <test@localhost>'
ours=build/provider-distro/${file##*/}
mkdir -p /tmp/root/var/lib/dpkg
dpkg() { command dpkg --root=/tmp/root --force-script-chrootless --log=/dev/null "$@"; }
# rdma_core VERSION FILE: make its two packages in /tmp/VERSION. The provider holds the version.
rdma_core() {
    for name in libibverbs1 ibverbs-providers; do
        mkdir -p /tmp/$1 /tmp/make/$1/$name/DEBIAN
        printf '%s\n' "Package: $name" "Version: $1" 'Architecture: all' 'Maintainer: test' \
            'Description: a stand-in' >/tmp/make/$1/$name/DEBIAN/control
    done
    echo $1 | install -D /dev/stdin /tmp/make/$1/ibverbs-providers$2
    install -D /dev/null /tmp/make/$1/ibverbs-providers/etc/libibverbs.d/bnxt_re.driver
    for tree in /tmp/make/$1/*; do dpkg-deb --root-owner-group --build $tree /tmp/$1; done
}
no_trace() { [ -z "$(dpkg-divert --root /tmp/root --list; find /tmp/root -name '*.stock')" ]; }
rdma_core $version $file
dpkg --install /tmp/$version/*.deb
dpkg --install /tmp/ours/*.deb
cmp $ours /tmp/root$file
"""


def check(script: str) -> None:
    build.provider(Tree(), "distro").update()
    expect(in_root("provider-package", PRELUDE + script))


def removal_gives_the_stock_one_back() -> None:
    check("""dpkg --install /tmp/ours/*.deb /tmp/$version/*.deb
             cmp $ours /tmp/root$file
             dpkg --remove bnxt-re-provider
             grep -qx $version /tmp/root$file
             no_trace""")


def rdma_core_cannot_change_under_it() -> None:
    check("""rdma_core 99-1 $file
             if dpkg --install /tmp/99-1/libibverbs1*.deb; then false; fi
             cmp $ours /tmp/root$file""")


def an_upgrade_that_removes_it_leaves_the_new_stock_one() -> None:
    """apt may unpack the new rdma-core before or after it removes this package."""
    check("""rdma_core 99-1 ${file%-*}-rdmav99.so
             dpkg --auto-deconfigure --unpack /tmp/99-1/*.deb
             dpkg --remove bnxt-re-provider
             dpkg --configure --pending
             [ "$(cat /tmp/root${file%/*}/*)" = 99-1 ]
             no_trace""")


def a_build_for_the_new_rdma_core_replaces_it() -> None:
    check("""next=${file%-*}-rdmav99.so
             rdma_core 99-1 $next
             mkdir /tmp/built
             echo 99 | tee /tmp/built/release >/tmp/built/${next##*/}
             dpkg --auto-deconfigure --unpack /tmp/99-1/*.deb
             mkdir /tmp/bin
             printf '%s\\n' '#!/bin/sh' "[ \\$1 = -W ] && echo 99-1 || echo $next" \\
                 | install /dev/stdin /tmp/bin/dpkg-query
             PATH=/tmp/bin:$PATH scripts/make-provider-deb /tmp/built /tmp/next 'test <t@localhost>'
             dpkg --unpack /tmp/next/*.deb
             dpkg --configure --pending
             grep -qx 99 /tmp/root$next
             dpkg --remove bnxt-re-provider
             [ "$(cat /tmp/root${file%/*}/*)" = 99-1 ]
             no_trace""")


def another_release_is_not_packaged() -> None:
    script = """mkdir /tmp/built; echo 50.0 >/tmp/built/release
                /src/scripts/make-provider-deb /tmp/built /tmp/ours test"""
    expect(in_root("provider-package", script), 1, "built for rdma-core 50.0")


if __name__ == "__main__":
    run_main(lambda: run([removal_gives_the_stock_one_back, rdma_core_cannot_change_under_it,
                          an_upgrade_that_removes_it_leaves_the_new_stock_one,
                          a_build_for_the_new_rdma_core_replaces_it,
                          another_release_is_not_packaged]))
