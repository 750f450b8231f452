"""Loops for the ops that compute lanes. Floats are combined in the order in which the interpreter does it."""

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import i1
from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith, ub
from vecdialect.ir.constants import DenseConstant, splat_element
from vecdialect.ir.types import element_of, is_vector, lane_count, shape_of, vector_type
from vecdialect.ir.verbatim import resolved
from vecdialect.lowering.large_vectors.tiles import TILE_LANES, At, Tiles, tensor_for
from vecdialect.rewriting.builder import Values
from vecdialect.rewriting.numbers import can_combine, combined, converted
from vecdialect.rewriting.vectors import part_at, spread


def elementwise(b: Tiles, op: Elementwise) -> Values:
    wholes = {x: b.tiles_of(x) for x in dict.fromkeys(op.operands) if is_vector(x.type)}

    def tiles(at: At, lanes: int) -> Values:
        operands = [wholes[x](at, [lanes]) if x in wholes else x for x in op.operands]
        types = [vector_type(element_of(type), [lanes]) for type in op.result_types]
        return b.emit(op.from_parts(operands, types, op.properties.copy(), {})).results

    return b.from_tiles(op.result_types, tiles)


def constant(b: Tiles, op: arith.ConstantOp) -> Values | None:
    type, dense = tensor_for(op.result.type), resolved(op.value)
    if not isinstance(dense, DenseConstant):
        return None
    if (lane := splat_element(dense)) is not None and any(dense.raw):
        row = b.splat(lane, vector_type(element_of(type), [1]))  # a scalar constant cannot be `ui8`
        return [b.loaded(b.filled(part_at(row, [0]), type))]
    return [b.loaded(arith.ConstantOp(DenseConstant.from_raw(type, dense.raw)))]


def poison(b: Tiles, op: ub.PoisonOp) -> Values:
    return [b.loaded(ub.PoisonOp(tensor_for(op.result.type)))]


def step(b: Tiles, op: ops.StepOp) -> Values:
    element = element_of(op.result.type)

    def tiles(at: At, lanes: int) -> list[ValueLike]:
        type = vector_type(element, [lanes])
        return [arith.AddiOp(ops.StepOp(type), spread(converted(b.index(at[0]), element), type))]

    return b.from_tiles(op.result_types, tiles)


def box_mask(b: Tiles, op: ops.CreateMaskOp | ops.ConstantMaskOp) -> Values:
    sizes = op.sizes if isinstance(op, ops.ConstantMaskOp) else op.mask_dim_sizes

    def tiles(at: At, lanes: int) -> list[ValueLike]:
        count = b.sub(b.max(sizes[-1], 0), at[-1])
        for i, size in zip(at[:-1], sizes):
            count = b.select(b.less(i, size), count, 0)
        return [ops.CreateMaskOp([b.index(count)], vector_type(i1, [lanes]))]

    return b.from_tiles(op.result_types, tiles)


def bitcast(b: Tiles, op: ops.BitcastOp) -> Values | None:
    """In units that are whole lanes on both sides."""
    type = op.result.type
    *rows, length = shape_of(type)
    units = math.gcd(length, shape_of(op.source.type)[-1])
    if not rows and units <= TILE_LANES:
        return None
    source = b.stored(op.source)
    old, new = shape_of(source.type)[-1] // units, length // units

    def cast(at: At, count: int, wholes: Values) -> list[ValueLike]:
        tile = b.tile(source, [*at[:-1], b.mul(at[-1], old)], count * old)
        recast = ops.BitcastOp(tile, vector_type(element_of(type), [count * new]))
        return [b.write(recast, wholes[0], [*at[:-1], b.mul(at[-1], new)])]

    return [b.loaded(*b.fold_tiles([*rows, units], [b.empty(type)], cast))]


def outer_product(b: Tiles, op: ops.OuterProductOp) -> Values:
    lhs, rhs = b.stored(op.lhs), b.stored(op.rhs) if is_vector(op.rhs.type) else None
    acc = None if op.acc is None else b.stored(op.acc)

    def tiles(at: At, lanes: int) -> list[ValueLike]:
        if rhs is None:
            addend = None if acc is None else b.tile(acc, at, lanes)
            return [ops.OuterProductOp(b.tile(lhs, at, lanes), op.rhs, addend, op.kind.data)]
        addend = None if acc is None else b.read(acc, at, [1, lanes])
        return [ops.OuterProductOp(b.tile(lhs, at[:1], 1), b.tile(rhs, at[1:], lanes), addend, op.kind.data)]

    return b.from_tiles(op.result_types, tiles)


def reduction(b: Tiles, op: ops.ReductionOp) -> Values:
    source, kind = b.stored(op.vector), op.kind.data
    total, start = (b.load_scalar(source, [0]), 1) if op.acc is None else (op.acc, 0)

    def add(at: At, lanes: int, totals: Values) -> list[ValueLike]:
        return [ops.ReductionOp(kind, b.tile(source, [b.add(at[0], start)], lanes), totals[0], op.fastmath)]

    return b.fold_tiles([lane_count(source.type) - start], [total], add)


def multi_reduction(b: Tiles, op: ops.MultiReductionOp) -> Values | None:
    kind, shape = op.kind.data, shape_of(op.source.type)
    if not op.axes or not can_combine(kind, op.source.type):
        return None
    source, is_scalar = b.stored(op.source), not is_vector(op.acc.type)

    def add(at: At, lanes: int, totals: Values) -> Sequence[ValueLike]:
        tile, kept = b.tile(source, at, lanes), [i for axis, i in enumerate(at) if axis not in op.axes]
        if is_scalar:
            return [ops.ReductionOp(kind, tile, totals[0])]
        if len(shape) - 1 in op.axes:
            total = ops.ReductionOp(kind, tile, b.load_scalar(totals[0], kept))
            return b.store_scalar(total.result, totals[0], kept)
        return [b.write(combined(kind, b.tile(totals[0], kept, lanes), tile), totals[0], kept)]

    (total,) = b.fold_tiles(shape, [op.acc if is_scalar else b.copy_of(op.acc)], add)
    return [total if is_scalar else b.loaded(total)]


def scan(b: Tiles, op: ops.ScanOp) -> Values | None:
    kind, axis, shape = op.kind.data, op.axis, shape_of(op.source.type)
    if not can_combine(kind, op.source.type):
        return None
    source, initial, inclusive = b.stored(op.source), b.stored(op.initial_value), op.inclusive.value.data

    def scan_line(line: At, wholes: Values) -> Values:
        def at(i: int | SSAValue) -> At:
            return [*line[:axis], i, *line[axis:]]

        def advance(i: int | SSAValue, state: Values) -> Values:
            lane = b.load_scalar(source, at(i if inclusive else b.sub(i, 1)))
            total = b.placed(combined(kind, state[0], lane))
            return [total, *b.store_scalar(total, state[1], at(i))]

        first = b.load_scalar(source, at(0)) if inclusive else b.load_scalar(initial, line)
        last, dest = b.fold(1, shape[axis], 1, [first, *b.store_scalar(first, wholes[0], at(0))], advance)
        return [dest, *b.store_scalar(last, wholes[1], line)]

    wholes = list(map(b.empty, op.result_types))
    return list(map(b.loaded, b.fold_lanes(shape_of(initial.type), wholes, scan_line)))
