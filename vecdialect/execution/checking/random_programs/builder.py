"""Writes a function op by op, and finds or makes the operands that each op wants."""

import random
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar, cast

from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    AnyValue,
    Buffer,
    Dim,
    T,
    Taint,
    Type,
    Value,
    is_float,
    listed,
    literal,
    width,
)

ELEMENTS = (*["f32", "i32"] * 4, "i1", "i8", "i8", "i16", "i64", "index", "f16", "f64", "bf16", "i4", "i128")
MAX_LANES = 200

_Item = TypeVar("_Item")

Step: TypeAlias = Callable[["Builder", Value[Type]], None]
"""Adds ops that use the vector, or declines and adds none."""

Source: TypeAlias = Callable[["Builder", Type, Taint], Value[Type] | None]
"""Makes a value of the type that has none of the taints, or returns None."""


@dataclass(frozen=True)
class Family:
    """The steps and sources for related ops. Each is listed as often as its weight."""

    steps: list[Step] = field(default_factory=list[Step])
    sources: list[Source] = field(default_factory=list[Source])

    def step(self, weight: int = 1) -> Callable[[Step], Step]:
        return _adder(self.steps, weight)

    def source(self, weight: int = 1) -> Callable[[Source], Source]:
        return _adder(self.sources, weight)


def _adder(items: list[_Item], weight: int) -> Callable[[_Item], _Item]:
    def add(item: _Item) -> _Item:
        items.extend([item] * weight)
        return item

    return add


@dataclass(frozen=True)
class Options:
    size: int = 8
    """How many steps to take. Each adds about three ops."""
    elements: tuple[str, ...] = ELEMENTS
    scalable: bool = True
    zero_d: bool = True
    poison: bool = True
    tensors: bool = True
    memrefs: bool = True
    inexact: bool = True
    """Whether to use fast-math flags and functions such as `exp`, whose last bits are not defined."""


@dataclass(frozen=True)
class Transfer:
    """Where a transfer read or write goes. An axis of None is broadcast."""

    buffer: Value[Buffer]
    type: Type
    axes: Sequence[int | None]
    indices: Sequence[Value[Type]]
    inside: Sequence[bool]
    mask: Value[Type] | None


def exact_numbers(rng: random.Random, element: str, count: int) -> Sequence[float]:
    """Floats so small and round that sums of their products are exact, or integers, often at the edges."""
    if is_float(element):
        return [rng.choice((0, 1, -1, 2, -2, 3, 0.5, 1, -0.0)) for _ in range(count)]
    top = 1 << width(element) - 1
    edges = (0, 0, 1, 1, -1, 2, top - 1, -top)
    drawn = [rng.choice(edges) if rng.random() < 0.4 else rng.randint(-9, 40) for _ in range(count)]
    return [(number + top) % (2 * top) - top for number in drawn]


class Builder:
    """The function so far. Steps and sources call it `b`, and the vector that they work on `v`."""

    def __init__(
        self, rng: random.Random, options: Options, steps: Sequence[Step], sources: Sequence[Source]
    ):
        self.rng, self.options, self.steps, self.sources = rng, options, steps, sources
        self.lines: list[str] = []
        self.arguments: list[AnyValue] = []
        self.pool: list[AnyValue] = []
        """The values in scope."""
        self.used: set[AnyValue] = set()
        self.memory_taint = Taint.NONE
        """Of all that was stored in any memref."""
        self.accesses: list[Transfer] = []
        """Earlier transfers, so that later ones can meet them."""
        self.nesting = 0
        """How many regions are open."""
        self._names = self._source_depth = 0
        # Each program draws on a few sizes and elements only, so that its ops meet and rules fire.
        self.elements = [rng.choice(options.elements) for _ in range(2)]
        self.sizes = [rng.choice((1, 1, 2, 2, 3, 4, 4, 5, 6, 8)) for _ in range(3)]
        self.scalable = options.scalable and self.chance(0.2)
        self.zero_d = options.zero_d and self.chance(0.25)
        self.poison = options.poison and self.chance(0.25)

    # Random choices.

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def choice(self, items: Iterable[_Item]) -> _Item:
        return self.rng.choice(list(items))

    def shuffled(self, items: Iterable[_Item]) -> list[_Item]:
        items = list(items)
        return self.rng.sample(items, len(items))

    def up_to(self, last: int) -> int:
        """A number from 0 to `last`, often one of the two."""
        return self.choice((0, last, self.rng.randint(0, last), self.rng.randint(0, last)))

    def dim(self) -> Dim:
        return self.choice(self.sizes), self.scalable and self.chance(0.35)

    def dims(self, rank: int) -> tuple[Dim, ...]:
        return tuple(self.dim() for _ in range(rank))

    def vector_type(self) -> Type:
        rank = 0 if self.zero_d and self.chance(0.3) else self.choice((1, 1, 1, 2, 2, 3))
        type = Type(self.choice(self.elements), self.dims(rank))
        return type if self.fits(type) else type.shaped(type.dims[:2])

    def fits(self, type: Type) -> bool:
        return type.count <= MAX_LANES and type.rank <= 4 and (not type.is_0d or self.zero_d)

    def numbers(self, element: str, count: int) -> Sequence[float]:
        return exact_numbers(self.rng, element, count)

    # Writing ops.

    def fresh_name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def fresh(self, type: T, taint: Taint = Taint.NONE) -> Value[T]:
        return Value(self.fresh_name(), type, taint)

    def emit_many(
        self, text: str, types: Sequence[T], *operands: AnyValue | None, taint: Taint = Taint.NONE
    ) -> list[Value[T]]:
        """Write an op. Its results have `taint` and the taints of `operands`, which count as used."""
        for operand in filter(None, operands):
            taint |= operand.taint
            self.used.add(operand)
        results = [self.fresh(type, taint) for type in types]
        self.pool += results
        self.lines.append(f"{listed(results)} = {text}" if results else text)
        return results

    def emit(self, text: str, type: T, *operands: AnyValue | None, taint: Taint = Taint.NONE) -> Value[T]:
        return self.emit_many(text, [type], *operands, taint=taint)[0]

    @contextmanager
    def region(self, *arguments: AnyValue) -> Generator[list[str]]:
        """Gives the list that receives the region's lines. Its values are out of scope afterwards."""
        outer = self.lines, self.pool, self.accesses
        self.lines, self.pool, self.accesses = [], [*self.pool, *arguments], [*self.accesses]
        self.nesting += 1
        yield self.lines
        self.nesting -= 1
        self.lines, self.pool, self.accesses = outer

    def take_steps(self, count: int) -> None:
        for _ in range(count):
            vectors = self.vectors()
            if not vectors or self.chance(0.08):
                vectors = [self.make(self.vector_type())]
            subject = vectors[-1] if self.chance(0.75) else self.choice(vectors)
            written = len(self.lines)
            for step in self.shuffled(self.steps):
                step(self, subject)
                if len(self.lines) > written:
                    break
            else:
                self.make(self.vector_type())

    # Finding operands.

    def vectors(self) -> list[Value[Type]]:
        return [cast(Value[Type], v) for v in self.pool if isinstance(v.type, Type) and v.type.is_vector]

    def buffers(self) -> list[Value[Buffer]]:
        return [cast(Value[Buffer], v) for v in self.pool if isinstance(v.type, Buffer)]

    def visible(self, type: T, avoid: Taint = Taint.NONE) -> list[Value[T]]:
        return [cast(Value[T], v) for v in self.pool if v.type == type and not v.taint & avoid]

    def get(self, type: T, avoid: Taint = Taint.NONE) -> Value[T]:
        """A value of `type`, old or new, that has none of the taints in `avoid`."""
        found = self.visible(type, avoid)
        return self.choice(found[-3:]) if found and self.chance(0.55) else self.make(type, avoid)

    def clean(self, value: Value[Type], avoid: Taint) -> Value[Type]:
        return self.make(value.type, avoid) if value.taint & avoid else value

    def make(self, type: T, avoid: Taint = Taint.NONE) -> Value[T]:
        """A new value: from a source, or an argument."""
        made = self._from_source(type, avoid) if isinstance(type, Type) else None
        return cast(Value[T], made or self.argument(type))

    def _from_source(self, type: Type, avoid: Taint) -> Value[Type] | None:
        if self._source_depth >= 2 or not self.chance(0.7):
            return None
        self._source_depth += 1
        value = next(filter(None, (make(self, type, avoid) for make in self.shuffled(self.sources))), None)
        self._source_depth -= 1
        return value

    def argument(self, type: T) -> Value[T]:
        value = self.fresh(type)
        self.arguments.append(value)
        self.pool.append(value)
        return value

    def constant(self, type: T, numbers: Sequence[float | str], taint: Taint = Taint.NONE) -> Value[T]:
        return self.emit(f"arith.constant {literal(numbers, type)}", type, taint=taint)

    def index(self, number: int) -> Value[Type]:
        return self.constant(INDEX, [number])

    def index_up_to(self, last: int, dynamic: float = 0.3) -> Value[Type]:
        """An index from 0 to `last`, whatever the arguments are."""
        if not self.chance(dynamic):
            return self.index(self.up_to(last))
        return self.emit(f"arith.remui {self.argument(INDEX)}, {self.index(last + 1)} : index", INDEX)

    def show_index(self, index: Value[Type]) -> None:
        """Make an index count among the results, which leave out bare indices."""
        self.emit(f"arith.index_cast {index} : index to i64", Type("i64"))

    def mask(self, dims: Iterable[Dim]) -> Value[Type]:
        return self.get(Type("i1", tuple(dims)), Taint.POISON)
