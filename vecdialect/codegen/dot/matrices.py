"""Matrices as the kernels see them: any two dimensions of a memref, in either order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from xdsl.ir import Attribute, SSAValue

from vecdialect.codegen.dot.elements import Conversion
from vecdialect.dialects import memref
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import DYNAMIC, element_of, rank_of
from vecdialect.rewriting.builder import Builder, Index


class Span(NamedTuple):
    """The columns that one vector covers."""

    start: Index
    lanes: int
    live: Index | None = None
    """How many of the lanes are inside the matrix, if perhaps not all. It is at least 1."""

    def mask(self, b: Builder) -> SSAValue | None:
        return None if self.live is None else b.mask(self.live, self.lanes)


@dataclass(frozen=True)
class Matrix:
    buffer: SSAValue
    origin: tuple[Index, ...]
    """The indices of the first element."""
    axes: tuple[int | None, int | None]
    """The dimensions of the buffer that the row and the column index. A vector has only one."""
    rows: Index
    columns: Index
    conversion: Conversion

    @staticmethod
    def of(
        b: Builder,
        buffer: SSAValue,
        axes: tuple[int | None, int | None] = (0, 1),
        origin: Sequence[Index] | None = None,
        shape: Sequence[Index] | None = None,
        conversion: Conversion | None = None,
    ) -> "Matrix":
        """By default, all of a 2-D memref."""
        rank = rank_of(buffer.type)
        origin = origin or [0] * rank
        rows, columns = shape or [1 if axis is None else b.size(buffer, axis) for axis in axes]
        # Vectors run along the last dimension, so that is where the one with adjacent elements must stand.
        order, strides = list(range(rank)), _strides(buffer)
        for axis, size in zip(axes, (rows, columns)):
            if axis is not None and size != 1 and strides[axis] == 1:
                order = [*(other for other in range(rank) if other != axis), axis]
        if order != sorted(order):
            buffer = b.pure(memref.TransposeOp, buffer, tuple(order))
        row_axis, column_axis = (None if axis is None else order.index(axis) for axis in axes)
        conversion = conversion or Conversion((element_of(buffer.type),))
        return Matrix(
            buffer, tuple(origin[i] for i in order), (row_axis, column_axis), rows, columns, conversion
        )

    @property
    def element(self) -> Attribute:
        """The type of the values that are loaded and stored, which memory may hold in another."""
        return self.conversion.types[-1]

    @property
    def converts(self) -> bool:
        return len(self.conversion.types) > 1

    @property
    def is_row_major(self) -> bool:
        """Whether a vector load can read along a row."""
        strides = _strides(self.buffer)
        forward = all(stride > 0 or stride == DYNAMIC for stride in strides)
        return forward and self.axes[1] == len(strides) - 1 and strides[-1] == 1

    @property
    def is_column_major(self) -> bool:
        return self.transposed().is_row_major

    @property
    def row_stride(self) -> int:
        """In elements, or `DYNAMIC`."""
        return 0 if self.axes[0] is None else _strides(self.buffer)[self.axes[0]]

    @property
    def is_static(self) -> bool:
        return isinstance(self.rows, int) and isinstance(self.columns, int)

    def may_exceed(self, size: int) -> bool:
        """Whether the matrix takes more than `size` bytes, or might at run time."""
        if isinstance(self.rows, int) and isinstance(self.columns, int):
            return self.rows * self.columns * storage_bytes(element_of(self.buffer.type)) > size
        return True

    def transposed(self) -> "Matrix":
        return replace(self, axes=self.axes[::-1], rows=self.columns, columns=self.rows)

    def as_column(self, b: Builder) -> "Matrix":
        """A matrix that spans its buffer, and has turned out to have one column."""
        last = rank_of(self.buffer.type) - 1
        if self.axes != (last - 1, last) or not has_identity_layout(self.buffer.type):
            return replace(self, columns=1)
        groups = (*((axis,) for axis in range(last - 1)), (last - 1, last))
        flat = b.pure(memref.CollapseShapeOp, self.buffer, groups)
        return Matrix(flat, self.origin[:-1], (last - 1, None), self.rows, 1, self.conversion)

    def window(self, b: Builder, row: Index, column: Index, rows: Index, columns: Index) -> "Matrix":
        return replace(self, origin=self.place(b, row, column), rows=rows, columns=columns)

    def place(self, b: Builder, row: Index, column: Index) -> tuple[Index, ...]:
        """The indices of an element in the buffer."""
        indices = list(self.origin)
        for axis, offset in zip(self.axes, (row, column)):
            if axis is not None:
                indices[axis] = b.add(indices[axis], offset)
        return tuple(indices)

    def at(self, b: Builder, row: Index, column: Index) -> SSAValue:
        return self.conversion.loaded(b, b.load_scalar(self.buffer, self.place(b, row, column)))

    def put(self, b: Builder, scalar: SSAValue, row: Index, column: Index) -> None:
        b.store_scalar(self.conversion.stored(b, scalar), self.buffer, self.place(b, row, column))

    def read(self, b: Builder, row: Index, column: Index, lanes: int, mask: SSAValue | None) -> SSAValue:
        """Part of a row of a row-major matrix. Lanes that the mask turns off are zero."""
        return self.conversion.loaded(b, b.load(self.buffer, self.place(b, row, column), lanes, mask))

    def load(self, b: Builder, row: Index, span: Span) -> SSAValue:
        """Part of a row. What the lanes outside the matrix hold is unspecified."""
        if self.is_row_major:
            return self.read(b, row, span.start, span.lanes, span.mask(b))
        last = span.lanes - 1 if span.live is None else b.sub(span.live, 1)
        columns = [b.add(span.start, b.min(lane, last)) for lane in range(span.lanes)]
        return b.from_elements([self.at(b, row, column) for column in columns])

    def store(self, b: Builder, vector: SSAValue, row: Index, span: Span) -> None:
        if self.is_row_major:
            b.store(
                self.conversion.stored(b, vector), self.buffer, self.place(b, row, span.start), span.mask(b)
            )
            return
        for lane in range(span.lanes):
            for _ in b.when(span.live is None or b.less(lane, span.live)):
                self.put(b, b.extract(vector, lane), row, b.add(span.start, lane))

    def prefetch(self, b: Builder, row: Index, column: Index) -> None:
        """Hint that an element is needed soon. It may lie outside the matrix."""
        b.emit(memref.PrefetchOp(self.buffer, b.indices(self.place(b, row, column))))


def _strides(buffer: SSAValue) -> tuple[int, ...]:
    strided = strides_and_offset(buffer.type)
    return (DYNAMIC,) * rank_of(buffer.type) if strided is None else strided[0]


Tail = Callable[[Builder, SSAValue, Callable[[Matrix], SSAValue]], SSAValue]
"""Maps a vector of finished sums to the vector to store.

Its last argument loads the same lanes from any other matrix that has the result's shape.
"""


@dataclass(frozen=True)
class Product:
    """result = tail(addend + lhs · rhs). All have one `element`, and the result overlaps neither factor."""

    lhs: Matrix
    rhs: Matrix
    result: Matrix
    addend: Matrix | SSAValue | None = None
    """A matrix, which may be the result itself, or a scalar."""
    tail: Tail | None = None

    def transposed(self) -> "Product":
        """(A · B)ᵀ = Bᵀ · Aᵀ"""
        addend = self.addend.transposed() if isinstance(self.addend, Matrix) else self.addend
        flipped = Product(self.rhs.transposed(), self.lhs.transposed(), self.result.transposed(), addend)
        if (tail := self.tail) is None:
            return flipped

        def flipped_tail(b: Builder, sums: SSAValue, load: Callable[[Matrix], SSAValue]) -> SSAValue:
            return tail(b, sums, lambda matrix: load(matrix.transposed()))

        return replace(flipped, tail=flipped_tail)

    def columns(self, b: Builder, start: Index, count: Index) -> "Product":
        """The product that gives some of the columns. There must be no tail."""

        def cut(matrix: Matrix) -> Matrix:
            return matrix.window(b, 0, start, matrix.rows, count)

        addend = cut(self.addend) if isinstance(self.addend, Matrix) else self.addend
        return Product(self.lhs, cut(self.rhs), cut(self.result), addend)

    def as_matrix_vector(self, b: Builder) -> "Product":
        """The whole product, when it has turned out to have one column. There must be no tail."""
        addend = self.addend.as_column(b) if isinstance(self.addend, Matrix) else self.addend
        return Product(self.lhs, self.rhs.as_column(b), self.result.as_column(b), addend)

    @property
    def starts_from_result(self) -> bool:
        return self.addend == self.result

    def multiply_add(
        self, b: Builder, lhs: SSAValue, rhs: SSAValue, sums: SSAValue, *, fused: bool
    ) -> SSAValue:
        """One step of the sum, on vectors."""
        return b.multiply_add(lhs, rhs, sums, fused=fused)

    def start(self, b: Builder, row: Index, span: Span) -> SSAValue:
        """The vector that part of a row's sums begin with."""
        if isinstance(self.addend, Matrix):
            return self.addend.load(b, row, span)
        # Only -0.0 leaves every float as it is when added.
        scalar = b.constant(-0.0, self.result.element) if self.addend is None else self.addend
        return b.broadcast(scalar, span.lanes)
