"""Writes a function op by op, and finds or makes the operands that each op wants."""

import math
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import or_

from random_programs.types import INDEX, Buffer, Taint, Type, Value, is_float, listed, literal, width

ELEMENTS = (*["f32", "i32"] * 4, "i1", "i8", "i8", "i16", "i64", "index", "f16", "f64", "bf16", "i4", "i128")
MAX_LANES = 200

_NON_FINITE = {
    "f16": ("0x7C00", "0xFC00", "0x7E00"),
    "bf16": ("0x7F80", "0xFF80", "0x7FC0"),
    "f32": ("0x7F800000", "0xFF800000", "0x7FC00000"),
    "f64": ("0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"),
}

STEPS = defaultdict(list)
"""By family, functions `(builder, vector)` that add ops which use the vector, or decline and add none."""

SOURCES = []
"""Functions `(builder, type, avoid)` that make a value of the type without those taints, or return None."""


def step(weight=1):
    def register(function):
        STEPS[function.__module__.rpartition(".")[2]] += [function] * weight
        return function

    return register


def source(weight=1):
    def register(function):
        SOURCES.extend([function] * weight)
        return function

    return register


@dataclass(frozen=True)
class Options:
    size: int = 8
    """How many steps to take. Each adds about three ops."""
    elements: tuple[str, ...] = ELEMENTS
    families: tuple[str, ...] = ()
    """The modules whose steps may be taken, if not all."""
    without: tuple[str, ...] = ()
    """The names of steps and sources to leave out."""
    scalable: bool = True
    zero_d: bool = True
    poison: bool = True
    tensors: bool = True
    memrefs: bool = True
    loose: bool = True
    """Whether to use fast-math flags and functions such as `exp`, whose last bits are not defined."""
    fenced: bool = False
    """Whether each result goes through a call, out of the reach of anyone's folds."""


class Builder:
    def __init__(self, name, rng, options):
        self.name, self.rng, self.options = name, rng, options
        self.lines, self.arguments, self.pool, self.used = [], [], [], set()
        self.memory_taint = Taint.NONE
        self.fences = {}
        """The name of the identity function for each type."""
        self.accesses = []
        """Earlier accesses, so that later ones can meet them."""
        self.names = self.depth = self.nesting = 0
        # Each program draws on a few steps, sizes and elements only, so that its ops meet and rules fire.
        families = options.families or tuple(STEPS)
        families = rng.sample(families, rng.randint(1, min(3, len(families))))
        families += ["movement"] * (not options.families and self.chance(0.3))
        steps = self._allowed(step for family in families for step in STEPS[family])
        self.steps = rng.sample(steps, min(len(steps), rng.choice((3, 5, 8, 60))))
        self.sources = self._allowed(SOURCES)
        self.elements = [rng.choice(options.elements) for _ in range(2)]
        self.sizes = [rng.choice((1, 1, 2, 2, 3, 4, 4, 5, 6, 8)) for _ in range(3)]
        self.scalable = options.scalable and self.chance(0.2)
        self.zero_d = options.zero_d and self.chance(0.25)
        self.poison = options.poison and self.chance(0.25)

    def _allowed(self, functions):
        return [function for function in functions if function.__name__ not in self.options.without]

    # Random choices.

    def chance(self, probability):
        return self.rng.random() < probability

    def choice(self, items):
        return self.rng.choice(list(items))

    def shuffled(self, items):
        items = list(items)
        return self.rng.sample(items, len(items))

    def up_to(self, last):
        """A number from 0 to `last`, often one of the two."""
        return self.choice((0, last, self.rng.randint(0, last), self.rng.randint(0, last)))

    def dim(self):
        return self.choice(self.sizes), self.scalable and self.chance(0.35)

    def dims(self, rank):
        return tuple(self.dim() for _ in range(rank))

    def vector_type(self):
        rank = 0 if self.zero_d and self.chance(0.3) else self.choice((1, 1, 1, 2, 2, 3))
        type = Type(self.choice(self.elements), self.dims(rank))
        return type if self.fits(type) else type.shaped(type.dims[:2])

    def fits(self, type):
        return type.count <= MAX_LANES and type.rank <= 4 and (type.dims != () or self.zero_d)

    def numbers(self, element, count):
        """Floats are so small and round that sums of their products are exact."""
        if is_float(element):
            return [self.choice((0, 1, -1, 2, -2, 3, 0.5, 1, -0.0)) for _ in range(count)]
        top = 1 << width(element) - 1
        edges = (0, 0, 1, 1, -1, 2, top - 1, -top)
        drawn = [self.choice(edges) if self.chance(0.4) else self.rng.randint(-9, 40) for _ in range(count)]
        return [(number + top) % (2 * top) - top for number in drawn]

    # Writing ops.

    def fresh(self, type, taint=Taint.NONE):
        self.names += 1
        return Value(f"%v{self.names}", type, taint)

    def emit_many(self, text, types, *operands, taint=Taint.NONE):
        operands = [operand for operand in operands if operand is not None]
        taint = reduce(or_, (operand.taint for operand in operands), taint)
        results = [self.fresh(type, taint) for type in types]
        self.used.update(operands)
        self.pool += results
        names = [f"{v}_" if self._is_fenced(v) else v for v in results]
        self.lines.append(f"{listed(names)} = {text}" if results else text)
        self.lines += [f"{v} = {self.identity(f'{v}_', v.type)}" for v in filter(self._is_fenced, results)]
        return results

    def identity(self, operand, type):
        callee = self.fences.setdefault(type, f"@{self.name}_id{len(self.fences)}")
        return f"func.call {callee}({operand}) : ({type}) -> {type}"

    def _is_fenced(self, value):
        return self.options.fenced and isinstance(value.type, Type) and value.type != INDEX

    def emit(self, text, type, *operands, taint=Taint.NONE):
        return self.emit_many(text, [type], *operands, taint=taint)[0]

    @contextmanager
    def region(self, *arguments):
        """Gives the list that receives the region's lines. Its values are out of scope afterwards."""
        outer = self.lines, self.pool, self.accesses
        self.lines, self.pool, self.accesses = [], [*self.pool, *arguments], [*self.accesses]
        self.nesting += 1
        yield self.lines
        self.nesting -= 1
        self.lines, self.pool, self.accesses = outer

    def take_steps(self, count):
        for _ in range(count):
            vectors = [v for v in self.pool if isinstance(v.type, Type) and v.type.dims is not None]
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

    def visible(self, wanted, avoid=Taint.NONE):
        return [value for value in self.pool if wanted(value.type) and not value.taint & avoid]

    def get(self, type, avoid=Taint.NONE):
        """A value of `type` that has none of the taints in `avoid`."""
        found = self.visible(lambda other: other == type, avoid)
        return self.choice(found[-3:]) if found and self.chance(0.55) else self.make(type, avoid)

    def clean(self, value, avoid):
        return self.make(value.type, avoid) if value.taint & avoid else value

    def make(self, type, avoid=Taint.NONE):
        if self.depth < 2 and isinstance(type, Type) and self.chance(0.7):
            self.depth += 1
            made = (make(self, type, avoid) for make in self.shuffled(self.sources))
            value = next((value for value in made if value is not None), None)
            self.depth -= 1
            if value is not None:
                return value
        return self.argument(type)

    def argument(self, type, numbers=None):
        value = self.fresh(type)
        self.arguments.append((value, numbers or self.numbers(type.element, self.literal_size(type))))
        self.pool.append(value)
        return value

    def literal_size(self, type):
        return math.prod(type.shape) if isinstance(type, Buffer) or not type.scalable else 1

    def constant(self, type, numbers, taint=Taint.NONE):
        return self.emit(f"arith.constant {literal(numbers, type)}", type, taint=taint)

    def index(self, number):
        return self.constant(INDEX, [number])

    def index_up_to(self, last, dynamic=0.3):
        """An index from 0 to `last`, whatever the arguments are."""
        if not self.chance(dynamic):
            return self.index(self.up_to(last))
        return self.emit(f"arith.remui {self.argument(INDEX)}, {self.index(last + 1)} : index", INDEX)

    def show_index(self, index):
        """Make an index count among the results, which leave out bare indices."""
        self.emit(f"arith.index_cast {index} : index to i64", Type("i64"))

    def mask(self, dims):
        return self.get(Type("i1", tuple(dims)), Taint.POISON)


@source(2)
def splat_constant(b, type, avoid):
    return b.constant(type, b.numbers(type.element, 1) if b.chance(0.5) else [b.choice((0, 0, 1))])


@source(2)
def dense_constant(b, type, avoid):
    return b.constant(type, b.numbers(type.element, b.literal_size(type)))


@source()
def awkward_float(b, type, avoid):
    if type.element in _NON_FINITE and Taint.ROUNDED not in avoid and b.chance(0.4):
        choices = (*_NON_FINITE[type.element], 0.1, -1000.25, 0.001, -0.0)
        count = b.choice((1, b.literal_size(type)))
        return b.constant(type, [b.choice(choices) for _ in range(count)], Taint.ROUNDED)


@source()
def poison(b, type, avoid):
    if b.poison and Taint.POISON not in avoid:
        return b.emit(f"ub.poison : {type}", type, taint=Taint.POISON)
