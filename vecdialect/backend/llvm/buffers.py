"""Memrefs and tensors in native code: where their elements lie, and how they are read and written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute, SSAValue

from vecdialect.backend.llvm.allocations import NOWHERE, Allocation
from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.types import (
    MAX_UNRANKED_RANK,
    allocation_types,
    is_unranked,
    keeps_sign,
    layout_of,
    part_types,
    refuse,
    scalar_type,
    size_in_memory,
    stored_type,
)
from vecdialect.backend.llvm.values import IntOrValue, Parts, Value, constant, element_in, index, vector
from vecdialect.backend.llvm.writer import Writer
from vecdialect.ir.storage import part_of, signedness_of, storage_bytes
from vecdialect.ir.types import DYNAMIC, element_of, shape_of
from vecdialect.lowering.legality import is_padded


@dataclass(frozen=True)
class View:
    """Element (i, j) lies `offset + i * strides[0] + j * strides[1]` elements past `base`."""

    element: Attribute
    base: Value
    offset: Value
    sizes: Sequence[Value]
    strides: Sequence[Value]
    allocation: Allocation = NOWHERE
    """A tensor needs none."""

    @staticmethod
    def dense(
        w: Writer,
        element: Attribute,
        base: Value,
        sizes: Sequence[IntOrValue],
        allocation: Allocation = NOWHERE,
    ) -> "View":
        strides = [index(1)]
        for size in reversed(sizes[1:]):
            strides.append(w.mul(strides[-1], size))
        return View(element, base, index(0), list(map(index, sizes)), strides[: len(sizes)][::-1], allocation)

    def parts(self, w: Writer, type: Attribute) -> Parts:
        """This view as a value of `type`."""
        allocation = self.allocation if allocation_types(type) else ()
        if not is_unranked(type):
            fields = (self.offset, *self.sizes, *self.strides)
            dynamic = (field for field, known in zip(fields, layout_of(type)) if known == DYNAMIC)
            return [self.base, *dynamic, *allocation]
        if len(self.sizes) > MAX_UNRANKED_RANK:
            raise refuse(type, f"holds at most {MAX_UNRANKED_RANK} dimensions")
        lists = [constant(vector(MAX_UNRANKED_RANK, "i64"), 1)] * 2
        for i, pair in enumerate(zip(self.sizes, self.strides)):
            lists = [w.with_lane(entries, entry, i) for entries, entry in zip(lists, pair)]
        return [self.base, self.offset, index(len(self.sizes)), *lists, *allocation]

    def position(self, w: Writer, indices: Sequence[IntOrValue]) -> Value:
        position = self.offset
        for i, stride in zip(indices, self.strides):
            position = w.add(position, w.mul(i, stride))
        return position

    def address(self, w: Writer, indices: Sequence[IntOrValue] = ()) -> Value:
        return w.advance(self.base, self.position(w, indices), self.unit)

    @property
    def unit(self) -> str:
        """An LLVM type of the size of one element."""
        return f"[{size_in_memory(self.element)} x i8]"

    def box(
        self, w: Writer, offsets: Sequence[IntOrValue], sizes: Parts, steps: Sequence[IntOrValue]
    ) -> "View":
        strides = [w.mul(stride, step) for stride, step in zip(self.strides, steps)]
        return replace(self, offset=self.position(w, offsets), sizes=sizes, strides=strides)

    def dims(self, picked: Sequence[int]) -> "View":
        return replace(self, sizes=[self.sizes[i] for i in picked], strides=[self.strides[i] for i in picked])

    def read(self, w: Writer, indices: Sequence[IntOrValue]) -> Parts:
        return load(w, self.element, self.address(w, indices))

    def write(self, w: Writer, indices: Sequence[IntOrValue], parts: Parts) -> None:
        store(w, self.element, self.address(w, indices), parts)


def view_of(e: Emitter, value: SSAValue, rank: int | None = None) -> View:
    """A ranked memref or tensor, or an unranked memref that is taken to have this `rank`."""
    return view_in(e, value.type, e.parts(value), rank)


def view_in(w: Writer, type: Attribute, parts: Parts, rank: int | None = None) -> View:
    (base, *rest), allocation = parts, Allocation(*parts[-2:]) if allocation_types(type) else NOWHERE
    if is_unranked(type):
        if rank is None or rank > MAX_UNRANKED_RANK:
            raise refuse(type, "has no rank")
        sizes, strides = ([w.lane(entries, i) for i in range(rank)] for entries in rest[2:4])
        return View(element_of(type), base, rest[0], sizes, strides, allocation)
    dynamic, rank = iter(rest), len(shape_of(type))
    offset, *fields = (next(dynamic) if known == DYNAMIC else index(known) for known in layout_of(type))
    return View(element_of(type), base, offset, fields[:rank], fields[rank:], allocation)


def allocation_of(e: Emitter, value: SSAValue) -> Allocation:
    return Allocation(*e.parts(value)[-2:]) if allocation_types(value.type) else NOWHERE


def reach(w: Writer, sizes: Sequence[Value], strides: Sequence[Value]) -> tuple[Value, Value]:
    """From the first element of a box that is not empty, the distance to its lowest and past its highest."""
    low, high = index(0), index(1)
    for size, stride in zip(sizes, strides):
        distance = w.saturated("mul", w.add(size, -1), stride)
        if stride.number is None:
            down, up = (w.intrinsic(extreme, distance, index(0)) for extreme in ("smin", "smax"))
        else:
            down, up = (distance, 0) if stride.number < 0 else (0, distance)
        low, high = w.saturated("add", low, down), w.saturated("add", high, up)
    return low, high


def as_offsets(w: Writer, row: Value, type: Attribute) -> Value:
    """A row of a gather's or scatter's offsets, as signed numbers of at most 64 bits."""
    unsigned = signedness_of(element_of(type)) is Signedness.UNSIGNED
    return w.resize(row, "i64") if unsigned or int(row.element[1:]) > 64 else row


def check_sizes(e: Emitter, sizes: Sequence[IntOrValue], message: str = "a size is negative") -> None:
    for size in map(index, sizes):
        if size.number is None or size.number < 0:
            e.check(e.compare("sge", size, 0), message)


def sizes_of(e: Emitter, type: Attribute, dynamic_sizes: Sequence[SSAValue]) -> Parts:
    dynamic = iter(dynamic_sizes)
    return [e[next(dynamic) if size == DYNAMIC else size] for size in shape_of(type)]


def check_same_sizes(e: Emitter, first: Sequence[Value], second: Sequence[Value]) -> None:
    for size, wanted in zip(first, second):
        e.check_equal(size, wanted, "the operands differ in shape")


def alignment_of(type: Attribute) -> int:
    return min(8, storage_bytes(part_of(element_of(type))))


def to_memory(w: Writer, value: Value, scalar: Attribute) -> Value:
    """A scalar or row in whole bytes."""
    stored = stored_type(value.type, scalar)
    return value if stored == value.type else w.resize(value, element_in(stored), signed=keeps_sign(scalar))


def padded(w: Writer, value: Value, scalar: Attribute) -> Value:
    """From the exact width, in which ops compute, to that in which values are held."""
    return to_memory(w, value, scalar) if is_padded(scalar) else value


def unpadded(w: Writer, value: Value, scalar: Attribute) -> Value:
    return w.resize(value, scalar_type(scalar)) if is_padded(scalar) else value


def from_memory(w: Writer, stored: Value, held: str) -> Value:
    return w.cast("trunc", stored, held)


def load(w: Writer, type: Attribute, pointer: Value, *, volatile: bool = False) -> Parts:
    """A scalar or vector from consecutive bytes."""
    held, scalar = part_types(type), element_of(type)
    step, stored = size_in_memory(type) // len(held), stored_type(held[0], scalar)
    rows = (
        w.load(stored, w.advance(pointer, i * step), alignment_of(type), volatile=volatile)
        for i in range(len(held))
    )
    return [from_memory(w, row, held[0]) for row in rows]


def store(
    w: Writer, type: Attribute, pointer: Value, parts: Sequence[Value], *, volatile: bool = False
) -> None:
    step = size_in_memory(type) // len(parts)
    for i, part in enumerate(parts):
        w.store(
            to_memory(w, part, element_of(type)),
            w.advance(pointer, i * step),
            alignment_of(type),
            volatile=volatile,
        )


def copy(w: Writer, source: View, target: View) -> None:
    """Copy each element. Dimensions that are contiguous on both sides go in one `memmove`."""
    outer, run = len(source.sizes), index(1)
    while outer and source.strides[outer - 1] == target.strides[outer - 1] == run:
        outer -= 1
        run = w.mul(run, source.sizes[outer])
    length = w.mul(run, size_in_memory(source.element))

    def move(point: Parts) -> None:
        w.call("void", "@llvm.memmove", target.address(w, point), source.address(w, point), length, "i1 0")

    w.for_each(source.sizes[:outer], move)
