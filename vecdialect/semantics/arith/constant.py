from vecdialect.companions.arith.constant import ConstantOp
from vecdialect.semantics.constants import lanes_of
from vecdialect.semantics.table import meaning
from vecdialect.semantics.values import Lanes


@meaning
def constant(op: ConstantOp) -> Lanes:
    return lanes_of(op.value, op.result.type)
