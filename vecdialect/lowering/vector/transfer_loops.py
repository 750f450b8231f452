"""Transfers of several dimensions as loops over transfers of fewer."""

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.lowering.vector.options import Options, has_rows
from vecdialect.lowering.vector.transfer import is_plain, moves_scalars, peeled_shape, transfer_of_part
from vecdialect.ops.positions import part_type
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse


@rule(priority=1)
def transfer_to_loop(op: ops.TransferOp, *, options: Options) -> Rewritten:
    """transfer(m[i, j]) = for r { transfer(m[i + r, j]) }, through a buffer whose elements are the rows"""
    shape, type = peeled_shape(op, options), op.vector.type
    if math.prod(shape) < 2 or not is_plain(op):
        return None
    b, reads = Builder(op), isinstance(op, ops.TransferReadOp)

    def buffer_for(whole: Attribute) -> tuple[SSAValue, SSAValue]:
        """A place for one such vector, and a view of that as its parts."""
        buffer = b.scratch(whole, ())
        return buffer, b.placed(ops.TypeCastOp(buffer, MemRefType(part_type(whole, len(shape)), shape)))

    def parts_of(vector: SSAValue) -> SSAValue:
        buffer, parts = buffer_for(vector.type)
        b.store_scalar(vector, buffer, ())
        return parts

    masks = op.mask and parts_of(op.mask)
    result, parts = buffer_for(type) if reads else (None, parts_of(op.vector))

    def move_part(at: Sequence[Index], tensors: Values) -> Values:
        source, mask = tensors[0] if tensors else op.source, masks and b.load_scalar(masks, at)
        part = transfer_of_part(b, op, at, source, mask, None if reads else b.load_scalar(parts, at))
        return b.store_scalar(part.results[0], parts, at) if reads else part.results

    tensors = [op.source] if op.results and not reads else []
    tensors = b.fold_nest([(0, size, 1) for size in shape], tensors, move_part)
    return b.replacement(*tensors) if result is None else b.replacement(b.load_scalar(result, ()))


@rule(priority=2)
def write_of_scalable_transpose(op: ops.TransferWriteOp, vector: ops.TransposeOp) -> Rewritten:
    """transfer_write(transpose(x), m) = transfer_write(x, m, a permuted map), if only x is made of rows"""
    if has_rows(vector.result.type) or not has_rows(vector.vector.type) or not moves_scalars(op):
        return None
    order = inverse(vector.perm)
    axes, inside = [op.axes[dim] for dim in order], [op.inside[dim] for dim in order]
    return ops.TransferWriteOp(vector.vector, op.source, op.indices, axes=axes, inside=inside, mask=op.mask)
