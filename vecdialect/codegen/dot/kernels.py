"""Picks the kernel for a contraction, by its shape and its layout."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.block_panel import multiply_in_tiles
from vecdialect.codegen.dot.blocks import blocks, product_work
from vecdialect.codegen.dot.contraction import Contraction, Operand, Point
from vecdialect.codegen.dot.elements import fills_lanes
from vecdialect.codegen.dot.loop_nest import multiply_in_loops, points, shared_points, store_addend
from vecdialect.codegen.dot.matrices import Matrix, Product
from vecdialect.codegen.dot.matrix_vector import multiply_column_major, multiply_row_major
from vecdialect.codegen.dot.narrow import multiply_narrow, plan_narrow
from vecdialect.codegen.dot.stacked import multiply_stacked, rows_per_vector
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.codegen.overlap import Placement
from vecdialect.codegen.tasks import TASKS_PER_THREAD, is_small, product_of
from vecdialect.dialects import memref
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.types import DYNAMIC
from vecdialect.rewriting.builder import Builder, Index, Values

Kernel = Callable[[Builder, Product, Tuning], None]
Roles = tuple[int | None, int | None, int | None]
"""The loops over the rows, the columns and the sum of a matrix product. Any others run around it."""

# With a smaller matrix, it matters little which kernel multiplies a vector.
_SMALL_MATRIX_BYTES = 1024


def contract(b: Builder, contraction: Contraction, tuning: Tuning) -> None:
    """Emit `contraction`, whose output overlaps no other operand."""
    tuning = replace(tuning, reassociates=True)
    operands = {role: x for role, x in vars(contraction).items() if isinstance(x, Operand)}
    unknown = [x.buffer for x in operands.values() if _may_have_unit_stride(x.buffer)]
    if not unknown:
        _contract_as_typed(b, contraction, tuning)
        return

    # Bufferization leaves every stride of a function's arguments unknown, though the last is nearly always 1.
    def with_unit_strides() -> Values:
        casts = {buffer: _with_unit_stride(b, buffer) for buffer in dict.fromkeys(unknown)}
        cast = {role: replace(x, buffer=casts.get(x.buffer, x.buffer)) for role, x in operands.items()}
        return _contract_as_typed(b, replace(contraction, **cast), tuning) or ()

    are_units = [b.equal(Placement.of(b, buffer).strides[-1], 1) for buffer in unknown]
    b.branch(
        reduce(b.both, are_units),
        with_unit_strides,
        lambda: multiply_in_loops(b, contraction, tuning.threads) or (),
    )


def _may_have_unit_stride(buffer: SSAValue) -> bool:
    strides, _ = strides_and_offset(buffer.type) or ((), 0)
    return strides[-1:] == (DYNAMIC,) and 1 not in strides


def _with_unit_stride(b: Builder, buffer: SSAValue) -> SSAValue:
    """MLIR would fold a plain `memref.cast` into the vector loads, which makes them invalid."""
    offset, sizes, strides = Placement.of(b, buffer)
    return b.emit(memref.ReinterpretCastOp(buffer, offset, sizes, [*strides[:-1], 1])).results[0]


def _contract_as_typed(b: Builder, contraction: Contraction, tuning: Tuning) -> None:
    roles = _roles(contraction)
    kernel = None if roles[2] is None else kernel_for(_product(b, contraction, roles, {}))
    if kernel is None or 0 in contraction.sizes:
        multiply_in_loops(b, contraction, tuning.threads)
        return
    outer_sums = [loop for loop in contraction.reductions if loop not in roles]
    if outer_sums and contraction.addend != contraction.output:
        store_addend(b, contraction)
        contraction = replace(contraction, addend=contraction.output)
    sizes, threads = contraction.sizes, tuning.threads
    batch = [loop for loop in contraction.parallel if loop not in roles]
    each = product_work(b, *(1 if loop is None else sizes[loop] for loop in roles))
    work = product_of(b, each, *(sizes[loop] for loop in outer_sums))
    if isinstance(count := product_of(b, *(sizes[loop] for loop in batch)), int):
        # Threads share either the batch or each of its products.
        has_many = count % threads == 0 or count >= TASKS_PER_THREAD * threads or is_small(each)
        tuning, threads = (replace(tuning, threads=1), threads) if has_many else (tuning, 1)
    for point in shared_points(b, contraction, batch, work, threads):
        for steps in points(b, contraction, outer_sums):
            kernel(b, _product(b, contraction, roles, {**point, **steps}), tuning)


def _roles(contraction: Contraction) -> Roles:
    lhs, rhs, output = (set(x.loops) for x in (contraction.lhs, contraction.rhs, contraction.output))

    def last(operand: Operand, among: Collection[int | None]) -> int | None:
        loops = [loop for loop in operand.loops if loop is not None and loop in among]
        return ([loop for loop in loops if contraction.sizes[loop] != 1] or loops or [None])[-1]

    addend = contraction.addend
    free = output & set(addend.loops) if isinstance(addend, Operand) else output
    return (
        last(contraction.output, (lhs - rhs) & free),
        last(contraction.output, (rhs - lhs) & free),
        last(contraction.lhs, rhs - output),
    )


def _product(b: Builder, contraction: Contraction, roles: Roles, point: Point) -> Product:
    m, n, k = roles
    addend = contraction.addend
    return Product(
        contraction.matrix(b, contraction.lhs, (m, k), point),
        contraction.matrix(b, contraction.rhs, (k, n), point),
        contraction.matrix(b, contraction.output, (m, n), point),
        contraction.matrix(b, addend, (m, n), point) if isinstance(addend, Operand) else addend,
    )


def kernel_for(product: Product) -> Kernel | None:
    """None if the product has nothing that vectors could run along."""
    lhs, rhs, result = product.lhs, product.rhs, product.result
    if not all(fills_lanes(type) for matrix in (lhs, rhs, result) for type in matrix.conversion.types):
        return None
    if result.columns == 1 and (kernel := _matrix_vector_kernel(lhs)):
        return kernel
    if result.rows == 1 and (flipped := _matrix_vector_kernel(rhs.transposed())):
        return lambda b, product, tuning: flipped(b, product.transposed(), tuning)
    streamed = rhs if result.is_row_major else lhs
    return _multiply_matrices if _is_contiguous(result) and _is_contiguous(streamed) else None


def _multiply_matrices(b: Builder, product: Product, tuning: Tuning) -> None:
    """A dynamic size that turns out to be 1 gets a matrix-vector kernel."""
    product = product if product.result.is_row_major else product.transposed()
    sides = [product, product.transposed()]
    # If both may be, the three kernels share one parallel loop, which is quicker to compile than three.
    is_shared = all(map(_may_be_matrix_vector, sides))
    for block, inner in blocks(b, product, tuning) if is_shared else [(product, tuning)]:
        pairs = zip(sides, (block, block.transposed()))
        candidates = [(whole.result.columns, part) for whole, part in pairs if _may_be_matrix_vector(whole)]
        _first_that_applies(b, candidates, block, replace(inner, threads=1) if is_shared else inner)


def _first_that_applies(
    b: Builder, candidates: Sequence[tuple[Index, Product]], product: Product, tuning: Tuning
) -> Values:
    if not candidates:
        return _multiply_by_shape(b, product, tuning) or ()
    (columns, candidate), *others = candidates
    return b.branch(
        b.equal(columns, 1),
        lambda: _multiply_one_column(b, candidate, tuning) or (),
        lambda: _first_that_applies(b, others, product, tuning),
    )


def _may_be_matrix_vector(product: Product) -> bool:
    lhs, result = product.lhs, product.result
    has_kernel = lhs.is_row_major or (lhs.is_column_major and result.is_column_major)
    return has_kernel and not isinstance(result.columns, int) and lhs.may_exceed(_SMALL_MATRIX_BYTES)


def _multiply_one_column(b: Builder, product: Product, tuning: Tuning) -> None:
    """In small tiles, which are quick to compile and still keep up with the second-level cache."""
    product = product.as_matrix_vector(b)
    if product.lhs.is_row_major:
        multiply_row_major(b, product, replace(tuning, tile_rows=4, tile_vectors=1))
    else:
        multiply_column_major(b, product, replace(tuning, tile_rows=1, tile_vectors=2, reassociates=False))


def _multiply_by_shape(b: Builder, product: Product, tuning: Tuning) -> None:
    if (stack := rows_per_vector(product, tuning)) > 1:
        multiply_stacked(b, product, stack, tuning)
    elif (plan := plan_narrow(product, tuning)) is not None:
        split = b.sub(product.result.columns, plan.columns)
        multiply_in_tiles(b, product.columns(b, 0, split), tuning)
        multiply_narrow(b, product.columns(b, split, plan.columns), plan, tuning)
    else:
        multiply_in_tiles(b, product, tuning)


def _matrix_vector_kernel(matrix: Matrix) -> Kernel | None:
    if matrix.is_row_major and matrix.columns != 1:
        return multiply_row_major
    return multiply_column_major if matrix.is_column_major and matrix.rows != 1 else None


def _is_contiguous(matrix: Matrix) -> bool:
    return matrix.is_row_major or matrix.is_column_major
