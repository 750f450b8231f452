from vecdialect.ops.transpose import TransposeOp
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.table import movement


@movement
def transpose(op: TransposeOp, vector: Array) -> Array:
    return vector.transpose(op.perm)
