"""Questions about types, answered quickly.

xDSL keeps a shape as an array of attributes and rebuilds the tuple on each request. Attributes never
change, so the answers are kept on the attribute itself.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, TypeGuard, TypeVar, cast

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyFloat,
    ArrayAttr,
    BoolAttr,
    ComplexType,
    ContainerType,
    IndexType,
    IntegerType,
    MemRefType,
    ShapedType,
    Signedness,
    TensorType,
    UnrankedTensorType,
    VectorType,
    i1,
)
from xdsl.ir import Attribute

A = TypeVar("A", bound=Attribute)
T = TypeVar("T")

Shape = tuple[int, ...]

DYNAMIC: int = DYNAMIC_INDEX
"""The size of a `?` dimension, and the mark of a position, offset or stride that an operand gives."""

INDEX = IndexType()


def per_attribute(compute: Callable[[A], T]) -> Callable[[A], T]:
    """Remember `compute(attribute)` on the attribute. Hashing one, as `functools.cache` would, is slow."""
    key = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def remembered(attribute: A) -> T:
        try:
            return attribute.__dict__[key]
        except KeyError:
            known: Any = attribute.__dict__
        return known.setdefault(key, compute(attribute))

    return remembered


def is_vector(type: Attribute) -> bool:
    return type.__class__ is VectorType


def is_memref(type: Attribute) -> TypeGuard[MemRefType]:
    """Whether `type` is a ranked memref."""
    return type.__class__ is MemRefType


def is_tensor(type: Attribute) -> TypeGuard[TensorType]:
    """Whether `type` is a ranked tensor."""
    return type.__class__ is TensorType


@per_attribute
def is_float(type: Attribute) -> bool:
    return isinstance(type, AnyFloat)


@per_attribute
def is_integer(type: Attribute) -> bool:
    return isinstance(type, IntegerType)


def is_index(type: Attribute) -> bool:
    return type.__class__ is IndexType


def is_signless(type: Attribute) -> bool:
    return is_integer(type) and cast(IntegerType, type).signedness.data is Signedness.SIGNLESS


@per_attribute
def shape_of(type: Attribute) -> Shape:
    """The sizes of a vector, tensor or memref; `()` for a scalar. A scalable `[n]` counts as `n`."""
    return type.get_shape() if isinstance(type, ShapedType) else ()


@per_attribute
def rank_of(type: Attribute) -> int:
    return len(shape_of(type))


@per_attribute
def lane_count(type: Attribute) -> int:
    """The number of elements of a static shape. For a scalable vector it is the count at vscale 1."""
    return math.prod(shape_of(type))


@per_attribute
def scalable_of(type: Attribute) -> tuple[bool, ...]:
    """For each dimension, whether it is multiplied by vscale."""
    return cast(VectorType, type).get_scalable_dims() if is_vector(type) else (False,) * rank_of(type)


@per_attribute
def is_scalable(type: Attribute) -> bool:
    return any(scalable_of(type))


@per_attribute
def is_zero_d(type: Attribute) -> bool:
    return is_vector(type) and not shape_of(type)


Dim = tuple[int, bool]
"""A size and whether it is scalable. Comparing these, not sizes, keeps `[n]` apart from `n`."""

UNIT: Dim = (1, False)


@per_attribute
def dims_of(type: Attribute) -> tuple[Dim, ...]:
    return tuple(zip(shape_of(type), scalable_of(type)))


@per_attribute
def element_of(type: Attribute) -> Attribute:
    """The element type of a vector, tensor or memref; any other type is its own element."""
    if isinstance(type, ComplexType) or not isinstance(type, ContainerType):
        return cast(Attribute, type)
    return cast(ContainerType[Attribute], type).get_element_type()


def bit_width(scalar: Attribute) -> int:
    """The width of an integer or float type. An index is 64 bits wide."""
    return 64 if is_index(scalar) else cast(IntegerType, scalar).bitwidth


@lru_cache(maxsize=1 << 14)
def _vector_of(element: Attribute, dims: tuple[Dim, ...]) -> VectorType:
    flags = ArrayAttr([BoolAttr.from_bool(scalable) for _, scalable in dims])
    return VectorType(element, [size for size, _ in dims], flags)


def vector_of(element: Attribute, dims: Sequence[Dim]) -> VectorType:
    return _vector_of(element, tuple(dims))


def vector_type(element: Attribute, shape: Sequence[int]) -> VectorType:
    """A vector type with no scalable dimension."""
    return _vector_of(element, tuple((size, False) for size in shape))


def vector_or_scalar(element: Attribute, dims: Sequence[Dim]) -> Attribute:
    return vector_of(element, dims) if dims else element


def with_element(type: Attribute, element: Attribute) -> Attribute:
    """The vector, tensor or scalar type of the same shape as `type` that holds `element`."""
    if is_vector(type):
        return vector_of(element, dims_of(type))
    if is_tensor(type):
        return TensorType(element, shape_of(type), type.encoding)
    if isinstance(type, UnrankedTensorType):
        return UnrankedTensorType(element)
    return element


@per_attribute
def mask_of(type: Attribute) -> Attribute:
    """The `i1` type of the same shape."""
    return with_element(type, i1)


def row_length(type: Attribute) -> int:
    """Of a vector's innermost rows. A 0-D vector has one row of one lane."""
    return (shape_of(type) or (1,))[-1]
