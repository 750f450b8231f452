"""A vector as its innermost rows, or as other parts. See `builder`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import ub
from vecdialect.ir.types import UNIT, dims_of, element_of, shape_of, vector_of

Position = tuple[int, ...]


def positions(shape: Sequence[int]) -> Iterator[Position]:
    return product(*map(range, shape))


def row_positions(type: Attribute) -> Iterator[Position]:
    return positions(shape_of(type)[:-1])


def row_type(type: Attribute) -> Attribute:
    return vector_of(element_of(type), dims_of(type)[-1:] or [UNIT])


def assembled(type: Attribute, parts: Iterable[tuple[Position, ValueLike]]) -> SSAValue:
    """The vector that has each part at its position."""
    whole = None
    for position, part in parts:
        whole = (
            ops.InsertOp(part, whole or ub.PoisonOp(type), position).result if position else value_of(part)
        )
    assert whole is not None
    return whole


def from_rows(type: Attribute, rows: Iterable[ValueLike]) -> SSAValue:
    return assembled(type, zip(row_positions(type), rows))
