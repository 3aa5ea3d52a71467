# SPDX-License-Identifier: GPL-2.0
"""The table of expected skips in skips.ini."""

from pathlib import Path

from . import table
from .host import VM, RigError

TABLE = VM / "skips.ini"
ALWAYS = "always"

# A boot must have one word of each set.
Condition = list[set[str]]


def _condition(text: str, path: Path) -> Condition:
    if text.strip() == ALWAYS:
        return []
    condition = [set(choice.split("|")) for choice in text.split()]
    if not condition or not all(table.is_word(word) for words in condition for word in words):
        raise RigError(f"{path}: '{text.strip()}' describes no boot")
    return condition


class Skips:
    """Which cases may skip, in which boots."""

    def __init__(self, path: Path = TABLE) -> None:
        self._rules: dict[str, list[tuple[Condition, list[str]]]] = {}
        parsed = table.read(path, ":")
        for title in parsed.sections():
            rules = [(_condition(text, path), cases.split())
                     for boots, cases in parsed[title].items() for text in boots.split(",")]
            for script in title.split():
                self._rules.setdefault(script, []).extend(rules)

    def expected(self, job: table.Job, test: str) -> set[str]:
        """Return the cases that may skip in one line of a job."""
        return {case for condition, cases in self._rules.get(table.program(test), [])
                if all(words & job.words for words in condition) for case in cases}
