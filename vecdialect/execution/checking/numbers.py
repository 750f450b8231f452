"""The styles in which the lanes of an input are drawn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import inf, nan

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.tolerance import Hazard
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, is_float
from vecdialect.semantics.core.scalars import Array, dtype_of, from_bits, is_integral

_EVERY_HAZARD = Hazard.ZEROS | Hazard.NON_FINITE | Hazard.RANGE


def is_number(element: Attribute) -> bool:
    return is_float(element) or is_integral(element)


def of_patterns(patterns: Iterable[int], element: Attribute) -> Array:
    width = bit_width(element)
    wrapped = [pattern % (1 << width) for pattern in patterns]
    return from_bits(np.array(wrapped, np.uint64 if width <= 64 else object), element)


def _of_numbers(numbers: Iterable[float], element: Attribute) -> Array:
    return of_patterns(map(format_of(element).from_float if is_float(element) else int, numbers), element)


def _edges(element: Attribute) -> Array:
    """The first four are the ones that break the most laws."""
    top = 1 << bit_width(element) - 1
    if not is_float(element):
        width = bit_width(element)
        return of_patterns(
            (top, -1, top - 1, 0, 1, 2, -2, top + 1, top >> 1, width - 1, width, 128, 255), element
        )
    form = format_of(element)
    one, infinity = form.from_float(1), form.from_float(inf)
    named = map(form.from_float, (-0.0, nan, inf, 0.0, -inf, 1, -1, 0.5, -2.5, 0.1, 1 / 3, 2**31))
    tiny = (1, top | 1, 1 << form.fraction_bits)
    return of_patterns((*named, *tiny, one + 1, one - 1, infinity - 1, top | infinity - 1), element)


def _palette(numbers: Sequence[float]) -> Callable[[Attribute], Array]:
    return cache(partial(_of_numbers, numbers))


_EDGES = cache(_edges)
_COUNTING = _palette(range(1, 252))
_POSITIVE = _palette((1, 2, 3))
_SMALL = _palette((-3, -2, -1, -0.0, 0, 1, 2, 3))
_FEW = _palette((0, -0.0, 1))
_FRACTIONS = _palette([n / 37.3 - 3.3 for n in range(251)])
_FINE_FRACTIONS = _palette([(n / 37.3 - 3.3) / (1 if n % 5 else 1024) for n in range(251)])


@dataclass
class Draw:
    """A request for `count` lanes."""

    rng: np.random.Generator
    element: Attribute
    count: int
    position: int
    """Which input this is."""
    notable: Callable[[Attribute], list[int]]
    """The bit patterns of the program's constants of a type, and their neighbours."""

    def among(self, palette: Array) -> Array:
        return palette[(self.rng.random(self.count) * len(palette)).astype(np.intp)]

    def mixed(self, usual: Array, rare: Array, share: float) -> Array:
        chosen = self.rng.random(self.count) < share
        usual[chosen] = rare[chosen]
        return usual


def _counting(draw: Draw) -> Array:
    return _COUNTING(draw.element)[(np.arange(draw.count) + 10 * draw.position) % 251]


def _bits(draw: Draw) -> Array:
    width = bit_width(draw.element)
    if width <= 64:
        return from_bits(draw.rng.bit_generator.random_raw(draw.count) >> np.uint64(64 - width), draw.element)
    size = -(-width // 8)
    return of_patterns((int.from_bytes(draw.rng.bytes(size)) for _ in range(draw.count)), draw.element)


def _ordinary(draw: Draw) -> Array:
    if not is_float(draw.element):
        return _bits(draw)
    # Products of small numbers would leave the range of a narrow type.
    return draw.among((_FINE_FRACTIONS if bit_width(draw.element) >= 32 else _FRACTIONS)(draw.element))


def _edge_cases(draw: Draw) -> Array:
    edges, notable = draw.among(_EDGES(draw.element)), draw.notable(draw.element)
    return draw.mixed(edges, draw.among(of_patterns(notable, draw.element)), 0.4) if notable else edges


def _with_non_finite(draw: Draw) -> Array:
    share = max(0.05, min(0.4, 1 / (draw.count or 1)))
    return draw.mixed(draw.among(_SMALL(draw.element)), draw.among(_EDGES(draw.element)[:5]), share)


@dataclass(frozen=True)
class Style:
    lanes: Callable[[Draw], Array]
    hazards: Hazard
    true_share: float = 0.5
    poison_share: float = 0

    def draw(self, draw: Draw) -> Array:
        if not is_number(draw.element):
            dtype = dtype_of(draw.element)
            return np.frombuffer(draw.rng.bytes(draw.count * dtype.itemsize), dtype).copy()
        if bit_width(draw.element) == 0:
            return np.zeros(draw.count, dtype_of(draw.element))
        if bit_width(draw.element) > 1:
            return self.lanes(draw)
        if self is _COUNT:
            return np.arange(draw.count) % 2 == 0
        return draw.rng.random(draw.count) < self.true_share


def _all_at_edge(number: int, true_share: float) -> Style:
    return Style(lambda draw: _EDGES(draw.element)[np.full(draw.count, number)], _EVERY_HAZARD, true_share)


_COUNT = Style(_counting, Hazard.RANGE)
RANDOM_BITS = Style(_bits, _EVERY_HAZARD)
_REPEATED = (
    Style(lambda draw: draw.among(_SMALL(draw.element)), Hazard.ZEROS),
    Style(_edge_cases, _EVERY_HAZARD),
    Style(lambda draw: draw.among(_POSITIVE(draw.element)), Hazard.NONE, true_share=0.8),
    Style(_ordinary, Hazard.NONE),
    Style(lambda draw: draw.among(_FEW(draw.element)), Hazard.ZEROS, true_share=0.2),
    Style(_with_non_finite, Hazard.ZEROS | Hazard.NON_FINITE),
    RANDOM_BITS,
    Style(_edge_cases, _EVERY_HAZARD),
    Style(lambda draw: draw.among(_SMALL(draw.element)), Hazard.ZEROS, poison_share=0.25),
)
_FIRST = (_COUNT, *_REPEATED[:4], *map(_all_at_edge, range(4), (0, 1, 0.5, 0.5)), *_REPEATED[4:])


def style_of(trial: int) -> Style:
    """The most readable inputs come first, so that a counterexample is a simple one."""
    return _FIRST[trial] if trial < len(_FIRST) else _REPEATED[trial % len(_REPEATED)]
