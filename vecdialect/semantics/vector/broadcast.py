from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import lane_shape, repeated


@movement
def broadcast(op: BroadcastOp, source: Array) -> Array:
    return repeated(source, lane_shape(op.result.type))
