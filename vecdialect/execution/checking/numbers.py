"""The styles in which the lanes of an input are drawn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf, nan

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.tolerance import Hazard
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import bit_width, is_float
from vecdialect.semantics.core.scalars import (
    Array,
    dtype_of,
    from_bits,
    is_integral,
    is_opaque,
    to_bits,
    wrap,
)

_SCALES = 10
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


def _scaled(draw: Draw) -> Array:
    """Floats of one size, up to where `exp` or a product leaves the range; integers of any length."""
    if not is_float(draw.element):
        shifts = draw.rng.integers(0, min(bit_width(draw.element), 64), draw.count)
        return wrap(draw.rng.bit_generator.random_raw(draw.count).view(np.int64) >> 63 - shifts, draw.element)
    return draw.among(_scaled_fractions(draw.element, int(draw.rng.integers(_SCALES))))


@cache
def _scaled_fractions(element: Attribute, which: int) -> Array:
    exponent = min(format_of(element).bias, 1000)
    powers = (exponent / 4, exponent / 2 - 2, exponent - 3, -exponent / 4, -exponent / 2, -exponent)
    scales = (exponent / 8, exponent / 2, exponent / 2, exponent * 4, *(2.0**power for power in powers))
    return _of_numbers(((n / 9.3 - 3.3) * scales[which] for n in range(61)), element)


def _ties(draw: Draw) -> Array:
    """Floats that make a tie when they are multiplied or narrowed, so that rounding twice shows."""
    return draw.among(_tied(draw.element)) if is_float(draw.element) else _edge_cases(draw)


@cache
def _tied(element: Attribute) -> Array:
    form = format_of(element)
    bits = min(form.precision, 53)
    factors = [1 + odd * 2.0**-half for odd in (1, 3, 5) for half in (bits // 2, (bits + 1) // 2)]
    tiny = 2.0 ** -min(3 * bits, form.bias)  # lost in a sum of twice the precision
    past_ties = [1 + 2.0**-narrow + 2.0 ** (1 - bits) for narrow in (8, 11)]  # of bf16 and of f16
    return _of_numbers([*factors, *past_ties, *[tiny, -tiny] * 2], element)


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
        if self.true_share not in (0, 0.5, 1) and draw.count > 4 and draw.rng.random() < 0.7:
            # The extreme of a dense or a sparse mask: one lane is unlike the others.
            odd = (0, draw.count - 1, int(draw.rng.integers(draw.count)))[draw.rng.integers(3)]
            return (np.arange(draw.count) == odd) != (self.true_share > 0.5)
        return draw.rng.random(draw.count) < self.true_share


def _all_at_edge(number: int, true_share: float) -> Style:
    return Style(lambda draw: _EDGES(draw.element)[np.full(draw.count, number)], _EVERY_HAZARD, true_share)


_COUNT = Style(_counting, Hazard.RANGE)
FRACTIONS = Style(_ordinary, Hazard.NONE)
RANDOM_BITS = Style(_bits, _EVERY_HAZARD)
_REPEATED = (
    Style(lambda draw: draw.among(_SMALL(draw.element)), Hazard.ZEROS),
    Style(_edge_cases, _EVERY_HAZARD),
    Style(lambda draw: draw.among(_POSITIVE(draw.element)), Hazard.NONE, true_share=0.8),
    FRACTIONS,
    Style(lambda draw: draw.among(_FEW(draw.element)), Hazard.ZEROS, true_share=0.2),
    Style(_with_non_finite, Hazard.ZEROS | Hazard.NON_FINITE),
    RANDOM_BITS,
    Style(_edge_cases, _EVERY_HAZARD),
    Style(lambda draw: draw.among(_SMALL(draw.element)), Hazard.ZEROS, poison_share=0.25),
    *[Style(_scaled, _EVERY_HAZARD), Style(_ties, _EVERY_HAZARD)] * 2,
)
_FIRST = (_COUNT, *_REPEATED[:4], *map(_all_at_edge, range(4), (0, 1, 0.5, 0.5)), *_REPEATED[4:])


def style_of(trial: int) -> Style:
    """The most readable inputs come first, so that a counterexample is a simple one."""
    return _FIRST[trial] if trial < len(_FIRST) else _REPEATED[trial % len(_REPEATED)]


def style_like(given: Iterable[tuple[Array, Attribute]]) -> Style:
    """One with the hazards of inputs that were not drawn, each given with its element type."""
    hazards = Hazard.NONE
    for data, element in given:
        if is_float(element):
            sizes = np.abs(as_doubles(np.asarray(data), element))
            is_tame = ((sizes == 0) | (sizes > 2**-12) & (sizes < 4)).all()
            hazards |= _EVERY_HAZARD if not is_tame else Hazard.NONE if sizes.all() else Hazard.ZEROS
    return replace(_COUNT, hazards=hazards)


def as_doubles(data: Array, element: Attribute) -> Array:
    if not is_opaque(element):
        return data.astype(np.float64)
    patterns: list[int] = to_bits(data, element).ravel().tolist()
    return np.array(list(map(format_of(element).to_float, patterns))).reshape(data.shape)
