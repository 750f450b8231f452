"""Accesses whose active lanes lie side by side in memory."""

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import INDEX, rank_of, with_element
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.ops.memory import has_adjacent_elements
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rows import Position
from vecdialect.rewriting.rule import Rewritten, rule


def lanes_on(mask: SSAValue, before: SSAValue) -> SSAValue:
    """`before`, plus the number of lanes that are on."""
    return ops.ReductionOp(
        ops.Kind.ADD, arith.IndexCastUIOp(mask, with_element(mask.type, INDEX)), before
    ).result


@rule
def packed_access_to_pieces(op: ops.ExpandLoadOp | ops.CompressStoreOp, *, options: Options) -> Rewritten:
    """expandload(m[i], a ++ b) = expandload(m[i], a) ++ expandload(m[i + the lanes on in a], b)"""
    lanes = op.pass_thru if isinstance(op, ops.ExpandLoadOp) else op.value_to_store
    type = lanes.type
    if options.fits(type) or rank_of(type) > 1 or not op.indices or not has_adjacent_elements(op.base.type):
        return None
    b, pieces, parts = Builder(op), Pieces(options), dict[Position, SSAValue]()
    *row, index = list[SSAValue](op.indices)
    for at, count in cuts(type, options.lanes(type)):
        mask, part = pieces.cut(op.mask, at, [count]), pieces.cut(lanes, at, [count])
        access = b.emit(op.__class__(op.base, [*row, index], mask, part))
        parts.update(zip([at], access.results))
        index = b.placed(lanes_on(mask, index))
    return b.replacement(pieces.joined(type, parts)) if parts else b.replacement()
