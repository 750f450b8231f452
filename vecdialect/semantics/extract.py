from vecdialect.ops.extract import ExtractOp
from vecdialect.semantics.positions import place
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.table import movement
from vecdialect.semantics.values import Lanes, all_poison, lane_shape


@movement
def extract(op: ExtractOp, vector: Array, *dynamic: int) -> Array | Lanes:
    where = place(op, dynamic, vector.shape)
    return all_poison(lane_shape(op.result.type), vector) if where is None else vector[where]
