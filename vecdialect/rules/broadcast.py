"""Each rule removes a broadcast, or an op between it and its source."""

from vecdialect.ir.types import is_vector
from vecdialect.ops import BroadcastOp, ShapeCastOp
from vecdialect.ops.broadcast import broadcasts_to
from vecdialect.rewriting import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped
from vecdialect.rules.movement import size_of, without_leading_units


@rule
def broadcast_of_shape_cast(op: BroadcastOp, source: ShapeCastOp) -> Rewritten:
    """broadcast(shape_cast(x)) = broadcast(x), if the cast only adds or drops leading unit dimensions"""
    given, type = source.source.type, op.result.type
    if without_leading_units(given) == without_leading_units(op.source.type) and broadcasts_to(given, type):
        return BroadcastOp(source.source, type)
    return None


@rule
def broadcast_of_broadcast(op: BroadcastOp, source: BroadcastOp) -> Rewritten:
    """broadcast(broadcast(x)) = broadcast(x)"""
    return BroadcastOp(source.source, op.result.type)


@rule
def broadcast_without_copies(op: BroadcastOp) -> Rewritten:
    """broadcast(x) = shape_cast(x), or x itself, if no lane is repeated"""
    source = op.source
    if is_vector(source.type) and size_of(source.type) == size_of(op.result.type):
        return reshaped(source, op.result.type)
    return None
