"""`vec-run`: run a function of an MLIR file, and print its results."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from vecdialect.cli.common import CommandParser, positive_integer, read_source, report, run_command
from vecdialect.dialects.registry import as_ir
from vecdialect.ir.diagnostics import LocatedError


def _parser() -> CommandParser:
    parser = CommandParser("vec-run", description="Run a function, and print each of its results on a line.")
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: stdin")
    parser.add_argument("-e", "--entry", default="main", metavar="NAME", help="the function; default main")
    parser.add_argument("--engine", choices=["interpreter", "jit"], default="interpreter")
    parser.add_argument(
        "--arg",
        action="append",
        default=[],
        metavar="VALUE",
        help="the next argument: a number, a list such as [[1, 2], [3, 4]], or a .npy file",
    )
    parser.add_argument("--print-memrefs", action="store_true", help="also print each memref argument")
    parser.add_argument(
        "--threads", type=positive_integer, metavar="N", help="for --engine=jit; default: one for each core"
    )
    parser.add_argument("--vscale", type=positive_integer, default=1, metavar="N", help="default 1")
    parser.add_argument(
        "--max-steps", type=positive_integer, metavar="N", help="stop with an error after N ops"
    )
    parser.add_argument(
        "--entry-point-result", choices=["void", "f32", "i32", "i64"], help="with void, print no result"
    )
    parser.add_argument("--allow-unregistered-dialect", action="store_true", help=argparse.SUPPRESS)
    return parser


def _joined(words: Sequence[str]) -> list[str]:
    """Attach each value to its `--arg`, or argparse would take `-inf` for a flag."""
    rest = iter(words)
    return [f"--arg={next(rest, '')}" if word in ("--arg", "-arg") else word for word in rest]


def run(words: Sequence[str]) -> int:
    """Run `vec-run` with these arguments, and return its exit status."""
    options = _parser().read(_joined(words))
    if options.engine == "jit" and (options.vscale != 1 or options.max_steps):
        raise LocatedError("--vscale and --max-steps need --engine=interpreter")
    if options.engine != "jit" and options.threads:
        raise LocatedError("--threads needs --engine=jit")
    source = read_source(options.file)
    module = as_ir(source.text, source.name, allow_unregistered=True)
    from vecdialect.cli.run_engines import run_entry  # loads NumPy

    warnings = run_entry(module, options)
    sys.stdout.flush()  # what the program printed comes first
    for warning in warnings:
        report(warning)
    return 0


def main() -> NoReturn:
    run_command(lambda: run(sys.argv[1:]))
