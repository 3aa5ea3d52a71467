#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""bnxt_re-stat on a made-up sysfs: names, Prometheus's format, the alerts, units and completion.

stat_qps.py tests --qps, and the selftests counters.sh and monitoring.sh run the tool on the driver.
"""

import configparser
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from common import CHECKOUT, call, check, expect, run_main
from stat_mocks import TOOL, TOOL_DIR, Adapter, run_in_tree, running, stat

ONCE = ("-n", "1", "-i", "0.01")


def all_names() -> list[list[str]]:
    data = configparser.ConfigParser(interpolation=None)
    data.read(TOOL_DIR / "counters.ini")
    return [section.split(", ") for section in data.sections() if ":" not in section]


def full_adapter(name: str = "bnxt_re0", pci: str = "0000:4a:00.0",
                 interface: str = "eth0") -> Adapter:
    """Every counter has a value of its own, under each of its names."""
    adapter = Adapter(name, pci, interface)
    adapter.set({name: value for value, names in enumerate(all_names()) for name in names})
    return adapter


def samples_in(text: str) -> dict[str, int]:
    lines = [line.rsplit(" ", 1) for line in text.split("\n") if line and line[0] != "#"]
    check(len(dict(lines)) == len(lines), f"a series is there twice:\n{text}")
    return {series: int(value) for series, value in lines}


def check_metrics(text: str) -> None:
    expect(subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True,
                          text=True, timeout=60))


def devices_go_by_any_name() -> None:
    Adapter("bnxt_re0", "0000:4a:00.0", "eth0")
    second = Adapter("rocep74s0f1", "0000:4a:00.1", "ens1f1np1")
    (second.function / "net/eth9").mkdir()
    (second.function / "net/eth9/phys_port_name").write_text("pf1vf0\n")
    Adapter("mlx5_0", "0000:4b:00.0", "eth2", driver="mlx5_core")
    first = ["bnxt_re0"]
    for typed, meant in (([], [*first, "rocep74s0f1"]), (["BNXT_RE0/1", "Eth0", "4A:00.0"], first),
                         (["ens1f1np1", "0000:4A:00.1"], ["rocep74s0f1"])):
        shown = list(json.loads(expect(stat("-j", *typed, *ONCE)))["devices"])
        check(shown == meant, f"{typed} gave {shown}")
    expect(stat("bnxt-re0"), 2, "no device named 'bnxt-re0'; did you mean 'bnxt_re0'?")
    expect(stat("bnxt_re0/2"), 2, "did you mean 'bnxt_re0/1'?")
    expect(stat("mlx5_0"), 2, "only bnxt_re0 (eth0), rocep74s0f1 (ens1f1np1)")
    expect(stat("TX_BYTES"), 2, "try --explain")


def counters_go_by_any_name() -> None:
    for typed in ("Out_Of_Buffer", "res_oob_drop_count", "bnxt_re_rx_out_of_buffer_total"):
        text = expect(stat("--explain", typed))
        check(text.startswith("rx_out_of_buffer, out_of_buffer (packets"), text)
    expect(stat("--explain", "packet_seq_error"), 2, "did you mean 'seq_err_naks_rcvd'?")
    expect(stat("--explain", ""), 2, "--list shows them")


def bad_arguments_are_refused() -> None:
    expect(stat(), 1, "is bnxt_re loaded?")
    for arguments, says in (("-i 0", "interval"), ("-n 0", "count"), ("-o x", "--prometheus"),
                            ("-p -j", "--json"), ("-p -q", "not allowed")):
        expect(stat(*arguments.split()), 2, says)


def a_counter_has_one_name() -> None:
    """Whichever names the driver has, and whichever of them was read later and so moved more"""
    firsts = sorted(names[0] for names in all_names())
    full_adapter().set({names[-1]: 9999 for names in all_names() if len(names) > 1})
    Adapter("stock", "0000:4a:00.1", "eth1").set({names[-1]: 1 for names in all_names()})
    for table in expect(stat("--all", *ONCE)).strip().split("\n\n"):
        shown = sorted(line[2:].split()[0] for line in table.splitlines()[1:])
        check(shown == firsts, f"the table differs in {set(shown) ^ set(firsts)}")
    listed = sorted(line.split()[0] for line in expect(stat("--list")).splitlines())
    check(listed == firsts, f"the list differs in {set(listed) ^ set(firsts)}")

    report = json.loads(expect(stat("--json", *ONCE)))["devices"]
    for names in all_names():
        check(all(report["bnxt_re0"][name] == report["bnxt_re0"][names[0]] for name in names) and
              report["stock"][names[0]]["name"] == report["stock"][names[-1]]["name"] == names[0],
              f"the JSON differs between {names}")


def the_manual_and_alerts_use_that_name() -> None:
    others = {name for names in all_names() for name in names[1:]}
    pages = (CHECKOUT / "Documentation/infiniband/bnxt_re").glob("*.rst")
    for path in (*(page for page in pages if page.name != "counters.rst"), TOOL_DIR / "alerts.yml",
                 TOOL_DIR / "bnxt_re-stat.1", TOOL_DIR / "counters.ini"):
        prose = re.sub(r"(?m)^\[.*\]$", "", path.read_text())
        found = others & set(re.findall(r"\w+", prose))
        check(not found, f"{path.name} has {found}, which the tool shows under other names")

    full_adapter()
    exported = {series.partition("{")[0] for series in samples_in(expect(stat("--prometheus")))}
    used = set(re.findall(r"bnxt_re_\w+", (TOOL_DIR / "alerts.yml").read_text()))
    check(used and used <= exported, f"the alerts use {used - exported}, which isn't exported")


def a_device_is_followed() -> None:
    adapter = Adapter("bnxt_re0", "0000:4a:00.0", "eth0")
    adapter.set({"tx_pkts": 50})
    with running("eth0") as tool:
        tool.until(lambda report: report["bnxt_re0"]["tx_pkts"]["rate"] == 0)
        adapter.set({"tx_pkts": 60})
        tool.until(lambda report: report["bnxt_re0"]["tx_pkts"]["rate"] > 0)
        adapter.vanish()
        tool.until(lambda report: report == {"bnxt_re0": {}})
        adapter.set({"tx_pkts": 5})
        adapter.appear("fabric")
        counter = tool.until(lambda report: "fabric" in report)["fabric"]["tx_pkts"]
        check((counter["value"], counter["rate"]) == (5, None), f"it came back with {counter}")


def prometheus_has_every_counter_once() -> None:
    full_adapter().set({"a-newer one": 7, "tx_bytes": 2**64 - 1})
    odd = Adapter(os.fsdecode(b'a"b\\c\nd\xff'), "0000:4a:01.0", "eth1")
    odd.set({"packet_seq_err": 3})
    odd.set({"link_state": 1}, "hw_counters")
    (odd.function / "physfn").mkdir()
    text = expect(stat("--prometheus"))
    check_metrics(text)

    samples = samples_in(text)
    ours = {re.sub(r"^bnxt_re_|(_total)?\{.*", "", series): value
            for series, value in samples.items() if series.endswith('{device="bnxt_re0"}')}
    wanted = {names[0]: value for value, names in enumerate(all_names())}
    check(ours == wanted | {"a_newer_one": 7, "tx_bytes": 2**64 - 1}, text)
    label = 'device="a\\"b\\\\c\\nd\ufffd"'
    for line in ("bnxt_re_devices 2", f"bnxt_re_seq_err_naks_rcvd_total{{{label}}} 3",
                 f"bnxt_re_link_state{{{label}}} 1", "# TYPE bnxt_re_active_qps gauge",
                 f'bnxt_re_device_info{{{label},interface="eth1",pci="0000:4a:01.0",'
                 'function="vf",firmware="230.5.12.3"} 1', "# TYPE bnxt_re_tx_bytes_total counter",
                 "# HELP bnxt_re_tx_bytes_total RoCE bytes sent.",
                 "# TYPE bnxt_re_a_newer_one untyped"):
        check(f"\n{line}\n" in text, f"there is no '{line}' in:\n{text}")
    expect(stat("--all", *ONCE))


def the_file_is_replaced_whole() -> None:
    adapter = full_adapter()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        path = directory / "bnxt_re.prom"
        expect(call("sh", "-c", 'umask 077; "$0" -p -o "$1"', TOOL, path))
        old = path.read_text()
        check(old == expect(stat("-p")) and path.stat().st_mode & 0o777 == 0o644, old)

        # In a reset, files fail to read before the device goes. Neither may leave old values.
        for counter in (adapter.home / "ports/1/hw_counters").iterdir():
            counter.unlink()
            counter.symlink_to("gone")
        with path.open() as reader:
            expect(stat("-p", "-o", path))
            check(reader.read() == old, "the file was changed in place")
        check(samples_in(path.read_text()) == {"bnxt_re_devices": 0}, path.read_text())
        adapter.vanish()
        path.write_text(old)
        expect(stat("-p", "-o", path, "eth0"), 2, "no Broadcom RDMA device")
        expect(call("sh", "-c", 'ulimit -f 0; "$0" -p -o "$1"', TOOL, path), 1, "too large")
        check(path.read_text() == old, "a failure changed the file")
        expect(stat("-p", "-o", path))
        check(samples_in(path.read_text()) == {"bnxt_re_devices": 0}, path.read_text())

        (directory / "link").symlink_to(path)
        expect(stat("-p", "-o", directory / "link"), 1, "not a regular file")
        expect(stat("-p", "-o", directory / "none/x"), 1, "No such file or directory")
        left = sorted(os.listdir(directory))
        check(left == ["bnxt_re.prom", "link"], f"the directory has {left}")


def the_alerts_fire_when_they_should() -> None:
    expect(call("promtool", "check", "rules", "--lint-fatal", TOOL_DIR / "alerts.yml"))
    expect(call("promtool", "test", "rules", Path(__file__).with_name("stat_alerts.yml")))


def the_units_are_sound() -> None:
    """The service names the tool without a path, which systemd looks for where it is installed."""
    with tempfile.TemporaryDirectory() as root:
        expect(call("sh", "-ec", 'mkdir -p "$0/usr/lib/systemd"; '
                    'cp -a /usr/lib/systemd/system "$0/usr/lib/systemd"; '
                    'cp "$1".service "$1".timer "$0/usr/lib/systemd/system"; '
                    'install -D -t "$0/usr/local/bin" "$1"', root, TOOL))
        outcome = call("systemd-analyze", "verify", "--man=no", f"--root={root}",
                       "bnxt_re-stat.service", "bnxt_re-stat.timer")
    check(not expect(outcome) + outcome.stderr, outcome.stderr)


def completions(*words: str) -> list[str]:
    return expect(call("bash", "-c", """
        source "$0.bash"
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        read -r _ _ function _ < <(complete -p bnxt_re-stat)
        $function "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\\n' "${COMPREPLY[@]}"
        """, TOOL, *words)).split()


def bash_completes() -> None:
    Adapter("bnxt_re0", "0000:4a:00.0", "eth0")
    Adapter("$(id)", "0000:4a:00.1", "eth1")
    Adapter("mlx5_0", "0000:4b:00.0", "eth2", driver="mlx5_core")
    for words, wanted in ((["-q", ""], [r"\$\(id\)", "bnxt_re0", "eth0", "eth1"]),
                          (["BN"], ["bnxt_re0"]), (["-n", ""], []), (["--pro"], ["--prometheus"]),
                          (["-e", "RNR"], ["rnr_naks_rcvd"]),
                          (["--explain", "=", "to_"], ["to_retransmits"])):
        offered = sorted(completions(*words))
        check(offered == wanted, f"{words} is completed to {offered}")


def every_option_is_everywhere() -> None:
    options = set(re.findall(r"--(\w+)", expect(stat("--help"))))
    completed = {word[2:] for word in completions("-")}
    described = set(re.findall(r"(?m)^\.It .*Fl -(\w+)", (TOOL_DIR / "bnxt_re-stat.1").read_text()))
    check(options == completed == described, f"{options}\n{completed}\n{described}")


if __name__ == "__main__":
    run_main(lambda: run_in_tree([
        devices_go_by_any_name, counters_go_by_any_name, bad_arguments_are_refused,
        a_counter_has_one_name, the_manual_and_alerts_use_that_name, a_device_is_followed,
        prometheus_has_every_counter_once, the_file_is_replaced_whole,
        the_alerts_fire_when_they_should, the_units_are_sound, bash_completes,
        every_option_is_everywhere]))
