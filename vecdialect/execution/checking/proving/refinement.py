"""The ways in which the second of two runs could fail to do what the first did, as conditions."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from vecdialect.execution.checking.proving import memory
from vecdialect.execution.checking.proving.arrays import term_of
from vecdialect.execution.checking.proving.floats import (
    BOOL,
    Dtype,
    call,
    function,
    is_computed,
    is_integer,
    is_nan,
)
from vecdialect.execution.checking.proving.indexing import Lane, is_inside, terms_in
from vecdialect.execution.checking.proving.inputs import ANY_INDEX
from vecdialect.execution.checking.proving.integers import equal, less
from vecdialect.execution.checking.proving.memory import Address, Heap, allocation_of
from vecdialect.execution.checking.proving.paths import Path
from vecdialect.execution.checking.proving.runs import Run
from vecdialect.execution.checking.proving.sums import has_freedom, with_order_of
from vecdialect.execution.checking.proving.tensors import Lazy, dtype_in, is_small, planes_of, source_of
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    and_,
    conjuncts,
    not_,
    or_,
    variable,
)
from vecdialect.execution.checking.tolerance import Tolerance, Tolerances
from vecdialect.semantics.core.buffers import MemRef, is_empty
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.values import Lanes


class _Pair(NamedTuple):
    """Where `condition` holds, the new lane must do for the old one."""

    condition: Value
    old: Lane
    new: Lane
    dtype: Dtype = BOOL
    result: int | None = None


def _must(condition: Value) -> _Pair:
    return _Pair(not_(condition), (0, 0), (1, 0))


def failures(
    path: Path, before: Run, after: Run, tolerances: Callable[[], Tolerances]
) -> tuple[Value, list[Value]]:
    """The condition of the inputs that count, and conditions of which none may hold with it."""
    pairs = [pair for pair in _pairs(before, after) if pair.condition != 0 and pair.old[1] != 1]
    context = path.condition()
    # An order that depended on the path could leave an input to none of the paths.
    is_settled = bool(path.cases) and has_freedom([context])
    new = [] if is_settled else [*path.required, *(part for pair in pairs for part in pair.new)]
    chosen = with_order_of(new, [context, *(part for pair in pairs for part in (pair.condition, *pair.old))])
    found = [not_(part) for required in path.required for part in conjuncts(required)]
    by_poison: list[Value] = []
    for pair in pairs:
        condition, old, poison = (chosen.get(part, part) for part in (pair.condition, *pair.old))
        counts = and_(condition, not_(poison))
        if poison != pair.new[1]:
            by_poison.append(and_(counts, pair.new[1]))
        if old != pair.new[0]:
            found.append(and_(counts, not_(_is_same(path, old, pair, tolerances))))
    return chosen.get(context, context), list(dict.fromkeys(found + by_poison))


def _is_same(path: Path, old: Value, pair: _Pair, tolerances: Callable[[], Tolerances]) -> Value:
    """A float that arithmetic gave may be another NaN, and under some ops and flags the other zero."""
    new, dtype = pair.new[0], pair.dtype
    may_vary = 0 if is_integer(dtype) else is_computed(old, path.computed) if isinstance(old, Term) else 1
    if may_vary == 0 or dtype.type is np.void or dtype.kind == "c":
        return equal(old, new)
    tolerance, alike = tolerances().of(pair.result), list[Value]()
    if Tolerance.NAN_BITS in tolerance:
        alike.append(and_(is_nan(old, dtype), is_nan(new, dtype)))
    if Tolerance.ZERO_SIGN in tolerance:
        alike.append(call(function(np.equal, (dtype, dtype), BOOL), old, new))
    return or_(equal(old, new), and_(may_vary, or_(*alike)))


def _pairs(before: Run, after: Run) -> Iterator[_Pair]:
    is_alike = [event.what for event in before.events] == [event.what for event in after.events]
    if not is_alike or (before.results is None) != (after.results is None):
        yield _must(0)
        return
    for first, second in zip(before.events, after.events):
        for old, new in zip(first.values, second.values):
            yield from _of_values(old, new, None)
    if before.results is None or after.results is None:
        return
    for number, (old, new) in enumerate(zip(before.results, after.results)):
        if isinstance(old, MemRef):
            yield from _of_memrefs(old, new, before)
        else:
            yield from _of_values(old, new, number)
    for name, (heap, scalar) in before.inputs.heaps.items():
        if _is_live(before, name) != _is_live(after, name):
            yield _must(0)
        elif _is_live(before, name):
            yield from _of_heaps(heap, after.inputs.heaps[name][0], dtype_of(scalar))


def _is_live(run: Run, heap: object) -> bool:
    return all(region.live for region in run.inputs.regions if region.heap.name == heap)


def _of_values(old: Any, new: Any, result: int | None) -> Iterator[_Pair]:
    if not isinstance(old, Lanes) or not isinstance(new, Lanes):
        raise CannotProve("it gives out a pointer, a struct or a function")
    shape, other, dtype = terms_in(old.shape), terms_in(new.shape), dtype_in(old)
    yield _must(same_shape := and_(int(len(shape) == len(other)), *map(equal, shape, other)))
    if same_shape == 1 and (is_small(shape) or not isinstance(old, Lazy)) and shape == other:
        lanes = (zip(*[plane.ravel().tolist() for plane in planes_of(value)]) for value in (old, new))
        yield from (_Pair(1, one, two, dtype, result) for one, two in zip(*lanes) if one != two)
    elif same_shape != 0:
        index = tuple(variable((axis, "place"), 0, ANY_INDEX[1]) for axis in range(len(shape)))
        yield _Pair(is_inside(index, shape), source_of(old)(index), source_of(new)(index), dtype, result)


def _of_memrefs(old: MemRef, new: MemRef, before: Run) -> Iterator[_Pair]:
    """A view of an argument must stay a view of the same place, whose contents are compared anyway."""
    first, second = allocation_of(old), allocation_of(new)
    if first not in before.inputs.regions:
        if not first.live or not second.live:
            raise CannotProve("it returns memory that has been freed")
        yield _must(or_(not_(memory.is_inside_allocation(old)), memory.is_inside_allocation(new)))
        yield from _of_values(memory.contents(old), memory.contents(new), None)
        return
    sizes = terms_in(old.sizes)
    yield _must(and_(int(len(sizes) == len(new.sizes)), *map(equal, sizes, terms_in(new.sizes))))
    steps = zip(sizes, terms_in(old.strides), terms_in(new.strides))
    same = [or_(less(size, 2), equal(one, two)) for size, one, two in steps]
    same += [int(first.heap.name == second.heap.name), equal(memory.origin_of(old), memory.origin_of(new))]
    yield _must(or_(term_of(is_empty(old.sizes)), and_(*same)))


def _of_heaps(old: Heap, new: Heap, dtype: Dtype) -> Iterator[_Pair]:
    if old.log == new.log:
        return
    first, second = old.written(), new.written()
    addresses = [] if first is None or second is None else list(dict.fromkeys(first + second))
    if len({address.base for address in addresses}) != 1:  # each may be any of the others
        addresses = [Address(variable(("address",), *ANY_INDEX), 0)]
    yield from (_Pair(1, old.load(address), new.load(address), dtype) for address in addresses)
