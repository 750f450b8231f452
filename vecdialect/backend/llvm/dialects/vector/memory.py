"""Loads and stores of one row."""

from dataclasses import dataclass

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.backend.llvm.buffers import View, alignment_of, as_offsets, from_memory, to_memory, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.masks import both, lanes_below
from vecdialect.backend.llvm.tensors import writable
from vecdialect.backend.llvm.types import CannotCompile, part_types, refuse, stored_type
from vecdialect.backend.llvm.values import Parts, Value, constant, constant_vector, index, poison, vector
from vecdialect.ir.types import element_of, is_vector, row_length
from vecdialect.ops.transfer import TransferOp


@dataclass
class _Row:
    """The places of a row's lanes: one address if they are consecutive, or else a vector of addresses."""

    scalar: Attribute
    address: Value
    mask: Value | None = None

    @staticmethod
    def along(e: Emitter, view: View, indices: Parts, axis: int | None, type: Attribute) -> "_Row":
        if len(part_types(type)) > 1 or is_vector(view.element):
            raise refuse(type, "is not one row of the memory's elements")
        address, lanes = view.address(e, indices), row_length(type)
        stride = index(1) if axis is None or not view.strides or lanes == 1 else view.strides[axis]
        if stride.number != 1:
            distances = e.binary("mul", constant_vector("i64", range(lanes)), e.splat(stride, lanes))
            address = e.advance(address, distances, view.unit)
        return _Row(view.element, address)

    def read(self, e: Emitter, otherwise: Value, intrinsic: str = "load") -> Value:
        stored = stored_type(otherwise.type, self.scalar)
        if self.mask is None and not self.address.lanes:
            row = e.load(stored, self.address, alignment_of(self.scalar))
        else:
            name = "gather" if self.address.lanes else intrinsic
            passed = to_memory(e, otherwise, self.scalar)
            row = e.call(stored, f"@llvm.masked.{name}", *self._places(otherwise.lanes), passed)
        return from_memory(e, row, otherwise.type)

    def write(self, e: Emitter, row: Value, intrinsic: str = "store") -> None:
        row = to_memory(e, row, self.scalar)
        if self.mask is None and not self.address.lanes:
            e.store(row, self.address, alignment_of(self.scalar))
        else:
            name = "scatter" if self.address.lanes else intrinsic
            e.call("void", f"@llvm.masked.{name}", row, *self._places(row.lanes))

    def _places(self, lanes: int) -> tuple[str, Value]:
        address = f"{self.address.type} align {alignment_of(self.scalar)} {self.address.text}"
        return address, self.mask or constant(vector(lanes, "i1"), 1)


def _innermost(
    e: Emitter, base: SSAValue, indices: Parts, type: Attribute, mask: SSAValue | None = None
) -> _Row:
    row = _Row.along(e, view_of(e, base), indices, -1, type)
    row.mask = None if mask is None else e[mask]
    return row


@emits
def load(e: Emitter, op: ops.LoadOp) -> Parts:
    type = op.result.type
    if element_of(op.base.type) == type:
        return view_of(e, op.base).read(e, e.all(op.indices))
    return [_innermost(e, op.base, e.all(op.indices), type).read(e, poison(part_types(type)[0]))]


@emits
def store(e: Emitter, op: ops.StoreOp) -> None:
    if element_of(op.base.type) == op.vector.type:
        view_of(e, op.base).write(e, e.all(op.indices), e.parts(op.vector))
    else:
        _innermost(e, op.base, e.all(op.indices), op.vector.type).write(e, e[op.vector])


@emits
def masked_load(e: Emitter, op: ops.MaskedLoadOp) -> Parts:
    return [_innermost(e, op.base, e.all(op.indices), op.result.type, op.mask).read(e, e[op.pass_thru])]


@emits
def masked_store(e: Emitter, op: ops.MaskedStoreOp) -> None:
    _innermost(e, op.base, e.all(op.indices), op.value_to_store.type, op.mask).write(e, e[op.value_to_store])


def _packed(e: Emitter, op: ops.ExpandLoadOp | ops.CompressStoreOp) -> _Row:
    view = view_of(e, op.base)
    return _Row(view.element, view.address(e, e.all(op.indices)), e[op.mask])


@emits
def expand_load(e: Emitter, op: ops.ExpandLoadOp) -> Parts:
    return [_packed(e, op).read(e, e[op.pass_thru], "expandload")]


@emits
def compress_store(e: Emitter, op: ops.CompressStoreOp) -> None:
    _packed(e, op).write(e, e[op.value_to_store], "compressstore")


def _indexed(e: Emitter, op: ops.GatherOp | ops.ScatterOp, view: View) -> list[_Row]:
    start, stride = view.address(e, e.all(op.indices)), (view.strides or [index(1)])[-1]
    rows: list[_Row] = []
    for given, mask in zip(e.parts(op.index_vec), e.parts(op.mask)):
        offsets = as_offsets(e, given, op.index_vec.type)
        if stride.number != 1:
            offsets = e.binary("mul", e.resize(offsets, "i64", signed=True), e.splat(stride, offsets.lanes))
        rows.append(_Row(view.element, e.advance(start, offsets, view.unit), mask))
    return rows


@emits
def gather(e: Emitter, op: ops.GatherOp) -> Parts:
    rows = _indexed(e, op, view_of(e, op.base))
    return [row.read(e, otherwise) for row, otherwise in zip(rows, e.parts(op.pass_thru))]


@emits
def scatter(e: Emitter, op: ops.ScatterOp) -> Parts:
    view = writable(e, op, op.base)
    for row, values in zip(_indexed(e, op, view), e.parts(op.value_to_store)):
        row.write(e, values)
    return view.parts(e, op.base.type) if op.results else []


def _transferred(e: Emitter, op: TransferOp, view: View) -> _Row:
    """The lanes that the transfer's mask lets through and that lie inside the source."""
    if len(op.axes) > 1 or None in op.axes:
        raise CannotCompile("it moves more than one row")
    indices, lanes, axis = e.all(op.indices), row_length(op.vector.type), (*op.axes, None)[0]
    row = _Row.along(e, view, indices, axis, op.vector.type)
    row.mask = None if op.mask is None else e[op.mask]
    if axis is not None and not op.inside[0]:
        before = e.mul(indices[axis], -1)
        room = e.add(view.sizes[axis], before)
        if room.number is None or room.number < lanes:
            row.mask = both(e, row.mask, lanes_below(e, room, lanes))
        if before.number is None or before.number > 0:
            row.mask = both(e, row.mask, e.binary("xor", lanes_below(e, before, lanes), 1))
    return row


@emits
def transfer_read(e: Emitter, op: ops.TransferReadOp) -> Parts:
    row = _transferred(e, op, view_of(e, op.source))
    return [row.read(e, e.splat(e[op.padding], row_length(op.result.type)))]


@emits
def transfer_write(e: Emitter, op: ops.TransferWriteOp) -> Parts:
    view = writable(e, op, op.source)
    _transferred(e, op, view).write(e, e[op.vector])
    return view.parts(e, op.source.type) if op.results else []
