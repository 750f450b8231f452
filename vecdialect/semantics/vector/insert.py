from vecdialect.ops.insert import InsertOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import Lanes, all_poison, updated
from vecdialect.semantics.vector.positions import place


@movement
def insert(op: InsertOp, source: Array, dest: Array, *dynamic: int) -> Array | Lanes:
    where = place(op, dynamic, dest.shape)
    return all_poison(dest.shape, dest) if where is None else updated(dest, where, source)
