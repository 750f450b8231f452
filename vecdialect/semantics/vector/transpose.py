from vecdialect.ops.transpose import TransposeOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement


@movement
def transpose(op: TransposeOp, vector: Array) -> Array:
    return vector.transpose(op.perm)
