"""The generator's own types and values. They share no code with the product that they test."""

import math
from dataclasses import dataclass, replace
from enum import Flag, auto

MAX_VSCALE = 4
"""Programs are free of undefined behaviour up to this vscale."""

UNIT = (1, False)


def is_float(element):
    return element[0] in "fb"


def width(element):
    return {"index": 64, "bf16": 16}.get(element) or int(element[1:].partition("E")[0])


def fixed(shape):
    return tuple((size, False) for size in shape)


@dataclass(frozen=True)
class Type:
    """A vector, or a scalar if `dims` is None. A dimension is a size and whether it is scalable."""

    element: str
    dims: tuple[tuple[int, bool], ...] | None = None

    @property
    def shape(self):
        return tuple(size for size, _ in self.dims or ())

    @property
    def largest_shape(self):
        return tuple(size * (MAX_VSCALE if scalable else 1) for size, scalable in self.dims or ())

    @property
    def rank(self):
        return len(self.shape)

    @property
    def count(self):
        return math.prod(self.shape)

    @property
    def scalable(self):
        return any(scalable for _, scalable in self.dims or ())

    @property
    def scalar(self):
        return Type(self.element)

    def of(self, element):
        return replace(self, element=element)

    def shaped(self, dims):
        return Type(self.element, tuple(dims))

    def shaped_or_scalar(self, dims):
        return Type(self.element, tuple(dims) or None)

    def __str__(self):
        if self.dims is None:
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
    def rank(self):
        return len(self.shape)

    def __str__(self):
        sizes = "".join("?x" if axis in self.hidden else f"{n}x" for axis, n in enumerate(self.shape))
        return f"{self.kind}<{sizes}{self.element}{self.layout}>"


INDEX, BOOL = Type("index"), Type("i1")


class Taint(Flag):
    """What a value may be, and passes on to everything computed from it."""

    NONE = 0
    POISON = auto()
    ROUNDED = auto()
    """A float that need not be a small multiple of a half: sums of these depend on their order."""
    ANY = POISON | ROUNDED


@dataclass(frozen=True)
class Value:
    name: str
    type: Type | Buffer
    taint: Taint = Taint.NONE

    def __str__(self):
        return self.name


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return listed(value.type for value in values)


def affine_map(rank, results):
    """A map from `rank` dimensions that picks those in `results`; None stands for 0."""
    picked = listed("0" if axis is None else f"d{axis}" for axis in results)
    return f"affine_map<({listed(f'd{axis}' for axis in range(rank))}) -> ({picked})>"


def literal(numbers, type):
    """The operand of `arith.constant` that holds these numbers, in row-major order; one number is a splat."""
    items = [_spelled(number, type.element) for number in numbers]
    if isinstance(type, Type) and type.dims is None:
        return items[0] if type == BOOL else f"{items[0]} : {type}"
    for size in reversed(type.shape if len(items) > 1 else ()):
        items = [f"[{listed(items[i : i + size])}]" for i in range(0, len(items), size)]
    return f"dense<{items[0]}> : {type}"


def _spelled(number, element):
    if element == "i1":
        return "true" if number else "false"
    return repr(float(number)) if is_float(element) and not isinstance(number, str) else str(number)
