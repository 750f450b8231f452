"""Products of 8-bit and 16-bit integers into i32, for the processor's dot-product instructions.

Two or four neighbouring steps of the sum share a 32-bit word. With two,

    lhs      a[i][k] a[i][k+1]    a[i][k] a[i][k+1]    ...        one word of a copy, broadcast
    rhs      b[k][0] b[k+1][0]    b[k][1] b[k+1][1]    ...        two rows, interleaved as they are read

What is left is a product of matrices of words, whose multiply-add is a small `vector.contract`.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from xdsl.dialects.builtin import IntegerType, MemRefType, i8, i16, i32
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.codegen.dot.copies import copy_matrix, padded_length, row_major_copy
from vecdialect.codegen.dot.elements import Conversion
from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.dialects import arith, memref
from vecdialect.ir.types import DYNAMIC, bit_width, element_of, lane_count, vector_type
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.numbers import converted
from vecdialect.rewriting.vectors import interleaved, recut, reshaped

# A shorter sum does not repay the copy of lhs.
_MIN_STEPS = 8
# With the top bit of each byte flipped, a signed byte x reads as the unsigned x + 128.
_BIAS = 0x80808080


class Dot(NamedTuple):
    """The factors that an instruction takes."""

    element: IntegerType
    lhs_unsigned: bool = False
    rhs_unsigned: bool = False

    @property
    def ways(self) -> int:
        return 32 // bit_width(self.element)

    def narrowed(self, matrix: Matrix) -> Matrix:
        """`matrix`, read as far as `element` only."""
        stored, unsigned = matrix.conversion.types[0], matrix.conversion.unsigned
        return replace(matrix, conversion=Conversion(tuple(dict.fromkeys((stored, self.element))), unsigned))

    def multiply_add(self, b: Builder, lhs: SSAValue, rhs: SSAValue, sums: SSAValue) -> SSAValue:
        """sums[i] + the products of the elements in word i of each factor"""
        factors = (
            b.pure(self._groups, *pair) for pair in ((lhs, self.lhs_unsigned), (rhs, self.rhs_unsigned))
        )
        return b.pure(ops.ContractOp, *factors, sums, ((0, 1), (0, 1), (0,)))

    def _groups(self, factor: SSAValue, unsigned: bool) -> SSAValue:
        words = lane_count(factor.type) * bit_width(element_of(factor.type)) // 32
        groups = reshaped(
            recut(factor, bit_width(self.element)), vector_type(self.element, [words, self.ways])
        )
        # A contract extends the sign, and its factors have one type.
        return converted(groups, i32, unsigned=unsigned) if self.lhs_unsigned or self.rhs_unsigned else groups


def dot_for(product: Product, tuning: Tuning) -> Dot | None:
    """What the target multiplies the elements as, if it has an instruction that is exact for them."""
    lhs, rhs, steps = product.lhs.conversion, product.rhs.conversion, product.lhs.columns
    stored, present = {lhs.types[0], rhs.types[0]}, tuning.target.dot_products
    if not tuning.dot_products or tuning.lanes:
        return None
    if product.result.conversion.types != (i32,) or not stored <= {i8, i16}:
        return None
    if (isinstance(steps, int) and steps < _MIN_STEPS) or lhs.unsigned != rhs.unsigned:
        return None
    if stored == {i8} and ({"udot"} if lhs.unsigned else {"sdot", "vpdpbusd"}).intersection(present):
        return Dot(i8, lhs.unsigned, rhs.unsigned)
    return Dot(i16) if "pmaddwd" in present and (stored == {i8} or not lhs.unsigned) else None


def in_words(b: Builder, product: Product, tuning: Tuning) -> Product:
    """The same product with a shorter sum, if the target has an instruction for that."""
    if (dot := dot_for(product, tuning)) is None:
        return product
    lanes, steps = tuning.lanes_for(i32), b.ceil_div(product.lhs.columns, dot.ways)
    lhs, rhs = _copy_as_words(b, dot.narrowed(product.lhs), steps, lanes), dot.narrowed(product.rhs)
    if not rhs.is_row_major:
        source = replace(rhs, conversion=Conversion(rhs.conversion.types[:1]))
        rhs = replace(row_major_copy(b, source, tuning.lanes_for(source.element)), conversion=rhs.conversion)
    excess = None
    if dot == Dot(i8) and "sdot" not in tuning.target.dot_products:
        # vpdpbusd needs one unsigned factor, and Σ a · b = Σ a · (b + 128) - Σ a · 128.
        dot = dot._replace(rhs_unsigned=True)
        excess = _biased_sums(b, lhs, dot, lanes)
    words = Conversion((element_of(rhs.buffer.type), i32))
    panels = _Interleaved(rhs.buffer, (0, 0), (0, 1), steps, rhs.columns, words, rhs, excess is not None)
    return _WordProduct(lhs, panels, product.result, product.addend, product.tail, dot=dot, excess=excess)


@dataclass(frozen=True, kw_only=True)
class _WordProduct(Product):
    dot: Dot
    excess: SSAValue | None
    """For each row, what the bias of rhs adds to its sums."""

    @property
    def starts_from_result(self) -> bool:
        return super().starts_from_result and self.excess is None

    def start(self, b: Builder, row: Index, span: Span) -> SSAValue:
        start = super().start(b, row, span)
        if self.excess is None:
            return start
        return b.pure(arith.SubiOp, start, b.broadcast(b.load_scalar(self.excess, [row]), span.lanes))

    def multiply_add(
        self, b: Builder, lhs: SSAValue, rhs: SSAValue, sums: SSAValue, *, fused: bool
    ) -> SSAValue:
        return self.dot.multiply_add(b, lhs, rhs, sums)


@dataclass(frozen=True)
class _Interleaved(Matrix):
    """Each row of words is made of neighbouring rows of `source`, which the origin counts from."""

    source: Matrix
    is_biased: bool

    @property
    def ways(self) -> int:
        return 32 // bit_width(self.source.element)

    @property
    def is_row_major(self) -> bool:
        return self.axes == (0, 1)

    @property
    def row_stride(self) -> int:
        return self.source.row_stride

    def may_exceed(self, size: int) -> bool:
        return self.source.may_exceed(
            size * bit_width(self.conversion.types[0]) // bit_width(self.source.element)
        )

    def read(self, b: Builder, row: Index, column: Index, lanes: int, mask: SSAValue | None) -> SSAValue:
        (row, column), source = self.place(b, row, column), self.source
        rows = [b.add(b.mul(row, self.ways), offset) for offset in range(self.ways)]
        if not isinstance(source.rows, int) or source.rows % self.ways:
            # Past the end of the sum lhs is zero, so any row will do.
            rows[1:] = [b.min(row, b.sub(source.rows, 1)) for row in rows[1:]]
        vectors = [b.load(source.buffer, source.place(b, row, column), lanes, mask) for row in rows]
        words = b.pure(recut, source.conversion.loaded(b, b.pure(interleaved, *vectors)), 32)
        return b.pure(arith.XOrIOp, words, b.constant(_BIAS, words.type)) if self.is_biased else words

    def prefetch(self, b: Builder, row: Index, column: Index) -> None:
        row, column = self.place(b, row, column)
        for offset in range(self.ways):
            self.source.prefetch(b, b.add(b.mul(row, self.ways), offset), column)


def _copy_as_words(b: Builder, matrix: Matrix, words: Index, lanes: int) -> Matrix:
    """Zeros make each row up to a whole number of vectors."""
    ways, pitch = 32 // bit_width(matrix.element), padded_length(b, words, lanes)
    space = b.scratch(i8, [b.mul(b.mul(matrix.rows, pitch), 4)])

    def view(element: Attribute, pitch: Index, columns: Index) -> Matrix:
        shape = matrix.rows, pitch
        type = MemRefType(element, [size if isinstance(size, int) else DYNAMIC for size in shape])
        sizes = [size for size in shape if not isinstance(size, int)]
        return Matrix.of(
            b, b.placed(memref.ViewOp(space, b.index(0), sizes, type)), shape=(matrix.rows, columns)
        )

    copy = view(i32, pitch, words)
    if not isinstance(matrix.columns, int) or matrix.columns % (ways * lanes):
        last = Span(b.round_down(b.max(b.sub(words, 1), 0), lanes), lanes)
        for row in b.range(0, matrix.rows):
            copy.store(b, b.broadcast(b.constant(0, i32), lanes), row, last)
    copy_matrix(b, matrix, view(matrix.element, b.mul(pitch, ways), matrix.columns), ways * lanes)
    return copy


def _biased_sums(b: Builder, words: Matrix, dot: Dot, lanes: int) -> SSAValue:
    """128 times the sum of the bytes in each row."""
    totals = b.scratch(i32, [words.rows])
    zeros, bias = (b.constant(number, vector_type(i32, [lanes])) for number in (0, _BIAS))
    for row in b.range(0, words.rows):

        def add(column: Index, sums: Values, row: Index = row) -> Values:
            return [dot.multiply_add(b, words.read(b, row, column, lanes, None), bias, sums[0])]

        (sums,) = b.fold(0, words.columns, lanes, [zeros], add)
        b.store_scalar(b.placed(ops.ReductionOp(ops.Kind.ADD, sums)), totals, [row])
    return totals
