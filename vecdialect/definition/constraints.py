"""What types an operand or result may have. Each summary is MLIR's, since it appears in errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from xdsl.dialects.builtin import IndexType, MemRefType, TensorType, VectorType, i1
from xdsl.ir import Attribute

from vecdialect.ir.types import (
    INDEX,
    element_of,
    is_float,
    is_index,
    is_memref,
    is_scalable,
    is_tensor,
    is_vector,
    rank_of,
)

TypeT = TypeVar("TypeT", bound=Attribute, covariant=True)


@dataclass(eq=False, repr=False)
class TypeConstraint(Generic[TypeT]):
    summary: str
    holds: Callable[[Attribute], bool]
    only: Attribute | None = None
    """The one type that fits, if there is just one. A format need not show it."""


def exactly(type: Attribute, summary: str) -> TypeConstraint[Attribute]:
    return TypeConstraint(summary, lambda given: given == type, type)


def vectors_of(
    summary: str, element: Callable[[Attribute], bool], min_rank: int = 0
) -> TypeConstraint[VectorType]:
    return TypeConstraint(
        f"vector of {summary} values",
        lambda type: is_vector(type) and rank_of(type) >= min_rank and element(element_of(type)),
    )


def is_bool(type: Attribute) -> bool:
    return type == i1


ANY = TypeConstraint[Attribute]("any type", lambda _: True)
AN_INDEX = TypeConstraint[IndexType]("index", is_index, INDEX)
A_BOOL = exactly(i1, "1-bit signless integer")
MEMREF = TypeConstraint[MemRefType]("memref of any type values", is_memref)
TENSOR = TypeConstraint[TensorType]("ranked tensor of any type values", is_tensor)

VECTOR = TypeConstraint[VectorType]("vector of any type values", is_vector)
VECTOR_OR_SCALAR = TypeConstraint[Attribute](
    "a vector or a scalar", lambda t: is_vector(t) or element_of(t) is t
)
RANKED_VECTOR = vectors_of("any type", lambda _: True, min_rank=1)
"""A vector that is not 0-D."""
FIXED_VECTOR = TypeConstraint[VectorType](
    "fixed-length vector of any type values", lambda type: is_vector(type) and not is_scalable(type)
)
FLOAT_VECTOR = vectors_of("floating-point", is_float)
MASK = vectors_of("1-bit signless integer", is_bool)
RANKED_MASK = vectors_of("1-bit signless integer", is_bool, min_rank=1)
