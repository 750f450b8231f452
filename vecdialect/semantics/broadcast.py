from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.table import movement
from vecdialect.semantics.values import lane_shape, repeated


@movement
def broadcast(op: BroadcastOp, source: Array) -> Array:
    return repeated(source, lane_shape(op.result.type))
