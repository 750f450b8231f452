"""Moves the lanes of a vector, with no op where nothing moves. See `builder`.

Canonicalization loads this module, so it imports no dialect but `vector`.
"""

from collections.abc import Sequence

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.definition.mixed import Mixed
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.ir.constants import Scalar, splat_element
from vecdialect.ir.types import dims_of, is_vector, rank_of
from vecdialect.rewriting.guard import constant_of, producer


def splat_of(value: SSAValue) -> SSAValue | Scalar | None:
    """What is in every lane: the scalar that `value` is a broadcast of, or the number of a constant."""
    if (broadcast := producer(value, ops.BroadcastOp)) is None:
        return splat_element(constant_of(value))
    return None if is_vector(broadcast.source.type) else broadcast.source


def part_at(vector: ValueLike, position: Sequence[Mixed]) -> SSAValue:
    """The row, lane or larger part at a position. The empty position of a 0-D vector is its lane."""
    vector = value_of(vector)
    whole = not position and (dims_of(vector.type) or not is_vector(vector.type))
    return vector if whole else ops.ExtractOp(vector, position).result


def spread(value: ValueLike, type: Attribute) -> SSAValue:
    value = value_of(value)
    return value if value.type == type else ops.BroadcastOp(value, type).result


def reshaped(value: ValueLike, type: Attribute) -> SSAValue:
    """The same lanes in the same order. Either side may be a scalar, if there is just one lane."""
    value = value_of(value)
    if value.type is type or value.type == type:  # xDSL compares even a type with itself part by part
        return value
    if not is_vector(value.type):
        return spread(value, type)
    return (
        ops.ShapeCastOp(value, type).result if is_vector(type) else part_at(value, [0] * rank_of(value.type))
    )


def transposed(vector: ValueLike, order: Sequence[int]) -> SSAValue:
    vector = value_of(vector)
    return (
        vector if list(order) == list(range(rank_of(vector.type))) else ops.TransposeOp(vector, order).result
    )


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)
