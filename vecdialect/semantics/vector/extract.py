from vecdialect.ops.extract import ExtractOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import Lanes, all_poison, lane_shape
from vecdialect.semantics.vector.positions import place


@movement
def extract(op: ExtractOp, vector: Array, *dynamic: int) -> Array | Lanes:
    where = place(op, dynamic, vector.shape)
    return all_poison(lane_shape(op.result.type), vector) if where is None else vector[where]
