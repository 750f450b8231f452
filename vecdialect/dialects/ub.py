"""Poison, and code that is never reached."""

from xdsl.dialects import ub as stock
from xdsl.ir import Attribute

from vecdialect.definition import fields
from vecdialect.definition.constant import Constant
from vecdialect.definition.op import Op
from vecdialect.definition.properties import instance_of

POISON = stock.PoisonAttr()


class PoisonOp(Constant, stock.PoisonOp):
    name = "ub.poison"
    format = "attr-dict(? <$value>?) : type($result)"

    value = fields.prop(instance_of(stock.PoisonAttr, "PoisonAttrInterface instance"), default=POISON)
    result = fields.result()

    def __init__(self, type: Attribute) -> None:
        super().__init__(result=type)


class UnreachableOp(Op, stock.UnreachableOp):
    name = "ub.unreachable"
    format = "attr-dict"

    def __init__(self) -> None:
        super().__init__()
