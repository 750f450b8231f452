from vecdialect.ops.shape_cast import ShapeCastOp
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.table import movement
from vecdialect.semantics.values import lane_shape


@movement
def shape_cast(op: ShapeCastOp, source: Array) -> Array:
    return source.reshape(lane_shape(op.result.type))
