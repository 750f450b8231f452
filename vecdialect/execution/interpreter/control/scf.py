"""Structured control flow. Parallel loops run in order."""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from typing import Any

from xdsl.ir import Attribute

from vecdialect.dialects import scf
from vecdialect.execution.interpreter.batching.loops import Nest
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import operands_of, ops_in
from vecdialect.ir.types import INDEX, bit_width
from vecdialect.semantics.core.operands import defined, numbers_of
from vecdialect.semantics.core.scalars import dtype_of, fills_dtype, signed, unsigned, wrap
from vecdialect.semantics.core.symbolic import Symbolic, as_int, case_of, ub_unless
from vecdialect.semantics.core.table import evaluate
from vecdialect.semantics.core.values import Lanes, fill_in


def counter(lower: int, upper: int, step: int, type: Attribute = INDEX) -> Iterator[Lanes]:
    if lower >= upper:
        return iter(())
    ub_unless(step > 0, "the step {} is not positive", step)
    if isinstance(lower, Symbolic) or isinstance(upper, Symbolic) or isinstance(step, Symbolic):
        numbers = takewhile(lambda number: number < upper, (lower + trip * step for trip in count()))
        return (Lanes(wrap(number, type)) for number in numbers)
    if fills_dtype(type) and upper <= 1 << (bit_width(type) - 1):
        return map(Lanes, map(dtype_of(type).type, range(lower, upper, step)))
    return (Lanes(wrap(number, type)) for number in range(lower, upper, step))


def points(lower: Sequence[int], upper: Sequence[int], steps: Sequence[int]) -> Iterator[tuple[Lanes, ...]]:
    """The values of nested counters, made as they are needed."""
    if not lower:
        yield ()
    elif all(first < last for first, last in zip(lower, upper)):
        for outer in counter(lower[0], upper[0], steps[0]):
            yield from ((outer, *inner) for inner in points(lower[1:], upper[1:], steps[1:]))


@control
def for_loop(op: scf.ForOp, machine: Machine) -> Control:
    body, type, view = machine.region(op.body), op.lb.type, signed if op.unsigned is None else unsigned
    nest = Nest(op)

    def run(frame: Frame, lower: Lanes, upper: Lanes, step: Lanes, *inits: Any) -> Sequence[Any]:
        if machine.batching and nest.run(frame):
            return ()
        first, last, stride = (as_int(view(defined(x, "a bound"), type)) for x in (lower, upper, step))
        carried: Sequence[Any] = inits
        for index in counter(first, last, stride, type):
            carried = body(frame, (index, *carried))
        return carried

    return run


@control
def while_loop(op: scf.WhileOp, machine: Machine) -> Control:
    before, after = machine.region(op.before_region), machine.region(op.after_region)

    def run(frame: Frame, *inits: Any) -> Sequence[Any]:
        condition, *passed = before(frame, inits)
        while defined(condition, "the condition"):
            condition, *passed = before(frame, after(frame, passed))
        return passed

    return run


@control
def branch(op: scf.IfOp, machine: Machine) -> Control:
    then, otherwise = machine.region(op.true_region), machine.region(op.false_region)

    def run(frame: Frame, condition: Lanes) -> Sequence[Any]:
        return machine.branch(op, defined(condition, "the condition"), then, otherwise, frame)

    return run


@control
def index_switch(op: scf.IndexSwitchOp, machine: Machine) -> Control:
    cases = dict(zip(ints(op.cases), map(machine.region, op.case_regions)))
    default = machine.region(op.default_region)

    def run(frame: Frame, index: Lanes) -> Sequence[Any]:
        return case_of(index.number(), cases, default)(frame, ())

    return run


@control
def execute_region(op: scf.ExecuteRegionOp, machine: Machine) -> Control:
    body = machine.region(op.region)

    def run(frame: Frame) -> Sequence[Any]:
        return body(frame, ())

    return run


@control
def parallel(op: scf.ParallelOp, machine: Machine) -> Control:
    body, rank, nest = machine.region(op.body), len(op.step), Nest(op)
    reductions = [machine.region(region) for region in ops_in(op.body.block)[-1].regions]

    def run(frame: Frame, *operands: Any) -> Sequence[Any]:
        if machine.batching and nest.run(frame):
            return ()
        lower, upper, steps = (numbers_of(operands[rank * part : rank * (part + 1)]) for part in range(3))
        totals = list(operands[3 * rank :])
        for point in points(lower, upper, steps):
            pairs = zip(totals, body(frame, point))
            totals = [reduce(frame, pair)[0] for reduce, pair in zip(reductions, pairs)]
        return totals

    return run


@control
def forall(op: scf.ForallOp, machine: Machine) -> Control:
    """Every iteration reads the outputs as they were given, and adds its slices to the results."""
    body, dynamic = machine.region(op.body), len(op.operands) - len(op.outputs)
    insertions = ops_in(ops_in(op.body.block)[-1].regions[0].block)
    static = ints(op.staticLowerBound) + ints(op.staticUpperBound) + ints(op.staticStep)

    def run(frame: Frame, *operands: Any) -> Sequence[Any]:
        bounds, rank, outputs = fill_in(static, numbers_of(operands[:dynamic])), op.rank, operands[dynamic:]
        results = dict(zip(op.shared_outputs, outputs))
        for point in points(bounds[:rank], bounds[rank : 2 * rank], bounds[2 * rank :]):
            body(frame, (*point, *outputs))
            for insertion in insertions:
                values, dest = [frame[id(value)] for value in operands_of(insertion)], insertion.operands[1]
                (results[dest],) = evaluate(insertion, [values[0], results[dest], *values[2:]])  # pyright: ignore[reportArgumentType]
        return list(results.values())

    return run
