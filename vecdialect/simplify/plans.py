"""Trees of ops that are not built yet, and what ops cost.

Fewer ops always cost less. Among equally many, structured ops cost less than those that list lanes,
and a short list less than a long one.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.op import ValueLike
from vecdialect.dialects.ub import PoisonOp
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import Dim, Shape, is_scalable, is_zero_d, shape_of, vector_of, vector_or_scalar
from vecdialect.ops import (
    BroadcastOp,
    DeinterleaveOp,
    ExtractOp,
    ExtractStridedSliceOp,
    FromElementsOp,
    InsertOp,
    InsertStridedSliceOp,
    InterleaveOp,
    ShapeCastOp,
    ShuffleOp,
    ToElementsOp,
    TransposeOp,
)

OP = 1 << 48
"""What any op costs. All the rest only breaks ties."""

_WEIGHTS: dict[type[Operation], int] = {
    ShapeCastOp: 0,
    ExtractOp: 1,
    InsertOp: 1,
    BroadcastOp: 1,
    ExtractStridedSliceOp: 2,
    InsertStridedSliceOp: 2,
    TransposeOp: 3,
    InterleaveOp: 3,
    DeinterleaveOp: 3,
    ShuffleOp: 12,
    FromElementsOp: 13,
    ToElementsOp: 13,
}
_COSTS = {kind: OP + (weight << 24) for kind, weight in _WEIGHTS.items()}

CHEAPEST_LIST = _COSTS[ShuffleOp]
"""Only an op that lists lanes costs this much alone."""


def cost_of(op: Operation) -> int:
    cost = _COSTS.get(type(op), OP)
    if cost < CHEAPEST_LIST:
        return cost
    return cost + (len(op.picks) if isinstance(op, ShuffleOp) else len(operands_of(op)) + len(op.results))


class Plan(NamedTuple):
    cost: int
    """That of the whole tree."""
    shape: Shape
    """`()` for a scalar."""
    kind: Callable[..., Operation] | None
    """None for a value that exists."""
    operands: tuple["Plan", ...] = ()
    details: tuple[Any, ...] = ()

    @property
    def op_count(self) -> int:
        return self.cost // OP


def cheapest(*plans: Plan | None) -> Plan | None:
    return min((plan for plan in plans if plan is not None), key=lambda plan: plan.cost, default=None)


def _step(kind: type[Operation], shape: Shape, operands: tuple[Plan, ...], *details: Any) -> Plan:
    cost = _COSTS[kind] + operands[0].cost
    if operands[-1] is not operands[0]:
        cost += operands[1].cost
    return Plan(cost, shape, kind, operands, details)


def existing(value: SSAValue) -> Plan:
    shape = shape_of(value.type)
    plan = Plan(0, shape[:-1] if is_scalable(value.type) else shape, None, (), (value,))
    return _step(ExtractOp, (), (plan,), ()) if is_zero_d(value.type) else plan


def poison(shape: Shape) -> Plan:
    return Plan(0, shape, PoisonOp)


def cast(plan: Plan, shape: Shape) -> Plan:
    if plan.kind is ShapeCastOp:
        plan = plan.operands[0]
    if plan.shape == shape:
        return plan
    if not plan.shape:
        return broadcast(plan, shape)
    return _step(ShapeCastOp, shape, (plan,)) if shape else extract(plan, (0,) * len(plan.shape))


def extract(plan: Plan, position: Sequence[int]) -> Plan:
    shape = plan.shape[len(position) :]
    if not position or (shape and prod(shape) == prod(plan.shape)):
        return cast(plan, shape)
    return _step(ExtractOp, shape, (plan,), position)


def broadcast(plan: Plan, shape: Shape) -> Plan:
    """With the shape `()`, this makes a 0-D vector of a scalar."""
    if plan.kind is ExtractOp and not plan.operands[0].shape:
        return _step(BroadcastOp, shape, plan.operands) if shape else plan.operands[0]
    if plan.shape and prod(shape) == prod(plan.shape):
        return cast(plan, shape)
    return _step(BroadcastOp, shape, (plan,))


def sliced(plan: Plan, offsets: Sequence[int], shape: Shape) -> Plan:
    count = max((axis + 1 for axis, size in enumerate(shape) if size != plan.shape[axis]), default=0)
    return _step(ExtractStridedSliceOp, shape, (plan,), offsets[:count], shape[:count]) if count else plan


def transpose(plan: Plan, perm: Sequence[int]) -> Plan:
    shape = tuple([plan.shape[axis] for axis in perm])
    moved = [axis for axis in perm if plan.shape[axis] > 1]
    return cast(plan, shape) if moved == sorted(moved) else _step(TransposeOp, shape, (plan,), perm)


def interleave(lhs: Plan, rhs: Plan) -> Plan:
    return _step(InterleaveOp, (*lhs.shape[:-1], 2 * lhs.shape[-1]), (lhs, rhs))


def deinterleave(plan: Plan, half: int) -> Plan:
    return _step(DeinterleaveOp, (*plan.shape[:-1], plan.shape[-1] // 2), (plan,), half)


def shuffle(first: Plan, second: Plan, picks: Sequence[int]) -> Plan:
    plan = _step(ShuffleOp, (len(picks), *first.shape[1:]), (first, second), picks)
    return plan._replace(cost=plan.cost + len(picks))


def insert(piece: Plan, dest: Plan, offsets: Sequence[int]) -> Plan:
    depth = len(dest.shape) - len(piece.shape)
    if dest.shape[depth:] == piece.shape:
        return _step(InsertOp, dest.shape, (piece, dest), offsets[:depth])
    return _step(InsertStridedSliceOp, dest.shape, (piece, dest), offsets)


def keeps_rows_whole(plan: Plan) -> bool:
    """Whether the plan still holds if each lane is a scalable row."""
    splits = plan.kind in (ShuffleOp, InterleaveOp, DeinterleaveOp)
    return not splits and all(map(keeps_rows_whole, plan.operands))


def build(plan: Plan, element: Attribute, unit: tuple[Dim, ...]) -> ValueLike:
    """The plan's ops, in no block yet. Each of its lanes has the dimensions `unit`."""
    if plan.kind is None:
        return plan.details[0]
    dims = [*((size, False) for size in plan.shape), *unit]
    if plan.kind is PoisonOp:
        return PoisonOp(vector_or_scalar(element, dims))
    first, *others = plan.operands
    if plan.kind is ShuffleOp and others[0] is first:
        others = [poison(first.shape)]
    operands = [build(first, element, unit)]
    operands += [operands[0] if other is first else build(other, element, unit) for other in others]
    kind, details = plan.kind, plan.details
    if kind is DeinterleaveOp:
        return DeinterleaveOp(operands[0]).results[int(details[0])]
    if kind in (ShapeCastOp, BroadcastOp):
        details = (vector_of(element, dims),)
    elif unit and kind in (TransposeOp, InsertStridedSliceOp):
        details = ([*details[0], len(plan.shape) if kind is TransposeOp else 0],)
    return plan.kind(*operands, *details)
