"""Matrices behind pointers: a line at a time, or as memrefs for the tile builder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.codegen.matrix.shapes import Grid
from vecdialect.dialects import arith, llvm
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm import LoadOp, MatrixLoadOp, MatrixStoreOp
from vecdialect.dialects.llvm.memory import MAX_STATIC_INDEX
from vecdialect.dialects.llvm.types import PTR, descriptor_type
from vecdialect.ir.constants import bits_of
from vecdialect.ir.layouts import strided_layout
from vecdialect.ir.storage import keeps_sign, storage_bytes
from vecdialect.ir.types import DYNAMIC, bit_width, element_of, vector_type
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.whole_bytes import from_stored, stored_element, to_stored


@dataclass(frozen=True)
class Access:
    """Line `i` starts `i * stride` elements after `pointer`."""

    pointer: SSAValue
    stride: int | SSAValue
    grid: Grid
    element: Attribute
    volatile: bool = False
    alignment: int | None = None

    @staticmethod
    def of(op: Operation, grid: Grid) -> "Access | None":
        if isinstance(op, MatrixLoadOp | MatrixStoreOp):
            matrix = op.res if isinstance(op, MatrixLoadOp) else op.matrix
            stride = integer_of(op.stride) if grid.lines > 1 else grid.length
            known = stride is not None and 0 <= stride < MAX_STATIC_INDEX
            return Access(
                op.data, cast(int, stride) if known else op.stride, grid, element_of(matrix.type), op.volatile
            )
        if isinstance(op, LoadOp | llvm.StoreOp):
            matrix = op.result if isinstance(op, LoadOp) else op.value
            alignment = None if op.alignment is None else bits_of(op.alignment)
            return Access(op.ptr, grid.length, grid, element_of(matrix.type), alignment=alignment)
        return None

    @property
    def _line_alignment(self) -> int:
        size = storage_bytes(self.element)
        natural = size & -size
        return min(natural, self.alignment or natural)

    @property
    def is_viewable(self) -> bool:
        """Whether the elements may be visited in any order and any number of times, as a memref's."""
        apart = not isinstance(self.stride, int) or self.stride >= self.grid.length
        aligned = self._line_alignment == storage_bytes(self.element)
        return apart and aligned and not self.volatile and self.pointer.type == PTR

    def _wide_stride(self, b: Builder) -> SSAValue:
        """A stride is unsigned."""
        if isinstance(self.stride, int):
            return b.constant(self.stride, i64)
        if (width := bit_width(self.stride.type)) == 64:
            return self.stride
        return b.pure(arith.ExtUIOp if width < 64 else arith.TruncIOp, self.stride, i64)

    def _line_pointers(self, b: Builder) -> Iterator[SSAValue]:
        pointer = self.pointer
        for line in range(self.grid.lines):
            if line:
                step = self.stride if isinstance(self.stride, int) else self._wide_stride(b)
                pointer = b.emit(llvm.GEPOp(pointer, step, self.element)).result
            yield pointer

    def load(self, b: Builder) -> list[SSAValue]:
        type = vector_type(stored_element(self.element), [self.grid.length])
        return [
            b.placed(
                from_stored(b.emit(LoadOp(pointer, type, self._line_alignment, self.volatile)), self.element)
            )
            for pointer in self._line_pointers(b)
        ]

    def store(self, b: Builder, lines: Sequence[SSAValue]) -> None:
        for pointer, line in zip(self._line_pointers(b), lines):
            stored = to_stored(line, signed=keeps_sign(self.element))
            b.emit(llvm.StoreOp(stored, pointer, self._line_alignment, volatile=self.volatile))

    def as_memref(self, b: Builder) -> SSAValue:
        lines, length, zero, one = (b.constant(number, i64) for number in (*self.grid, 0, 1))
        fields = {(0,): self.pointer, (1,): self.pointer, (2,): zero, (3, 0): lines, (3, 1): length}
        descriptor = b.emit(llvm.UndefOp(descriptor_type(2))).res
        for position, field in (fields | {(4, 0): self._wide_stride(b), (4, 1): one}).items():
            descriptor = b.emit(llvm.InsertValueOp(field, descriptor, position)).res
        type = MemRefType(self.element, self.grid)
        if self.stride != self.grid.length:
            stride = self.stride if isinstance(self.stride, int) else DYNAMIC
            type = MemRefType(self.element, self.grid, strided_layout([stride, 1], 0))
        return b.emit(UnrealizedConversionCastOp(inputs=[descriptor], outputs=[type])).outputs[0]
