"""Picks an order for the float sums of the first function, where it leaves that open.

The second function is right if it does what some order does. So each such sum is looked for in it, as a sum
of the same multiset of terms, and takes that order. One that is not found keeps the interpreter's.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from vecdialect.execution.checking.proving.floats import (
    IEEE,
    Dtype,
    Freedom,
    bits_of,
    call,
    called,
    fma,
    function,
    operands_of,
)
from vecdialect.execution.checking.proving.terms import (
    Term,
    Value,
    and_,
    args_of,
    ite,
    not_,
    reachable,
    rewritten,
    spend,
)

Leaves: TypeAlias = tuple[int, ...]
"""A multiset, as the sorted numbers of its members."""


class _Sums:
    """Reads values of one format as sums, or as products. A leaf may count only under a condition."""

    def __init__(self, combine: np.ufunc, dtype: Dtype) -> None:
        self._combine, self._dtype = combine, dtype
        # A sum whose order is open may be a zero of either sign.
        self._neutral = {bits_of(text, dtype) for text in (("0", "-0") if combine is np.add else ("1",))}
        self._numbers: dict[tuple[Value, Value], int] = {}
        self._leaves: list[tuple[Value, Value]] = []
        self._known: dict[Value, Leaves] = {}

    def parts(self, value: Value) -> Sequence[Value]:
        """What a value is the sum of; nothing if it is no sum."""
        if self._combine is np.add and (fused := operands_of(value, fma)):
            return product_in(value), fused[2]
        return operands_of(value, self._combine)

    def _leaf(self, condition: Value, value: Value) -> Leaves:
        if condition == 0 or value in self._neutral:
            return ()
        if (condition, value) not in self._numbers:
            self._numbers[condition, value] = len(self._leaves)
            self._leaves.append((condition, value))
        return (self._numbers[condition, value],)

    def _under(self, condition: Value, leaves: Iterable[int]) -> list[int]:
        pairs = (self._leaves[number] for number in leaves)
        return [number for own, value in pairs for number in self._leaf(and_(condition, own), value)]

    def leaves(self, root: Value, whole: Collection[Value] = ()) -> Leaves:
        """All that is added up in `root`. The values in `whole` are not taken apart."""
        known, pending = {} if whole else self._known, [root]
        while pending:
            if (value := pending[-1]) in known:
                pending.pop()
                continue
            choice = args_of(value, ite)
            parts = () if value in whole else choice[1:] or self.parts(value)
            if missing := [part for part in parts if part not in known]:
                pending += missing
            elif not parts:
                known[value] = self._leaf(1, value)
            else:
                first, second = known[parts[0]], known[parts[1]]
                spend(1 + (len(first) + len(second)) // 64)
                known[value] = tuple(
                    sorted(self._either(choice[0], first, second) if choice else first + second)
                )
        return known[root]

    def _either(self, condition: Value, first: Leaves, second: Leaves) -> list[int]:
        then, otherwise = Counter(first), Counter(second)
        return [
            *(then & otherwise).elements(),
            *self._under(condition, (then - otherwise).elements()),
            *self._under(not_(condition), (otherwise - then).elements()),
        ]

    def sums_in(self, value: Value) -> set[Value]:
        """The sums that a value is, under one condition or another."""
        choices = reachable([value], stop=lambda term: term.op is not ite)
        return {term for term in choices if self.parts(term)}


def product_in(fused: Value) -> Value:
    dtype = called(fused).target
    return call(function(np.multiply, (dtype, dtype), dtype), *operands_of(fused, fma)[:2])


class _Chooser:
    def __init__(self, after: Sequence[Value]) -> None:
        self._after = dict.fromkeys(reachable(after))
        self._fused = {
            (product_in(term), term.args[3]): term for term in self._after if operands_of(term, fma)
        }
        self._readers: dict[tuple[np.ufunc, Dtype], tuple[_Sums, dict[Leaves, list[Value]]]] = {}
        self._fixed: dict[Term, frozenset[Value]] = {}
        """For each open sum, the sums among its terms that are not open, and must stay whole."""
        self._new: dict[Any, Any] = {}

    def _reader(self, combine: np.ufunc, dtype: Dtype) -> tuple[_Sums, dict[Leaves, list[Value]]]:
        if (combine, dtype) not in self._readers:
            sums, found = self._readers[combine, dtype] = _Sums(combine, dtype), {}
            candidates = dict[Value, None]()
            for term in self._after:
                is_sum = (parts := sums.parts(term)) and called(term).target == dtype
                if is_sum or not candidates.keys().isdisjoint(args_of(term, ite)[1:]):
                    candidates |= dict.fromkeys([*parts, term])
            for value in candidates:
                found.setdefault(sums.leaves(value), []).append(value)
        return self._readers[combine, dtype]

    def choose(self, old: Term, new: Value) -> Value:
        if old.op is call and (freedom := called(old).freedom):
            plain = call(called(old).having(Freedom.NONE), *[self._new.get(x, x) for x in old.args[1:]])
            is_known = called(old).target in IEEE
            new = self._reordered(old, plain) if Freedom.ORDER in freedom and is_known else plain
            new = self._contracted(old, plain) if new is plain and Freedom.FUSING in freedom else new
        self._new[old] = new
        return new

    def _contracted(self, old: Term, plain: Value) -> Value:
        """The flag `contract` must be on both the sum and the product."""
        operands = operands_of(old, np.add)
        for product, addend in (operands, operands[::-1]) if operands and plain not in self._after else ():
            unsigned = (operands_of(product, np.negative) or (product,))[0]
            if operands_of(unsigned, np.multiply) and Freedom.FUSING in called(unsigned).freedom:
                plain = self._fused.get((self._new[product], self._new.get(addend, addend)), plain)
        return plain

    def _reordered(self, old: Term, plain: Value) -> Value:
        combine = np.multiply if operands_of(old, np.multiply) else np.add
        sums, found = self._reader(combine, called(old).target)
        fixed = self._fixed[old] = self._fixed_in(sums, sums.parts(old))
        if plain in self._after or not sums.parts(plain):
            return plain
        leaves = sums.leaves(plain)
        for other in reversed(found.get(leaves, ())):
            if not fixed or sums.leaves(other, fixed) == sums.leaves(plain, fixed):
                return other
        return plain

    def _fixed_in(self, sums: _Sums, parts: Sequence[Value]) -> frozenset[Value]:
        inner: list[Any] = [term for part in parts for term in sums.sums_in(part)]
        own = [self._new[term] for term in inner if term not in self._fixed]
        return frozenset(own).union(*[self._fixed[term] for term in inner if term in self._fixed])


def has_freedom(values: Sequence[Value]) -> bool:
    return any(term.op is call and called(term).freedom for term in reachable(values))


def with_order_of(after: Sequence[Value], before: Sequence[Value]) -> dict[Any, Value]:
    """What each term in `before` becomes. Nothing, if it leaves no order open."""
    return rewritten(before, _Chooser(after).choose) if has_freedom(before) else {}
