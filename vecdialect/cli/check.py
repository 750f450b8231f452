"""`vec-check`: does a tool, or whatever made a second file, keep what each function does?"""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from vecdialect.cli.common import CommandParser, positive_integer, run_command
from vecdialect.execution.checking.assumptions import ASSUMPTIONS, assumption_of
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.rewriting.rule import FASTMATH_FLAGS

_USAGE = """\
%(prog)s [options] BEFORE AFTER
       %(prog)s [options] FILE... --tool COMMAND
       %(prog)s [options] --random N --tool COMMAND
       %(prog)s [options] --dump LOG"""
_EPILOG = """\
exit status:
  0  all functions agree; each line says whether that was proved or tested
  1  one differs, and a counterexample is shown
  2  none differs, but a check is inconclusive, an input is invalid or the tool failed"""
_MAX_SECONDS = 1_000_000


def _seconds(word: str) -> float:
    with suppress(ValueError):
        if 0 < float(word) <= _MAX_SECONDS:
            return float(word)
    raise argparse.ArgumentTypeError(f"expected seconds above 0 and up to {_MAX_SECONDS}, but got {word!r}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _assumptions(names: str) -> str:
    try:
        return str(assumption_of(names))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _parser() -> CommandParser:
    parser = CommandParser(
        "vec-check",
        usage=_USAGE,
        description="Check that each function does after a pass what it did before.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="- for stdin; with --tool, a folder is searched for .mlir")
    add("--tool", metavar="COMMAND", help="makes AFTER: it reads IR and prints IR, and runs with no shell")
    add("--random", type=positive_integer, metavar="N", help="give the tool N random programs, and reduce")
    add("--dump", metavar="LOG", help="check each pass in what --mlir-print-ir-after-all wrote")
    add("--split-input-file", action="store_true", help="check each piece between '// -----' by itself")
    add("--function", action="append", default=[], metavar="NAME", help="check only this; may be repeated")
    add("--reduce", action="store_true", help="print the smallest input found that still differs")
    add("--save-inputs", type=Path, metavar="DIR", help="write each counterexample for vec-run to replay")
    add("--json", action="store_true", help="print one object a line")
    add("--timeout", type=_seconds, metavar="S", help="for a function, default 2; for the tool, default 5")
    add("--jobs", type=positive_integer, default=_cores(), metavar="N", help="default: all cores")
    add(
        "--trials",
        type=int,
        metavar="N",
        help="inputs to test; default 200, 64 (--tool, --dump) or 16 (--random)",
    )
    add("--thorough", action="store_true", help="test and prove as hard as for BEFORE AFTER")
    add("--seed", type=int, default=0, metavar="N", help="draw other inputs, or programs; default 0")
    add(
        "--allow",
        action="append",
        default=[],
        choices=FASTMATH_FLAGS,
        help="let AFTER round as if every op in BEFORE had this fast-math flag",
    )
    add(
        "--assume",
        action="append",
        default=[],
        type=_assumptions,
        metavar="NAME,...",
        help=f"leave out some inputs: {', '.join(ASSUMPTIONS)} (all three)",
    )
    add("--allow-unregistered-dialect", action="store_true", help=argparse.SUPPRESS)
    return parser


def _misuse(options: argparse.Namespace) -> str | None:
    if (options.trials is not None and options.trials < 1) or options.seed < 0:
        return "--trials must be at least 1, and --seed at least 0"
    if options.dump is not None and (options.files or options.tool is not None or options.split_input_file):
        return "--dump takes no FILE, --tool or --split-input-file"
    if options.tool is None and (options.random or options.reduce):
        return "--random and --reduce need --tool"
    if options.tool is not None and bool(options.files) == bool(options.random):
        return "--tool needs either files or --random"
    if options.tool is None and options.dump is None and len(options.files) != 2:
        return "expected BEFORE and AFTER, or --tool, or --dump; see vec-check --help"
    return None


def run(words: Sequence[str]) -> int:
    """Run `vec-check` with these arguments, and return its exit status."""
    options = _parser().read(words, intermixed=True)
    if message := _misuse(options):
        raise LocatedError(message)
    from vecdialect.cli.checking.session import check  # loads NumPy

    return check(options)


def main() -> NoReturn:
    run_command(lambda: run(sys.argv[1:]), failure=2)
