# SPDX-License-Identifier: GPL-2.0
"""Which files a test's result depends on, so that it can be kept until one of them changes."""

import hashlib
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from .table import Job, program
from .tree import SELFTESTS

HOST_TESTS = "tools/testing/vm/tests"
# What any guest is made from. The test programs among these matter only to their own lines.
COMMON = ("Makefile", "Kbuild", "drivers/**/*", "include/**/*", "scripts/*kernel*", "scripts/b*",
          "tools/bnxt_re-*/**/*", "tools/lib/**/*", "scripts/install-tools",
          "tools/testing/bnxt-sim/**/*", f"{SELFTESTS}/**/*",
          "tools/lib/libbnxt_re/**/*", "scripts/make-provider",
          "tools/testing/vm/run", "tools/testing/vm/guest/**/*",
          *(f"tools/testing/vm/{name}/*" for name in ("rig", "tree", "kernels", "debug")))
# What the tests on the host use besides
FOR_HOST = ("Kconfig", "packaging/**/*", "scripts/*", "tools/testing/hw-check",
            "tools/testing/vm/in-root", f"{HOST_TESTS}/**/*")
# Some tests compare the driver with what is written of it. One that mentions it is taken to.
PROSE = ("README.md", "CHANGELOG.md", "Documentation/**/*")
MENTIONS_PROSE = re.compile(rb"manual|readme|changelog|documentation", re.IGNORECASE)
# Caches, and what editors leave
LITTER = re.compile(r"(^|/)([.#]|__pycache__/)|~$")


def fingerprint(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


class Sources:
    """A checkout's contents at one moment. Times don't count, as git changes them freely."""

    def __init__(self, checkout: Path, programs: Collection[str]) -> None:
        self._checkout = checkout
        common, for_host = self._read(COMMON), self._read(FOR_HOST)
        # A script may only start the Python program of the same name.
        scripts = {name: b"".join(common.pop(f"{SELFTESTS}/{part}", b"")
                                  for part in (name, name.replace(".sh", ".py")))
                   for name in sorted(programs)}
        self._programs = {name: for_host.pop(f"{HOST_TESTS}/{name}", scripts[name])
                          for name in programs}
        self.common = fingerprint(common.items())
        self._for_host = fingerprint([*for_host.items(), *filter(None, scripts.values())])
        self._prose = fingerprint(self._read(PROSE).items())

    def _read(self, patterns: Iterable[str]) -> dict[str, bytes]:
        paths = {str(path.relative_to(self._checkout)): path
                 for pattern in patterns for path in self._checkout.glob(pattern)}
        return {name: path.read_bytes() for name, path in sorted(paths.items())
                if not LITTER.search(name) and path.is_file()}

    def of(self, job: Job, test: str) -> str:
        """Return the fingerprint of all that one line of a job depends on."""
        text = self._programs[program(test)]
        return fingerprint([self.common, text, job.on_host and self._for_host,
                            bool(MENTIONS_PROSE.search(text)) and self._prose])
