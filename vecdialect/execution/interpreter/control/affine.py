import operator
from collections.abc import Sequence
from typing import Any

from xdsl.ir.affine import AffineConstraintKind

from vecdialect.dialects import affine
from vecdialect.execution.interpreter.batching.loops import Nest, affine_bounds
from vecdialect.execution.interpreter.control.scf import counter, points
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.types import element_of
from vecdialect.ops.reduction import empty_reduction
from vecdialect.semantics.affine import values_of
from vecdialect.semantics.core.combining import combine_lanes, pairwise
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.operands import numbers_of
from vecdialect.semantics.core.values import Lanes, poison_of
from vecdialect.semantics.memref import atomic_kind


@control
def for_loop(op: affine.ForOp, machine: Machine) -> Control:
    body, nest, count = machine.region(op.body), Nest(op), len(op.operands) - len(op.inits)

    def run(frame: Frame, *operands: Any) -> Sequence[Any]:
        if machine.batching and nest.run(frame):
            return ()
        (first,), (last,), (step,) = affine_bounds(op, numbers_of(operands[:count]))
        carried: Sequence[Any] = operands[count:]
        for index in counter(first, last, step):
            carried = body(frame, (index, *carried))
        return carried

    return run


@control
def branch(op: affine.IfOp, machine: Machine) -> Control:
    then, otherwise, condition = (
        machine.region(op.then_region),
        machine.region(op.else_region),
        op.condition.data,
    )
    sides = [side for constraint in condition.constraints for side in (constraint.lhs, constraint.rhs)]
    relations = {AffineConstraintKind.ge: operator.ge, AffineConstraintKind.le: operator.le}
    tests = [relations.get(constraint.kind, operator.eq) for constraint in condition.constraints]

    def run(frame: Frame, *inputs: Lanes) -> Sequence[Any]:
        values = values_of(sides, condition.num_dims, numbers_of(inputs))
        holds = True
        for test, lhs, rhs in zip(tests, values[::2], values[1::2]):
            holds = holds & test(lhs, rhs)
        return machine.branch(op, holds, then, otherwise, frame)

    return run


@control
def parallel(op: affine.ParallelOp, machine: Machine) -> Control:
    body, nest = machine.region(op.body), Nest(op)
    kinds, types = [atomic_kind(name) for name in op.reduction_kinds], op.result_types

    def run(frame: Frame, *operands: Lanes) -> Sequence[Any]:
        if machine.batching and nest.run(frame):
            return ()
        totals = [
            poison_of(type) if kind is None else lanes_of(empty_reduction(kind, element_of(type)), type)
            for kind, type in zip(kinds, types)
        ]
        for point in points(*affine_bounds(op, numbers_of(operands))):
            totals = [
                value if kind is None else combine_lanes(kind, element_of(type), pairwise, total, value)
                for kind, type, total, value in zip(kinds, types, totals, body(frame, point))
            ]
        return totals

    return run
