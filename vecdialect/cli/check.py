"""`vec-check`: are the functions of two files equivalent?"""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from vecdialect.cli.common import CommandParser, read_source, run_command
from vecdialect.dialects.registry import new_context, read_verified
from vecdialect.execution.checking.assumptions import ASSUMPTIONS, assumption_of
from vecdialect.ir.diagnostics import LocatedError, Origin
from vecdialect.rewriting.rule import FASTMATH_FLAGS

_EPILOG = """\
exit status:
  0  they agree: proved for pure data movement, otherwise tested
  1  they differ, and a counterexample is shown
  2  the check is inconclusive, or an input is invalid; the reason is shown"""


def _assumptions(names: str) -> str:
    try:
        return str(assumption_of(names))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _parser() -> CommandParser:
    parser = CommandParser(
        "vec-check",
        description="Check that each function in AFTER does what the one of its name in BEFORE does.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("before", metavar="BEFORE", help="the original; - for stdin")
    parser.add_argument("after", metavar="AFTER", help="the rewritten file; - for stdin")
    parser.add_argument("--trials", type=int, default=200, metavar="N", help="inputs to test; default 200")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="draw other inputs; default 0")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=FASTMATH_FLAGS,
        help="let AFTER round as if every op in BEFORE had this fast-math flag",
    )
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        type=_assumptions,
        metavar="NAME,...",
        help=f"leave out some inputs: {', '.join(ASSUMPTIONS)} (all three)",
    )
    parser.add_argument("--allow-unregistered-dialect", action="store_true", help=argparse.SUPPRESS)
    return parser


def run(words: Sequence[str]) -> int:
    """Run `vec-check` with these arguments, and return its exit status."""
    arguments = _parser().read(words)
    if arguments.before == arguments.after == "-":
        raise LocatedError("only one of BEFORE and AFTER can be standard input")
    if arguments.trials < 1 or arguments.seed < 0:
        raise LocatedError("--trials must be at least 1, and --seed at least 0")
    context = new_context(allow_unregistered=True)
    sources = [read_source(path) for path in (arguments.before, arguments.after)]
    for source in sources:
        if not source.text.strip():  # as a tool that crashed leaves it
            raise LocatedError("the file is empty", Origin(source, 0))
    before, after = (read_verified(source.text, source.name, context) for source in sources)
    from vecdialect.execution.checking.equivalence import check_equivalent  # loads NumPy

    report = check_equivalent(
        before,
        after,
        trials=arguments.trials,
        seed=arguments.seed,
        allow=arguments.allow,
        assume=arguments.assume,
    )
    print(report)
    return report.status


def main() -> NoReturn:
    run_command(lambda: run(sys.argv[1:]), failure=2)
