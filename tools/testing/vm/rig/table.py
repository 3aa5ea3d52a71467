# SPDX-License-Identifier: GPL-2.0
"""The table of boots and tests in matrix.ini."""

import configparser
import itertools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from .host import CHECKOUT, KERNELS, VM, RigError
from .tree import SELFTESTS

TABLE = VM / "matrix.ini"
KEYS = ("sample", "debug", "all", "faults", "soak", "release")
HOST = "host"
HOST_TESTS = VM / "tests"

# The options of run that each word stands for. The first word of a group is its default.
GROUPS: list[dict[str, list[str]]] = [
    {word: ["--kernel", word] for word in KERNELS},
    {word: ["--chip", word] for word in ("p5", "p7", "p4")},
    {"pf": [], "vf": ["--vf"], "two-ports": ["--two-ports"], "pf-and-vf": ["--pf-and-vf"]},
    {word: ["--driver", word] for word in ("ours", "stock", "none")},
    {"distro-core": [], "latest-core": ["--rdma-core", "latest"]},
    {"stock-provider": [], "our-provider": ["--provider", "ours"],
     "sanitized-provider": ["--provider", "sanitized"]},
]
EXTRA = re.compile(r"iommu|icount|soft-roce|(cpus|seed)=\d+")


@dataclass
class Job:
    """A boot and the selftests to run in it, or one program to run on the host."""

    name: str
    options: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    # Every word that describes the boot, defaults too
    words: set[str] = field(default_factory=set)

    @property
    def on_host(self) -> bool:
        return self.name == HOST

    @property
    def kernel(self) -> str:
        return "lts" if self.on_host else self.options[1]


def is_word(word: str) -> bool:
    """Tell whether a boot can have this word."""
    return any(word in group for group in GROUPS) or bool(EXTRA.fullmatch(word))


def _boot(words: tuple[str, ...]) -> Job:
    rest, described = set(words), set(words)
    names, options = [], []
    for group in GROUPS:
        word = next((word for word in group if word in rest), next(iter(group)))
        rest.discard(word)
        described.add(word)
        options += group[word]
        if group[word]:
            names.append(word)
    for word in sorted(rest):
        if not EXTRA.fullmatch(word):
            raise RigError(f"{TABLE}: unknown or conflicting word '{word}'")
        names.append(word)
        options.append(f"--{word}")
    return Job("-".join(names), options, words=described)


def program(test: str) -> str:
    """Return the script that a line runs. NAME=VALUE words before it set its environment."""
    return next(word for word in test.split() if "=" not in word)


def read(path: Path, delimiter: str) -> configparser.ConfigParser:
    table = configparser.ConfigParser(interpolation=None, delimiters=[delimiter])
    try:
        table.read_string(path.read_text(), str(path))
    except configparser.Error as error:
        raise RigError(str(error)) from error
    return table


def load(keys: tuple[str, ...]) -> list[Job]:
    """Return the jobs that are listed under some keys, in the table's order."""
    table = read(TABLE, "=")
    jobs: dict[str, Job] = {}
    for title in table.sections():
        if unknown := set(table[title]) - set(KEYS):
            raise RigError(f"{TABLE}: [{title}] has the unknown key '{unknown.pop()}'")
        tests = [line for key in keys for line in table[title].get(key, "").splitlines() if line]
        if title == HOST:
            jobs.update({test: Job(HOST, [], [test]) for test in tests})
            continue
        for words in itertools.product(*(word.split("|") for word in title.split())):
            boot = _boot(words)
            boot = jobs.setdefault(boot.name, boot)
            boot.tests += [test for test in tests if test not in boot.tests]
    for job in jobs.values():
        # A whole script covers any choice of its cases.
        job.tests = [test for test in job.tests
                     if " " not in test or program(test) not in job.tests]
    return [job for job in jobs.values() if job.tests]


def programs() -> set[str]:
    """Return the test programs that the table has."""
    return {program(test) for job in load(KEYS) for test in job.tests}


def forgotten() -> list[str]:
    """Return the test programs that the table lacks."""
    listed = programs()
    present = [*(CHECKOUT / SELFTESTS).glob("*.sh"), *HOST_TESTS.glob("*.*")]
    return sorted(path.name for path in present
                  if os.access(path, os.X_OK) and path.name not in listed)
