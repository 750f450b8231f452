"""The part of its source that a transfer touches."""

from functools import lru_cache

from xdsl.ir import SSAValue

from vecdialect.definition.traits import Offset
from vecdialect.dialects.arith import AddiOp
from vecdialect.ir.internals import defining_op
from vecdialect.ir.structure import is_masked, trait_of
from vecdialect.ir.types import UNIT, Dim, dims_of, element_of, rank_of, shape_of
from vecdialect.ops.transfer import Axes, TransferOp, TransferWriteOp
from vecdialect.rewriting.boxes import UNBOUNDED, Box
from vecdialect.rewriting.chains import Link, describes
from vecdialect.rewriting.guard import integer_of

# Offsets from one value that are this small cannot meet by wrapping around.
_MAX_OFFSET = 1 << 32


def moves_whole_elements(op: TransferOp) -> bool:
    """Whether a step along the vector is a step of one element. A transfer may also reinterpret bits."""
    stored, vector = element_of(op.source.type), op.vector.type
    if stored is element_of(vector):
        return True
    return element_of(stored) == element_of(vector) and dims_of(stored) == dims_of(vector)[len(op.axes) :]


def spans(op: TransferOp) -> list[Dim]:
    """How far the transfer reaches along each dimension of its source."""
    return _spans(op.axes, dims_of(op.vector.type), rank_of(op.source.type))


def _spans(axes: Axes, dims: tuple[Dim, ...], rank: int) -> list[Dim]:
    along = dict(zip(axes, dims))
    return [along.get(axis, UNIT) for axis in range(rank)]


@lru_cache(maxsize=256)
def _extent(axes: tuple[int | None, ...], dims: tuple[Dim, ...], rank: int) -> tuple[int, ...]:
    return tuple(UNBOUNDED if scalable else size for size, scalable in _spans(axes, dims, rank))


def covers_source(op: TransferOp) -> bool:
    """Whether the transfer touches each element of a source of static shape, and no lane is left over."""
    if op.mask is not None or not moves_whole_elements(op):
        return False
    whole = [(size, False) for size in shape_of(op.source.type)]
    return spans(op) == whole and all(integer_of(index) == 0 for index in op.indices)


def same_layout(one: TransferOp, other: TransferOp) -> bool:
    """Whether the two would pair the same lanes with the same elements, from equal indices."""
    return one.vector.type == other.vector.type and one.axes == other.axes


def _added_constant(index: SSAValue) -> tuple[SSAValue, int | None]:
    op = defining_op(index)
    if isinstance(op, AddiOp):
        return op.lhs, integer_of(op.rhs)
    if op is not None and (offset := trait_of(type(op), Offset)) is not None:
        return offset.split(op) or (index, None)
    return index, None


def box_of(op: TransferOp) -> Box:
    """A box that holds every element which `op` touches."""
    starts: list[int] = []
    anchors: list[SSAValue | None] = []
    for index in op.indices:
        anchor, start = None, integer_of(index)
        if start is None:
            anchor, start = _added_constant(index)
            if start is None or abs(start) > _MAX_OFFSET:
                anchor, start = index, 0
        starts.append(start)
        anchors.append(anchor)
    extent = _extent(op.axes, dims_of(op.vector.type), len(starts))
    return Box(tuple(starts), extent, tuple(anchors) if anchors.count(None) < len(anchors) else ())


@describes(TransferWriteOp)
def link_for(op: TransferWriteOp) -> Link | None:
    if not op.results or is_masked(op) or not moves_whole_elements(op):
        return None
    box = box_of(op)
    return Link(op, op.source, box, op.mask is None and UNBOUNDED not in box.extent)
