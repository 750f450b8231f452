"""Rounding perturbation: runs a function with each op that may round differently a little off.

How far a result strays over a few such runs is how far a right rewrite may move it. That takes in
cancellation, the precision of each op, and any comparison or `floor` that a small error flips.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.traits import Approximable, Sum
from vecdialect.execution.checking.machines import CheckingMachine
from vecdialect.execution.checking.tolerance import Tolerances
from vecdialect.execution.interpreter.machine import Frame, Step
from vecdialect.ir.floats import format_of
from vecdialect.ir.internals import children_of, operands_of
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import is_float
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.scalars import Array, is_opaque
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes, scalar_of

RUNS = 4
_ULPS = 2


class PerturbedMachine(CheckingMachine):
    """Of any `RUNS` runs in a row, one errs upward throughout, one downward, and the others at random."""

    def __init__(self, tolerances: Callable[[], Tolerances], symbols: Symbols, vscale: int) -> None:
        self._tolerances, self._rng, self._runs = tolerances(), np.random.default_rng(0), 0
        super().__init__(vscale, symbols=symbols)

    def restart(self) -> None:
        super().restart()
        self._runs += 1

    def step(self, op: Operation) -> Step:
        step = super().step(op)
        inner = children_of(op)[0] if structure_of(type(op)).masking else op
        if not self._tolerances.may_round(inner):
            return step
        written = op.results or operands_of(op)[-1:]  # linalg on memrefs

        def perturbed(frame: Frame) -> Any:
            operands = [_read(frame[id(value)]) for value in operands_of(inner)]
            outcome = step(frame)
            for value in written:
                if is_float(element := scalar_of(value.type)) and not is_opaque(element):
                    self._perturb(inner, operands, value, frame)
            return outcome

        return perturbed

    def _perturb(self, op: Operation, operands: Sequence[Any], value: SSAValue, frame: Frame) -> None:
        held, form = frame[id(value)], format_of(scalar_of(value.type))
        lanes: Lanes = _read(held)
        exact = np.asarray(lanes.data).astype(np.float64)
        approximate = op.has_trait(Approximable) and "afn" in self._tolerances.flags_of(op)
        unit = _ULPS * 2.0 ** ((1 - form.precision) / (2 if approximate else 1))
        size = np.fmax(np.nan_to_num(_size_of_terms(op, operands, exact.shape), posinf=0), np.abs(exact))
        size = np.where(size > 0, np.fmax(size, 2.0 ** (1 - form.bias)), 0)  # denormals have fewer bits
        run = self._runs % RUNS
        sign = (1, -1)[run] if run < 2 else self._rng.choice((1, -1), exact.shape)
        perturbed = np.where(np.isfinite(exact), exact + sign * unit * size, exact)
        result = Lanes(perturbed.astype(lanes.data.dtype), lanes.poison)
        if isinstance(held, MemRef):
            held.write((...,), result)
        else:
            frame[id(value)] = result


def _read(value: Any) -> Any:
    return value.read() if isinstance(value, MemRef) else value


def _size_of_terms(op: Operation, operands: Sequence[Any], shape: tuple[int, ...]) -> Array | float:
    """The error of a sum goes by the size of its terms, which may be far above its own."""
    if not op.has_trait(Sum):
        return 0.0
    sizes = [np.abs(np.asarray(lanes.data).astype(np.float64)) for lanes in operands]
    if isinstance(op, Elementwise) and len(sizes) == 2:
        return sizes[0] + sizes[1]
    growth = (
        1 if isinstance(op, Elementwise) else math.sqrt(max(max(size.shape, default=1) for size in sizes))
    )
    if op.regions:
        *inputs, output = (float(size[np.isfinite(size)].max(initial=0)) for size in sizes)
        return growth**2 * max(math.prod(inputs), sum(inputs), output)
    results = evaluate(op, [Lanes(size.astype(lanes.data.dtype)) for size, lanes in zip(sizes, operands)])
    terms = np.asarray(results[0].data).astype(np.float64)
    return growth * (terms if terms.shape == shape else terms.max())
