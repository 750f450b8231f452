"""Matrix operations on lines that are held in vectors."""

from xdsl.ir import Attribute, SSAValue

from vecdialect.codegen.dot.tiling import power_of_two_below
from vecdialect.codegen.matrix.shapes import Grid, Shaped
from vecdialect.ir.types import element_of, lane_count, vector_type
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.rows import from_rows
from vecdialect.rewriting.vectors import reshaped, splat_of, transposed


def _stacked(lines: Values) -> SSAValue:
    return from_rows(vector_type(element_of(lines[0].type), [len(lines), lane_count(lines[0].type)]), lines)


def _unstacked(b: Builder, stack: SSAValue, count: int) -> list[SSAValue]:
    return [b.extract(stack, number) for number in range(count)]


def split(b: Builder, matrix: Shaped) -> Values:
    flat, grid = matrix
    if grid.lines == 1:
        return [flat]
    if (scalar := splat_of(flat)) is not None:
        return [b.broadcast(scalar, grid.length)] * grid.lines
    return _unstacked(b, reshaped(flat, vector_type(element_of(flat.type), grid)), grid.lines)


def flatten(b: Builder, lines: Values, type: Attribute) -> SSAValue:
    return lines[0] if len(lines) == 1 else b.placed(reshaped(_stacked(lines), type))


def transpose(b: Builder, lines: Values, result: Grid) -> Values:
    return _unstacked(b, transposed(_stacked(lines), [1, 0]), result.lines)


def _joined(b: Builder, lines: Values) -> SSAValue:
    """One vector of all the lanes. The number of lines is a power of two."""
    while len(lines) > 1:
        lanes = range(2 * lane_count(lines[0].type))
        lines = [b.shuffle(low, high, lanes) for low, high in zip(lines[::2], lines[1::2])]
    return lines[0]


def _sum_of_products(b: Builder, factors: Values, vectors: Values, fused: bool) -> SSAValue:
    total = b.times(factors[0], vectors[0])
    for factor, vector in zip(factors[1:], vectors[1:]):
        total = b.multiply_add(factor, vector, total, fused=fused)
    return total


def multiply(b: Builder, first: Values, second: Values, register_lanes: int, *, fused: bool) -> Values:
    """Line `i` is Σₖ first[i][k] * second[k], summed in ascending order.

    Lines that fill half a register or less are computed several at a time, side by side.
    """
    depth, length = len(second), lane_count(second[0].type)
    fitting = register_lanes // max(length, depth) if length.bit_count() == depth.bit_count() == 1 else 1
    product: list[SSAValue] = []
    while left := len(first) - len(product):
        group = first[len(product) : len(product) + power_of_two_below(max(1, min(left, fitting)))]
        if len(group) == 1:
            factors = [b.broadcast(b.extract(group[0], step), length) for step in range(depth)]
            product.append(_sum_of_products(b, factors, second, fused))
            continue
        joined, lanes = _joined(b, group), range(len(group) * length)
        factors = [
            b.shuffle(joined, joined, [i // length * depth + step for i in lanes]) for step in range(depth)
        ]
        repeated = [b.shuffle(line, line, [i % length for i in lanes]) for line in second]
        total = _sum_of_products(b, factors, repeated, fused)
        product += [b.shuffle(total, total, lanes[start : start + length]) for start in lanes[::length]]
    return product
