"""The flags of `vec-opt`. As in `mlir-opt`, each takes one dash or two, and passes run in their order."""

import argparse
import inspect
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from vecdialect.cli.common import CommandParser
from vecdialect.cli.pass_options import option_defaults
from vecdialect.cli.pipeline import Step, all_pass_names, find_pass, parse_pipeline, step_for
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.hints import did_you_mean
from vecdialect.passes import pass_class, pass_flags

_SWITCHES = {
    "input": {
        "split-input-file": "treat each piece between `// -----` lines on its own",
        "allow-unregistered-dialect": "accept ops of unknown dialects, in generic form",
        "verify-diagnostics": "compare diagnostics with the `expected-error` comments",
    },
    "output": {
        "mlir-print-op-generic": "print ops in generic form",
        "mlir-print-debuginfo": "print locations",
        "mlir-print-local-scope": "print maps and locations in place, without aliases",
        "explain-lanes": "in place of IR, show where each result lane came from",
    },
    "watching the passes": {
        "verify-rewrites": "check each rewrite against the semantics of its ops",
        "trace-rewrites": "show each rewrite as a diff, with its law",
        "mlir-pass-statistics": "count the rewrites of each rule",
        "mlir-print-ir-before-all": "print the IR before each pass",
        "mlir-print-ir-after-all": "print the IR after each pass",
        "mlir-timing": "time each phase",
    },
}
_ALWAYS_ON = ("mlir-disable-threading", "verify-each")
_XDSL_NAMES = {
    "print-op-generic": "mlir-print-op-generic",
    "print-debuginfo": "mlir-print-debuginfo",
    "output-file": "output",
    "passes": "pass-pipeline",
}
_WITH_VALUE = ("o", "output", "p", "pass-pipeline", "emit", "target", "cpu", "load-rules")
_KNOWN = (
    *(name for group in _SWITCHES.values() for name in group),
    *_ALWAYS_ON,
    *_WITH_VALUE,
    *("h", "help", "version"),
)


class Arguments(NamedTuple):
    input: str
    output: str
    steps: list[Step]
    emit: Literal["llvm", "asm", "obj", "header"] | None
    target: str | None
    cpu: str | None
    load_rules: list[str]
    split_input_file: bool
    allow_unregistered_dialect: bool
    verify_diagnostics: bool
    mlir_print_op_generic: bool
    mlir_print_debuginfo: bool
    mlir_print_local_scope: bool
    explain_lanes: bool
    verify_rewrites: bool
    trace_rewrites: bool
    mlir_pass_statistics: bool
    mlir_print_ir_before_all: bool
    mlir_print_ir_after_all: bool
    mlir_timing: bool


class _Parser(CommandParser):
    def format_help(self) -> str:
        return (
            f"{super().format_help()}\npasses, run in the order given, as --PASS or --PASS='a=1 b=2':\n"
            + ("".join(map(_describe_pass, pass_flags())) + "  Each of xDSL's passes is a flag too.\n")
        )


def _describe_pass(flag: str) -> str:
    kind = pass_class(flag)
    summary = (inspect.getdoc(kind) or "").partition("\n")[0]
    options = ", ".join(option_defaults(kind))
    text = f"{summary} Options: {options}" if options else summary
    return textwrap.fill(text, 100, initial_indent=f"  --{flag:<27} ", subsequent_indent=" " * 32) + "\n"


def _parser() -> _Parser:
    parser = _Parser(
        "vec-opt",
        usage="vec-opt [FILE] [--PASS ...] [FLAG ...]",
        description="Read MLIR, run passes on it and print it. Each flag takes one dash or two.",
        formatter_class=partial(argparse.HelpFormatter, max_help_position=32, width=100),
    )
    parser.add_argument("input", nargs="?", default="-", metavar="FILE", help="the input; default stdin")
    parser.add_argument(
        "-p", "--pass-pipeline", metavar="P", help="passes in xDSL's or MLIR's pipeline syntax"
    )
    parser.add_argument(
        "--load-rules", action="append", default=[], metavar="FILE.py", help="add the file's rules to ours"
    )
    for title, switches in _SWITCHES.items():
        group = parser.add_argument_group(title)
        if title == "output":
            group.add_argument(
                "-o", "--output", default="-", metavar="FILE", help="written whole or not at all"
            )
            group.add_argument(
                "--emit", choices=["llvm", "asm", "obj", "header"], help="in place of IR, write code to link"
            )
            group.add_argument("--target", metavar="TRIPLE", help="emit for this platform; default this one")
            group.add_argument("--cpu", metavar="NAME", help="emit for sse, avx2, avx512 or neon")
        for name, summary in switches.items():
            group.add_argument(f"--{name}", action="store_true", help=summary)
    return parser


def parse_arguments(words: Sequence[str]) -> Arguments:
    """Pick out the passes, and leave the rest to argparse in the one form that it knows."""
    steps, plain, pending = list[Step](), list[str](), iter(words)
    for word in pending:
        name, equals, value = word.lstrip("-").partition("=")
        name = _XDSL_NAMES.get(name, name)
        if word == "--":
            plain += word, *pending
        elif word == "-" or not word.startswith("-"):
            plain.append(word)
        elif name in _WITH_VALUE:
            if not equals and (value := next(pending, None)) is None:
                raise LocatedError(f"{word} needs a value")
            if name in ("p", "pass-pipeline"):
                steps += parse_pipeline(value)
            else:
                plain.append(f"--{'output' if name == 'o' else name}={value}")
        elif name in _KNOWN:
            if value not in ("", "true", "1", "false", "0"):
                raise LocatedError(f"--{name} takes true or false, not {value!r}")
            if name not in _ALWAYS_ON and value not in ("false", "0"):
                plain.append("--help" if name == "h" else f"--{name}")
        elif find_pass(name) is not None:
            steps.append(step_for(name, value))
        else:
            ours = did_you_mean(name, [*_KNOWN, *pass_flags()], prefix="--", cutoff=0.75)
            hint = ours or did_you_mean(name, [*_KNOWN, *all_pass_names()], prefix="--")
            raise LocatedError(f"there is no flag or pass {word.partition('=')[0]!r}{hint}")
    found = vars(_parser().parse_args(plain))
    del found["pass_pipeline"]
    arguments = Arguments(steps=steps, **found)
    if arguments.emit is None and (arguments.target, arguments.cpu) != (None, None):
        raise LocatedError("--target and --cpu need --emit")
    if arguments.emit == "obj" and arguments.split_input_file:
        raise LocatedError("--emit=obj writes one object, so it cannot go with --split-input-file")
    return arguments
