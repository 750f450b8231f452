"""`vec-train`: learn an IR2Vec vocabulary from MLIR files."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from xdsl.ir import Operation

from vecdialect.cli.common import CommandParser, positive_integer, read_source, run_command, split_source
from vecdialect.cli.output import write_whole
from vecdialect.definition.verifier import verify
from vecdialect.dialects.registry import new_context, read_module
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir2vec.training import DEFAULT_LENGTH, DEFAULT_STEPS, train


def _parser() -> CommandParser:
    parser = CommandParser("vec-train", description="Learn an IR2Vec vocabulary from the functions in files.")
    add = parser.add_argument
    add("files", nargs="*", default=["-"], metavar="FILE", help="default: stdin")
    add("-o", dest="output", default="-", metavar="FILE", help="the JSON file to write; default: stdout")
    add("--length", type=positive_integer, default=DEFAULT_LENGTH, metavar="N", help="default %(default)s")
    add("--steps", type=positive_integer, default=DEFAULT_STEPS, metavar="N", help="default %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="default %(default)s")
    add("--split-input-file", action="store_true", help="read each piece between `// -----` lines alone")
    add("--allow-unregistered-dialect", action="store_true", help="accept ops of unknown dialects")
    add("--quiet", action="store_true", help="show no progress")
    return parser


def _modules(paths: Sequence[str], *, split: bool, allow_unregistered: bool) -> Iterator[Operation]:
    context = new_context(allow_unregistered=allow_unregistered)
    for source in map(read_source, paths):
        for chunk in split_source(source) if split else [source]:
            verify(module := read_module(chunk, context))
            yield module


def _refuse_program(output: str, inputs: Sequence[str]) -> None:
    """`vec-train -o *.mlir` would otherwise replace the first program."""
    if output.endswith(".mlir") or os.path.realpath(output) in map(os.path.realpath, inputs):
        raise LocatedError(f"the output file {output!r} is a program; name a JSON file with -o")


def run(words: Sequence[str]) -> int:
    """Run `vec-train` with these arguments, and return its exit status."""
    options = _parser().read(words, intermixed=True)
    if options.output != "-":
        _refuse_program(options.output, options.files)
    modules = _modules(
        options.files, split=options.split_input_file, allow_unregistered=options.allow_unregistered_dialect
    )
    vocabulary = train(
        modules, length=options.length, steps=options.steps, seed=options.seed, progress=not options.quiet
    )
    if options.output == "-":
        sys.stdout.write(vocabulary.to_json())
    else:
        write_whole(options.output, vocabulary.to_json())
    return 0


def main() -> NoReturn:
    run_command(lambda: run(sys.argv[1:]))
