from vecdialect.companions.ub import PoisonOp, UnreachableOp
from vecdialect.ir.types import is_memref
from vecdialect.semantics.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.table import meaning
from vecdialect.semantics.values import Lanes, poison_of


@meaning
def poison(op: PoisonOp) -> Lanes:
    if is_memref(op.result.type):
        raise Unsupported("a poison memref has no meaning here")
    return poison_of(op.result.type)


@meaning
def unreachable(op: UnreachableOp) -> None:
    raise UndefinedBehaviour("it was reached")
