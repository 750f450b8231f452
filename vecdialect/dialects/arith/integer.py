"""Integer arithmetic."""

from xdsl.dialects import arith as stock
from xdsl.dialects.builtin import IntegerAttr
from xdsl.irdl import traits_def
from xdsl.traits import Commutative, ConstantLike, NoMemoryEffect, Pure

from vecdialect.definition import fields
from vecdialect.definition.elementwise import (
    BOOL_LIKE,
    INTEGER_LIKE,
    SAME_SHAPE_MASK,
    Elementwise,
    IntegerBinary,
)
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.dialects.arith.flags import KEYWORD, NO_OVERFLOW, OVERFLOW, OVERFLOW_SYNTAX, PRESENT
from vecdialect.ir.internals import defining_op
from vecdialect.ir.types import is_index, mask_of

_COMMUTATIVE = traits_def(Pure(), Commutative())
_MAY_TRAP = traits_def(NoMemoryEffect())


class MayOverflow(IntegerBinary):
    """With `nsw` or `nuw`, a lane that wraps is poison."""

    format = f"$lhs, $rhs{OVERFLOW_SYNTAX} attr-dict : type($result)"

    overflow_flags = fields.prop(OVERFLOW, default=NO_OVERFLOW, key="overflowFlags")

    def __init__(
        self, lhs: ValueLike, rhs: ValueLike, overflow: stock.IntegerOverflowAttr | None = None
    ) -> None:
        Op.__init__(self, lhs=lhs, rhs=rhs, overflow_flags=overflow, result=value_of(lhs).type)


class MayBeExact(IntegerBinary):
    """With `exact`, a lane that loses a remainder is poison."""

    format = "$lhs, $rhs(? exact$is_exact?) attr-dict : type($result)"

    is_exact = fields.optional_prop(KEYWORD, key="isExact")

    def __init__(self, lhs: ValueLike, rhs: ValueLike, exact: bool = False) -> None:
        Op.__init__(self, lhs=lhs, rhs=rhs, is_exact=PRESENT if exact else None, result=value_of(lhs).type)


class AddiOp(MayOverflow, stock.AddiOp):
    name = "arith.addi"
    traits = _COMMUTATIVE


class SubiOp(MayOverflow, stock.SubiOp):
    name = "arith.subi"


class MuliOp(MayOverflow, stock.MuliOp):
    name = "arith.muli"
    traits = _COMMUTATIVE

    def result_names(self) -> dict[int, str] | None:
        if is_index(self.result.type):
            for factor, other in ((self.lhs, self.rhs), (self.rhs, self.lhs)):
                if (scale := defining_op(other)) is not None and scale.name == "vector.vscale":
                    count = ConstantLike.get_constant_value(factor)
                    if isinstance(count, IntegerAttr):
                        return {0: f"c{count.value.data}_vscale"}
        return None


class DivUIOp(MayBeExact, stock.DivUIOp):
    name = "arith.divui"
    traits = _MAY_TRAP


class DivSIOp(MayBeExact, stock.DivSIOp):
    name = "arith.divsi"
    traits = _MAY_TRAP


class CeilDivUIOp(IntegerBinary, stock.CeilDivUIOp):
    name = "arith.ceildivui"
    traits = _MAY_TRAP


class CeilDivSIOp(IntegerBinary, stock.CeilDivSIOp):
    name = "arith.ceildivsi"
    traits = _MAY_TRAP


class FloorDivSIOp(IntegerBinary, stock.FloorDivSIOp):
    name = "arith.floordivsi"
    traits = _MAY_TRAP


class RemUIOp(IntegerBinary, stock.RemUIOp):
    name = "arith.remui"
    traits = _MAY_TRAP


class RemSIOp(IntegerBinary, stock.RemSIOp):
    name = "arith.remsi"
    traits = _MAY_TRAP


class AndIOp(IntegerBinary, stock.AndIOp):
    name = "arith.andi"
    traits = _COMMUTATIVE


class OrIOp(IntegerBinary, stock.OrIOp):
    name = "arith.ori"
    traits = _COMMUTATIVE


class XOrIOp(IntegerBinary, stock.XOrIOp):
    name = "arith.xori"
    traits = _COMMUTATIVE


class MinSIOp(IntegerBinary, stock.MinSIOp):
    name = "arith.minsi"
    traits = _COMMUTATIVE


class MinUIOp(IntegerBinary, stock.MinUIOp):
    name = "arith.minui"
    traits = _COMMUTATIVE


class MaxSIOp(IntegerBinary, stock.MaxSIOp):
    name = "arith.maxsi"
    traits = _COMMUTATIVE


class MaxUIOp(IntegerBinary, stock.MaxUIOp):
    name = "arith.maxui"
    traits = _COMMUTATIVE


class ShLIOp(MayOverflow, stock.ShLIOp):
    name = "arith.shli"


class ShRUIOp(MayBeExact, stock.ShRUIOp):
    name = "arith.shrui"


class ShRSIOp(MayBeExact, stock.ShRSIOp):
    name = "arith.shrsi"


class AddUIExtendedOp(Elementwise, stock.AddUIExtendedOp):
    name = "arith.addui_extended"
    format = "$lhs, $rhs attr-dict : type($sum), type($overflow)"
    traits = _COMMUTATIVE

    lhs = fields.operand(INTEGER_LIKE, like="sum")
    rhs = fields.operand(INTEGER_LIKE, like="sum")
    sum = fields.result(INTEGER_LIKE)
    overflow = fields.result(BOOL_LIKE, like=fields.Like("lhs", mask_of, SAME_SHAPE_MASK))

    def __init__(self, lhs: ValueLike, rhs: ValueLike) -> None:
        super().__init__(lhs=lhs, rhs=rhs, sum=value_of(lhs).type)

    def result_names(self) -> dict[int, str]:
        return {0: "sum", 1: "overflow"}


class ExtendedProduct(Elementwise):
    format = "$lhs, $rhs attr-dict : type($lhs)"
    traits = _COMMUTATIVE

    lhs = fields.operand(INTEGER_LIKE)
    rhs = fields.operand(INTEGER_LIKE, like="lhs")
    low = fields.result(INTEGER_LIKE, like="lhs")
    high = fields.result(INTEGER_LIKE, like="lhs")

    def __init__(self, lhs: ValueLike, rhs: ValueLike) -> None:
        super().__init__(lhs=lhs, rhs=rhs)

    def result_names(self) -> dict[int, str]:
        return {0: "low", 1: "high"}


class MulSIExtendedOp(ExtendedProduct, stock.MulSIExtendedOp):
    name = "arith.mulsi_extended"


class MulUIExtendedOp(ExtendedProduct, stock.MulUIExtendedOp):
    name = "arith.mului_extended"
