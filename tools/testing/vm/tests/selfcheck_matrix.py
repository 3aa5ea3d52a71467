# SPDX-License-Identifier: GPL-2.0
"""The tests of selfcheck.py for expected skips, and for going on with a suite. None boots."""

import contextlib
import io
import shutil
from pathlib import Path

from common import check, workspace
from rig import table, tap
from rig.host import RigError
from rig.record import Record
from rig.runner import Runner
from rig.skips import Skips
from rig.sources import Sources
from rig.table import Job
from rig.tree import SELFTESTS

SKIPS = """
[a.sh b.sh]
p4, p5 vf: one
always: two/part

[b.sh]
lts|debug p7: three
"""
LINES = ["a.sh", "b.sh x", "c.sh"]
# It stands in for 'run', and does what the file 'story' beside it says.
RUN = r"""#!/bin/bash
for word; do [[ $word != --log-dir=* ]] || cd "${word#*=}"; done
while [[ $1 != /src/* ]]; do shift; done
shift
printf '%s\n' "$@" >asked
ends() { printf '1..1\n%s\n# run-tests: status %d\n' "$@"; }
pass() { ends "ok 1 one" 0; }
checked() { echo "run-tests: clean after test $1" | tee -a console.log | sed 's/^/# /'; }
recorded() { for _ in {1..600}; do grep -qF "$1" ../passed.json && return; sleep 0.1; done; }
. "${0%/*}/story"
"""


class Suite:
    """A suite of one boot, in a checkout of a few files, with a stand-in for the guest."""

    def __init__(self, name: str) -> None:
        shutil.rmtree(workspace(name))
        self.dir = workspace(name)
        self.job = Job("boot", tests=LINES, words={"p4"})
        self.programs = {table.program(line) for line in LINES}
        self.write("skips.ini", SKIPS)
        self.write("run", RUN).chmod(0o755)
        self.write("drivers/main.c", "")
        self.write(f"{SELFTESTS}/c.sh", "# It reads the manual.")

    def write(self, name: str, text: str) -> Path:
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def record(self, platform: str = "tree") -> Record:
        return Record(self.dir / "logs", lambda: Sources(self.dir, self.programs),
                      Skips(self.dir / "skips.ini"), platform)

    def run(self, story: str, only: list[str] = LINES) -> bool:
        """Run what is left of some lines, and return whether the run was green."""
        self.write("story", story)
        record = self.record()
        record.begin()
        runner = Runner(self.dir / "logs", Skips(self.dir / "skips.ini"), record, self.dir / "run")
        with contextlib.redirect_stdout(io.StringIO()):
            runner.run(record.left([Job("boot", tests=only, words=self.job.words)]), 1)
        return not runner.total.failures

    def expect_left(self, when: str, lines: list[str], platform: str = "tree") -> None:
        left = [test for job in self.record(platform).left([self.job]) for test in job.tests]
        check(left == lines, f"{when}, {left} are left, and not {lines}")


def only_listed_skips_pass() -> None:
    skips = Skips(Suite("skips").dir / "skips.ini")
    for words, line, output, failures in (
            ("p4 pf", "a.sh", "1..1,ok 1 one # SKIP", 0),
            ("p5 vf", "N=1 b.sh one", "1..1,ok 1 one # SKIP why", 0),
            ("p5 pf", "a.sh", "1..1,ok 1 one # SKIP", 1),
            ("p4 pf", "c.sh", "1..1,ok 1 one # SKIP", 1),
            ("p4 pf", "a.sh", "1..2,ok 1 one # SKIP,ok 2 other # skip", 1),
            ("p4 pf", "a.sh", "1..1,ok 1 other # XFAIL", 1),
            ("debug p7", "b.sh", "1..1,ok 1 three # SKIP", 0),
            ("latest p7", "b.sh", "1..1,ok 1 three # SKIP", 1),
            ("p7", "a.sh", "1..1,# ok 3 part # SKIP why,ok 1 two", 0),
            ("p7", "a.sh", "1..1,# ok 3 other # SKIP why,ok 1 two", 1),
            ("p7", "a.sh", "1..1,ok 1 two # SKIP", 1)):
        may_skip = skips.expected(Job("boot", words=set(words.split())), line)
        results = tap.parse(output.split(","), 0, may_skip)
        check(len(results.failures) == failures, f"'{output}' of {line} in {words} gave {results}")
    check(tap.parse(["1..0 # SKIP why"], tap.KSFT_SKIP).failures, "a whole script could skip")


def misspelt_boots_are_refused() -> None:
    path = Suite("misspelt").write("skips.ini", "[a.sh]\np4, p6: one\n")
    with contextlib.suppress(RigError):
        Skips(path)
        check(False, "p6 was taken for a chip")


def only_clean_lines_count() -> None:
    first = "pass; checked 1; recorded a.sh"
    for story, green, left in (
            ("pass; checked 1; pass; checked 2; pass", True, []),
            ("pass; ends 'ok 1 one # SKIP' 0; ends 'ok 1 one # SKIP' 0", False, ["c.sh"]),
            ("pass; ends 'not ok 1 one' 1; pass; exit 3", False, ["b.sh x"]),
            ("pass; pass; pass; exit 3", False, LINES),
            ("pass; pass; pass; exit 125", False, LINES),
            (f"{first}; pass; kill -KILL $$", False, LINES[1:]),
            (f"{first}; pass; echo BUG: >>console.log; checked 2; pass; exit 125", False,
             LINES[1:]),
            (f"{first}; pass; echo 'violation: x' >model.log; checked 2; exit 125", False,
             LINES[1:]),
            (f"{first}; pass; pass; echo ERROR: LeakSanitizer >model.log; exit 125", False, LINES)):
        suite = Suite("clean")
        check(suite.run(story) == green, f"'{story}' was {'red' if green else 'green'}")
        suite.expect_left(f"after '{story}'", left)


def pieces_add_up() -> None:
    suite = Suite("pieces")
    suite.run("pass", only=["b.sh x"])
    suite.run("pass; checked 1; exit 130")
    suite.expect_left("after a piece and an interruption", ["c.sh"])
    check(suite.run("pass"), "the last piece failed")
    suite.expect_left("in the end", [])
    asked = [(path / "asked").read_text() for path in sorted(suite.dir.glob("logs/boot*"))]
    check(asked == ["b.sh x\n", "a.sh\nc.sh\n", "c.sh\n"], f"the boots' logs have {asked}")
    suite.record().forget(Job("boot", tests=["a.sh"]))
    suite.expect_left("with one forgotten", ["a.sh"])


def a_second_try_hides_nothing() -> None:
    suite = Suite("again")
    suite.run("pass; ends 'not ok 1 one' 1; pass; exit 3")
    suite.run("pass")
    check(suite.record().intermittent() == ["boot/b.sh x"], "the failure was forgotten")
    suite.write(f"{SELFTESTS}/b.sh", "mended")
    suite.run("pass")
    check(not suite.record().intermittent(), "the failure outlived its script")


def changes_start_afresh() -> None:
    for name, text, left in (("drivers/main.c", "", []), ("drivers/.main.c.swp", "x", []),
                             ("notes.txt", "x", []), ("README.md", "x", ["c.sh"]),
                             (f"{SELFTESTS}/b.sh", "x", ["b.sh x"]),
                             (f"{SELFTESTS}/b.py", "x", ["b.sh x"]),
                             ("skips.ini", SKIPS.replace("a.sh", "d.sh"), ["a.sh"]),
                             (f"{SELFTESTS}/lib.sh", "x", LINES), ("drivers/main.c", "x", LINES),
                             ("tools/testing/bnxt-sim/nic.c", "x", LINES)):
        suite = Suite("changes")
        suite.run("pass; pass; pass")
        suite.expect_left("with other kernels", LINES, platform="other")
        suite.write(name, text)
        suite.expect_left(f"after writing {name}", left)
        with contextlib.redirect_stderr(io.StringIO()):
            suite.record().begin()
        check((suite.dir / "logs/boot").exists() == (left != LINES),
              f"after writing {name}, the logs and the record disagree")


def edits_during_a_run_do_not_count() -> None:
    suite = Suite("edits")
    suite.run("pass; checked 1; recorded a.sh; echo x >../../drivers/main.c; pass; pass")
    suite.write("drivers/main.c", "")
    suite.expect_left("with the edit undone", LINES[1:])


TESTS = [only_listed_skips_pass, misspelt_boots_are_refused, only_clean_lines_count, pieces_add_up,
         a_second_try_hides_nothing, changes_start_afresh, edits_during_a_run_do_not_count]
