"""Whether one run does what another did. Where the first gave poison, the second may give anything."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.numbers import as_doubles, is_number
from vecdialect.execution.checking.outcomes import Observation, Outcome
from vecdialect.execution.checking.report import show, show_lane
from vecdialect.execution.checking.tolerance import Hazard, Tolerance, Tolerances
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import is_float
from vecdialect.semantics.core.scalars import Array, is_opaque, to_bits
from vecdialect.semantics.core.values import Lanes

_FLOAT_OF_SIZE = {2: np.float16, 4: np.float32, 8: np.float64}
_MARGIN = 3


def first_difference(
    before: Outcome,
    after: Outcome,
    hazards: Hazard,
    tolerances: Callable[[], Tolerances],
    perturbed: Sequence[Callable[[], Outcome | None]],
) -> str | None:
    """A description of the first thing that differs and may not.

    `perturbed` are runs of the first function with other rounding, each None if that leaves it undefined.
    They and `tolerances` are asked for only while some bits differ.
    """

    @cache
    def variant(number: int) -> dict[int, Observation | None] | None:
        other = perturbed[number]()
        return other and {id(old): new for old, new in _pairs(before, other)}

    def other_values(seen: Observation) -> Iterator[Observation | None]:
        for paired in map(variant, range(len(perturbed))):
            yield None if paired is None else paired.get(id(seen), seen)

    for old, new in _pairs(before, after):
        if old is None or new is None:
            only = old or new
            assert only is not None
            return f"only {'after' if old is None else 'before'} has {only.what}: {_shown(only)}"
        if isinstance(old.value, str) or isinstance(new.value, str) or old.element != new.element:
            if not (isinstance(old.value, str) and isinstance(new.value, str) and old.value == new.value):
                return _sides(f"{old.what} differs", old, new)
        elif np.shape(old.value.data) != np.shape(new.value.data):
            shapes = (list(np.shape(lanes.data)) for lanes in (old.value, new.value))
            return "{} has the shape {} before and {} after".format(old.what, *shapes)
        elif (lane := _wrong_lane(old, old.value, new.value, hazards, tolerances, other_values)) is not None:
            assert old.element is not None
            was, now = (show_lane(lanes, lane, old.element) for lanes in (old.value, new.value))
            if not lane:
                return f"{old.what} is {was} before and {now} after"
            return _sides(f"{old.what} differs in lane {list(lane)}: {was} before, {now} after", old, new)
    return None


def _pairs(before: Outcome, after: Outcome) -> Iterator[tuple[Observation | None, Observation | None]]:
    yield from zip_longest(before.calls, after.calls)
    yield from _by_name(before.results, after.results)
    yield from _by_name(before.memory, after.memory)
    for name in before.globals | after.globals:
        first = (before.globals.get(name) or after.globals[name])[0]
        yield before.globals.get(name, (first,))[-1], after.globals.get(name, (first,))[-1]
    # The same text may be printed in other pieces.
    if before.output() != after.output() or _poison_in(after.printed) > _poison_in(before.printed):
        yield from zip_longest(before.printed, after.printed)


def _by_name(
    before: list[Observation], after: list[Observation]
) -> Iterator[tuple[Observation, Observation | None]]:
    """What only the second run shows, such as that its result is no copy, is no fault."""
    named = {seen.what: seen for seen in after}
    return ((seen, named.get(seen.what)) for seen in before)


def _poison_in(observations: list[Observation]) -> int:
    return sum(int(seen.value.poisoned().sum()) for seen in observations if isinstance(seen.value, Lanes))


def _shown(seen: Observation) -> str:
    if isinstance(seen.value, str) or seen.element is None:
        return str(seen.value)
    return show(seen.value, seen.element)


def _sides(heading: str, old: Observation, new: Observation) -> str:
    return f"{heading}\n  before: {_shown(old)}\n  after:  {_shown(new)}"


def _wrong_lane(
    seen: Observation,
    old: Lanes,
    new: Lanes,
    hazards: Hazard,
    tolerances: Callable[[], Tolerances],
    other_values: Callable[[Observation], Iterator[Observation | None]],
) -> tuple[int, ...] | None:
    element, lhs, rhs = seen.element, np.asarray(old.data), np.asarray(new.data)
    assert element is not None
    if new.poison is None and lhs.dtype != object and lhs.tobytes() == rhs.tobytes():
        return None
    wrong = np.asarray(to_bits(lhs, element) != to_bits(rhs, element) if is_number(element) else lhs != rhs)
    defined = ~old.poisoned()
    if not ((wrong | new.poisoned()) & defined).any():
        return None
    tolerance = tolerances().of(seen.result)
    if tolerance.rules_out(hazards):
        return None
    if is_float(element) and tolerance:
        wrong = wrong & ~_equal_numbers(as_doubles(lhs, element), as_doubles(rhs, element), tolerance)
    if (
        tolerance & Tolerance.NAN_BITS_EXPOSED
        and (twin := _FLOAT_OF_SIZE.get(lhs.dtype.itemsize))
        and lhs.dtype != object
    ):
        wrong = wrong & ~(np.isnan(lhs.view(twin)) & np.isnan(rhs.view(twin)))  # constants too can make a NaN
    wrong = np.asarray((wrong | new.poisoned()) & defined)
    if tolerance & Tolerance.ROUNDING and wrong.any():
        for other in other_values(seen):
            if not (wrong := np.asarray(wrong & ~_within_rounding(old, new, element, other))).any():
                break
    return tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape))) if wrong.any() else None


def _equal_numbers(lhs: Array, rhs: Array, tolerance: Tolerance) -> Array:
    equal = np.isnan(lhs) & np.isnan(rhs) & bool(tolerance & Tolerance.NAN_BITS)
    return equal | (lhs == 0) & (rhs == 0) & bool(tolerance & Tolerance.ZERO_SIGN)


def _within_rounding(old: Lanes, new: Lanes, element: Attribute, seen: Observation | None) -> Array:
    """Where `new` is not much further from `old` than a run with other rounding is."""
    if seen is None or not isinstance(run := seen.value, Lanes) or np.shape(run.data) != np.shape(old.data):
        return np.ones(np.shape(old.data), bool)  # rounding decides what the program does
    if not is_float(element):
        return run.poisoned() | (run.data != old.data)
    was, now, strayed = (as_doubles(np.asarray(lanes.data), element) for lanes in (old, new, run))
    is_finite, reach = np.isfinite(was) & np.isfinite(strayed), np.abs(strayed - was)
    unstable = run.poisoned() | ~is_finite & (strayed != was) & ~(np.isnan(was) & np.isnan(strayed))
    # With no digit left, the lane may be near a pole, where a smaller error takes it further.
    unstable = unstable | (was != 0) & (strayed / was < 0.5)
    if is_opaque(element):  # these are not perturbed, so a double's precision has to do
        reach = reach + np.abs(was) * 2.0 ** (4 - min(format_of(element).precision, 53))
    return unstable | is_finite & ~new.poisoned() & (np.abs(now - was) / _MARGIN <= reach)
