"""Transfers and the casts, slices and sizes of the tensors that they read and write."""

from vecdialect.dialects import tensor
from vecdialect.ir.types import rank_of
from vecdialect.ops.transfer import TransferReadOp, TransferWriteOp
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.shaped import folded, only_forgets
from vecdialect.rules.transfer.footprints import covers_source


@rule(under_mask=True)
def read_of_tensor_cast(op: TransferReadOp, source: tensor.CastOp) -> Rewritten:
    """transfer_read(tensor.cast(t)) = transfer_read(t), if the cast only forgets sizes"""
    return op.revised(source=source.source) if only_forgets(source.source.type, op.source.type) else None


@rule
def write_of_tensor_cast(op: TransferWriteOp, source: tensor.CastOp) -> Rewritten:
    """write(v, tensor.cast(t)) = tensor.cast(write(v, t)), if the cast only forgets sizes"""
    if not only_forgets(source.source.type, op.source.type):
        return None
    return tensor.CastOp(op.revised(source=source.source), op.source.type)


@rule
def dim_of_transfer_write(op: tensor.DimOp, source: TransferWriteOp) -> Rewritten:
    """dim(transfer_write(v, t)) = dim(t)"""
    return tensor.DimOp(source.source, op.index)


@rule(local=False)
def write_into_slice(op: tensor.InsertSliceOp, source: tensor.ExtractSliceOp) -> Rewritten:
    """insert_slice(extract_slice(write(v, t)), d) = insert_slice(write(v, extract_slice(d)), d)

    The write must fill `t`, and the slice start at its origin. Lanes past the slice are then dropped as
    out of bounds, and the result can be bufferized in place.
    """
    write = producer(source.source, TransferWriteOp)
    if write is None or not source.source.has_one_use() or not source.result.has_one_use():
        return None
    rank, taken, put = len(write.axes), source.box, op.box
    if any(rank_of(value.type) != rank for value in (write.source, op.source, op.dest)):
        return None
    if folded([*taken.offsets, *taken.strides, *put.strides]) != [0] * rank + [1] * (2 * rank):
        return None
    if folded(taken.sizes) != folded(put.sizes) or not covers_source(write):
        return None
    part = tensor.ExtractSliceOp(op.dest, *put, source.result.type)
    return tensor.InsertSliceOp(write.revised(source=part, inside=[False] * rank), op.dest, *put)
