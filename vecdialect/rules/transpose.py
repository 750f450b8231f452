"""Each rule removes a transpose."""

from itertools import product
from math import prod

from vecdialect.ir.types import UNIT, dims_of, shape_of
from vecdialect.ops import BroadcastOp, FromElementsOp, ShapeCastOp, TransposeOp
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped
from vecdialect.rules.movement import keeps_lane_order


@rule
def transpose_without_effect(op: TransposeOp) -> Rewritten:
    """transpose(x) = x, if the type stays and only unit dimensions move"""
    same = dims_of(op.vector.type) == dims_of(op.result.type) and keeps_lane_order(op)
    return op.vector if same else None


@rule
def transpose_of_transpose(op: TransposeOp, vector: TransposeOp) -> Rewritten:
    """transpose(transpose(x, p), q) = transpose(x, p∘q)"""
    return TransposeOp(vector.vector, [vector.perm[axis] for axis in op.perm])


@rule
def transpose_of_shape_cast(op: TransposeOp, vector: ShapeCastOp) -> Rewritten:
    """transpose(shape_cast(x)) = shape_cast(x), if only unit dimensions move"""
    return reshaped(vector.source, op.result.type) if keeps_lane_order(op) else None


@rule
def transpose_of_broadcast(op: TransposeOp, vector: BroadcastOp) -> Rewritten:
    """transpose(broadcast(x)) = broadcast(x), if repeated dimensions move only between the same two others"""
    perm, dims = op.perm, dims_of(vector.source.type)
    kept = [axis for axis, dim in enumerate(dims, len(perm) - len(dims)) if dim != UNIT]
    stay = all(perm[axis] == axis == max(perm[: axis + 1]) for axis in kept)
    return BroadcastOp(vector.source, op.result.type) if stay else None


@rule
def transpose_of_from_elements(op: TransposeOp, vector: FromElementsOp) -> Rewritten:
    """transpose(from_elements(e…)) = from_elements(e… in the new order)"""
    shape, elements = shape_of(op.vector.type), tuple(vector.elements)
    steps = [range(0, prod(shape[axis:]), prod(shape[axis + 1 :])) for axis in op.perm]
    return FromElementsOp([elements[sum(offsets)] for offsets in product(*steps)], op.result.type)
