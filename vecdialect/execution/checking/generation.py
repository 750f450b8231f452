"""Generates values of any type, and lays out the memory behind them."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute

from vecdialect.execution.checking.numbers import is_number
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import (
    DYNAMIC,
    element_of,
    is_memref,
    is_tensor,
    shape_of,
)
from vecdialect.semantics.core.buffers import Buffer, MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, Unsupported
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, lane_shape, scalar_of
from vecdialect.text.attribute_printer import printed

Knob = tuple[int, str, int]
"""An input's position, what about it (`index`, `size`, a stride's `gap`, `offset`), and along which axis.

An integer is drawn like any lane, unless it has a knob `index`.
"""

Knobs = dict[Knob, int]

Fill = Callable[[Attribute, int, int], tuple[Array, Array | None]]
"""From an element type, a count and the input's position to flat lanes and which of them are poison."""


def build(type: Attribute, position: int, knobs: Knobs, fill: Fill, max_lanes: int) -> RuntimeValue:
    """An input of `type`, at the current vscale."""
    element, shaped = scalar_of(type), is_memref(type) or is_tensor(type)
    if not _can_fill(type):
        raise Unsupported(f"inputs of type {printed(type)} cannot be generated")
    sizes = (
        [knobs.get((position, "size", axis), n) for axis, n in enumerate(shape_of(type))] if shaped else []
    )
    inner = lane_shape(element_of(type) if shaped else type)
    offset, strides, cells = (
        _layout(type, sizes, position, knobs) if is_memref(type) else (0, [], math.prod(sizes))
    )
    if (count := cells * math.prod(inner)) > max_lanes:
        raise TooLarge(f"an input of type {printed(type)} has more than {max_lanes:,} lanes")
    data, poison = fill(element, count, position)
    if is_memref(type):
        return MemRef(Buffer(data, poison), element_of(type), offset, sizes, strides)
    shape = (*sizes, *inner)
    return Lanes(data.reshape(shape), None if poison is None else poison.reshape(shape))


def _can_fill(type: Attribute) -> bool:
    element = scalar_of(type)
    return element_of(type).name not in ("memref", "unranked_memref") and (
        is_number(element) or element.name == "complex"
    )


def _layout(
    type: MemRefType, sizes: Sequence[int], position: int, knobs: Knobs
) -> tuple[int, list[int], int]:
    """An offset and strides that fit the type, and how many elements a buffer needs for them."""
    if (strided := strides_and_offset(type)) is None:
        raise Unsupported(f"the layout of {printed(type)} is not strided")
    strides, offset = list(strided[0]), strided[1]
    span = 1 + sum(
        abs(stride) * max(size - 1, 0) for stride, size in zip(strides, sizes) if stride != DYNAMIC
    )
    dense = has_identity_layout(type)
    for axis in reversed(range(len(sizes))):
        if strides[axis] == DYNAMIC:
            strides[axis] = math.prod(sizes[axis + 1 :]) if dense else span + knobs[position, "gap", axis]
            span += strides[axis] * max(sizes[axis] - 1, 0)
    backwards = -sum(stride * max(size - 1, 0) for stride, size in zip(strides, sizes) if stride < 0)
    offset = backwards + knobs[position, "offset", 0] if offset == DYNAMIC else offset
    if offset < backwards:
        raise Unsupported(f"the layout of {printed(type)} reaches below the start of its buffer")
    return offset, strides, offset + span - backwards


def allocation_of(memory: MemRef | Pointer) -> Buffer:
    return memory.buffer.base or memory.buffer


def start_of(memory: MemRef | Pointer) -> int:
    """How many of its elements into the allocation its buffer begins."""
    data = memory.buffer.data
    return (
        (data.ctypes.data - allocation_of(memory).data.ctypes.data) // data.itemsize
        if memory.buffer.base
        else 0
    )


def _in_buffer(memory: MemRef | Pointer, allocation: Buffer, start: int) -> RuntimeValue:
    """The same view, `start` elements into another allocation."""
    buffer = allocation.retyped(allocation.data.dtype, start * allocation.data.itemsize)
    if isinstance(memory, Pointer):
        return Pointer(buffer, memory.offset)
    return MemRef(buffer, memory.element, memory.offset, memory.sizes, memory.strides)


def overlapping(inputs: Sequence[RuntimeValue], dice: random.Random, *, exactly: bool) -> list[RuntimeValue]:
    """The memrefs of each element type in one allocation, at its start, a few elements in, or anywhere."""
    groups, moved = defaultdict[Attribute, dict[int, MemRef]](dict), list(inputs)
    for position, value in enumerate(inputs):
        if isinstance(value, MemRef):
            groups[value.element][position] = value
    for group in groups.values():
        largest = max((memref.buffer.data for memref in group.values()), key=len)
        if len(group) > 1 and largest.size:
            allocation = Buffer(np.resize(largest, 2 * largest.size + 2))
            for position, memref in group.items():
                shift = 0 if exactly else dice.choice((0, 0, 1, 2, *dice.choices(range(largest.size), k=2)))
                moved[position] = _in_buffer(memref, allocation, shift)
    return moved


def copied(inputs: Sequence[RuntimeValue]) -> list[RuntimeValue]:
    """The same inputs in allocations of their own, which overlap as the originals do."""
    copies: dict[Buffer, Buffer] = {}

    def copy(memory: MemRef | Pointer) -> RuntimeValue:
        old = allocation_of(memory)
        if old not in copies:
            copies[old] = Buffer(old.data.copy(), None if old.poison is None else old.poison.copy())
        return _in_buffer(memory, copies[old], start_of(memory))

    return [copy(value) if isinstance(value, MemRef | Pointer) else value for value in inputs]
