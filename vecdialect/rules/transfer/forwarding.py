"""Reads of what was just written to a tensor, and writes that nobody sees."""

from typing import cast

from xdsl.ir import Operation, SSAValue

from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import dims_of, element_of, is_vector, vector_of
from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.ops.transfer import TransferReadOp, TransferWriteOp
from vecdialect.ops.transpose import TransposeOp
from vecdialect.rewriting.chains import Link, last_write, link_of, overwritten_by
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.transfer.footprints import (
    box_of,
    covers_source,
    link_for,
    moves_whole_elements,
    same_layout,
    spans,
)


def _rearranged(write: TransferWriteOp, read: TransferReadOp) -> SSAValue | Operation | None:
    """What `read` gives, when it touches just the elements that `write` did."""
    if same_layout(write, read):
        return write.vector
    if is_vector(element_of(read.source.type)) or spans(write) != spans(read):
        return None
    written, wanted = write.axes, read.axes
    if not set(written) <= set(wanted):
        return None
    added = [dim for dim, axis in enumerate(wanted) if axis not in written]
    perm = [
        len(added) + written.index(axis) if axis in written else added.index(dim)
        for dim, axis in enumerate(wanted)
    ]
    vector: SSAValue | Operation = write.vector
    if added:
        dims = [*(dims_of(read.result.type)[dim] for dim in added), *dims_of(vector.type)]
        vector = BroadcastOp(vector, vector_of(element_of(vector.type), dims))
    return vector if perm == sorted(perm) else TransposeOp(vector, perm)


@rule(priority=1)
def read_of_write(op: TransferReadOp, source: TransferWriteOp) -> Rewritten:
    """read(write(v, t, i), i) = v, broadcast and transposed as the maps say, past any writes elsewhere

    Neither may be masked, and the write must be in bounds, or some lanes would read as padding.
    """
    if op.mask is not None or not moves_whole_elements(op):
        return None
    box = box_of(op)
    _, link = last_write(op.source, box)
    if link is None or link.box != box:
        return None
    write = cast(TransferWriteOp, link.op)
    return _rearranged(write, op) if write.mask is None and all(write.inside) else None


@rule
def write_of_read(op: TransferWriteOp, vector: TransferReadOp) -> Rewritten:
    """write(read(t, i), t, i) = t"""
    if not op.results or op.source is not vector.source or op.mask is not None or vector.mask is not None:
        return None
    return op.source if same_layout(op, vector) and tuple(op.indices) == tuple(vector.indices) else None


@rule
def write_of_whole_read(op: TransferWriteOp, vector: TransferReadOp) -> Rewritten:
    """write(read(all of s), all of t) = s"""
    if not op.results or op.source.type != vector.source.type or not same_layout(op, vector):
        return None
    return vector.source if covers_source(op) and covers_source(vector) else None


def _hides(later: Link, earlier: Link) -> bool:
    """Whether `later` writes every element that `earlier` does.

    A masked or scalable write is not exact, but still hides an earlier one just like it.
    """
    if later.exact:
        return later.box.contains(earlier.box)
    one, other = cast(TransferWriteOp, later.op), cast(TransferWriteOp, earlier.op)
    return later.box == earlier.box and same_layout(one, other) and one.mask in (None, other.mask)


@rule(local=False)
def overwritten_write(op: TransferWriteOp, source: TransferWriteOp) -> Rewritten:
    """write(w, write(v, t, i), i) = write(w, t, i), past any writes elsewhere that nothing else reads"""
    if (link := link_for(op)) is None:
        return None
    dead = overwritten_by(link)
    if dead is not None and _hides(link, dead):
        return lambda rewriter: rewriter.replace(dead.op, dead.dest)
    if op.source.has_one_use() or (shared := link_of(op.source)) is None or not _hides(link, shared):
        return None
    operands = [source.source if value is op.source else value for value in operands_of(op)]
    return lambda rewriter: rewriter.set_operands(op, operands)
