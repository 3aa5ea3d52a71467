# SPDX-License-Identifier: GPL-2.0
"""Argument handling that the rig's commands share."""

import argparse
import sys
from pathlib import Path

from .host import KERNELS
from .tree import IMAGE


def directory(text: str) -> Path:
    """Accept the name of a directory that exists."""
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a directory")
    return Path(text).resolve()


def kernel_directory(text: str) -> str:
    """Accept a directory in which an x86-64 kernel and its modules have been built."""
    for name in (IMAGE, "modules.order", "Module.symvers"):
        if not (directory(text) / name).exists():
            raise argparse.ArgumentTypeError(f"{text} has no {name}; run 'make bzImage modules'")
    return str(directory(text))


def output_file(text: str) -> Path:
    """Accept the name of a file that can be created."""
    path = Path(text).resolve()
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a directory")
    directory(str(path.parent))
    return path


def positive(text: str) -> int:
    """Accept a whole number above zero."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def tree_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser with the options of both run and in-root."""
    parser = argparse.ArgumentParser(usage="%(prog)s [OPTION...] [-- COMMAND [ARG...]]",
                                     description=description, allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    kernel = parser.add_mutually_exclusive_group()
    kernel.add_argument("--kernel", choices=KERNELS, default="lts",
                        help="Debian 13's kernel (default), the newest in its backports or an "
                        "earlier series there, or the newest (debug) or Debian 13's (debug-lts) "
                        "built with sanitizers")
    kernel.add_argument("--kernel-dir", dest="kernel", type=kernel_directory, metavar="DIR",
                        default=argparse.SUPPRESS,
                        help="a kernel that you have built, with tools/testing/vm/kernels/config")
    parser.add_argument("--share", type=directory, metavar="DIR",
                        help="make DIR appear, writable, at /mnt")
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parse the options before --, and keep what follows as .command."""
    argv = sys.argv[1:]
    split = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_args(argv[:split])
    args.command = argv[split + 1:]
    return args
