"""Kernels through `--lower-vector` beside MLIR's own lowering, with the same LLVM behind both."""

import ctypes
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from benchmarks.measure import best_time, geometric_mean, print_table
from benchmarks.vector_kernels import KERNELS, Kernel
from vecdialect import parse, to_text
from vecdialect.passes.base import Environment
from vecdialect.passes.lower_vector import LowerVectorPass

_TO_LLVM = ["--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"]
_END = ["--convert-to-llvm", "--reconcile-unrealized-casts"]
_DEFAULT = [
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf",
    *_TO_LLVM,
    "--convert-vector-to-llvm",
]
_OURS = [*_TO_LLVM, "--convert-vector-to-llvm"]
_ROUNDS = 10
_DTYPES = {"f32": np.float32, "i8": np.int8, "i32": np.int32}


def _tuned_flags(text: str) -> Iterator[list[str]]:
    """Each choice that the flags of `mlir-opt` offer for the ops in `text`."""
    reductions = ["inner-parallel", "inner-reduction"][: 1 + ("multi_reduction" in text)]
    contractions = ["outerproduct", "dot"][: 1 + ("vector.contract" in text)]
    transposes = ["shuffle1d", "eltwise"][: 1 + ("vector.transpose" in text)]
    for reduction, contraction, transpose in product(reductions, contractions, transposes):
        yield [
            "--canonicalize",
            f"--lower-vector-multi-reduction=lowering-strategy={reduction}",
            "--convert-vector-to-scf=full-unroll",
            *_TO_LLVM,
            f"--convert-vector-to-llvm=vector-contract-lowering={contraction} "
            f"vector-transpose-lowering={transpose} reassociate-fp-reductions",
        ]


def _lowered(text: str) -> str:
    module = parse(text)
    LowerVectorPass().run(module, Environment())
    return to_text(module)


def _compiled(text: str, flags: Sequence[str]) -> Any:
    for command in (["mlir-opt-22", *flags, *_END], ["mlir-translate-22", "--mlir-to-llvmir"]):
        text = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    features = llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(
        llvm.get_host_cpu_name(), features, opt=3
    )
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def _aligned(values: Any) -> Any:
    room = np.empty(values.nbytes + 64, np.uint8)
    copy = room[-room.ctypes.data % 64 :][: values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def _bound(engine: Any, arrays: Sequence[Any]) -> Callable[[], object]:
    words = [
        word
        for array in arrays
        for word in (*[array.ctypes.data] * 2, 0, *array.shape, *(s // array.itemsize for s in array.strides))
    ]
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(words))(engine.get_function_address("k"))
    return partial(function, *words)


def _compared(kernel: Kernel) -> tuple[float, float, float]:
    """All versions take turns on the same arrays, so that none is timed on luckier pages or moments."""
    random = np.random.default_rng(0)
    arrays = [
        _aligned(random.uniform(-2, 2, shape).astype(_DTYPES[type])) for shape, type in kernel.arguments
    ]
    engines = [_compiled(_lowered(kernel.text), _OURS)]
    engines += [_compiled(kernel.text, flags) for flags in (_DEFAULT, *_tuned_flags(kernel.text))]
    calls, initial, outputs = [_bound(engine, arrays) for engine in engines], arrays[-1].copy(), list[Any]()
    for call in calls[:2]:
        arrays[-1][...] = initial
        call()
        outputs.append(arrays[-1].copy())
    np.testing.assert_allclose(*outputs, rtol=1e-3, atol=1e-3)
    rounds = [[best_time(call, repeats=2, number=5) for call in calls] for _ in range(_ROUNDS)]
    ours, default, *tuned = map(min, zip(*rounds))
    return ours * 1e6, default / ours, min(default, *tuned) / ours


def _growth() -> float:
    """The time to lower ten times as many functions, over ten times that of the few."""
    few = [make().text for make in KERNELS[:3]]
    texts = ["\n".join(t.replace("@k", f"@k{i}") for i, t in enumerate(few * copies)) for copies in (1, 10)]
    short, long = (best_time(partial(_lowered, text), repeats=2) for text in texts)
    return long / (10 * short)


def main() -> None:
    if not all(map(shutil.which, ("mlir-opt-22", "mlir-translate-22"))):
        print("Skipped: this needs mlir-opt-22 and mlir-translate-22.")
        return
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    rows = [(make.__name__.replace("_", " "), *_compared(make())) for make in KERNELS]
    means = [geometric_mean(row[column] for row in rows) for column in (2, 3)]
    header = ["Kernel", "Ours, µs", "Speed / MLIR's default flags", "Speed / its best flags"]
    print_table(header, [*rows, ("geometric mean", "", *means)])
    print(f"Lowering ten times as much code takes {_growth():.2f} of ten times as long.")
