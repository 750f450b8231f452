"""Transfers on a slice of a tensor go to the tensor's own buffer, so that a tiled loop copies no tile."""

from collections.abc import Mapping

from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.backend.checks.ops import TransferCheck
from vecdialect.dialects import memref, tensor
from vecdialect.ir.internals import operands_of, users_of, walk
from vecdialect.ir.types import is_tensor
from vecdialect.lowering.tensor_buffers import BufferOp, KeepOp, WritableOp, access_to, view_of_slice
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.shaped import folded_box

_ON_SIZES = (tensor.DimOp, TransferCheck)


def view_slices(module: Operation) -> None:
    rewriter = new_rewriter()
    for op in [op for op in walk(module) if isinstance(op, tensor.InsertSliceOp)]:
        _write_in_place(op, rewriter)
    order = {op: place for place, op in enumerate(walk(module))}
    for op in [op for op in order if isinstance(op, tensor.ExtractSliceOp) and _is_only_read(op, order)]:
        _read_in_place(op, rewriter)


def _is_only_read(op: tensor.ExtractSliceOp, order: Mapping[Operation, int]) -> bool:
    """And that ahead of the next update of the tensor, which would otherwise have to copy all of it."""
    users = users_of(op.result)
    if not users or not all(isinstance(user, (ops.TransferReadOp, *_ON_SIZES)) for user in users):
        return False
    span = range(order[op], max(order[user] for user in users))
    others = (other for other in users_of(op.source) if not isinstance(other, tensor.ExtractSliceOp))
    return not any(order[other] in span and any(map(is_tensor, other.result_types)) for other in others)


def _view(whole: SSAValue, op: tensor.ExtractSliceOp) -> SSAValue:
    return view_of_slice(BufferOp(source=whole).result, op)


def _write_in_place(op: tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """insert_slice(write(v, extract_slice(t, box)), t, box) = write(v, the box of t)"""
    writes, tile = list[ops.TransferWriteOp](), op.source
    while (write := producer(tile, ops.TransferWriteOp)) is not None and write.parent is op.parent:
        if sum(not isinstance(user, _ON_SIZES) for user in users_of(tile)) > 1:
            return
        writes.append(write)
        tile = write.source
    part = producer(tile, tensor.ExtractSliceOp)
    if not writes or part is None or part.source is not op.dest or folded_box(part.box) != folded_box(op.box):
        return
    held = WritableOp(source=op.dest).result
    view = _view(held, part)
    for write in reversed(writes):
        rewriter.insert(access_to(write, view), op)
    rewriter.insert(KeepOp(source=held), op)
    rewriter.replace(op, held)
    for write in writes:
        rewriter.replace(write, tile)
    if not users_of(tile):
        rewriter.erase(part)


def _read_in_place(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    view = _view(op.source, op)
    rewriter.insert(view.owner, op)
    for user in users_of(op.result):
        if isinstance(user, ops.TransferReadOp):
            read = rewriter.insert(access_to(user, view), user)
            rewriter.insert(KeepOp(source=op.source), user)
            rewriter.replace(user, read)
        elif isinstance(user, tensor.DimOp):
            rewriter.replace(user, memref.DimOp(view, user.index))
        else:
            rewriter.set_operands(user, [view, *operands_of(user)[1:]])
    rewriter.erase(op)
