"""Memory as a log of writes over unknown contents. An address is a 64-bit number of scalars."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from vecdialect.execution.checking.proving.arrays import as_index, term_of
from vecdialect.execution.checking.proving.floats import Dtype
from vecdialect.execution.checking.proving.indexing import (
    Index,
    Lane,
    Selection,
    choose,
    is_constant,
    is_inside,
    points,
    reshaped_index,
    terms_in,
)
from vecdialect.execution.checking.proving.integers import add, equal, multiply, split_address, subtract, wrap
from vecdialect.execution.checking.proving.paths import current_path
from vecdialect.execution.checking.proving.tensors import Lazy, conditions_of, eager, is_small, source_of
from vecdialect.execution.checking.proving.terms import CannotProve, Value, and_, not_, or_, spend
from vecdialect.semantics.core.buffers import Buffer, MemRef, extremes, is_empty, row_major
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.symbolic import Condition
from vecdialect.semantics.core.values import Lanes, element_shape


class Address(NamedTuple):
    base: Value
    """All that depends on the inputs."""
    offset: int

    @staticmethod
    def of(value: Value) -> "Address":
        base, offset = split_address(value)
        return Address(base, offset % (1 << 64))

    @property
    def value(self) -> Value:
        return add(self.base, self.offset)


class Writes(NamedTuple):
    """Successive writes at fixed distances from each other, so that their order does not matter."""

    base: Value
    lanes: dict[int, tuple[Value, Lane]]
    """By offset: the condition under which it was written, and the lane."""


class Fill(NamedTuple):
    """A write of a contiguous block whose size is dynamic."""

    start: Value
    shape: Index
    at: Callable[[Index], Lane]
    guard: Value

    def at_address(self, address: Address) -> tuple[Value, Lane]:
        number = (wrap(subtract(address.value, self.start), 64, True),)
        flat = (multiply(1, *self.shape),)
        return and_(self.guard, is_inside(number, flat)), self.at(reshaped_index(number, flat, self.shape))


class Heap:
    """An allocation, or all the arguments that may overlap."""

    def __init__(self, name: object, initial: Callable[[Address], Lane]) -> None:
        self.name, self.initial = name, initial
        self.log: list[Writes | Fill] = []

    def copy(self) -> "Heap":
        """Only the last group of writes can still change."""
        copy = Heap(self.name, self.initial)
        copy.log = list(self.log)
        if self.log and isinstance(last := self.log[-1], Writes):
            copy.log[-1] = Writes(last.base, dict(last.lanes))
        return copy

    def load(self, address: Address) -> Lane:
        candidates: list[tuple[Value, Lane]] = []
        for entry in reversed(self.log):
            spend(1)
            if isinstance(entry, Fill):
                candidates.append(entry.at_address(address))
            elif entry.base != address.base:
                candidates += _overlaps(address, *entry)
            elif (found := entry.lanes.get(address.offset)) is not None:
                candidates.append(found)
                if found[0] == 1:
                    break
        lane = (0, 0) if candidates and candidates[-1][0] == 1 else self.initial(address)
        for condition, written in reversed(candidates):
            lane = choose(condition, written, lane)
        return lane

    def store(self, address: Address, condition: Value, lane: Lane) -> None:
        if condition == 0:
            return
        if not self.log or isinstance(last := self.log[-1], Fill) or last.base != address.base:
            self.log.append(last := Writes(address.base, {}))
        lanes = last.lanes
        if (earlier := lanes.get(address.offset)) is not None:
            condition, lane = or_(condition, earlier[0]), choose(condition, lane, earlier[1])
        lanes[address.offset] = condition, lane

    def written(self) -> list[Address] | None:
        """None if they cannot be listed."""
        groups = [entry for entry in self.log if isinstance(entry, Writes)]
        addresses = [Address(base, offset) for base, lanes in groups for offset in lanes]
        return addresses if len(groups) == len(self.log) else None


def _overlaps(
    address: Address, base: Value, lanes: dict[int, tuple[Value, Lane]]
) -> Iterator[tuple[Value, Lane]]:
    spend(len(lanes))
    distance = wrap(subtract(address.base, base), 64, True)
    for offset in sorted(lanes):
        condition, lane = lanes[offset]
        yield and_(condition, equal(distance, wrap(offset - address.offset, 64, True))), lane


class Region(Buffer):
    """A buffer that is `length` scalars of a heap, from `start` on."""

    def __init__(self, heap: Heap, dtype: Dtype, start: Value, length: Value) -> None:
        self.heap, self._dtype, self.start, self.length = heap, dtype, start, length
        self.born_under = current_path.get().guard
        self.base, self.constant, self.can_be_freed, self.on_stack_since = None, False, True, 0
        self.whole: MemRef | None = None
        """The argument that it belongs to, which is known to lie inside it."""
        self.spare: Value = 0
        """How far it goes on past that."""
        self.is_shared, self._live = False, True

    @property
    def dtype(self) -> Dtype:
        return self._dtype

    @property
    def size(self) -> int:
        return as_index(self.length)

    @property
    def data(self) -> NoReturn:  # pyright: ignore[reportIncompatibleVariableOverride]
        raise CannotProve("it needs the bytes or the address of an allocation")

    def forget_poison(self) -> None:
        """Each lane that is written brings its own."""

    @property
    def live(self) -> bool:
        return self._live

    @live.setter
    def live(self, live: bool) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        if live != self._live and self.is_shared:
            raise CannotProve("it frees an argument that may overlap another")
        if live != self._live:
            current_path.get().require_unguarded(self.born_under)
        self._live = live

    def retyped(self, dtype: Dtype, start: int = 0) -> Buffer:
        first, misalignment = divmod(start, dtype.itemsize)
        if dtype != self.dtype or misalignment:
            raise CannotProve("it reads memory as another type")
        if term_of(first) == 0:
            return self
        current_path.get().require(term_of((first >= 0) & (first <= self.size)))
        view = Region(
            self.heap, dtype, add(self.start, term_of(first)), subtract(self.length, term_of(first))
        )
        view.base = self.base or self
        return view


def allocation_of(memref: MemRef) -> Region:
    if not isinstance(memref.buffer, Region):
        raise CannotProve("it uses memory that is only bytes")
    return cast(Region, memref.buffer.base or memref.buffer)


def is_allocated(memref: MemRef) -> Value:
    """Whether all of it lies in its buffer."""
    low, high = extremes(memref.offset, memref.sizes, memref.strides)
    lanes, length = math.prod(element_shape(memref.element)), memref.buffer.size
    return term_of(is_empty(memref.sizes) | (low >= 0) & ((high + 1) * lanes <= length))


def is_inside_allocation(memref: MemRef) -> Value:
    argument, whole = allocation_of(memref).whole, memref.parent or memref
    if whole is argument or (inside := is_allocated(whole)) == 1:
        return 1
    if argument is not None:
        current_path.get().facts.append(is_allocated(argument))
    return or_(inside, is_allocated(memref))


def origin_of(memref: MemRef) -> Value:
    lanes = math.prod(element_shape(memref.element))
    return add(cast(Region, memref.buffer).start, multiply(term_of(memref.offset), lanes))


def _check_access(memref: MemRef, enabled: Condition, *, writing: bool) -> None:
    allocation, path, inside = allocation_of(memref), current_path.get(), is_inside_allocation(memref)
    is_usable = allocation.live and not (writing and allocation.constant)
    if is_usable and inside == 1:
        return
    if enabled is not True:
        # With every lane off, some ops still count as an access. Take the worse case for each function.
        inside = or_(and_(inside, int(is_usable)), 0 if path.is_after else not_(term_of(np.any(enabled))))
    elif not is_usable:
        raise UndefinedBehaviour("the memory has been freed, or is constant")
    path.require(inside)


def _locate(memref: MemRef, where: Any) -> tuple[Index, Callable[[Index], Address]]:
    """The shape that `where` selects, and the address of each of its lanes."""
    lanes, *inner = row_major((1, *element_shape(memref.element)))
    strides = [multiply(stride, lanes) for stride in terms_in(memref.strides)] + inner
    selection = Selection(where, terms_in(memref.shape))
    first = add(origin_of(memref), *map(multiply, selection.origin, strides))
    base, offset = Address.of(first)

    def address(index: Index) -> Address:
        parts = [multiply(step, strides[axis]) for axis, step in selection.steps(index)]
        if is_constant(parts):
            return Address(base, (offset + sum(cast(list[int], parts))) % (1 << 64))
        return Address.of(add(first, *parts))

    return selection.shape, address


def read(memref: MemRef, where: Any, enabled: Condition) -> Lanes:
    _check_access(memref, enabled, writing=False)
    return contents(memref, where)


def contents(memref: MemRef, where: Any = (...,)) -> Lanes:
    (shape, address), region = _locate(memref, where), cast(Region, memref.buffer)
    heap = region.heap if is_small(shape) else region.heap.copy()
    return (eager if is_small(shape) else Lazy)(shape, region.dtype, lambda index: heap.load(address(index)))


def _is_whole(where: Any) -> bool:
    return all(entry is ... for entry in where)


def _is_contiguous(memref: MemRef) -> bool:
    return terms_in(memref.strides) == terms_in(row_major(memref.sizes))


def write(memref: MemRef, where: Any, lanes: Lanes, enabled: Condition) -> None:
    _check_access(memref, enabled, writing=True)
    (shape, address), at, is_on = _locate(memref, where), source_of(lanes), conditions_of(enabled)
    allocation, guard, is_static = allocation_of(memref), current_path.get().guard, is_constant(shape)
    guard = 1 if guard == allocation.born_under else guard
    if not is_static and enabled is True and _is_whole(where) and _is_contiguous(memref):
        return allocation.heap.log.append(Fill(origin_of(memref), shape, at, guard))
    for index in points(shape):
        condition = and_(guard, is_on(index), 1 if is_static else is_inside(index, shape))
        allocation.heap.store(address(index), condition, at(index))
