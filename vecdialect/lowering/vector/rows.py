"""A vector as its innermost rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.backend.llvm.types import CannotCompile, part_types, row_length
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import ub
from vecdialect.ir.types import element_of, is_vector, rank_of, shape_of, vector_type
from vecdialect.lowering.numbers import type_of

Position = tuple[int, ...]


def is_compilable(op: Operation) -> bool:
    """If not, the op stays as it is, for the emitter to report."""
    try:
        for type in filter(is_vector, (*op.operand_types, *op.result_types)):
            part_types(type)
    except CannotCompile:
        return False
    return True


def positions(shape: Sequence[int]) -> Iterator[Position]:
    return product(*map(range, shape))


def row_positions(type: Attribute) -> Iterator[Position]:
    return positions(shape_of(type)[:-1])


def row_type(type: Attribute) -> Attribute:
    return vector_type(element_of(type), [row_length(type)])


def part_at(vector: ValueLike, position: Position) -> SSAValue:
    """The row, lane or larger part at a position."""
    return ops.ExtractOp(vector, position).result if position else value_of(vector)


def assembled(type: Attribute, parts: Iterable[tuple[Position, ValueLike]]) -> SSAValue:
    whole = None
    for position, part in parts:
        whole = (
            ops.InsertOp(part, whole or ub.PoisonOp(type), position).result if position else value_of(part)
        )
    assert whole is not None
    return whole


def from_rows(type: Attribute, rows: Iterable[ValueLike]) -> SSAValue:
    return assembled(type, zip(row_positions(type), rows))


def spread(value: ValueLike, type: Attribute) -> SSAValue:
    return value_of(value) if type_of(value) == type else ops.BroadcastOp(value, type).result


def reshaped(vector: ValueLike, shape: Sequence[int]) -> SSAValue:
    type = vector_type(element_of(type_of(vector)), shape)
    return value_of(vector) if type_of(vector) == type else ops.ShapeCastOp(vector, type).result


def transposed(vector: ValueLike, order: Sequence[int]) -> SSAValue:
    unchanged = list(order) == list(range(rank_of(type_of(vector))))
    return value_of(vector) if unchanged else ops.TransposeOp(vector, order).result


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)
