"""Rules for `vector.bitcast`."""

from vecdialect.ops.bitcast import BitcastOp
from vecdialect.rewriting import Rewritten, rule


@rule
def bitcast_to_same_type(op: BitcastOp) -> Rewritten:
    """bitcast(x) = x, if the type stays"""
    return op.source if op.source.type == op.result.type else None


@rule
def bitcast_of_bitcast(op: BitcastOp, source: BitcastOp) -> Rewritten:
    """bitcast(bitcast(x)) = bitcast(x)"""
    return BitcastOp(source.source, op.result.type)
