"""Accesses of one row. A memref's descriptor gives the address, and any strides are allowed."""

import math
from collections.abc import Sequence
from functools import cached_property

from xdsl.dialects.builtin import Signedness, UnitAttr, i32, i64
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.definition.op import Op, ValueLike
from vecdialect.dialects import arith, llvm, memref
from vecdialect.dialects.llvm.memory import MAX_STATIC_INDEX, Access
from vecdialect.dialects.llvm.types import array_of, descriptor_of
from vecdialect.ir.constants import TRUE, int_attr
from vecdialect.ir.layouts import row_major_strides, strides_and_offset
from vecdialect.ir.storage import keeps_sign, signedness_of, storage_bytes
from vecdialect.ir.types import (
    DYNAMIC,
    INDEX,
    bit_width,
    element_of,
    is_scalable,
    is_vector,
    mask_of,
    rank_of,
    row_length,
    shape_of,
    with_element,
)
from vecdialect.lowering.vector.transfer_rows import active_lanes
from vecdialect.lowering.vector_to_llvm.values import as_i64, as_llvm, cast, is_row, llvm_type, shared
from vecdialect.rewriting.builder import Builder, Index
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.numbers import converted
from vecdialect.rewriting.rows import from_rows, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, spread
from vecdialect.rewriting.whole_bytes import from_stored, stored_element, to_stored

_MAX_NATURAL_ALIGNMENT = 8


def _moves_a_row(base: SSAValue, type: Attribute) -> bool:
    is_strided = strides_and_offset(base.type) is not None
    return is_strided and element_of(base.type) == element_of(type) and math.prod(shape_of(type)[:-1]) == 1


class _Memory:
    """A strided memref, through its descriptor."""

    def __init__(self, op: Op, base: SSAValue) -> None:
        self.op, self.b, self._base, self.element = op, Builder(op), base, element_of(base.type)
        self._descriptor = self.b.placed(shared(op, base, lambda: cast(base, descriptor_of(base.type))))
        self._strides, self._offset = strides_and_offset(base.type) or ((), 0)

    def pointer_at(self, field: int) -> SSAValue:
        return shared(self.op, (self._base, field), lambda: llvm.ExtractValueOp(self._descriptor, [field]))

    def _field(self, known: int, *position: int) -> Index:
        def read() -> SSAValue:
            return self.b.placed(cast(llvm.ExtractValueOp(self._descriptor, position), INDEX))

        return shared(self.op, (self._base, position), read) if known == DYNAMIC else known

    def stride(self, axis: int | None) -> Index:
        if axis is None or not self._strides:
            return 1
        return self._field(self._strides[axis], 4, axis % len(self._strides))

    @cached_property
    def stored(self) -> Attribute:
        lane = llvm_type(self.element)
        return lane if is_vector(self.element) else stored_element(lane)

    def address(self, indices: Sequence[SSAValue]) -> SSAValue:
        """One step for each axis, so that accesses to the same row share the steps that lead to it."""
        pointer = self._advanced(self.pointer_at(1), self._field(self._offset, 2), 1)
        for axis, index in enumerate(indices):
            known = integer_of(index)
            pointer = self._advanced(pointer, index if known is None else known, self.stride(axis))
        return pointer

    def _advanced(self, pointer: SSAValue, count: Index, stride: Index) -> SSAValue:
        def step() -> ValueLike:
            if isinstance(count, SSAValue) and isinstance(stride, int) and 1 < stride < MAX_STATIC_INDEX:
                return llvm.GEPOp(pointer, as_i64(self.op, count), array_of(self.stored, stride))
            steps = self.b.mul(count, stride)
            is_small = isinstance(steps, int) and abs(steps) < MAX_STATIC_INDEX
            return llvm.GEPOp(pointer, steps if is_small else as_i64(self.op, steps), self.stored)

        return pointer if count == 0 else shared(self.op, (pointer, count, stride), step)


class _Row(_Memory):
    """The places of a row's lanes: one pointer if they are consecutive, or else a vector of pointers."""

    def __init__(self, op: Op, base: SSAValue, indices: Sequence[SSAValue], type: Attribute) -> None:
        super().__init__(op, base)
        self.type, self.pointer = type, self.address(indices)
        given = getattr(op, "alignment", None)
        natural = min(storage_bytes(self.element), _MAX_NATURAL_ALIGNMENT)
        self._alignment: int = natural if given is None else given.value.data
        self._natural = min(natural, self._alignment)

    def along(self, axis: int | None) -> "_Row":
        if (row_length(self.type) > 1 or is_scalable(self.type)) and (stride := self.stride(axis)) != 1:
            self._spread(as_llvm(ops.StepOp(with_element(row_type(self.type), INDEX))), stride)
            self._alignment = self._natural
        return self

    def at(self, offsets: SSAValue) -> "_Row":
        """An offset counts steps along the last dimension."""
        steps, element = as_llvm(offsets), element_of(offsets.type)
        if signedness_of(element) is Signedness.UNSIGNED or bit_width(element) > 64:
            steps = converted(steps, i64, unsigned=True)
        self._spread(steps, self.stride(-1))
        return self

    def _spread(self, steps: SSAValue, stride: Index) -> None:
        if stride != 1:
            steps = converted(steps, i64)
            steps = arith.MuliOp(steps, spread(as_i64(self.op, stride), steps.type)).result
        self.pointer = llvm.GEPOp(self.pointer, steps, self.stored).result

    def read(self, mask: ValueLike | None, otherwise: ValueLike | None, *, packed: bool = False) -> Rewritten:
        type = with_element(row_type(self.type), self.stored)
        if mask is None and not is_vector(self.pointer.type):
            row = self._hinted(llvm.LoadOp(self.pointer, type, self._alignment))
        else:
            kind = llvm.GatherOp if is_vector(self.pointer.type) else llvm.MaskedLoadOp
            fields = self._fields(mask, packed) | {"pass_thru": otherwise and self._to_memory(otherwise)}
            row = (llvm.ExpandLoadOp if packed else kind)(res=type, **fields)
        row = from_stored(row, llvm_type(self.element))
        if is_row(self.type):
            return self.b.replacement(cast(row, self.type))
        return self.b.replacement(from_rows(self.type, [cast(row, row_type(self.type))]))

    def write(self, mask: ValueLike | None, value: SSAValue, *, packed: bool = False) -> Rewritten:
        row = self._to_memory(value)
        if mask is None and not is_vector(self.pointer.type):
            self.b.emit(self._hinted(llvm.StoreOp(row, self.pointer, self._alignment)))
        else:
            kind = llvm.ScatterOp if is_vector(self.pointer.type) else llvm.MaskedStoreOp
            self.b.emit((llvm.CompressStoreOp if packed else kind)(value=row, **self._fields(mask, packed)))
        return self.b.replacement()

    def _hinted(self, access: Access) -> Access:
        if self.op.properties.get("nontemporal") == TRUE:
            access.nontemporal = UnitAttr()
        return access

    def _fields(self, mask: ValueLike | None, packed: bool) -> dict[str, object]:
        on = self.b.constant(1, mask_of(row_type(self.type))) if mask is None else self._as_row(mask)
        aligned = {} if packed else {"alignment": int_attr(self._alignment, i32)}
        return {"data": self.pointer, "mask": on, **aligned}

    def _as_row(self, value: ValueLike) -> SSAValue:
        leading = [0] * (rank_of(self.type) - 1)
        return as_llvm(part_at(value, leading) if leading else value)

    def _to_memory(self, value: ValueLike) -> SSAValue:
        return to_stored(self._as_row(value), signed=keeps_sign(self.element))


@rule
def load_to_llvm(op: ops.LoadOp) -> Rewritten:
    """load(m[i]) = llvm.load(&m[i]), or memref.load(m[i]) if the vector is one element"""
    type = op.result.type
    if element_of(op.base.type) == type:
        return memref.LoadOp(op.base, op.indices)
    return (
        _Row(op, op.base, op.indices, type).along(-1).read(None, None)
        if _moves_a_row(op.base, type)
        else None
    )


@rule
def store_to_llvm(op: ops.StoreOp) -> Rewritten:
    """store(x, m[i]) = llvm.store(x, &m[i]), or memref.store(x, m[i]) if the vector is one element"""
    type = op.vector.type
    if element_of(op.base.type) == type:
        return memref.StoreOp(op.vector, op.base, op.indices)
    if not _moves_a_row(op.base, type):
        return None
    return _Row(op, op.base, op.indices, type).along(-1).write(None, op.vector)


@rule
def masked_load_to_llvm(op: ops.MaskedLoadOp | ops.ExpandLoadOp) -> Rewritten:
    """maskedload(m[i], mask, x) = llvm.masked.load(&m[i], mask, x), and likewise for expandload"""
    if not _moves_a_row(op.base, op.result.type):
        return None
    row, packed = _Row(op, op.base, op.indices, op.result.type), isinstance(op, ops.ExpandLoadOp)
    return row.along(None if packed else -1).read(op.mask, op.pass_thru, packed=packed)


@rule
def masked_store_to_llvm(op: ops.MaskedStoreOp | ops.CompressStoreOp) -> Rewritten:
    """maskedstore(m[i], mask, x) = llvm.masked.store(x, &m[i], mask), and likewise for compressstore"""
    if not _moves_a_row(op.base, op.value_to_store.type):
        return None
    row, packed = _Row(op, op.base, op.indices, op.value_to_store.type), isinstance(op, ops.CompressStoreOp)
    return row.along(None if packed else -1).write(op.mask, op.value_to_store, packed=packed)


@rule
def gather_to_llvm(op: ops.GatherOp) -> Rewritten:
    """gather(m[i], offsets, mask, x) = llvm.masked.gather(&m[i + offsets], mask, x)"""
    if not is_row(type := op.result.type) or not _moves_a_row(op.base, type):
        return None
    return _Row(op, op.base, op.indices, type).at(op.index_vec).read(op.mask, op.pass_thru)


@rule
def scatter_to_llvm(op: ops.ScatterOp) -> Rewritten:
    """scatter(m[i], offsets, mask, x) = llvm.masked.scatter(x, &m[i + offsets], mask)"""
    if not is_row(type := op.value_to_store.type) or not _moves_a_row(op.base, type):
        return None
    return _Row(op, op.base, op.indices, type).at(op.index_vec).write(op.mask, op.value_to_store)


@rule
def transfer_to_llvm(op: ops.TransferOp) -> Rewritten:
    """transfer_read(m[i], padding) = a load or gather of the lanes that are on and in bounds, else padding"""
    type = op.vector.type
    if not is_row(type) or None in op.axes or not _moves_a_row(op.source, type):
        return None
    row = _Row(op, op.source, op.indices, type).along((*op.axes, None)[0])
    mask = active_lanes(row.b, op) if op.axes else op.mask
    if isinstance(op, ops.TransferReadOp):
        return row.read(mask, mask and spread(op.padding, type))
    return row.write(mask, op.vector)


@rule
def type_cast_to_llvm(op: ops.TypeCastOp) -> Rewritten:
    """type_cast(m) = the descriptor of the new type that starts at m's first element"""
    type = op.result.type
    if strides_and_offset(op.memref.type) is None:
        return None
    memory, shape = _Memory(op, op.memref), shape_of(type)
    fields: dict[tuple[int, ...], ValueLike] = {
        (0,): memory.pointer_at(0),
        (1,): memory.address(()),
        (2,): as_i64(op, 0),
        **{(3, axis): as_i64(op, size) for axis, size in enumerate(shape)},
        **{(4, axis): as_i64(op, stride) for axis, stride in enumerate(row_major_strides(shape))},
    }
    descriptor: ValueLike = llvm.PoisonOp(descriptor_of(type))
    for position, field in fields.items():
        descriptor = llvm.InsertValueOp(field, descriptor, position)
    return memory.b.replacement(cast(descriptor, type))
