"""Matrix operations on lines that are held in vectors."""

from collections.abc import Sequence

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.codegen.builder import Builder, Values
from vecdialect.codegen.matrix.fusion import is_splat
from vecdialect.codegen.matrix.shapes import Grid, Shaped
from vecdialect.companions import arith, ub
from vecdialect.ir.constants import DenseConstant, splat_element
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import element_of, lane_count, vector_type
from vecdialect.rewriting.guard import constant_of


def splat_like(b: Builder, splat: SSAValue, lanes: int) -> SSAValue:
    """A value for which `is_splat` holds, at another length."""
    if (number := splat_element(constant_of(splat))) is not None:
        return b.pure(arith.ConstantOp, DenseConstant.splat(vector_type(number.type, [lanes]), number))
    broadcast = defining_op(splat)
    assert broadcast is not None
    return b.broadcast(operands_of(broadcast)[0], lanes)


def _stacked(b: Builder, lines: Values) -> SSAValue:
    type = vector_type(element_of(lines[0].type), [len(lines), lane_count(lines[0].type)])
    stack = b.emit(ub.PoisonOp(type)).results[0]
    for number, line in enumerate(lines):
        stack = b.emit(ops.InsertOp(line, stack, [number])).results[0]
    return stack


def _unstacked(b: Builder, stack: SSAValue, count: int) -> list[SSAValue]:
    return [b.extract(stack, number) for number in range(count)]


def split(b: Builder, matrix: Shaped) -> Values:
    flat, grid = matrix
    if grid.lines == 1:
        return [flat]
    if is_splat(flat):
        return [splat_like(b, flat, grid.length)] * grid.lines
    stack = b.emit(ops.ShapeCastOp(flat, vector_type(element_of(flat.type), grid))).results[0]
    return _unstacked(b, stack, grid.lines)


def flatten(b: Builder, lines: Values, type: Attribute) -> SSAValue:
    return lines[0] if len(lines) == 1 else b.emit(ops.ShapeCastOp(_stacked(b, lines), type)).results[0]


def transpose(b: Builder, lines: Values, result: Grid) -> Values:
    return _unstacked(b, b.emit(ops.TransposeOp(_stacked(b, lines), [1, 0])).results[0], result.lines)


def multiply(b: Builder, factors: Sequence[Values], second: Values, *, fused: bool) -> Values:
    """Line `i` is Σₖ factors[i][k] * second[k], summed in ascending order. The factors are scalars."""
    length, product = lane_count(second[0].type), list[SSAValue]()
    for scalars in factors:
        total = b.times(b.broadcast(scalars[0], length), second[0])
        for scalar, line in zip(scalars[1:], second[1:]):
            total = b.multiply_add(b.broadcast(scalar, length), line, total, fused=fused)
        product.append(total)
    return product
