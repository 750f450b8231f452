"""Runs a function as another implementation might: each op that may round differently is a little off.

How far a result strays over a few such runs is how far a right rewrite may move it. That takes in
cancellation, the precision of each op, and any comparison or `floor` that a small error flips.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.execution.checking.tolerance import Latitudes, flags_of
from vecdialect.execution.interpreter.machine import Frame, Machine, Outside, Step
from vecdialect.ir.floats import format_of
from vecdialect.ir.internals import children_of, operands_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import is_float
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.scalars import Array, is_opaque
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes, scalar_of

RUNS = 4
_ULPS = 2
_ADDS = ("arith.addf", "arith.subf")
_SUMS_OF_PRODUCTS = ("vector.", "math.fma", "llvm.intr.")


class JitteryMachine(Machine):
    """Of any `RUNS` runs in a row, one errs upward throughout, one downward, and the others at random."""

    def __init__(self, latitudes: Latitudes, vscale: int, outside: Outside) -> None:
        self._latitudes, self._rng, self._runs = latitudes, np.random.default_rng(0), 0
        super().__init__(vscale, outside=outside)

    def restart(self) -> None:
        super().restart()
        self._runs += 1

    def step(self, op: Operation) -> Step:
        step = super().step(op)
        inner = children_of(op)[0] if structure_of(type(op)).masking else op
        if not self._latitudes.may_round(inner):
            return step
        written = op.results or operands_of(op)[-1:]  # linalg on memrefs

        def jittery(frame: Frame) -> Any:
            operands = [_read(frame[id(value)]) for value in operands_of(inner)]
            outcome = step(frame)
            for value in written:
                if is_float(element := scalar_of(value.type)) and not is_opaque(element):
                    self._shake(inner, operands, value, frame)
            return outcome

        return jittery

    def _shake(self, op: Operation, operands: Sequence[Any], value: SSAValue, frame: Frame) -> None:
        held, form = frame[id(value)], format_of(scalar_of(value.type))
        lanes: Lanes = _read(held)
        exact = np.asarray(lanes.data).astype(np.float64)
        approximate = "afn" in flags_of(op) and op.name.startswith("math.") and op.name != "math.fma"
        unit = _ULPS * 2.0 ** ((1 - form.precision) / (2 if approximate else 1))
        size = np.fmax(np.nan_to_num(_size_of_terms(op, operands, exact.shape), posinf=0), np.abs(exact))
        size = np.where(size > 0, np.fmax(size, 2.0 ** (1 - form.bias)), 0)  # denormals have fewer bits
        run = self._runs % RUNS
        sign = (1, -1)[run] if run < 2 else self._rng.choice((1, -1), exact.shape)
        shaken = np.where(np.isfinite(exact), exact + sign * unit * size, exact)
        result = Lanes(shaken.astype(lanes.data.dtype), lanes.poison)
        if isinstance(held, MemRef):
            held.write((...,), result)
        else:
            frame[id(value)] = result


def _read(value: Any) -> Any:
    return value.read() if isinstance(value, MemRef) else value


def _size_of_terms(op: Operation, operands: Sequence[Any], shape: tuple[int, ...]) -> Array | float:
    """The error of a sum goes by the size of its terms, which may be far above its own."""
    if not op.name.startswith((*_ADDS, *_SUMS_OF_PRODUCTS, "linalg.")):
        return 0.0
    sizes = [np.abs(np.asarray(lanes.data).astype(np.float64)) for lanes in operands]
    if op.name in _ADDS:
        return sizes[0] + sizes[1]
    growth = math.sqrt(max(max(size.shape, default=1) for size in sizes)) if "fma" not in op.name else 1
    if op.regions:
        *inputs, output = (float(size[np.isfinite(size)].max(initial=0)) for size in sizes)
        return growth**2 * max(math.prod(inputs), sum(inputs), output)
    results = evaluate(op, [Lanes(size.astype(lanes.data.dtype)) for size, lanes in zip(sizes, operands)])
    terms = np.asarray(results[0].data).astype(np.float64)
    return growth * (terms if terms.shape == shape else terms.max())
