# SPDX-License-Identifier: GPL-2.0
"""The counters in Prometheus's text format, for node_exporter's textfile collector."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bnxt_re.devices import Device, read

from . import sysfs
from .meanings import Entry, Meanings

# node_exporter's own metrics of these devices start with node_infiniband_.
PREFIX = "bnxt_re_"
ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r'\"'})


def metric_type(entry: Entry) -> str:
    if not entry.source:
        return "untyped"
    return "gauge" if entry.kind == "gauge" else "counter"


def metric_name(entry: Entry) -> str:
    suffix = "_total" if metric_type(entry) == "counter" else ""
    return PREFIX + re.sub(r"\W", "_", entry.name, flags=re.ASCII) + suffix


def labels(**values: str) -> str:
    """A device's name may hold any byte, and one bad label would void the whole file."""
    pairs = (f'{key}="{os.fsencode(value).decode(errors="replace").translate(ESCAPES)}"'
             for key, value in values.items())
    return "{" + ",".join(pairs) + "}"


def family(name: str, kind: str, text: str, series: Iterable[tuple[str, int]]) -> Iterator[str]:
    yield f"# HELP {name} {text}."
    yield f"# TYPE {name} {kind}"
    for label_set, value in series:
        yield f"{name}{label_set} {value}"


def identity(device: Device) -> str:
    return labels(device=device.name, interface=device.interface, pci=device.pci,
                  function="vf" if device.is_vf else "pf", firmware=read(device.path / "fw_ver"))


def exposition(devices: Sequence[Device], meanings: Meanings) -> bytes:
    """A device in a reset is left out: a 0 would look like a counter that started again."""
    samples = {device: sample for device in devices if (sample := sysfs.sample(device, meanings))}
    lines = list(family(PREFIX + "devices", "gauge", "RDMA devices that are present",
                        [("", len(samples))]))
    if samples:
        lines += family(PREFIX + "device_info", "gauge", "What each device is, in the labels",
                        [(identity(device), 1) for device in samples])
    for entry in sorted({entry for sample in samples.values() for entry in sample}):
        lines += family(metric_name(entry), metric_type(entry), entry.meaning,
                        [(labels(device=device.name), sample[entry].value)
                         for device, sample in samples.items() if entry in sample])
    return "".join(f"{line}\n" for line in lines).encode()


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new. The collector ignores the temporary one's name."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise OSError(0, "it is not a regular file")
    descriptor, temporary = tempfile.mkstemp(prefix=".bnxt_re-stat-", suffix=".tmp",
                                             dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, 0o644)
            file.write(content)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
