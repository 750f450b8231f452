"""The generator's own types and values, as text. They share no code with the IR that they test."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Generic, TypeAlias, TypeVar

MAX_VSCALE = 4
"""Programs are free of undefined behaviour up to this vscale."""

Dim: TypeAlias = tuple[int, bool]
"""A size, and whether it is scalable."""

UNIT: Dim = (1, False)


def is_float(element: str) -> bool:
    return element[0] in "fb"


def width(element: str) -> int:
    return {"index": 64, "bf16": 16}.get(element) or int(element[1:].partition("E")[0])


def fixed(shape: Iterable[int]) -> tuple[Dim, ...]:
    return tuple((size, False) for size in shape)


@dataclass(frozen=True)
class Type:
    """A vector, or a scalar if `vector_dims` is None."""

    element: str
    vector_dims: tuple[Dim, ...] | None = None

    @property
    def is_vector(self) -> bool:
        return self.vector_dims is not None

    @property
    def is_0d(self) -> bool:
        return self.vector_dims == ()

    @property
    def dims(self) -> tuple[Dim, ...]:
        return self.vector_dims or ()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(size for size, _ in self.dims)

    @property
    def largest_shape(self) -> tuple[int, ...]:
        return tuple(size * (MAX_VSCALE if scalable else 1) for size, scalable in self.dims)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def scalable(self) -> bool:
        return any(scalable for _, scalable in self.dims)

    @property
    def literal_size(self) -> int:
        """How many numbers a constant lists. A scalable one is a splat."""
        return 1 if self.scalable else self.count

    @property
    def scalar(self) -> "Type":
        return Type(self.element)

    def of(self, element: str) -> "Type":
        return replace(self, element=element)

    def shaped(self, dims: Iterable[Dim]) -> "Type":
        return Type(self.element, tuple(dims))

    def shaped_or_scalar(self, dims: Iterable[Dim]) -> "Type":
        return Type(self.element, tuple(dims) or None)

    def __str__(self) -> str:
        if not self.is_vector:
            return self.element
        sizes = "".join(f"[{n}]x" if scalable else f"{n}x" for n, scalable in self.dims)
        return f"vector<{sizes}{self.element}>"


@dataclass(frozen=True)
class Buffer:
    """A tensor or memref. The sizes of the `hidden` dimensions are known here, but print as `?`."""

    kind: str
    element: str
    shape: tuple[int, ...]
    hidden: frozenset[int] = frozenset()
    layout: str = ""

    @property
    def rank(self) -> int:
        return len(self.shape)

    def __str__(self) -> str:
        sizes = "".join("?x" if axis in self.hidden else f"{n}x" for axis, n in enumerate(self.shape))
        return f"{self.kind}<{sizes}{self.element}{self.layout}>"


INDEX, BOOL = Type("index"), Type("i1")

T = TypeVar("T", bound=Type | Buffer, covariant=True)


def is_memref(type: Type | Buffer) -> bool:
    return isinstance(type, Buffer) and type.kind == "memref"


class Taint(Flag):
    """What a value may be, and passes on to everything computed from it."""

    NONE = 0
    POISON = auto()
    ROUNDED = auto()
    """A float that need not be a small multiple of a half: sums of these depend on their order."""
    ANY = POISON | ROUNDED


@dataclass(frozen=True)
class Value(Generic[T]):
    name: str
    type: T
    taint: Taint = Taint.NONE

    def __str__(self) -> str:
        return self.name


AnyValue: TypeAlias = Value[Type | Buffer]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types_of(values: Iterable[AnyValue]) -> str:
    return listed(value.type for value in values)


def affine_map(rank: int, results: Iterable[int | None]) -> str:
    """A map from `rank` dimensions that picks those in `results`; None stands for 0."""
    picked = listed("0" if axis is None else f"d{axis}" for axis in results)
    return f"affine_map<({listed(f'd{axis}' for axis in range(rank))}) -> ({picked})>"


def literal(numbers: Sequence[float | str], type: Type | Buffer) -> str:
    """The operand of `arith.constant` that holds these numbers, in row-major order; one number is a splat."""
    items = [_printed(number, type.element) for number in numbers]
    if isinstance(type, Type) and not type.is_vector:
        return items[0] if type == BOOL else f"{items[0]} : {type}"
    for size in reversed(type.shape if len(items) > 1 else ()):
        items = [f"[{listed(items[i : i + size])}]" for i in range(0, len(items), size)]
    return f"dense<{items[0]}> : {type}"


def _printed(number: float | str, element: str) -> str:
    """A string is the bits of a float, in hexadecimal."""
    if element == "i1":
        return "true" if number else "false"
    return repr(float(number)) if is_float(element) and not isinstance(number, str) else str(number)
