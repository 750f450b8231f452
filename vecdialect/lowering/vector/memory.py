"""Loads and stores of several rows, one row at a time."""

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, is_vector, rank_of
from vecdialect.lowering.legality import is_compilable
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rows import Position, from_rows, row_positions, row_type
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at

_Access = (
    ops.LoadOp | ops.StoreOp | ops.MaskedLoadOp | ops.MaskedStoreOp | ops.ExpandLoadOp | ops.CompressStoreOp
)


@rule
def access_to_rows(op: _Access) -> Rewritten:
    """load(m[i, j])[r] = load(m[i + r, j]), and likewise for stores and with masks"""
    vectors = [value for value in (*op.operands, *op.results) if is_vector(value.type)]
    type = vectors[-1].type
    if (
        not 1 < rank_of(type) <= len(op.indices)
        or is_vector(element_of(op.base.type))
        or not is_compilable(op)
    ):
        return None
    first = next(i for i, operand in enumerate(op.operands) if not is_vector(operand.type)) + 1
    b = Builder(op)

    def on_row(position: Position) -> _Access:
        operands = [part_at(value, position) if is_vector(value.type) else value for value in op.operands]
        distances = [0] * (len(op.indices) - len(position) - 1) + [*position, 0]
        operands[first : first + len(op.indices)] = map(b.offset, op.indices, distances)
        # Only the first row is known to be aligned.
        properties = {key: value for key, value in op.properties.items() if key != "alignment"}
        return b.emit(op.from_parts(operands, [row_type(type)] * len(op.results), properties, {}))

    rows = list(map(on_row, row_positions(type)))
    return b.replacement(from_rows(type, rows)) if op.results else b.replacement()


@rule
def masked_gather_to_gather(op: ops.MaskOp) -> Rewritten:
    """mask(m) { gather(…, n, p) } = gather(…, m & n, p)"""
    if not isinstance(gather := op.masked, ops.GatherOp):
        return None
    mask = arith.AndIOp(op.mask, gather.mask)
    return ops.GatherOp(gather.base, gather.indices, gather.index_vec, mask, gather.pass_thru)
