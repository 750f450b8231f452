from vecdialect.ops.shape_cast import ShapeCastOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import lane_shape


@movement
def shape_cast(op: ShapeCastOp, source: Array) -> Array:
    return source.reshape(lane_shape(op.result.type))
