"""Memory: allocations, and the memrefs and pointers into them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided
from xdsl.ir import Attribute

from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import DYNAMIC, Shape, element_of, is_memref
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.scalars import Array, dtype_of
from vecdialect.semantics.core.symbolic import Condition, pick, symbolic_run, ub_if
from vecdialect.semantics.core.values import Lanes, checked_shape, element_shape, scalar_of

_PAGE = 4096


class Buffer:
    """One allocation, as a flat array of scalars."""

    def __init__(self, data: Array, poison: Array | None = None) -> None:
        self.data = data
        self.poison = poison
        self.base: Buffer | None = None
        """The allocation itself, if this buffer is another reading of its bytes."""
        self.live = True
        self.constant = False
        self.can_be_freed = True
        self.on_stack_since = 0
        """For an `alloca`: see `scopes`."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    @property
    def size(self) -> int:
        return self.data.size

    def _reading(self, data: Array, poison: Array | None = None) -> "Buffer":
        view = Buffer(data, poison)
        view.base = self.base or self
        return view

    def forget_poison(self) -> None:
        """For memory that is about to be written in full."""
        self.poison = None

    def tracked_poison(self) -> Array:
        if self.poison is None:
            self.poison = np.zeros(self.data.shape, bool)
        return self.poison

    def retyped(self, dtype: np.dtype[Any], start: int = 0) -> "Buffer":
        """The bytes from `start` on as elements of `dtype`. Poison does not carry across types."""
        if dtype == self.data.dtype and not start:
            return self
        if not 0 <= start <= self.data.nbytes:
            raise UndefinedBehaviour(f"byte {start} is outside the allocation of {self.data.nbytes} bytes")
        first, misalignment = divmod(start, dtype.itemsize)
        if dtype == self.data.dtype and not misalignment:
            return self._reading(self.data[first:], self.tracked_poison()[first:])
        if dtype.hasobject or self.data.dtype.hasobject:
            raise Unsupported("integers wider than 64 bits cannot be read as another type")
        if self.poison is not None:
            self.poison.fill(False)
        raw = self.data.view(np.uint8)[start:]
        return self._reading(raw[: raw.size - raw.size % dtype.itemsize].view(dtype))


def row_major(sizes: Sequence[int]) -> Shape:
    strides = [1] * len(sizes)
    for axis in reversed(range(len(sizes) - 1)):
        strides[axis] = strides[axis + 1] * sizes[axis + 1]
    return tuple(strides)


def extremes(offset: int, sizes: Sequence[int], strides: Sequence[int]) -> tuple[int, int]:
    """The lowest and the highest address of a strided box that is not empty."""
    low = high = offset
    for size, stride in zip(sizes, strides):
        reach = (size - 1) * stride
        backwards = pick(stride < 0, reach, 0)
        low, high = low + backwards, high + reach - backwards
    return low, high


def is_empty(sizes: Sequence[int]) -> Condition:
    empty = False
    for size in sizes:
        empty = empty | (size == 0)
    return empty


def span(offset: int, sizes: Sequence[int], strides: Sequence[int]) -> range:
    """From the lowest to the highest address of a strided box."""
    low, high = extremes(offset, sizes, strides)
    return range(0) if 0 in sizes else range(low, high + 1)


def require_natural(sizes: Shape) -> None:
    for size in sizes:
        if (negative := size < 0) is not False:
            ub_if(negative, "a size in {} is negative", sizes)


def _fresh_layout(type: Attribute, sizes: Sequence[int], symbols: Sequence[int]) -> tuple[int, Sequence[int]]:
    if not is_memref(type) or has_identity_layout(type):
        return 0, row_major(sizes)
    if (layout := strides_and_offset(type)) is None:
        raise Unsupported("only strided layouts are supported")
    given = iter(symbols)
    offset = next(given, 0) if layout[1] == DYNAMIC else layout[1]
    strides = [next(given, DYNAMIC) if stride == DYNAMIC else stride for stride in layout[0]]
    reach = 1 + sum(abs(s) * pick(n > 0, n - 1, 0) for n, s in zip(sizes, strides) if s != DYNAMIC)
    for axis in reversed(range(len(sizes))):
        if strides[axis] == DYNAMIC:
            strides[axis], reach = reach, reach * sizes[axis]
    if layout[1] == DYNAMIC and not symbols:
        offset = pick(is_empty(sizes), 0, -extremes(0, sizes, strides)[0])
    return offset, strides


class MemRef:
    """A strided view of a buffer. The offset and strides count elements, which may be vectors."""

    __slots__ = ("_data", "_poison", "buffer", "element", "offset", "parent", "sizes", "strides")

    def __init__(
        self, buffer: Buffer, element: Attribute, offset: int, sizes: Sequence[int], strides: Sequence[int]
    ) -> None:
        self.buffer, self.element, self.offset = buffer, element, offset
        self.sizes, self.strides = tuple(sizes), tuple(strides)
        require_natural(self.sizes)
        self.parent: MemRef | None = None
        """A memref that is known to span all that this one does, which spares the prover a product."""
        self._data: Array | None = None
        self._poison: Array | None = None

    def part(self, offset: int, sizes: Sequence[int], strides: Sequence[int]) -> "MemRef":
        """A view that does not reach outside this one."""
        view = MemRef(self.buffer, self.element, offset, sizes, strides)
        view.parent = self.parent or self
        return view

    @staticmethod
    def allocate(type: Attribute, sizes: Sequence[int], symbols: Sequence[int] = ()) -> "MemRef":
        """Fresh memory, all poison. `symbols` give a dynamic offset and strides, or else it is compact."""
        offset, strides = _fresh_layout(type, sizes, symbols)
        element, inner = element_of(type), element_shape(element_of(type))
        length = extremes(offset, sizes, strides)[1] + 1
        if (run := symbolic_run.get()) is not None:
            buffer = run.allocate(scalar_of(type), length * math.prod(inner))
        else:
            shape = checked_shape((0 if 0 in sizes else max(length, 0), *inner))
            data = np.zeros(shape, dtype_of(scalar_of(type))).ravel()
            buffer = Buffer(data, np.ones(data.shape, bool))
        return MemRef(buffer, element, offset, sizes, strides)

    @staticmethod
    def holding(lanes: Lanes, type: Attribute) -> "MemRef":
        """Fresh memory with the layout of `type`, and a copy of `lanes` in it."""
        rank = len(lanes.shape) - len(element_shape(element_of(type)))
        memref = MemRef.allocate(type, lanes.shape[:rank])
        memref.buffer.forget_poison()
        memref.write((...,), lanes)
        return memref

    def _view(self, flat: Array) -> Array:
        inner = element_shape(self.element)
        lanes, *inner_strides = row_major((1, *inner))
        used = span(self.offset, self.sizes, self.strides)
        if used and (used.start < 0 or used.stop * lanes > flat.size):
            raise UndefinedBehaviour("the memref reaches outside its allocation")
        steps = [stride * lanes if used and size > 1 else 0 for size, stride in zip(self.sizes, self.strides)]
        shape = checked_shape(self.sizes + inner)
        strides = [step * flat.itemsize for step in (*steps, *inner_strides)]
        start = self.offset * lanes if used else 0
        if flat.dtype.hasobject:
            return as_strided(flat[start:], shape, strides)
        return np.ndarray(shape, flat.dtype, flat, start * flat.itemsize, strides)

    @property
    def data(self) -> Array:
        if not (self.buffer.base or self.buffer).live:
            raise UndefinedBehaviour("the memory has been freed, or its scope has ended")
        if self._data is None:
            self._data = self._view(self.buffer.data)
        return self._data

    @property
    def shape(self) -> Shape:
        """That of `data`."""
        return self.sizes + element_shape(self.element)

    @property
    def poison(self) -> Array | None:
        if self._poison is None and self.buffer.poison is not None:
            self._poison = self._view(self.buffer.poison)
        return self._poison

    def read(self, where: Any = (...,)) -> Lanes:
        """A copy of what the NumPy index `where` selects."""
        if (run := symbolic_run.get()) is not None:
            return run.read(self, where)
        data, poison = self.data[where], self.poison if self.buffer.poison is not None else None
        if not isinstance(data, np.number):
            data = np.array(data, self.buffer.data.dtype)
        elif poison is None or not poison[where]:
            return Lanes(data)  # pyright: ignore[reportArgumentType]
        if poison is None or not np.count_nonzero(poison := poison[where]):
            return Lanes(data)  # pyright: ignore[reportArgumentType]
        return Lanes(data, np.array(poison))  # pyright: ignore[reportArgumentType]

    def write(self, where: Any, lanes: Lanes) -> None:
        if (run := symbolic_run.get()) is not None:
            return run.write(self, where, lanes)
        buffer = self.buffer
        if (buffer.base or buffer).constant:
            raise UndefinedBehaviour("the memory is constant")
        self.data[where] = lanes.data[()] if buffer.data.dtype.hasobject else lanes.data
        if lanes.poison is not None:
            buffer.tracked_poison()
        if buffer.poison is not None and (poison := self.poison) is not None:
            poison[where] = False if lanes.poison is None else lanes.poison

    def __repr__(self) -> str:
        return f"MemRef(offset={self.offset}, sizes={self.sizes}, strides={self.strides})"


@dataclass(frozen=True)
class Pointer:
    """An `!llvm.ptr`: a number of bytes into a buffer."""

    buffer: Buffer
    offset: int = 0

    def as_memref(self, element: Attribute, sizes: Sequence[int], strides: Sequence[int]) -> MemRef:
        dtype = dtype_of(element)
        start, misalignment = divmod(self.offset, dtype.itemsize)
        return MemRef(self.buffer.retyped(dtype, misalignment), element, start, sizes, strides)

    def rebased(self, element: Attribute) -> Buffer:
        """A buffer of `element` that starts here."""
        return self.buffer.retyped(dtype_of(element), self.offset)


@dataclass(frozen=True)
class Aggregate:
    """An LLVM struct or array: the members that are set, by their number."""

    fields: dict[int, "RuntimeValue"]

    def at(self, position: Sequence[int]) -> "RuntimeValue | None":
        member = self.fields.get(position[0])
        return member.at(position[1:]) if position[1:] and isinstance(member, Aggregate) else member


class AddressSpace:
    """Gives memory an address when one is first asked for, so that runs repeat exactly.

    Buffers in the same NumPy allocation, such as two overlapping arguments, keep their distance.
    """

    def __init__(self) -> None:
        self._starts: dict[int, int] = {}
        self._addresses: dict[Buffer, int] = {}  # keeps the allocations alive, and so their ids apart
        self._next = _PAGE << 4

    def address_of(self, buffer: Buffer) -> int:
        owner: Array = buffer.data
        link: Any = owner
        while (link := getattr(link, "base", None)) is not None:
            owner = link if hasattr(link, "strides") and hasattr(link, "dtype") else owner
        low, high = byte_bounds(owner)
        if id(owner) not in self._starts:
            self._starts[id(owner)] = self._next
            self._next += ((high - low) // _PAGE + 2) * _PAGE
        address = self._addresses[buffer] = self._starts[id(owner)] + buffer.data.ctypes.data - low
        return address

    def pointer_to(self, address: int) -> Pointer:
        for buffer, start in self._addresses.items():
            if start <= address <= start + buffer.data.nbytes:
                return Pointer(buffer, address - start)
        return Pointer(Buffer(np.zeros(0, np.uint8)), address)


Shaped: TypeAlias = Lanes | MemRef
"""A tensor or a memref."""

RuntimeValue: TypeAlias = Lanes | MemRef | Pointer | Aggregate
