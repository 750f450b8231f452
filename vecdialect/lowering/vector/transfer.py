"""Transfers become transfers of one row, along one dimension of the source."""

from collections.abc import Sequence
from functools import reduce

from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.ir.types import (
    dims_of,
    element_of,
    is_scalable,
    shape_of,
    vector_of,
)
from vecdialect.lowering.vector.options import Options
from vecdialect.ops.positions import part_type
from vecdialect.ops.transfer import TransferOp, transfer_mask_type
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rows import Position, assembled, positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse, part_at, reshaped, spread, transposed


def both(first: ValueLike | None, second: ValueLike | None) -> SSAValue | None:
    """Of two masks, where None is all lanes."""
    mask = first or second if first is None or second is None else arith.AndIOp(first, second)
    return None if mask is None else value_of(mask)


def _order(op: TransferOp) -> list[int]:
    """The dimensions of the vector that are not broadcast, in the source's order."""
    return [dim for _, dim in sorted((axis, dim) for dim, axis in enumerate(op.axes) if axis is not None)]


def is_plain(op: TransferOp) -> bool:
    return _order(op) == list(range(len(op.axes)))


def _is_reorderable(op: TransferOp) -> bool:
    """A scalable dimension has to stay last."""
    order, last = _order(op), len(op.axes) - 1
    return not is_plain(op) and not (is_scalable(op.vector.type) and last in order[:-1])


def _element_dims(op: TransferOp) -> range:
    """The dimensions of the vector that lie inside each element of the source."""
    return range(len(op.axes), len(shape_of(op.vector.type)))


def moves_scalars(op: TransferOp) -> bool:
    return element_of(op.source.type) == element_of(op.vector.type)


def laid_out_as_result(vector: ValueLike, op: TransferOp, rank: int) -> SSAValue:
    """From the source's layout to that of the leading `rank` dimensions of the transferred vector."""
    vector, dims = value_of(vector), dims_of(op.vector.type)[:rank]
    element, order = element_of(vector.type), [*_order(op), *range(len(op.axes), rank)]
    if not order:
        return spread(reshaped(vector, element), vector_of(element, dims))
    added = [dim for dim in range(rank) if dim not in order]
    if dims[-1][1] and rank - 1 in added:  # only a stretch can make a scalable row
        units = [dim if number in order else (1, False) for number, dim in enumerate(dims)]
        stretched = reshaped(transposed(vector, inverse(order)), vector_of(element, units))
        return spread(stretched, vector_of(element, dims))
    repeated = spread(vector, vector_of(element, [dims[dim] for dim in (*added, *order)]))
    return transposed(repeated, inverse([*added, *order]))


@rule
def permuted_read_to_transpose(op: ops.TransferReadOp) -> Rewritten:
    """transfer_read(m, map) = transpose(broadcast(transfer_read(m, the dimensions of map in order)))"""
    if not _is_reorderable(op):
        return None
    order, dims = _order(op), dims_of(op.result.type)
    axes, inside = [op.axes[dim] for dim in order], [op.inside[dim] for dim in order]
    type = vector_of(element_of(op.result.type), [dims[dim] for dim in (*order, *_element_dims(op))])
    read = ops.TransferReadOp(op.source, op.indices, op.padding, type, axes=axes, inside=inside, mask=op.mask)
    return laid_out_as_result(read, op, len(dims))


@rule
def permuted_write_to_transpose(op: ops.TransferWriteOp) -> Rewritten:
    """transfer_write(x, m, map) = transfer_write(transpose(x), m, the dimensions of map in order)"""
    if not _is_reorderable(op):
        return None
    order = _order(op)
    axes, inside = [op.axes[dim] for dim in order], [op.inside[dim] for dim in order]
    vector = transposed(op.vector, [*order, *_element_dims(op)])
    return ops.TransferWriteOp(vector, op.source, op.indices, axes=axes, inside=inside, mask=op.mask)


def start_of(b: Builder, op: TransferOp, position: Sequence[Index]) -> tuple[list[SSAValue], SSAValue | None]:
    """The indices of a part of the vector, and whether they are inside the source, if that is in doubt."""
    indices, inside = list[SSAValue](op.indices), None
    for axis, distance, promised in zip(op.axes, position, op.inside):
        if axis is not None:
            index = indices[axis] = b.offset(indices[axis], distance)
            size, known = shape_of(op.source.type)[axis], integer_of(index)
            if not promised and not (known is not None and 0 <= known < size):
                inside = both(inside, arith.CmpiOp(index, b.index(b.size(op.source, axis)), "ult"))
    return indices, inside


def transfer_of_part(
    b: Builder,
    op: TransferOp,
    position: Sequence[Index],
    source: SSAValue,
    mask: SSAValue | None,
    written: SSAValue | None,
) -> Operation:
    """Reads, or writes, the part at `position`. One that is outside the source is masked off."""
    depth, (indices, present) = len(position), start_of(b, op, position)
    type, axes, inside = part_type(op.vector.type, depth), op.axes[depth:], op.inside[depth:]
    mask = both(present and spread(present, transfer_mask_type(type, axes)), mask)
    if isinstance(op, ops.TransferReadOp):
        return b.emit(
            ops.TransferReadOp(source, indices, op.padding, type, axes=axes, inside=inside, mask=mask)
        )
    assert written is not None
    return b.emit(ops.TransferWriteOp(written, source, indices, axes=axes, inside=inside, mask=mask))


def peeled_shape(op: TransferOp, options: Options) -> Sequence[int]:
    """The sizes of the leading dimensions that must go for the transfer to have the wanted rank."""
    if not moves_scalars(op) or _is_reorderable(op) or (options.transfer_rank > 1 and not is_plain(op)):
        return ()
    return shape_of(op.vector.type)[: -options.transfer_rank]


@rule
def transfer_to_rows(op: TransferOp, *, options: Options) -> Rewritten:
    """transfer(m[i, j])[r] = transfer(m[i + r, j], masked off if i + r is out of bounds)"""
    if not (shape := peeled_shape(op, options)):
        return None
    b, source, reads = Builder(op), op.source, isinstance(op, ops.TransferReadOp)
    mask, parts = op.mask and transposed(op.mask, inverse(_order(op))), list[tuple[Position, ValueLike]]()
    for at in positions(shape):
        active = mask and part_at(mask, [i for i, axis in zip(at, op.axes) if axis is not None])
        part = transfer_of_part(b, op, at, source, active, None if reads else part_at(op.vector, at))
        parts.append((at, part))
        source = value_of(part) if op.results and not reads else source
    return (
        b.replacement(assembled(op.vector.type, parts))
        if reads
        else b.replacement(*[source] * len(op.results))
    )


def _moves_vectors(op: TransferOp) -> bool:
    element, dims = element_of(op.source.type), dims_of(op.vector.type)
    fits = element == vector_of(element_of(op.vector.type), dims[len(op.axes) :])
    return fits and op.mask is None and is_plain(op)


@rule
def read_of_vectors_to_loads(op: ops.TransferReadOp) -> Rewritten:
    """transfer_read(m[i], padding)[r] = m[i + r] if that is in bounds, else padding, for vector elements"""
    if not _moves_vectors(op):
        return None
    b = Builder(op)

    def element_at(position: Position) -> SSAValue:
        indices, inside = start_of(b, op, position)
        return b.branch(inside or True, lambda: [b.load_scalar(op.source, indices)], lambda: [op.padding])[0]

    places = positions(shape_of(op.result.type)[: len(op.axes)])
    return b.replacement(assembled(op.result.type, ((place, element_at(place)) for place in places)))


@rule
def write_of_vectors_to_stores(op: ops.TransferWriteOp) -> Rewritten:
    """transfer_write(x, m[i]) = m[i + r] ← x[r] wherever that is in bounds, for vector elements"""
    if not _moves_vectors(op):
        return None
    b = Builder(op)

    def stored(tensors: Values, position: Position) -> Values:
        (indices, inside), target = start_of(b, op, position), tensors[0] if tensors else op.source
        element = part_at(op.vector, position) if position else op.vector
        return b.branch(inside or True, lambda: b.store_scalar(element, target, indices), lambda: tensors)

    places = positions(shape_of(op.vector.type)[: len(op.axes)])
    return b.replacement(*reduce(stored, places, [op.source] if op.results else []))
