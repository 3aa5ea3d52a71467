# SPDX-License-Identifier: GPL-2.0
"""The cached Debian file tree, and the sandbox that enters it."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .host import CHECKOUT, DEBUG_KERNELS, VM, RigError, cache_dir, locked, say

RECIPE = VM / "tree"
SRC = Path("/src")
SELFTESTS = "tools/testing/selftests/drivers/infiniband/bnxt_re"
TREE_RECIPE = (RECIPE / "packages", RECIPE / "bootstrap", RECIPE / "extend")
DEBUG_CONFIGS = (VM / "debug/config", CHECKOUT / SELFTESTS / "config")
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
    # A sandbox has one debug kernel at most, so they share a mount point.
    return Path("/opt/kernel") / ("debug" if kernel in DEBUG_KERNELS else kernel)


def _check_host() -> None:
    if platform.machine() != "x86_64":
        raise RigError("the rig needs an x86-64 host")
    if subprocess.run([VM / "prerequisites", "--check"]).returncode:
        raise RigError("the host lacks what the rig needs")


def _populate(root: Path) -> None:
    extend = [*SANDBOX, *as_root(), "--bind", str(root), "/", "--dev", "/dev", "--proc", "/proc",
              "--tmpfs", "/tmp", "--ro-bind", str(RECIPE / "extend"), "/tmp/extend",
              "--ro-bind", "/etc/resolv.conf", "/etc/resolv.conf"]
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        if name in os.environ:
            extend += ["--setenv", name, os.environ[name]]
    for step in ([str(RECIPE / "bootstrap"), str(root)], [*extend, "/tmp/extend"]):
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

    def _build_debug_kernel(self, kernel: str, out: Path) -> None:
        with locked(cache_dir() / f"{kernel}.lock", "waiting for another run to build the kernel"):
            if out.exists():
                return
            say(f"building the debug kernel in {out} (once: half an hour of CPU time)")
            work, partial = cache_dir() / f"{kernel}-work", cache_dir() / f"{kernel}-partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            work.mkdir(exist_ok=True)
            script, *configs = map(inside, (DEBUG_SCRIPTS[kernel][0], *DEBUG_CONFIGS))
            argv = [script, self.source(DEBUG_KERNELS[kernel]), "/work", "/out", *configs]
            line = self.command([*map(str, argv)], binds={"/work": work, "/out": partial})
            if subprocess.run(line, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
                raise RigError("could not build the debug kernel; the reason is above")
            partial.rename(out)
            shutil.rmtree(work)

    def kernel_files(self, kernel: str) -> Path:
        """Return the host's directory behind kernel_dir(). A debug kernel is built if need be."""
        if kernel not in DEBUG_KERNELS:
            return self.root / kernel_dir(kernel).relative_to("/")
        recipe = digest((*DEBUG_SCRIPTS[kernel], *DEBUG_CONFIGS))
        out = cache_dir() / f"debug-{self.release(DEBUG_KERNELS[kernel])}-{recipe}"
        if not out.exists():
            self._build_debug_kernel(kernel, out)
        return out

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
        if kernel in DEBUG_KERNELS:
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
