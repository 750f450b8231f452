"""Runs programs with MLIR's own lowering and runner, which share nothing with our semantics."""

import random
import re
import shutil
from functools import cache
from pathlib import Path

from oracles import run_oracle

from random_programs.arguments import arguments_for
from vecdialect import parse
from vecdialect.execution.checking.random_programs.builder import Builder, Options
from vecdialect.execution.checking.random_programs.programs import SOURCES, some_steps, write_function
from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    Buffer,
    Type,
    fixed,
    is_float,
    listed,
    literal,
    width,
)
from vecdialect.execution.interpreter.interpret import Machine

AVAILABLE = all(map(shutil.which, ("mlir-opt-22", "mlir-runner-22", "llvm-config-22")))

_BUFFERIZATION = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
_LOWERING = [
    "--lower-vector-mask",
    f"--one-shot-bufferize={_BUFFERIZATION} copy-before-write allow-return-allocs-from-loops",
    *[
        "--convert-linalg-to-loops",
        "--test-vector-scan-lowering",
        "--lower-vector-multi-reduction",
        "--convert-vector-to-scf=full-unroll",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-scf-to-cf",
        "--arith-expand",
        "--convert-vector-to-llvm=force-32bit-vector-indices=0",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ],
]
_OPTIONS = Options(
    elements=("f32", "f32", "f64", "i1", "i8", "i16", "i32", "i32", "i64", "index"),
    scalable=False,
    poison=False,
    inexact=False,
)


class FencedBuilder(Builder):
    """Each result goes through a call, out of the reach of anyone's folds."""

    def __init__(self, seed):
        rng = random.Random(seed)
        super().__init__(rng, _OPTIONS, some_steps(rng), SOURCES)
        self.seed, self.identities = seed, {}

    def _call(self, operand, type):
        callee = self.identities.setdefault(type, f"@id{self.seed}_{len(self.identities)}")
        return f"func.call {callee}({operand}) : ({type}) -> {type}"

    def _fenced_indices(self, transfer):
        """MLIR's bufferization takes some partial writes at index 0 for whole ones."""
        indices = [self.emit(self._call(index, INDEX), INDEX) for index in transfer[2].split(", ")]
        return f"{transfer[1]}[{listed(indices)}]"

    def emit_many(self, text, types, *operands, **keywords):
        if "\n" not in text:  # the ops in a region were fenced as they were written
            text = re.sub(r"(vector\.transfer_[^[]*)\[([^]]+)]", self._fenced_indices, text)
        results = super().emit_many(text, types, *operands, **keywords)
        if fenced := [v for v in results if isinstance(v.type, Type) and v.type != INDEX]:
            self.lines[-1] = f"{listed(f'{v}_' if v in fenced else v for v in results)} = {text}"
            self.lines += [f"{v} = {self._call(f'{v}_', v.type)}" for v in fenced]
        return results

    def callees(self):
        return [
            f"func.func {name}(%a: {t}) -> {t} {{ return %a : {t} }}" for t, name in self.identities.items()
        ]


def _printing(value, type):
    """Ops that print every bit of a value, but the sign of a zero and the payload of a NaN."""
    lines, vector = [], Type(type.element, fixed(type.shape))
    flat = vector.shaped(fixed([vector.count]))
    if isinstance(type, Buffer):
        zeros, flags = listed(["%zero"] * type.rank), listed(["true"] * type.rank)
        lines += [f"{value}_pad = arith.constant {literal([0], vector.scalar)}"]
        read = f"{value}[{zeros}], {value}_pad {{in_bounds = [{flags}]}} : {type}, {vector}"
        lines += [f"{value}_read = vector.transfer_read {read}"]
        value, type = f"{value}_read", vector
    lines += [
        f"{value}_flat = vector.{'shape_cast' if type.rank else 'broadcast'} {value} : {type} to {flat}"
    ]
    if not is_float(type.element):
        return [*lines, f"vector.print {value}_flat : {flat}"]
    bits = flat.of(f"i{width(type.element)}")
    return [
        *lines,
        f"{value}_0 = arith.constant dense<0.0> : {flat}",
        f"{value}_mark = arith.constant dense<12345.0> : {flat}",
        f"{value}_sum = arith.addf {value}_flat, {value}_0 : {flat}",
        f"{value}_nan = arith.cmpf uno, {value}_sum, {value}_sum : {flat}",
        f"{value}_plain = arith.select {value}_nan, {value}_mark, {value}_sum : {flat.of('i1')}, {flat}",
        f"{value}_bits = arith.bitcast {value}_plain : {flat} to {bits}",
        f"vector.print {value}_bits : {bits}",
    ]


def runnable(seed):
    """A program and a function `@run_SEED` that calls it, then prints its results and its memory."""
    builder = FencedBuilder(seed)
    program = write_function(builder, f"f{seed}")
    top, body, shown = [program.text, *builder.callees()], ["%zero = arith.constant 0 : index"], []
    for number, (type, numbers) in enumerate(zip(program.arguments, arguments_for(program, seed))):
        if getattr(type, "kind", "") == "memref":
            contents = literal(numbers, type).partition(" : ")[0]
            top.append(f'memref.global "private" @g{seed}_{number} : {type} = {contents}')
            body.append(f"%a{number} = memref.get_global @g{seed}_{number} : {type}")
            shown += _printing(f"%a{number}", type)
        else:
            body.append(f"%a{number} = arith.constant {literal(numbers, type)}")
    arguments = listed(f"%a{number}" for number in range(len(program.arguments)))
    results = [f"%r{number}" for number in range(len(program.results))]
    signature = f"({listed(program.arguments)}) -> ({listed(program.results)})"
    body.append(f"{listed(results)}{' = ' * bool(results)}func.call @f{seed}({arguments}) : {signature}")
    shown += [line for result, type in zip(results, program.results) for line in _printing(result, type)]
    return "\n".join([*top, f"func.func @run_{seed}() {{", *body, *shown, "return", "}"])


def _lowered(text, timeout=30):
    return run_oracle("mlir-opt-22", *_LOWERING, text=text, timeout=timeout).stdout


def _lowers(text):
    """One at a time, since MLIR crashes or hangs on some."""
    lowered = _lowered(text, timeout=5)
    return bool(lowered.strip()) and not re.search(r" (vector|memref|builtin|ub)\.[a-z]", lowered)


def native_outputs(texts):
    """From texts by seed to what each prints. Those that MLIR cannot compile and run are left out."""
    return _outputs([(seed, text) for seed, text in texts.items() if _lowers(text)])


@cache
def _runner():
    folder = run_oracle("llvm-config-22", "--libdir").stdout
    runtime = next(Path(folder.strip()).glob("libmlir_c_runner_utils.so*"))
    return ["mlir-runner-22", "-e", "main", "--entry-point-result=void", "-O1", f"--shared-libs={runtime}"]


def _outputs(pairs):
    calls = [f"func.call @run_{seed}() : () -> ()\nvector.print punctuation <comma>" for seed, _ in pairs]
    module = _lowered("\n".join([*(text for _, text in pairs), "func.func @main() {", *calls, "return }"]))
    run = run_oracle(*_runner(), text=module)
    if run.returncode == 0:
        return dict(zip(dict(pairs), re.split(r"(?m)^, ", run.stdout)))
    half = len(pairs) // 2
    return _outputs(pairs[:half]) | _outputs(pairs[half:]) if half else {}


def interpreted_output(seed, text):
    module, machine = parse(text), Machine()
    machine.call(next(op for op in module.ops if op.sym_name.data == f"run_{seed}"), [])
    return machine.output()
