"""Trains the default IR2Vec vocabulary on the project's own programs. `make vocabulary` runs it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from xdsl.ir import Operation

import vecdialect
from benchmarks.vector_kernels import KERNELS
from vecdialect.cli.common import read_source, split_source
from vecdialect.cli.output import write_whole
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir2vec import train
from vecdialect.ir2vec.vocabulary import DEFAULT_FILE
from vecdialect.passes.base import Environment
from vecdialect.passes.convert_vector_to_llvm import ConvertVectorToLLVMPass
from vecdialect.passes.lower_vector import LowerVectorPass

ROOT = Path(__file__).parents[1]
RANDOM_PROGRAMS = 400


def programs() -> Iterator[Operation]:
    for path in sorted([*ROOT.glob("examples/**/*.mlir"), *ROOT.glob("tests/mlir/**/*.mlir")]):
        for chunk in split_source(read_source(str(path))):
            with suppress(vecdialect.LocatedError):  # some tests are of invalid programs
                yield vecdialect.parse(chunk.text)
    yield from (vecdialect.parse(kernel().text) for kernel in KERNELS)
    yield from (vecdialect.parse(generate(seed).text) for seed in range(RANDOM_PROGRAMS))


def corpus() -> Iterator[Operation]:
    """Each program, and what each lowering in turn makes of it."""
    quiet = Environment(report=lambda _: None)
    for module in programs():
        yield module
        with suppress(vecdialect.LocatedError):  # and some are past a limit of the lowering
            for lowering in LowerVectorPass(target="avx2"), ConvertVectorToLLVMPass():
                lowering.run(module := module.clone(), quiet)
                yield module


if __name__ == "__main__":
    write_whole(str(DEFAULT_FILE), train(corpus()).to_json())
