# SPDX-License-Identifier: GPL-2.0
"""The cached Debian file tree, the sandbox that enters it, and the kernels that it can have.

A kernel is one of the names in KERNELS, or the absolute path of a directory that someone built.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .host import (ARCHIVE_KERNELS, CHECKOUT, DEBUG_KERNELS, KERNELS, TREE_KERNELS, VM, KernelGone,
                   RigError, cache_dir, locked, say)

RECIPE = VM / "tree"
SRC = Path("/src")
SELFTESTS = "tools/testing/selftests/drivers/infiniband/bnxt_re"
TREE_RECIPE = (RECIPE / "packages", RECIPE / "bootstrap", RECIPE / "common", RECIPE / "extend")
FETCH_RECIPE = (VM / "kernels/fetch", VM / "kernels/symvers", RECIPE / "common")
FETCH_GONE = 3
IMAGE = "arch/x86/boot/bzImage"
DEBUG_CONFIGS = (VM / "debug/config", VM / "kernels/config", CHECKOUT / SELFTESTS / "config")
# The scripts that build each debug kernel. The first calls the rest.
DEBUG_SCRIPTS = {"debug": (VM / "debug/build",),
                 "debug-lts": (VM / "debug/build-lts", VM / "debug/build")}
PATH = "/opt/sparse/usr/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
SANDBOX = ["bwrap", "--unshare-pid", "--die-with-parent", "--clearenv",
           "--setenv", "PATH", PATH, "--setenv", "HOME", "/tmp", "--setenv", "LANG", "C.UTF-8"]


def digest(recipe: Iterable[Path]) -> str:
    """Name something after the files that say how to make it. Comments don't count."""
    lines = [line.strip() for path in recipe for line in path.read_text().splitlines()]
    text = "\n".join(line for line in lines if line and not line.startswith("#"))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def as_root() -> list[str]:
    """Return the options that make an ordinary user root of the sandbox."""
    if os.geteuid() == 0:
        return []
    return ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"]


def inside(path: Path) -> Path:
    """Return where a file of the checkout is, in the sandbox and in a guest."""
    return SRC / path.relative_to(CHECKOUT)


def working_directory() -> Path:
    """Return the caller's place in the checkout, or else its top."""
    here = Path.cwd()
    return inside(here) if here.is_relative_to(CHECKOUT) else SRC


def kernel_dir(kernel: str) -> Path:
    """Return the directory in the tree that has a kernel's image, build and release."""
    return Path("/opt/kernel") / (kernel if kernel in TREE_KERNELS else "other")


def _own_kernel_mounts(kernel: str) -> dict[str, str]:
    """Say where a user's kernel appears in the sandbox, and then where its source does."""
    source = Path(kernel, "source").resolve()
    if not source.exists() or source == Path(kernel):
        return {kernel: "/kernel"}
    # A separate build directory knows itself and its source by their absolute paths.
    return {kernel: kernel, str(source): str(source)}


def _mount_options(mounts: Mapping[str, str]) -> list[str]:
    return [word for mount in mounts.items() for word in ("--ro-bind", *mount)]


def _network_options() -> list[str]:
    options = ["--ro-bind", "/etc/resolv.conf", "/etc/resolv.conf"]
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        if name in os.environ:
            options += ["--setenv", name, os.environ[name]]
    return options


def _check_host() -> None:
    if platform.machine() != "x86_64":
        raise RigError("the rig needs an x86-64 host")
    if subprocess.run([VM / "prerequisites", "--check"]).returncode:
        raise RigError("the host lacks what the rig needs")


def _populate(root: Path) -> None:
    extend = [*SANDBOX, *as_root(), "--bind", str(root), "/", "--dev", "/dev", "--proc", "/proc",
              "--tmpfs", "/tmp", "--ro-bind", str(RECIPE), "/tmp/recipe", *_network_options()]
    for step in ([str(RECIPE / "bootstrap"), str(root)], [*extend, "/tmp/recipe/extend"]):
        if subprocess.run(step, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
            raise RigError("could not build the file tree; the reason is above")


class Tree:
    """The file tree, which is built on first use and never written afterwards."""

    def __init__(self) -> None:
        self.root = cache_dir() / f"tree-{digest(TREE_RECIPE)}"
        if not (self.root.exists() and shutil.which("bwrap")):
            _check_host()
            self._build()

    def _build(self) -> None:
        with locked(cache_dir() / "lock", "waiting for another run to build the file tree"):
            if self.root.exists():
                return
            say(f"building a Debian file tree in {self.root} (once: a few minutes, 3 GB)")
            partial = cache_dir() / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            _populate(partial)
            partial.rename(self.root)

    def _make_kernel(self, out: Path, doing: str, argv: Sequence[str | Path],
                     options: Sequence[str] = ()) -> Path:
        """Unless it exists, have a script fill /out. What it leaves in /work outlasts a failure."""
        work, partial = (out.with_name(f"{out.name}-{part}") for part in ("work", "partial"))
        with locked(out.with_name(f"{out.name}.lock"), "waiting for another run to get the kernel"):
            if out.exists():
                return out
            say(doing)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            work.mkdir(exist_ok=True)
            line = self.command(argv, binds={"/work": work, "/out": partial}, options=options)
            status = subprocess.run(line, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode
            if status == FETCH_GONE:
                raise KernelGone("that kernel has left Debian's archive")
            if status:
                raise RigError("could not get the kernel; the reason is above")
            partial.rename(out)
            shutil.rmtree(work)
        return out

    def _debug_kernel(self, kernel: str) -> Path:
        recipe = digest((*DEBUG_SCRIPTS[kernel], *DEBUG_CONFIGS))
        out = cache_dir() / f"debug-{self.release(DEBUG_KERNELS[kernel])}-{recipe}"
        script, *configs = map(inside, (DEBUG_SCRIPTS[kernel][0], *DEBUG_CONFIGS))
        return self._make_kernel(
            out, f"building the debug kernel in {out} (once: half an hour of CPU time)",
            [script, self.source(DEBUG_KERNELS[kernel]), "/work", "/out", *configs])

    def _archive_kernel(self, kernel: str) -> Path:
        out = cache_dir() / f"linux-{kernel}-{digest(FETCH_RECIPE)}"
        return self._make_kernel(
            out, f"fetching Linux {kernel} into {out} (once: a few minutes)",
            [inside(FETCH_RECIPE[0]), kernel, "/work", "/out", kernel_dir(kernel)],
            ["--share-net", *_network_options()])

    def _own_kernel(self, kernel: str) -> Path:
        """The cache has a copy of what a guest needs, for as long as the build is the same."""
        modules = Path(kernel, "modules.order").read_text().split()
        times = [path.stat().st_mtime_ns
                 for path in (Path(kernel, IMAGE),
                              *(Path(kernel, name).with_suffix(".ko") for name in modules))]
        out = cache_dir() / f"own-{hashlib.sha256(repr((kernel, times)).encode()).hexdigest()[:12]}"
        mounts = _own_kernel_mounts(kernel)
        return self._make_kernel(out, f"copying the kernel's image and modules into {out}",
                                 [inside(VM / "kernels/adopt"), mounts[kernel], "/out"],
                                 _mount_options(mounts))

    def kernel_files(self, kernel: str) -> Path:
        """Return the host's directory behind kernel_dir(), which is filled on its first use."""
        if kernel in TREE_KERNELS:
            return self.root / kernel_dir(kernel).relative_to("/")
        if kernel in DEBUG_KERNELS:
            return self._debug_kernel(kernel)
        if kernel in ARCHIVE_KERNELS:
            return self._archive_kernel(kernel)
        return self._own_kernel(kernel)

    def release(self, kernel: str) -> str:
        """Return what uname -r says under a kernel."""
        return (self.kernel_files(kernel) / "release").read_text().strip()

    def source(self, kernel: str) -> str:
        """Return where the tree has the archive of a Debian kernel's source."""
        series = ".".join(self.release(kernel).split(".")[:2])
        return f"/usr/src/linux-source-{series}.tar.xz"

    def command(self, argv: Sequence[str | Path], kernel: str = "lts",
                binds: Mapping[str, Path] | None = None, options: Sequence[str] = ()) -> list[str]:
        """Wrap a command so that it runs in the tree, with the checkout at /src and no network."""
        line = [*SANDBOX, *as_root(), "--unshare-net"]
        for name in ("usr", "etc", "var", "opt", "boot"):
            line += ["--ro-bind", str(self.root / name), f"/{name}"]
        for name in ("bin", "sbin", "lib", "lib64"):
            line += ["--symlink", f"usr/{name}", f"/{name}"]
        for name in ("/tmp", "/run", "/mnt", "/sys", "/root"):
            line += ["--dir", name]
        line += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/var/tmp"]
        kdir = f"/usr/src/linux-headers-{self.release(kernel)}"
        if kernel not in KERNELS:
            line += _mount_options(_own_kernel_mounts(kernel))
        if kernel not in TREE_KERNELS:
            files, kdir = self.kernel_files(kernel), str(kernel_dir(kernel) / "build")
            line += ["--ro-bind", str(files), str(kernel_dir(kernel)),
                     "--ro-bind", str(files / "lib/modules"), "/usr/lib/modules"]
        for target, source in {str(SRC): CHECKOUT, **(binds or {})}.items():
            line += ["--bind", str(source), target]
        line += ["--chdir", str(working_directory()),
                 "--setenv", "TERM", os.environ.get("TERM", "dumb"),
                 "--setenv", "KDIR", kdir,
                 "--setenv", "KSELFTEST_DIR", "/opt/linux/tools/testing/selftests"]
        return [*line, *options, "--", *map(str, argv)]
