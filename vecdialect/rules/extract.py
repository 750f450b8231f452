"""Each rule moves an extract up towards the origin of its lanes, or leaves a simpler op in its place."""

from itertools import dropwhile

from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.op import ValueLike
from vecdialect.dialects.ub import POISON
from vecdialect.ir.constants import ints
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.types import UNIT, dims_of, is_vector, lane_count, rank_of, shape_of
from vecdialect.ops import (
    BroadcastOp,
    ExtractOp,
    ExtractStridedSliceOp,
    FromElementsOp,
    InsertOp,
    ShapeCastOp,
    ShuffleOp,
    TransposeOp,
)
from vecdialect.ops.broadcast import broadcasts_to
from vecdialect.ops.common import POISON_INDEX
from vecdialect.ops.shuffle import row_count
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.boxes import Box
from vecdialect.rewriting.chains import Link, last_write
from vecdialect.rewriting.vectors import part_at, reshaped
from vecdialect.rules.movement import delinearize, ends_with, known_position, linearize, size_of
from vecdialect.rules.updates import Update, box_at, source_of


@rule(priority=1)
def extract_position(op: ExtractOp) -> Rewritten:
    """x[] = x, x[…, -1, …] = poison, and x[%c] = x[c] for a constant in bounds"""
    if (static := op.constant_position) is not None:
        return op.vector if not static and is_vector(op.result.type) else None
    if POISON_INDEX in ints(op.static_position):
        return POISON
    position = known_position(op, op.vector.type)
    return None if position is None else ExtractOp(op.vector, position)


@rule
def extract_of_extract(op: ExtractOp, vector: ExtractOp) -> Rewritten:
    """x[p][q] = x[p, q], for static positions"""
    outer, inner = vector.constant_position, op.constant_position
    return None if outer is None or inner is None else ExtractOp(vector.vector, outer + inner)


@rule
def extract_of_update(op: ExtractOp, vector: Update) -> Rewritten:
    """insert(s, x, p)[p, q] = s[q], and insert(s, x, p)[q] = x[q] where p and q do not overlap

    The same holds for an inserted slice, and along a whole chain of both.
    """
    if (position := op.constant_position) is None:
        return None
    box = box_at(position, op.vector.type)
    value, link = last_write(op.vector, box)
    if link is not None and (written := _written_part(link, box, op.result.type)) is not None:
        return written
    return None if value is op.vector else ExtractOp(value, position)


def _written_part(link: Link, box: Box, type: Attribute) -> ValueLike | None:
    """The lanes in `box`, as a value of `type`, if `link` wrote them all."""
    source = source_of(link)
    if not link.box.contains(box):
        return None
    if ends_with(source.type, type):
        offset = box.offset_in(link.box)
        return part_at(source, offset[len(offset) - rank_of(source.type) : len(offset) - rank_of(type)])
    return reshaped(source, type) if size_of(source.type) == size_of(type) and link.box == box else None


@rule
def extract_of_dynamic_insert(op: ExtractOp, vector: InsertOp) -> Rewritten:
    """insert(s, x, %p)[%p] = s"""
    same = op.constant_position is None and op.position == vector.position
    return vector.source if same else None


@rule
def extract_of_transpose(op: ExtractOp, vector: TransposeOp) -> Rewritten:
    """transpose(x, p)[q] = x[q∘p⁻¹], if the dimensions that remain are not permuted

    They may be for a while: a later transpose can restore them, with inserts elsewhere in between.
    """
    if (position := op.constant_position) is None:
        return None
    box = box_at(position, op.vector.type)
    axes = in_place = list(range(len(position), len(box.start)))
    transpose: TransposeOp | None = vector
    while transpose is not None:
        inverse = sorted(range(len(box.start)), key=transpose.perm.__getitem__)
        box = Box(tuple(box.start[i] for i in inverse), tuple(box.extent[i] for i in inverse))
        axes = [transpose.perm[axis] for axis in axes]
        if axes == in_place:
            return ExtractOp(transpose.vector, box.start[: len(position)])
        transpose = producer(last_write(transpose.vector, box)[0], TransposeOp)
    return None


@rule
def extract_of_broadcast(op: ExtractOp, vector: BroadcastOp | ShapeCastOp) -> Rewritten:
    """broadcast(x)[p] = x[the entries of p that x has, with 0 where it was stretched], or a broadcast of x

    A cast that only adds leading unit dimensions is a broadcast too.
    """
    source: SSAValue = vector.source
    type, dims = op.result.type, dims_of(source.type)
    if isinstance(vector, ShapeCastOp) and not ends_with(vector.result.type, source.type):
        return None
    if ends_with(source.type, type):
        position = op.position[rank_of(op.vector.type) - len(dims) :]
        return part_at(source, [0 if dim == UNIT else entry for entry, dim in zip(position, dims)])
    return BroadcastOp(source, type) if broadcasts_to(source.type, type) else None


@rule
def extract_of_shuffle(op: ExtractOp, vector: ShuffleOp) -> Rewritten:
    """shuffle(x, y, mask)[i, q] = (x ++ y)[mask[i], q]"""
    if not (position := op.constant_position):
        return None
    pick, rows = vector.picks[position[0]], row_count(vector.v1.type)
    if pick == POISON_INDEX:
        return POISON
    source, row = (vector.v1, pick) if pick < rows else (vector.v2, pick - rows)
    return ExtractOp(source, (row, *position[1:])[: rank_of(source.type)])


@rule
def extract_of_shape_cast(op: ExtractOp, vector: ShapeCastOp) -> Rewritten:
    """shape_cast(x)[p] = x[q] where both start at the same lane, or shape_cast(x) if that is all of x"""
    source, type, position = vector.source, op.result.type, op.constant_position
    if position is not None and ends_with(source.type, type):
        depth = rank_of(source.type) - rank_of(type)
        if _has_fixed_strides(source.type, depth) and _has_fixed_strides(op.vector.type, len(position)):
            number = linearize(position, shape_of(op.vector.type)[: len(position)])
            return part_at(source, delinearize(number, shape_of(source.type)[:depth]))
    return ShapeCastOp(source, type) if is_vector(type) and size_of(type) == size_of(source.type) else None


def _has_fixed_strides(type: Attribute, depth: int) -> bool:
    """Whether a position of `depth` entries has the same row-major number at every vscale."""
    inner = list(dropwhile(UNIT.__eq__, dims_of(type)[:depth]))[1:]
    return not any(scalable for _, scalable in inner)


@rule
def extract_of_slice(op: ExtractOp, vector: ExtractStridedSliceOp) -> Rewritten:
    """slice(x, offsets)[p] = x[p + offsets], if the slice leaves the remaining dimensions whole"""
    position = op.constant_position
    if position is None or not ends_with(vector.source.type, op.result.type):
        return None
    return ExtractOp(vector.source, [index + offset for index, offset in zip(position, vector.start)])


@rule
def extract_of_from_elements(op: ExtractOp, vector: FromElementsOp) -> Rewritten:
    """from_elements(e…)[p] = the elements at p"""
    if (position := op.constant_position) is None:
        return None
    type, first = op.result.type, linearize(position, shape_of(op.vector.type))
    if not is_vector(type):
        return operands_of(vector)[first]
    return FromElementsOp(operands_of(vector)[first : first + lane_count(type)], type)


@rule(priority=-1)
def extract_of_every_lane(op: ExtractOp) -> Rewritten:
    """x[0, …, 0] = shape_cast(x), if those dimensions are all 1"""
    type = type_of(op.result)
    whole = is_vector(type) and size_of(type) == size_of(op.vector.type) and op.constant_position is not None
    return ShapeCastOp(op.vector, type) if whole else None
