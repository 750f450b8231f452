"""Ops that take single lanes and rows in and out, and the casts of bits, piece by piece."""

import math

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.constants import DenseConstant
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import bit_width, element_of, rank_of, row_length, shape_of
from vecdialect.lowering.vector.options import Options, vector_types
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at
from vecdialect.rules.movement import linearize


@rule
def from_elements_to_pieces(op: ops.FromElementsOp, *, options: Options) -> Rewritten:
    """each piece of from_elements(e…) = from_elements(its share of e…)"""
    type, elements = op.result.type, operands_of(op)
    if options.fits(type):
        return None

    def piece(first: int, lanes: int) -> SSAValue:
        return ops.FromElementsOp(elements[first : first + lanes], Pieces.type_for(type, [lanes])).result

    parts = {at: piece(linearize(at, shape_of(type)), n) for at, n in cuts(type, options.lanes(type))}
    return Pieces.joined(type, parts)


@rule
def to_elements_to_pieces(op: ops.ToElementsOp, *, options: Options) -> Rewritten:
    """to_elements(x) = to_elements(each piece of x)"""
    type, pieces = op.source.type, Pieces(options)
    if options.fits(type):
        return None
    return [ops.ToElementsOp(pieces.cut(op.source, at, [n])) for at, n in cuts(type, options.lanes(type))]


def lane_numbers(type: Attribute) -> DenseConstant:
    """[0, 1, 2, …], which wraps around in a narrow element type."""
    modulus = 1 << bit_width(element_of(type))
    return DenseConstant.from_bits(type, [lane % modulus for lane in range(row_length(type))])


@rule
def long_step_to_constant(op: ops.StepOp, *, options: Options) -> Rewritten:
    """step = [0, 1, 2, …], which is cut like any constant"""
    return None if options.fits(op.result.type) else lane_numbers(op.result.type)


@rule
def bitcast_to_pieces(op: ops.BitcastOp, *, options: Options) -> Rewritten:
    """each piece of bitcast(x) = bitcast(the lanes of x that hold its bits)"""
    if all(map(options.fits, vector_types(op))):
        return None
    source, type, pieces = op.source, op.result.type, Pieces(options)
    units = math.gcd(row_length(source.type), row_length(type))
    old, new = row_length(source.type) // units, row_length(type) // units
    count = max(min(options.lanes(source.type) // old, options.lanes(type) // new), 1)
    if count == units and rank_of(type) == 1:
        return None

    def piece(at: tuple[int, ...], lanes: int) -> SSAValue:
        part = pieces.cut(source, (*at[:-1], at[-1] // new * old), [lanes // new * old])
        return ops.BitcastOp(part, pieces.type_for(type, [lanes])).result

    return pieces.joined(type, {at: piece(at, lanes) for at, lanes in cuts(type, count * new)})


@rule
def lane_insert_to_piece(op: ops.InsertOp, *, options: Options) -> Rewritten:
    """insert(s, x, [i, j]) = insert(insert(s, x[i], j), x, i), and likewise for a piece of a long row"""
    *row, lane = op.position or [0]
    if options.fits(op.dest.type) or len(op.position) < rank_of(op.dest.type):
        return None
    if row:
        return ops.InsertOp(ops.InsertOp(op.source, part_at(op.dest, row), [lane]), op.dest, row)
    if not isinstance(lane, int) or lane < 0:
        return None
    lanes = options.lanes(op.dest.type)
    start = lane - lane % lanes
    piece = Pieces(options).cut(op.dest, (start,), [min(lanes, row_length(op.dest.type) - start)])
    return ops.InsertStridedSliceOp(ops.InsertOp(op.source, piece, [lane - start]), op.dest, [start])


def _first_dynamic_row(op: ops.ExtractOp | ops.InsertOp, whole: SSAValue) -> tuple[int, SSAValue] | None:
    entries = enumerate(op.position[: rank_of(whole.type) - 1])
    return next(((axis, entry) for axis, entry in entries if not isinstance(entry, int)), None)


@rule
def dynamic_extract_to_selects(op: ops.ExtractOp) -> Rewritten:
    """x[%i] = select(%i = 1, x[1], select(%i = 2, x[2], … x[0])), where %i picks rows"""
    if not op.dynamic_position or (found := _first_dynamic_row(op, op.vector)) is None:
        return None
    b, (axis, entry), position = Builder(op), found, op.position
    result, *others = (
        b.placed(part_at(op.vector, [*position[:axis], i, *position[axis + 1 :]]))
        for i in range(shape_of(op.vector.type)[axis])
    )
    for i, part in enumerate(others, 1):
        result = b.placed(arith.SelectOp(arith.CmpiOp(entry, b.index(i), "eq"), part, result))
    return b.replacement(result)


@rule
def dynamic_insert_to_selects(op: ops.InsertOp) -> Rewritten:
    """insert(s, x, %i)[k] = select(%i = k, s, x[k]), where %i picks rows"""
    if not op.dynamic_position or (found := _first_dynamic_row(op, op.dest)) is None:
        return None
    b, (axis, entry), position, result = Builder(op), found, op.position, op.dest
    for i in range(shape_of(op.dest.type)[axis]):
        at = [*position[:axis], i, *position[axis + 1 :]]
        part = arith.SelectOp(arith.CmpiOp(entry, b.index(i), "eq"), op.source, part_at(op.dest, at))
        result = b.placed(ops.InsertOp(part, result, at))
    return b.replacement(result)
