"""Each rule removes a cast, or the op before it."""

from itertools import groupby
from math import prod

from xdsl.ir import Attribute

from vecdialect.ir.types import UNIT, dims_of, is_vector
from vecdialect.ops import BroadcastOp, FromElementsOp, ShapeCastOp, TransposeOp
from vecdialect.ops.broadcast import broadcasts_to
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped
from vecdialect.rules.movement import keeps_lane_order, size_of


@rule
def shape_cast_to_same_type(op: ShapeCastOp) -> Rewritten:
    """shape_cast(x) = x, if the type stays"""
    return op.source if dims_of(op.source.type) == dims_of(op.result.type) else None


@rule
def shape_cast_of_shape_cast(op: ShapeCastOp, source: ShapeCastOp) -> Rewritten:
    """shape_cast(shape_cast(x)) = shape_cast(x)"""
    return reshaped(source.source, op.result.type)


@rule
def shape_cast_of_transpose(op: ShapeCastOp, source: TransposeOp) -> Rewritten:
    """shape_cast(transpose(x)) = shape_cast(x), if only unit dimensions move"""
    return reshaped(source.vector, op.result.type) if keeps_lane_order(source) else None


@rule
def shape_cast_of_broadcast(op: ShapeCastOp, source: BroadcastOp) -> Rewritten:
    """shape_cast(broadcast(x)) = broadcast(x), if that repeats the lanes of x in the same order"""
    given, type = source.source.type, op.result.type
    if is_vector(given) and size_of(given) == size_of(type):
        return reshaped(source.source, type)
    if broadcasts_to(given, type) and _repeats(given, type) == _repeats(given, op.source.type):
        return BroadcastOp(source.source, type)
    return None


def _repeats(source: Attribute, target: Attribute) -> list[tuple[bool, int, int]]:
    """The lane order of a broadcast: for each run of dimensions, whether it repeats, and its size."""
    wanted = dims_of(target)
    given = (UNIT,) * (len(wanted) - len(dims_of(source))) + dims_of(source)
    axes = [(before == UNIT, after) for before, after in zip(given, wanted) if after != UNIT]
    runs = [(repeats, [dim for _, dim in run]) for repeats, run in groupby(axes, key=lambda axis: axis[0])]
    return [(repeats, prod(n for n, _ in dims), sum(flag for _, flag in dims)) for repeats, dims in runs]


@rule
def shape_cast_of_from_elements(op: ShapeCastOp, source: FromElementsOp) -> Rewritten:
    """shape_cast(from_elements(e…)) = from_elements(e…)"""
    return FromElementsOp(source.elements, op.result.type)
