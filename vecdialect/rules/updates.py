"""`vector.insert` and `vector.insert_strided_slice` as links of a chain. No rule is defined here."""

from collections.abc import Sequence
from itertools import product

from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.ir.constants import DenseConstant, bits_of, exact, ints, storage_bytes
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import element_of, is_scalable, lane_count, shape_of
from vecdialect.ops import InsertOp, InsertStridedSliceOp
from vecdialect.ops.common import POISON_INDEX
from vecdialect.rewriting import Rewriter, constant_of
from vecdialect.rewriting.boxes import Box
from vecdialect.rewriting.chains import Link, describes, is_continued, link_of
from vecdialect.rules.constants import MAX_COPIED_LANES, MAX_FOLDED_LANES
from vecdialect.rules.movement import linearize

Update = InsertOp | InsertStridedSliceOp

_LANES_PER_LINK = 16


def box_at(position: Sequence[int], whole: Attribute) -> Box:
    """The lanes that a static position selects. A scalable dimension counts at its least size."""
    trailing = shape_of(whole)[len(position) :]
    return Box((*position, *[0] * len(trailing)), (1,) * len(position) + trailing)


@describes(InsertOp)
def _inserted(op: InsertOp) -> Link | None:
    dest = op.dest
    if (position := op.constant_position) is not None:
        return Link(op, dest, box_at(position, dest.type))
    if POISON_INDEX in (static := ints(op.static_position)):
        return None
    start, extent, _ = box_at([max(entry, 0) for entry in static], dest.type)
    anchors = [None if isinstance(entry, int) else entry for entry in op.position]
    return Link(op, dest, Box(start, extent, (*anchors, *[None] * (len(start) - len(static)))))


@describes(InsertStridedSliceOp)
def _inserted_slice(op: InsertStridedSliceOp) -> Link:
    return Link(op, op.dest, Box(op.start, op.extent))


def source_of(link: Link) -> SSAValue:
    """What a link of a chain of vectors writes."""
    return operands_of(link.op)[0]


def fold_constant_run(op: Update, previous: Update) -> Attribute | Operation | None:
    """Fold the inserts of constants into a constant that end at `op`, or just before it.

    Folding them one by one would copy the whole vector for each.
    """
    if constant_of(previous.source) is None:
        return None
    type = op.dest.type
    if constant_of(op.source) is not None and len(operands_of(op)) == 2:
        return None if is_continued(op.result) else _constant_run(op.result)
    is_shared = lane_count(type) > MAX_COPIED_LANES and not op.dest.has_one_use()
    if is_shared or (dest := _constant_run(op.dest)) is None:
        return None
    operands = [op.source, *Rewriter.current().materialize(dest, type).results, *op.operands[2:]]
    return op.from_parts(operands, [type], dict(op.properties), {})


def _constant_run(value: SSAValue) -> DenseConstant | None:
    """The constant that the run ends in. A large one is made only if no other copy of it stays in use."""
    type = value.type
    is_large = lane_count(type) > MAX_COPIED_LANES
    writes: list[tuple[Box, bytes]] = []
    while (link := link_of(value)) is not None:
        if link.box.anchors or (written := _stored_bytes(source_of(link))) is None:
            return None
        writes.append((link.box, written))
        value = link.dest
        if is_large and not value.has_one_use() and not _is_long_run(value, writes):
            return None
    if is_scalable(type) or lane_count(type) > MAX_FOLDED_LANES or (base := _stored_bytes(value)) is None:
        return None
    shape, width = shape_of(type), storage_bytes(element_of(type))
    lanes = bytearray(base * (lane_count(type) * width // len(base)))
    for (start, extent, _), written in reversed(writes):
        length = width * (extent[-1] if extent else 1)
        rows = product(*[range(first, first + size) for first, size in zip(start[:-1], extent)])
        for number, row in enumerate(rows):
            at = width * linearize((*row, *start[-1:]), shape)
            splat = len(written) == width
            lanes[at : at + length] = (
                written * (length // width) if splat else written[number * length : (number + 1) * length]
            )
    return DenseConstant.from_raw(type, bytes(lanes))


def _is_long_run(start: SSAValue, writes: list[tuple[Box, bytes]]) -> bool:
    """Whether a run that begins at `start` has so many links that their text outweighs its constant."""
    return link_of(start) is None and len(writes) * _LANES_PER_LINK >= lane_count(start.type)


def _stored_bytes(value: SSAValue) -> bytes | None:
    """The lanes of a constant, or just one of them if all are equal."""
    if (constant := constant_of(value)) is None:
        return None
    if type(constant) in (IntegerAttr, FloatAttr):
        matches = getattr(constant, "type", None) == value.type
        return bits_of(constant).to_bytes(storage_bytes(value.type), "little") if matches else None
    dense = exact(constant)
    return dense.raw if isinstance(dense, DenseConstant) and dense.type == value.type else None
