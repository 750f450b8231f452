"""Moves the lanes of a vector, with no op where nothing moves. See `builder`.

Canonicalization loads this module, so it imports no dialect but `vector`.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.definition.mixed import Mixed
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.ir.constants import Scalar, splat_element
from vecdialect.ir.types import (
    bit_width,
    dims_of,
    element_of,
    is_vector,
    lane_count,
    rank_of,
    shape_of,
    vector_type,
)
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


def recut(vector: SSAValue, bits: int) -> SSAValue:
    """The same bits, as integers of another width."""
    *leading, length = shape_of(vector.type)
    type = vector_type(IntegerType(bits), [*leading, length * bit_width(element_of(vector.type)) // bits])
    # A cast there and back would keep LLVM from folding a load or a broadcast into its user.
    earlier = vector
    while earlier.type != type:
        cast = producer(earlier, (ops.BitcastOp, ops.ShapeCastOp, ops.ExtractOp))
        if cast is None or _bits_in(earlier := cast.operands[0]) != _bits_in(vector):
            return ops.BitcastOp(vector, type).result
    return earlier


def _bits_in(vector: SSAValue) -> int:
    return lane_count(vector.type) * bit_width(element_of(vector.type))


def interleaved(*vectors: SSAValue) -> SSAValue:
    """Lane 0 of each vector, then lane 1 of each, and so on. Their number is a power of two."""
    if len(vectors) == 1:
        return vectors[0]
    return ops.InterleaveOp(interleaved(*vectors[::2]), interleaved(*vectors[1::2])).result


def transposed(vector: ValueLike, order: Sequence[int]) -> SSAValue:
    vector = value_of(vector)
    return (
        vector if list(order) == list(range(rank_of(vector.type))) else ops.TransposeOp(vector, order).result
    )


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)
