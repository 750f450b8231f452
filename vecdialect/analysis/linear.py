"""Sums of unknown integers, and conditions on them. The arithmetic is exact: nothing here wraps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias

LEAST, GREATEST = -(1 << 63), (1 << 63) - 1

_ranks = count()


class Bound(NamedTuple):
    limit: "Linear"
    provided: Sequence["Linear"] = ()
    """The bound holds if none of these is negative."""


Bounds: TypeAlias = Sequence[Sequence[Bound]]
"""Of each inner list, at least one bound holds."""


@dataclass(eq=False, kw_only=True)
class Variable:
    """A signed 64-bit number. Its bounds name only variables of a lower `rank`."""

    lower: Bounds = ()
    upper: Bounds = ()
    least: int = LEAST
    rank: int = field(default_factory=_ranks.__next__)


@dataclass(frozen=True)
class Linear:
    """`constant` plus each variable times its coefficient, which is never 0."""

    constant: int = 0
    terms: Mapping[Variable, int] = field(default_factory=dict[Variable, int])

    @staticmethod
    def of(variable: Variable) -> "Linear":
        return Linear(0, {variable: 1})

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.terms.items())))

    def __add__(self, other: "Linear | int") -> "Linear":
        if isinstance(other, int):
            return Linear(self.constant + other, self.terms)
        sums = {**self.terms, **{x: self.terms.get(x, 0) + factor for x, factor in other.terms.items()}}
        return Linear(self.constant + other.constant, {x: factor for x, factor in sums.items() if factor})

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + other * -1

    def __mul__(self, factor: int) -> "Linear":
        return Linear(self.constant * factor, {x: own * factor for x, own in self.terms.items() if factor})

    def replaced(self, variable: Variable, by: "Linear") -> "Linear":
        return self + (by - Linear.of(variable)) * self.terms[variable]

    def least(self) -> int:
        """Whatever the variables are."""
        ends = (factor * (x.least if factor > 0 else GREATEST) for x, factor in self.terms.items())
        return self.constant + sum(ends)


@dataclass(frozen=True)
class Junction:
    needs_all: bool
    parts: tuple["Linear | Junction", ...]


Condition: TypeAlias = bool | Linear | Junction
"""A sum stands for the condition that it is not negative."""


def sums_in(condition: Condition) -> Iterator[Linear]:
    if isinstance(condition, Linear):
        yield condition
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from sums_in(part)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, needs_all=True)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, needs_all=False)


def _joined(conditions: Iterable[Condition], *, needs_all: bool) -> Condition:
    parts: dict[Linear | Junction, None] = {}
    for condition in conditions:
        if isinstance(condition, Junction) and condition.needs_all == needs_all:
            parts |= dict.fromkeys(condition.parts)
        elif not isinstance(condition, bool):
            parts[condition] = None
        elif condition != needs_all:
            return condition
    return Junction(needs_all, tuple(parts)) if len(parts) > 1 else next(iter(parts), needs_all)
