from vecdialect.dialects.arith.constant import ConstantOp
from vecdialect.semantics.core.constants import lanes_of
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes


@semantics
def constant(op: ConstantOp) -> Lanes:
    return lanes_of(op.value, op.result.type)
