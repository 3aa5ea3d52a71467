# SPDX-License-Identifier: GPL-2.0
"""Building the driver, the model and the selftests inside the tree, when they are stale."""

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .host import BUILD, CHECKOUT, DEBUG_KERNELS, TREE_KERNELS, RigError, locked, say, tail
from .tree import SELFTESTS, SRC, Tree, inside

MODEL = "tools/testing/bnxt-sim"
PROVIDER = "tools/lib/libbnxt_re"
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
DRIVER = ("drivers/**/*", "include/**/*")


@dataclass(frozen=True)
class Product:
    """Something that one call of make builds."""

    tree: Tree
    name: str
    kernel: str
    out: Path
    make_args: tuple[str, ...]
    sources: tuple[str, ...]

    def _basis(self) -> str:
        """Name what it is built against. If that changes, nothing built can be kept."""
        other = "" if self.kernel in TREE_KERNELS else self.tree.kernel_files(self.kernel).name
        return self.tree.root.name + other

    def _fingerprint(self) -> str:
        files = sorted(path for pattern in self.sources for path in CHECKOUT.glob(pattern)
                       if path.is_file())
        state = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in files]
        return hashlib.sha256(repr(state).encode()).hexdigest()

    def update(self) -> Path:
        """Build it if need be, and return its directory.

        Even an idle kbuild takes seconds, so make runs only once a source has changed.
        """
        stamp, log = self.out / ".stamp", self.out / "make.log"
        with locked(self.out.with_name(f".{self.out.name}.lock")):
            built = stamp.read_text().split() if stamp.exists() else []
            wanted = [self._basis(), self._fingerprint()]
            if built == wanted:
                return self.out
            if built and built[0] != wanted[0]:
                shutil.rmtree(self.out)
            self.out.mkdir(exist_ok=True)
            stamp.write_text(wanted[0])
            say(f"building {self.name}")
            make = ["make", "-sk", f"-j{os.cpu_count()}", f"O={inside(self.out)}", *self.make_args]
            with log.open("w") as file:
                if subprocess.run(self.tree.command(make, self.kernel), stdin=subprocess.DEVNULL,
                                  stdout=file, stderr=file).returncode:
                    raise RigError(f"could not build {self.name}; see {log}\n{tail(log, 30)}")
            stamp.write_text(" ".join(wanted))
        return self.out


def driver(tree: Tree, kernel: str) -> Product:
    """Describe bnxt_re.ko."""
    release = tree.release(kernel)
    # Without a fixed seed, gcov would refuse the counts from before a rebuild of the same source.
    coverage = ("GCOV_PROFILE=y", "KCFLAGS=-frandom-seed=0") if kernel in DEBUG_KERNELS else ()
    return Product(tree, f"the driver for Linux {release}", kernel, BUILD / release,
                   ("-C", str(SRC), *coverage),
                   ("Makefile", "Kbuild", "scripts/*kernel*", "scripts/b*", *DRIVER))


def model(tree: Tree) -> Product:
    """Describe bnxt-sim and nicctl. They take HWRM's layouts from the latest kernel."""
    return Product(tree, "the model", "latest", BUILD / "bnxt-sim",
                   ("-C", str(SRC / MODEL), "SANITIZE=1"), (f"{MODEL}/**/*", *DRIVER))


def selftests(tree: Tree, kernel: str) -> Product:
    """Describe the selftests' programs and modules."""
    release = tree.release(kernel)
    return Product(tree, f"the selftests for Linux {release}", kernel,
                   BUILD / f"selftests-{release}",
                   ("-C", str(SRC / SELFTESTS), "USERCFLAGS=-Werror"),
                   (f"{SELFTESTS}/**/*", *DRIVER))


def provider(tree: Tree, rdma_core: str, sanitized: bool = False) -> Product:
    """Describe our libibverbs provider, for one of the tree's releases of rdma-core."""
    archive = next((tree.root / "usr/src/rdma-core" / rdma_core).iterdir()).relative_to(tree.root)
    kind = "sanitized provider" if sanitized else "provider"
    return Product(tree, f"the {kind} for the {rdma_core} rdma-core", "lts",
                   BUILD / f"{kind.replace(' ', '-')}-{rdma_core}",
                   ("-C", str(SRC), "provider", f"RDMA_CORE=/{archive}",
                    f"CFLAGS={SANITIZERS}" if sanitized else "WERROR=1"),
                   (f"{PROVIDER}/**/*", "scripts/make-provider", "drivers/**/hsi/*",
                    "include/**/*"))
