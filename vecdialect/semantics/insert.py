from vecdialect.ops.insert import InsertOp
from vecdialect.semantics.positions import place
from vecdialect.semantics.scalars import Array
from vecdialect.semantics.table import movement
from vecdialect.semantics.values import Lanes, all_poison, updated


@movement
def insert(op: InsertOp, source: Array, dest: Array, *dynamic: int) -> Array | Lanes:
    where = place(op, dynamic, dest.shape)
    return all_poison(dest.shape, dest) if where is None else updated(dest, where, source)
