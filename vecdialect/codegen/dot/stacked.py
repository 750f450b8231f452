"""Products so narrow that a register holds several rows of the result.

With two columns and four lanes, step k of the sum multiplies

    a[i][k]  a[i][k]  a[i+1][k]  a[i+1][k]        a shuffle of two rows of lhs, which one load brings
    b[k][0]  b[k][1]  b[k][0]    b[k][1]          a shuffle of rhs, made once for all rows

Rows follow each other without gaps, so each matrix is read as one long row.
"""

from dataclasses import replace
from typing import cast

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.blocks import product_work
from vecdialect.codegen.dot.matrices import Matrix, Product, Span
from vecdialect.codegen.dot.tiles import add_outer_products
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.codegen.tasks import shared_range
from vecdialect.dialects import memref
from vecdialect.ir.types import bit_width, shape_of
from vecdialect.rewriting.builder import Builder, Index, Values

# Each step keeps a row of rhs in a register, and so does the pattern of its shuffle.
_REGISTERS_PER_STEP = 2.5


def rows_per_vector(product: Product, tuning: Tuning) -> int:
    """How many rows to stack. It is 1 unless this kernel suits the product."""
    matrices = [
        x for x in (product.lhs, product.rhs, product.result, product.addend) if isinstance(x, Matrix)
    ]
    if tuning.tile_rows or tuning.tile_vectors or not all(map(_is_dense, matrices)):
        return 1
    rows, columns, steps = _sizes(product)
    target, element = tuning.target, product.result.element
    if steps * _REGISTERS_PER_STEP > target.registers or bit_width(element) < 32:
        return 1
    lanes = tuning.lanes_for(element)
    stack = max(1, min(lanes // columns, 2 * lanes // steps, rows))
    is_whole = (
        rows % stack == 0 and stack * columns == stack * steps == lanes and steps * columns % lanes == 0
    )
    return stack if target.has_mask_registers or is_whole else 1


def multiply_stacked(b: Builder, product: Product, stack: int, tuning: Tuning) -> None:
    rows, columns, steps = _sizes(product)
    lanes = tuning.lanes_for(product.result.element)
    lhs, result = _as_one_row(b, product.lhs), _as_one_row(b, product.result)
    if isinstance(product.addend, Matrix):
        product = replace(product, addend=_as_one_row(b, product.addend))

    def span(start: Index, count: int) -> Span:
        return Span(start, lanes, count if count < lanes else None)

    def load(matrix: Matrix, start: Index, count: int) -> Values:
        return [matrix.load(b, 0, span(b.add(start, at), count - at)) for at in range(0, count, lanes)]

    def pick(vectors: Values, positions: list[int]) -> SSAValue:
        """These elements of what was loaded. They lie in one vector, or in two adjacent ones."""
        low, high = min(positions) // lanes, max(positions) // lanes
        return b.shuffle(vectors[low], vectors[high], [position - low * lanes for position in positions])

    rhs = load(_as_one_row(b, product.rhs), 0, steps * columns)
    repeated = [
        [pick(rhs, [step * columns + lane % columns for lane in range(lanes)])] for step in range(steps)
    ]

    def multiply(first: Index, count: int) -> None:
        block = load(lhs, b.mul(first, steps), count * steps)
        starts = [min(lane // columns, count - 1) * steps for lane in range(lanes)]
        place = span(b.mul(first, columns), count * columns)
        (sums,) = add_outer_products(
            b,
            [product.start(b, 0, place)],
            [first],
            steps,
            lambda _, step: pick(block, [start + cast(int, step) for start in starts]),
            lambda step: repeated[cast(int, step)],
            replace(tuning, unrolled=True),
        )
        result.store(b, sums, 0, place)

    full = rows - rows % stack
    shared = shared_range(b, (0, full, stack), product_work(b, stack, columns, steps), tuning.threads)
    for first in range(0, full, stack) if rows <= 4 * stack else shared:
        multiply(first, stack)
    if full != rows:
        multiply(full, rows - full)


def _sizes(product: Product) -> tuple[int, int, int]:
    return cast(tuple[int, int, int], (product.result.rows, product.result.columns, product.lhs.columns))


def _is_dense(matrix: Matrix) -> bool:
    """Whether the matrix is all of the last two dimensions of its memref, with no gap between rows."""
    shape = shape_of(matrix.buffer.type)
    is_last = matrix.axes[0] == len(shape) - 2 and (matrix.rows, matrix.columns) == shape[-2:]
    return is_last and matrix.is_row_major and matrix.row_stride == matrix.columns and not matrix.converts


def _as_one_row(b: Builder, matrix: Matrix) -> Matrix:
    last = len(matrix.origin) - 2
    groups = (*((axis,) for axis in range(last)), (last, last + 1))
    flat = b.pure(memref.CollapseShapeOp, matrix.buffer, groups)
    return Matrix.of(b, flat, (None, last), matrix.origin[:-1])
