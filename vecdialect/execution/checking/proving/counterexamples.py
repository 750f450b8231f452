"""From a condition that can hold to inputs for the interpreter, as plain as they can be."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from xdsl.ir import Attribute

from vecdialect.execution.checking.proving.arrays import term_of
from vecdialect.execution.checking.proving.floats import IEEE, array_of, bits_of
from vecdialect.execution.checking.proving.indexing import terms_in
from vecdialect.execution.checking.proving.inputs import Unknowns
from vecdialect.execution.checking.proving.integers import equal, less_equal
from vecdialect.execution.checking.proving.memory import Region, allocation_of
from vecdialect.execution.checking.proving.solver import Inconclusive, Model, Solver
from vecdialect.execution.checking.proving.terms import (
    CannotProve,
    Term,
    Value,
    and_,
    element,
    not_,
    or_,
    reachable,
    rewritten,
    variable,
)
from vecdialect.semantics.core.buffers import Buffer, MemRef, RuntimeValue, extremes
from vecdialect.semantics.core.scalars import Array, dtype_of, is_integral
from vecdialect.semantics.core.values import poison_where, scalar_of

_APART = 1 << 40
"""Memrefs that start at different multiples of this get allocations of their own."""
_PLAIN_FLOATS = ("0", "1", "2", "3", "-1", "0.5")
_SHARE_OF_A_WISH = 0.06
_UNBUILDABLE = "the solver finds a difference, but only on inputs that are too large, or overlap themselves"


@dataclass
class Refutation:
    """Inputs on which the solver finds a difference. It counts only once the interpreter shows it."""

    arguments: list[RuntimeValue]
    globals: dict[str, MemRef]
    vscale: int


def refutation(condition: Value, inputs: Unknowns, vscale: int, solver: Solver, max_lanes: int) -> Refutation:
    for limit in (16, 1 << 8, 1 << 14, max_lanes):
        narrowed = and_(condition, *_at_most(limit, max_lanes, inputs))
        if (model := solver.model(narrowed)) is not None:
            break
    else:
        raise CannotProve(_UNBUILDABLE)
    for wish in _wishes(narrowed, inputs):
        with suppress(Inconclusive):
            if wish != 1 and (plainer := solver.model(and_(narrowed, wish), _SHARE_OF_A_WISH)) is not None:
                narrowed, model = and_(narrowed, wish), plainer
    values = _Builder(model, max_lanes).values(inputs)
    globals = {name: cast(MemRef, value) for name, value in values.items() if isinstance(name, str)}
    return Refutation(inputs.arguments(values), globals, vscale)


def _between(low: int, value: Value, high: int) -> Value:
    return and_(less_equal(low, value), less_equal(value, high))


def _at_most(limit: int, max_lanes: int, inputs: Unknowns) -> Iterator[Value]:
    """That the sizes are within `limit`, and the layouts such as a caller would make."""
    for value in inputs.values.values():
        sizes = terms_in(value.shape)
        yield from (less_equal(size, limit) for size in sizes if isinstance(size, Term))
        if limit ** len(sizes) > max_lanes:
            yield less_equal(term_of(math.prod(value.shape)), max_lanes)
    yield from (equal(term_of(cast(MemRef, inputs.values[n]).offset), 0) for n in inputs.pointers)
    for region in inputs.regions:
        memref = cast(MemRef, region.whole)
        reach = 1 + sum(abs(s) * (n - 1) for n, s in zip(memref.sizes, memref.strides) if type(s) is int)
        for size, stride in reversed(list(zip(memref.sizes, memref.strides))):
            if isinstance(own := term_of(stride), Term) and own.op is variable and own.low < 0:
                yield _between(0, own, max_lanes)
                yield term_of((stride >= reach) & (stride <= reach + limit))
                reach = reach + stride * (size - 1)
        if isinstance(offset := term_of(memref.offset), Term):
            yield _between(0, offset, max_lanes)
            yield _between(0, term_of(extremes(memref.offset, memref.sizes, memref.strides)[0]), limit)
        yield less_equal(region.spare, limit)
        if region.is_shared:
            places = range(len(inputs.regions))
            yield or_(*[_between(n * _APART, region.start, n * _APART + max_lanes // 2) for n in places])


def _wishes(condition: Value, inputs: Unknowns) -> Iterator[Value]:
    """What makes a counterexample plainer, the most important first."""
    leaves = [term for term in reachable([condition]) if term.op is variable or term.op is element]
    yield and_(*[not_(leaf) for leaf in leaves if leaf.args[0][-1] == "poison"])
    shared = [region for region in inputs.regions if region.is_shared]
    yield and_(*[equal(region.start, number * _APART) for number, region in enumerate(shared)])
    yield and_(*[_between(0, region.start, 64) for region in shared])
    yield and_(*[equal(region.spare, 0) for region in inputs.regions])
    scalars: dict[object, Attribute] = {name: scalar_of(type) for name, type in inputs.types.items()}
    scalars |= {name: scalar for name, (_, scalar) in inputs.heaps.items()}
    named = [(leaf, scalars.get(leaf.args[0][0])) for leaf in leaves if leaf.args[0][-1] == "bits"]
    lanes = [(leaf, scalar) for leaf, scalar in named if scalar is not None]
    for limits in ((0, 9), (-128, 127), (-1 << 16, 1 << 16)):
        yield and_(*[_between(limits[0], leaf, limits[1]) for leaf, scalar in lanes if is_integral(scalar)])
    floats = [(leaf, dtype_of(scalar)) for leaf, scalar in lanes if dtype_of(scalar) in IEEE]
    yield and_(*[_is_plain(leaf, dtype) for leaf, dtype in floats])


def _is_plain(bits: Value, dtype: Any) -> Value:
    return or_(*[equal(bits, bits_of(text, dtype)) for text in _PLAIN_FLOATS])


class _Builder:
    """What the model leaves open is zero."""

    def __init__(self, model: Model, max_lanes: int) -> None:
        self._model, self._max_lanes = model, max_lanes

    def _number(self, number: Any) -> int:
        def known(old: Term, new: Value) -> Value:
            return self._model.variables.get(old.args[0], 0) if old.op is variable else new

        term = number if isinstance(number, Term) else term_of(number)
        return cast(int, rewritten([term], known).get(term, term))

    def values(self, inputs: Unknowns) -> dict[int | str, RuntimeValue]:
        buffers = self._buffers(inputs.regions)
        made: dict[int | str, RuntimeValue] = {}
        for name, value in inputs.values.items():
            if isinstance(value, MemRef):
                sizes, strides = (list(map(self._number, x)) for x in (value.sizes, value.strides))
                buffer = buffers[allocation_of(value)]
                made[name] = MemRef(buffer, value.element, self._number(value.offset), sizes, strides)
            else:
                shape = tuple(map(self._number, value.shape))
                made[name] = poison_where(*self._planes(name, shape, dtype_of(scalar_of(inputs.types[name]))))
        return made

    def _planes(
        self, name: object, shape: tuple[int, ...], dtype: Any, first: int = 0
    ) -> tuple[Array, Array]:
        """The lanes of an input, and their poison. Those of a heap are from address `first` on."""
        if math.prod(shape) > 2 * self._max_lanes:
            raise CannotProve(_UNBUILDABLE)
        planes = np.zeros(shape, dtype), np.zeros(shape, bool)
        for plane, kind in zip(planes, ("bits", "poison")):
            lanes = self._model.elements.get((name, kind), {})
            for index, number in lanes.items():
                place = tuple(entry - first for entry in index)
                if all(0 <= entry < size for entry, size in zip(place, shape)):
                    plane[place] = array_of([number], plane.dtype)[0]
        return planes

    def _buffers(self, regions: list[Region]) -> dict[Region, Buffer]:
        groups: dict[tuple[object, int], list[Region]] = {}
        for region in regions:
            groups.setdefault((region.heap.name, self._number(region.start) // _APART), []).append(region)
        buffers: dict[Region, Buffer] = {}
        for (name, _), group in groups.items():
            starts = [self._number(region.start) for region in group]
            stop = max(start + self._number(x.length) for start, x in zip(starts, group))
            data, poison = self._planes(name, (stop - min(starts),), group[0].dtype, min(starts))
            whole = Buffer(data, poison if poison.any() else None)
            for start, region in zip(starts, group):
                buffers[region] = whole.retyped(data.dtype, (start - min(starts)) * data.itemsize)
        return buffers
