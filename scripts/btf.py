# SPDX-License-Identifier: GPL-2.0
"""C declarations from the BTF in a kernel's image and modules.

The usual tools don't serve on a host that only builds modules. pahole can't print a module's
prototypes. bpftool is packaged for one kernel at a time on Ubuntu. Neither reads a compressed
image, and Debian's headers lack the kernel's extract-vmlinux, which in any case knows only ELF.
"""

from __future__ import annotations

import lzma
import re
import struct
import subprocess
import zlib
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

(INT, PTR, ARRAY, STRUCT, UNION, ENUM, FWD, TYPEDEF, VOLATILE, CONST, RESTRICT, FUNC, FUNC_PROTO,
 VAR, DATASEC, FLOAT, DECL_TAG, TYPE_TAG, ENUM64) = range(1, 20)
# The words that follow a type: so many in all, or so many for each of its items
FIXED_WORDS = {INT: 1, ARRAY: 3, VAR: 1, DECL_TAG: 1}
ITEM_WORDS = {STRUCT: 3, UNION: 3, ENUM: 2, FUNC_PROTO: 2, DATASEC: 3, ENUM64: 3}
KEYWORDS = {STRUCT: "struct", UNION: "union", FWD: "struct", ENUM: "enum", ENUM64: "enum"}
HEADER = re.compile(rb"\x9f\xeb\x01\x00|\xeb\x9f\x01\x00")
SHORTEST_HEADER = 24


class BtfError(Exception):
    """There is no BTF, or it doesn't describe what was asked for."""


class Type(NamedTuple):
    kind: int
    name: int           # an offset into the strings
    size_or_type: int
    extra: tuple[int, ...]


class Sections(NamedTuple):
    words: tuple[int, ...]
    strings: bytes


def _unzstd(data: bytes) -> bytes:
    """What follows the stream makes zstd fail, but only once it has written everything."""
    return subprocess.run(["zstd", "-dcq"], input=data, capture_output=True).stdout


DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\xfd7zXZ\x00": lambda data: lzma.LZMADecompressor().decompress(data),
    b"\x1f\x8b\x08": lambda data: zlib.decompressobj(wbits=31).decompress(data),
    b"\x28\xb5\x2f\xfd": _unzstd,
}


def _contents(data: bytes) -> Iterator[bytes]:
    """Yield a file as it is, and then each compressed stream in it."""
    yield data
    for match in re.finditer(b"|".join(map(re.escape, DECOMPRESSORS)), data):
        try:
            yield DECOMPRESSORS[match[0]](data[match.start():])
        except (lzma.LZMAError, zlib.error):
            continue


def _sections_in(data: bytes) -> Iterator[Sections]:
    for match in HEADER.finditer(data, 0, len(data) - SHORTEST_HEADER):
        order = "<" if match[0][0] == 0x9f else ">"
        length, types, types_size, strings, strings_size = struct.unpack_from(
            f"{order}5I", data, match.end())
        start = match.start() + length
        if (length >= SHORTEST_HEADER and not types and types_size <= strings and
                start + strings + strings_size <= len(data)):
            yield Sections(struct.unpack_from(f"{order}{types_size // 4}I", data, start),
                           data[start + strings:start + strings + strings_size])


def read(path: Path) -> Sections:
    """Return a file's BTF. A kernel may also hold that of small BPF programs."""
    for data in _contents(path.read_bytes()):
        if found := list(_sections_in(data)):
            return max(found, key=lambda sections: len(sections.words))
    raise BtfError(f"{path} has no BTF")


def _types(words: tuple[int, ...]) -> Iterator[Type]:
    at = 0
    while at + 3 <= len(words):
        name, info, size_or_type = words[at:at + 3]
        kind = info >> 24 & 0x1f
        if not INT <= kind <= ENUM64:
            raise BtfError(f"BTF has a type of the unknown kind {kind}")
        end = at + 3 + FIXED_WORDS.get(kind, ITEM_WORDS.get(kind, 0) * (info & 0xffff))
        yield Type(kind, name, size_or_type, words[at + 3:end])
        at = end


class Btf:
    """A kernel's types, and then a module's. The module's numbers go on from the kernel's."""

    def __init__(self, *parts: Sections) -> None:
        self._strings = b"".join(part.strings for part in parts)
        self._types = [Type(0, 0, 0, ()), *(item for part in parts for item in _types(part.words))]

    def _name(self, offset: int) -> str:
        return self._strings[offset:self._strings.find(b"\0", offset)].decode("latin-1")

    def _find(self, kind: int, name: str) -> Type:
        for item in reversed(self._types):
            if item.kind == kind and self._name(item.name) == name:
                return item
        raise BtfError(f"BTF doesn't describe {name}")

    def _declare(self, number: int, text: str) -> str:
        """Wrap a declarator in its type."""
        if not number:
            return f"void {text}".rstrip()
        if number >= len(self._types):
            raise BtfError("the module's BTF belongs to another kernel")
        kind, name, inner, extra = self._types[number]
        if kind in (ARRAY, FUNC_PROTO) and text.startswith("*"):
            text = f"({text})"
        if kind == PTR:
            return self._declare(inner, f"*{text}")
        if kind == ARRAY:
            return self._declare(extra[0], f"{text}[{extra[2]}]")
        if kind == FUNC_PROTO:
            parameters = ", ".join(self._declare(each, "") for each in extra[1::2])
            return self._declare(inner, f"{text}({parameters or 'void'})")
        if kind in (CONST, VOLATILE, RESTRICT, TYPE_TAG):
            return self._declare(inner, f"const {text}" if kind == CONST else text)
        if not name:
            raise BtfError(f"the type of {text or 'a member'} has no name")
        return f"{KEYWORDS.get(kind, '')} {self._name(name)} {text}".strip()

    def struct(self, name: str) -> str:
        """Define a structure, and have the compiler confirm its size and every offset."""
        found = self._find(STRUCT, name)
        members, checks = [], [f"sizeof(struct {name}) == {found.size_or_type}"]
        for member, number, bit in zip(*(found.extra[i::3] for i in range(3))):
            if bit % 8 or bit >> 24:
                raise BtfError(f"struct {name} has a bit field")
            members.append(f"\t{self._declare(number, self._name(member))};\n")
            checks.append(f"offsetof(struct {name}, {self._name(member)}) == {bit // 8}")
        return "".join([f"struct {name} {{\n", *members, "};\n",
                        *(f"static_assert({check});\n" for check in checks)])

    def prototype(self, name: str) -> str:
        return f"{self._declare(self._find(FUNC, name).size_or_type, name)};\n"
