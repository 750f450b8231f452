"""Transfers become transfers of one row, along one dimension of the source."""

from functools import reduce

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, is_vector, mask_of, rank_of, shape_of, vector_type
from vecdialect.lowering.legality import is_compilable
from vecdialect.ops.transfer import TransferOp
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rows import Position, assembled, from_rows, positions, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse, part_at, reshaped, spread, transposed


def _both(first: ValueLike | None, second: ValueLike | None) -> SSAValue | None:
    both = first or second if first is None or second is None else arith.AndIOp(first, second)
    return None if both is None else value_of(both)


def _order(op: TransferOp) -> list[int]:
    """The dimensions of the vector that are not broadcast, in the source's order."""
    return [dim for _, dim in sorted((axis, dim) for dim, axis in enumerate(op.axes) if axis is not None)]


def _is_plain(op: TransferOp) -> bool:
    return _order(op) == list(range(len(op.axes)))


def _element_dims(op: TransferOp) -> range:
    """The dimensions of the vector that lie inside each element of the source."""
    return range(len(op.axes), len(shape_of(op.vector.type)))


def _moves_scalars(op: TransferOp) -> bool:
    return not is_vector(element_of(op.source.type)) and is_compilable(op)


def _laid_out_as_result(vector: ValueLike, op: TransferOp, dims: int) -> SSAValue:
    """From the source's layout to that of the leading `dims` dimensions of the transferred vector."""
    order, shape = _order(op), shape_of(op.vector.type)[:dims]
    in_order = transposed(vector, [*inverse(order), *range(len(order), rank_of(value_of(vector).type))])
    unit = [size if dim in order or dim >= len(op.axes) else 1 for dim, size in enumerate(shape)]
    element = element_of(in_order.type)
    return spread(reshaped(in_order, vector_type(element, unit)), vector_type(element, shape))


@rule
def masked_transfer_to_transfer(op: ops.MaskOp) -> Rewritten:
    """mask(m, p) { transfer(…, n) } = select(m, transfer(…, m & n), p)"""
    if not isinstance(inner := op.masked, ops.TransferReadOp | ops.TransferWriteOp) or not _moves_scalars(
        inner
    ):
        return None
    axes, inside, mask = inner.axes, inner.inside, _both(op.mask, inner.mask)
    if isinstance(inner, ops.TransferWriteOp):
        return ops.TransferWriteOp(
            inner.vector, inner.source, inner.indices, axes=axes, inside=inside, mask=mask
        )
    type = inner.result.type
    read = ops.TransferReadOp(
        inner.source, inner.indices, inner.padding, type, axes=axes, inside=inside, mask=mask
    )
    if op.passthru is None:
        return read
    return arith.SelectOp(_laid_out_as_result(op.mask, inner, len(axes)), read, op.passthru)


@rule
def permuted_read_to_transpose(op: ops.TransferReadOp) -> Rewritten:
    """transfer_read(m, map) = broadcast(transpose(transfer_read(m, the dimensions of map in order)))"""
    if _is_plain(op) or not is_compilable(op):
        return None
    order, shape = _order(op), shape_of(op.result.type)
    type = vector_type(element_of(op.result.type), [shape[dim] for dim in (*order, *_element_dims(op))])
    axes, inside = [op.axes[dim] for dim in order], [op.inside[dim] for dim in order]
    read = ops.TransferReadOp(op.source, op.indices, op.padding, type, axes=axes, inside=inside, mask=op.mask)
    return _laid_out_as_result(read, op, len(shape))


@rule
def permuted_write_to_transpose(op: ops.TransferWriteOp) -> Rewritten:
    """transfer_write(x, m, map) = transfer_write(transpose(x), m, the dimensions of map in order)"""
    if _is_plain(op) or None in op.axes or not is_compilable(op):
        return None
    order = _order(op)
    axes, inside = [op.axes[dim] for dim in order], [op.inside[dim] for dim in order]
    vector = transposed(op.vector, [*order, *_element_dims(op)])
    return ops.TransferWriteOp(vector, op.source, op.indices, axes=axes, inside=inside, mask=op.mask)


def _start_of(b: Builder, op: TransferOp, position: Position) -> tuple[list[SSAValue], SSAValue | None]:
    """The indices of a part of the vector, and whether they are inside the source, if that is in doubt."""
    indices, inside = list[SSAValue](op.indices), None
    for axis, distance, promised in zip(op.axes, position, op.inside):
        assert axis is not None
        index = indices[axis] = b.offset(indices[axis], distance)
        size, known = shape_of(op.source.type)[axis], integer_of(index)
        if not promised and not (known is not None and 0 <= known < size):
            inside = _both(inside, arith.CmpiOp(index, b.index(b.size(op.source, axis)), "ult"))
    return indices, inside


def _row_at(b: Builder, op: TransferOp, position: Position) -> tuple[list[SSAValue], SSAValue | None]:
    """The indices and the mask of a row. One that is outside the source is masked off."""
    indices, inside = _start_of(b, op, position)
    present = inside and spread(inside, mask_of(row_type(op.vector.type)))
    return indices, _both(present, op.mask and part_at(op.mask, position))


def _has_rows(op: TransferOp) -> bool:
    return len(op.axes) > 1 and _is_plain(op) and _moves_scalars(op)


@rule
def read_to_rows(op: ops.TransferReadOp) -> Rewritten:
    """transfer_read(m[i, j])[r] = transfer_read(m[i + r, j], masked off if i + r is out of bounds)"""
    if not _has_rows(op):
        return None
    b, type, axes, inside = Builder(op), op.result.type, op.axes[-1:], op.inside[-1:]
    rows = (
        ops.TransferReadOp(
            op.source, indices, op.padding, row_type(type), axes=axes, inside=inside, mask=mask
        )
        for indices, mask in (_row_at(b, op, position) for position in row_positions(type))
    )
    return b.replacement(from_rows(type, map(b.emit, rows)))


@rule
def write_to_rows(op: ops.TransferWriteOp) -> Rewritten:
    """transfer_write(x, m[i, j]) = transfer_write(x[r], m[i + r, j]) for each row r that is in bounds"""
    if not _has_rows(op):
        return None
    b, target, axes, inside = Builder(op), op.source, op.axes[-1:], op.inside[-1:]
    for position in row_positions(op.vector.type):
        (indices, mask), row = _row_at(b, op, position), part_at(op.vector, position)
        write = b.emit(ops.TransferWriteOp(row, target, indices, axes=axes, inside=inside, mask=mask))
        target = value_of(write) if op.results else target
    return b.replacement(target) if op.results else b.replacement()


def _moves_vectors(op: TransferOp) -> bool:
    element, shape = element_of(op.source.type), shape_of(op.vector.type)
    fits = element == vector_type(element_of(op.vector.type), shape[len(op.axes) :])
    return fits and op.mask is None and _is_plain(op) and is_compilable(op)


@rule
def read_of_vectors_to_loads(op: ops.TransferReadOp) -> Rewritten:
    """transfer_read(m[i], padding)[r] = m[i + r] if that is in bounds, else padding, for vector elements"""
    if not _moves_vectors(op):
        return None
    b = Builder(op)

    def element_at(position: Position) -> SSAValue:
        indices, inside = _start_of(b, op, position)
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
        (indices, inside), target = _start_of(b, op, position), tensors[0] if tensors else op.source
        element = part_at(op.vector, position) if position else op.vector
        return b.branch(inside or True, lambda: b.store_scalar(element, target, indices), lambda: tensors)

    places = positions(shape_of(op.vector.type)[: len(op.axes)])
    return b.replacement(*reduce(stored, places, [op.source] if op.results else []))
