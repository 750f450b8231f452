"""Rounding perturbation: runs a function with each op that may round differently a little off.

How far a result strays over a few such runs is how far a right rewrite may move it. That takes in
cancellation, the precision of each op, and any comparison or `floor` that a small error flips. A lane that
overflows, or might in another order, becomes poison, so that nothing is asked of what is computed from it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.traits import Approximable, Rational, Sum
from vecdialect.execution.checking.machines import CheckingMachine
from vecdialect.execution.checking.outcomes import Observation, Outcome
from vecdialect.execution.checking.tolerance import Hazard, Tolerances
from vecdialect.execution.interpreter.machine import Frame, Step
from vecdialect.ir.floats import FloatFormat, format_of
from vecdialect.ir.internals import children_of, operands_of
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import Shape, is_float
from vecdialect.semantics.core.buffers import MemRef
from vecdialect.semantics.core.scalars import Array, is_opaque
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes, poison_where, scalar_of

_ULPS = 2


class PerturbedMachine(CheckingMachine):
    def __init__(self, tolerances: Callable[[], Tolerances], symbols: Symbols, vscale: int) -> None:
        self._tolerances = tolerances()
        super().__init__(vscale, symbols=symbols)
        self.start_run(0)

    def start_run(self, number: int) -> None:
        """Run 0 errs upward throughout, so that the errors of a sum add up. The others err at random."""
        self._rng = np.random.default_rng(number) if number else None

    def step(self, op: Operation) -> Step:
        step = super().step(op)
        inner = children_of(op)[0] if structure_of(type(op)).masking else op
        may_round = self._tolerances.may_round(inner)
        if not may_round and not inner.has_trait(Rational):
            return step
        written = [
            value
            for value in op.results or operands_of(op)[-1:]  # linalg on memrefs
            if _is_perturbed(scalar_of(value.type))
        ]

        def perturbed(frame: Frame) -> Any:
            operands = [_read(frame[id(value)]) for value in operands_of(inner)]
            outcome = step(frame)
            for value in written:
                held = frame[id(value)]
                lanes = _read(held)
                if inner.has_trait(Rational):
                    lanes = poison_where(lanes.data, lanes.poison, _has_overflowed(lanes, operands))
                if may_round:
                    lanes = self._perturbed(inner, operands, lanes, format_of(scalar_of(value.type)))
                if isinstance(held, MemRef):
                    held.write((...,), lanes)
                else:
                    frame[id(value)] = lanes
            return outcome

        return perturbed if written else step

    def _perturbed(self, op: Operation, operands: Sequence[Lanes], lanes: Lanes, form: FloatFormat) -> Lanes:
        exact = _doubles(lanes)
        approximate = op.has_trait(Approximable) and "afn" in self._tolerances.flags_of(op)
        unit = _ULPS * 2.0 ** ((1 - form.precision) / (2 if approximate else 1))
        terms, growth = _size_of_terms(op, operands, exact.shape) if op.has_trait(Sum) else (np.zeros(()), 1)
        size = growth * np.fmax(
            np.fmax(terms, np.abs(exact)), 2.0 ** (1 - form.bias)
        )  # denormals have fewer bits
        # Errors of one size would cancel, as those of the product and the difference in `z - x * y`.
        error = (
            1
            if self._rng is None
            else self._rng.uniform(0.5, 1.5, exact.shape) * self._rng.choice((1, -1), exact.shape)
        )
        out_of_range = np.broadcast_to(~(terms < min(form.bounds[1] / 2, 2.0**form.bias)), exact.shape)
        if self._tolerances.may_leave_range(op):  # a product that underflows may, in another order, overflow
            out_of_range = out_of_range | (exact != 0) & (np.abs(exact) < 2.0 ** (1 - form.bias))
        perturbed = np.where(np.isfinite(exact) & ~out_of_range, exact + error * unit * size, exact)
        return poison_where(perturbed.astype(lanes.data.dtype), lanes.poison, out_of_range)


def _is_perturbed(element: Attribute) -> bool:
    return is_float(element) and not is_opaque(element)


def _read(value: Any) -> Any:
    return value.read() if isinstance(value, MemRef) else value


def _doubles(lanes: Lanes) -> Array:
    return np.asarray(lanes.data).astype(np.float64)


def _has_overflowed(result: Lanes, operands: Sequence[Lanes]) -> Array:
    """A product that is fused with its sum need not overflow."""
    overflowed = np.isinf(_doubles(result))
    for numbers in map(_doubles, operands if overflowed.any() else ()):
        overflowed = overflowed & np.isfinite(numbers) & (numbers != 0)
    return overflowed


def _size_of_terms(op: Operation, operands: Sequence[Lanes], shape: Shape) -> tuple[Array, float]:
    """A bound on each partial sum of the finite terms, in any order, and a factor for their number.

    The error of a sum goes by this size, which may be far above its own.
    """
    sizes = [np.nan_to_num(np.abs(_doubles(lanes)), posinf=0) for lanes in operands]
    if isinstance(op, Elementwise) and len(sizes) == 2:
        return sizes[0] + sizes[1], 1
    count = 1 if isinstance(op, Elementwise) else max(max(size.shape, default=1) for size in sizes)
    if op.regions:
        *inputs, output = (float(size.max(initial=0)) for size in sizes)
        return np.asarray(count * max(math.prod(inputs), sum(inputs), output)), 1
    results = evaluate(
        op, [Lanes(np.asarray(size).astype(lanes.data.dtype)) for size, lanes in zip(sizes, operands)]
    )
    terms = _doubles(results[0])
    return terms if terms.shape == shape else terms.max(), math.sqrt(count)


def roughly(outcome: Outcome, hazards: Hazard) -> Outcome:
    """Stands in for a perturbed run that would take too long: every float is off in half its bits."""

    def off(seen: Observation) -> Observation:
        if not (isinstance(seen.value, Lanes) and seen.element and _is_perturbed(seen.element)):
            return seen
        exact = _doubles(seen.value)
        is_finite = np.isfinite(exact)
        typical = np.median(np.abs(exact[is_finite])) if is_finite.any() else 0
        error = (np.abs(exact) + typical) * 2.0 ** (-format_of(seen.element).precision / 2)
        data = np.where(is_finite, exact + error, exact).astype(seen.value.data.dtype)
        return seen._replace(value=poison_where(data, ~is_finite if Hazard.RANGE in hazards else None))

    return replace(outcome, results=list(map(off, outcome.results)), memory=list(map(off, outcome.memory)))
