# SPDX-License-Identifier: GPL-2.0
"""Each command that the driver sends, wherever it sends it, against each wrong kind of answer."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import count

from lib.py import bench, workloads
from lib.py.adapter import near
from lib.py.ksft import Fail, check, note, remark, run_tests, wait_until
from lib.py.system import read
from lib.py.workloads import Workload, error_of

# Each fault of a RoCE command, and the driver's counter of it. "lose" carries the command out and
# "ignore" doesn't. Commands time out after a second.
TALLIES = {"duplicate": "cmd_stray_replies", "fail": "cmd_failures", "ignore": "cmd_timeouts",
           "delay 2500": "cmd_late_replies", "lose": "cmd_timeouts"}
# The requests that the driver sends through bnxt_en, as opposed to bnxt_en's own
OUR_HWRM = ("VER_GET|FUNC_QCAPS|FUNC_QCFG|FUNC_DBR_PACING_QCFG|RING_ALLOC|STAT_CTX_ALLOC|"
            "CFA_FLOW_STATS|VNIC_ALLOC|VNIC_CFG|RING_FREE|STAT_CTX_FREE|VNIC_FREE")
# The driver also sends these by itself at any time, so only two workloads are asked for them.
SAMPLES = "CFA_FLOW_STATS|QUERY_ROCE_STATS*"
SAMPLERS = workloads.counters, workloads.start
DESTROYS = "DESTROY_*|DEALLOCATE_KEY|DELETE_GID|DEINITIALIZE_FW|*_FREE"
QUEUES = "CREATE_QP|CREATE_CQ|CREATE_SRQ"
MAX_FAILURES = 5

# A case has a property if it matches one of the property's rows. The columns are the chip, the
# workload, the opcode, how many such commands pass first, and the fault.
EXPECTATIONS = {
    # The workload succeeds. Any other call must fail, and any other start or stop may.
    "passes": [
        ("*", "*", "*", "*", "duplicate"),
        ("*", "counters", "*", "*", "*"),
        ("*", "gid", "*", "*", "fail|ignore|delay*"),
        # A destroy works whatever firmware says, and so does stopping a QP or a mirror.
        ("*", "*verbs|mirror|gid", DESTROYS, "*", "*"),
        ("*", "*verbs", "MODIFY_QP", "3", "*"),
        ("*", "mirror", "ROCE_MIRROR_CFG", "1", "*"),
        ("*", "windows", DESTROYS, "*", "*"),
        # Then a change of rights makes a new region.
        ("*", "windows", "DEREGISTER_MR", "*", "*"),
        # Nobody waits for the second query.
        ("*", "congestion", "QUERY_ROCE_CC", "1", "*"),
        # The first keys are for the PD's fence, which gets a second try.
        ("p4", "kernel_verbs", "ALLOCATE_MRW", "0|1", "*"),
        ("p4", "kernel_verbs", "REGISTER_MR", "0", "*"),
    ],
    # Firmware has an object whose ID the driver doesn't know.
    "needs a restart": [("*", "*", "CREATE_*|ALLOCATE_MRW|ADD_GID", "*", "lose")],
    # The same if an object has appeared, as this makes one only where it is not given a key.
    "may need a restart": [("*", "*", "REGISTER_MR", "*", "lose")],
    # The driver can't tell these from lost replies, and parks their memory too. The model knows
    # that nothing was made, and would object to what the driver leaves behind at a restart.
    "needs a reset": [
        ("*", "*", QUEUES, "*", "ignore"),
        ("p7", "user_verbs", "REGISTER_MR", "*", "ignore"),
    ],
    "parks memory": [("*", "*", QUEUES, "*", "lose|ignore")],
    "loses a GID": [("*", "*", "ADD_GID", "*", "lose")],
    # Firmware may hold more or less than usual, until it is reset.
    "may litter": [
        ("*", "start|stop", "*", "*", "ignore|lose|delay*"),
        ("*", "start|stop", "ADD_GID", "*", "fail"),
    ],
    # The core's PD goes without the fence's two keys, which only an RC QP would ask for again.
    "lacks a fence": [("p4", "start", "ALLOCATE_MRW|REGISTER_MR", "*", "fail")],
    # A work item sends it while firmware answers the workload, so the driver waits up to 4 s.
    "needs a longer delay": [("*", "mirror", "DELETE_GID", "*", "delay*")],
}


def matches(word: str, patterns: str) -> bool:
    """Patterns are divided by bars, and may start or end with a star."""
    return any(word == pattern or pattern[0] == "*" and word.endswith(pattern[1:]) or
               pattern[-1] == "*" and word.startswith(pattern[:-1])
               for pattern in patterns.split("|"))


class Case:
    """One fault at one point of a workload"""

    def __init__(self, work: Workload, command: str, nth: int, fault: str) -> None:
        self.work, self.nth, self.fault = work, nth, fault
        self.channel, self.opcode = command.split("_", 1)

    def __str__(self) -> str:
        return f"{self.work.__name__}: {self.opcode}: {self.fault} after {self.nth}"

    def expects(self, what: str) -> bool:
        words = near.chip, self.work.__name__, self.opcode, str(self.nth), self.fault
        return any(all(map(matches, words, row)) for row in EXPECTATIONS[what])

    def meet_fault(self) -> str:
        """Run the workload with the fault, and return its error."""
        fault = "delay 5000" if self.expects("needs a longer delay") else self.fault
        near.model(f"{self.channel} {self.opcode} {fault} after {self.nth}")
        if self.expects("loses a GID") and self.work is workloads.gid:
            return error_of(partial(workloads.gid, is_lost=True))
        if self.expects("loses a GID") and self.work is workloads.start:
            return error_of(partial(workloads.start, is_lost=True))
        return error_of(self.work)

    def tally(self) -> int:
        return int(read(f"{near.path}/hw_counters/{TALLIES[self.fault]}"))


def check_call(case: Case) -> None:
    """The fault affects its call alone, is counted, and leaves nothing that outlasts a restart."""
    tally, objects = case.tally(), near.figure("objects")
    error = case.meet_fault()
    near.await_faults()
    check(case.expects("passes") == (not error), f"the workload ends with: {error or 'success'}")
    if case.channel == "cmd":
        wait_until(lambda: case.tally() > tally)

    check(near.parked() or not case.expects("parks memory"), "nothing is parked")
    if case.expects("needs a restart") or (case.expects("may need a restart") and
                                           near.figure("objects") != objects):
        if not case.expects("loses a GID"):
            case.work()
        bench.restart()
    elif case.expects("needs a reset"):
        case.work()
        bench.crash()
    bench.await_clean()
    if case.work is workloads.mirror:
        # The driver undoes a late start of the mirror in the background.
        wait_until(lambda: not near.figure("mirroring"))
    if error:
        case.work()


def check_start_or_stop(case: Case) -> None:
    """The device works, or is absent and has said why."""
    error = case.meet_fault()
    # A start may send its last commands late, or fail before it comes to the fault.
    if near.figure("faults_pending"):
        bench.settle()
    near.model("clear")
    if case.fault.startswith("delay"):
        time.sleep(2)
    check(not error or not case.expects("passes"), f"the workload ends with: {error}")
    if case.expects("loses a GID"):
        bench.crash()
    if near.instance():
        workloads.user_verbs()
        # A lost reply keeps its slot, and for that the next case's stop would park the ring.
        if case.channel == "cmd" and case.fault in ("lose", "ignore"):
            bench.crash()
    if case.expects("lacks a fence"):
        litter = bench.litter(missing=2)
        check(not litter, litter)
    elif litter := bench.litter():
        check(case.expects("may litter"), litter)
        bench.crash()


def commands_of(work: Workload) -> dict[str, int]:
    """Run a workload without a fault, and count each command by the name of the model's figure."""
    bench.prepare(work)
    bench.settle()
    before = near.figures()
    work()
    bench.settle()
    sent = {}
    for name, total in sorted(near.figures().items()):
        channel, _, opcode = name.partition("_")
        if channel == "cmd" and opcode.isupper() or channel == "hwrm" and matches(opcode, OUR_HWRM):
            sent[name] = total - before.get(name, 0)
            if matches(opcode, SAMPLES):
                sent[name] = min(sent[name], 1) if work in SAMPLERS else 0
    return sent


def cases_of(work: Workload, opcodes: str) -> Iterator[Case]:
    sent = commands_of(work)
    # Destroys come last, as after a fault in one the model can't tell what should exist.
    for command in sorted(sent, key=lambda name: matches(name.split("_", 1)[1], DESTROYS)):
        channel, opcode = command.split("_", 1)
        # bnxt_en is slow to time out, so its requests meet only the silence that can do harm.
        silence = "ignore" if opcode.endswith("_FREE") else "lose"
        for fault in TALLIES if channel == "cmd" else ("fail", silence):
            for nth in range(sent[command] if matches(opcode, opcodes) else 0):
                yield Case(work, command, nth, fault)


def try_case(case: Case, is_call: bool, failures: list[str]) -> None:
    """A sweep takes long to repeat, so it goes on after its first few failures."""
    note(str(case))
    bench.prepare(case.work)
    try:
        (check_call if is_call else check_start_or_stop)(case)
    except Fail as complaint:
        failures.append(f"{case}: {complaint}")
        remark(f"failed: {failures[-1]}")
        check(len(failures) < MAX_FAILURES, "\n".join(failures))
        bench.begin()


def sweep(*works: Workload, opcodes: str = "*") -> None:
    numbers, tried = count(bench.SEED), 0
    failures: list[str] = []
    for work in works:
        is_call = work not in (workloads.start, workloads.stop)
        for case in cases_of(work, opcodes):
            if next(numbers) % bench.STRIDE == 0:
                try_case(case, is_call, failures)
                tried += 1
        if is_call:
            work()
    check(not failures, "\n".join(failures))
    bench.finish(tried)


def queries() -> None:
    works = [workloads.counters, workloads.contexts, workloads.congestion]
    sweep(*works[:1 if near.chip == "p4" else 2 if near.is_vf else 3])


run_tests({
    "user_verbs": partial(sweep, workloads.user_verbs),
    "kernel_verbs": partial(sweep, workloads.kernel_verbs),
    "mirror": partial(sweep, workloads.mirror, opcodes="ROCE_MIRROR_CFG|VNIC_*|*_GID"),
    # This one needs our provider.
    "windows": partial(sweep, workloads.windows,
                       opcodes="ALLOCATE_MRW|DEALLOCATE_KEY|DEREGISTER_MR"),
    "gids": partial(sweep, workloads.gid),
    "queries": queries,
    "start": partial(sweep, workloads.start),
    "stop": partial(sweep, workloads.stop),
}, bench.set_up, bench.begin, only_by_name=lambda name: name == "windows")
