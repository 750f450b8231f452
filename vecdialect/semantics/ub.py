from vecdialect.dialects.ub import PoisonOp, UnreachableOp
from vecdialect.ir.types import is_memref
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, poison_of


@semantics
def poison(op: PoisonOp) -> Lanes:
    if is_memref(op.result.type):
        raise Unsupported("a poison memref is not supported")
    return poison_of(op.result.type)


@semantics
def unreachable(op: UnreachableOp) -> None:
    raise UndefinedBehaviour("it was reached")
