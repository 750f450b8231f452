"""Comparisons, and the choice that they feed."""

from xdsl.dialects import arith as stock
from xdsl.dialects.builtin import i1, i64
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import is_bool
from vecdialect.definition.elementwise import (
    BOOL_LIKE,
    FASTMATH_SYNTAX,
    FLOAT_LIKE,
    INTEGER_LIKE,
    SAME_SHAPE_MASK,
    Elementwise,
    FloatArithmetic,
)
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import keyword_enum
from vecdialect.definition.state import State
from vecdialect.definition.traits import moves
from vecdialect.ir.constants import int_attr
from vecdialect.ir.types import mask_of
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

INTEGER_PREDICATES = tuple(stock.CMPI_COMPARISON_OPERATIONS)
FLOAT_PREDICATES = tuple(stock.CMPF_COMPARISON_OPERATIONS)

_LIKE_LHS = fields.Like("lhs", message="requires all operands to have the same type")
_MASK_OF_LHS = fields.Like("lhs", mask_of, SAME_SHAPE_MASK)


def _cases(count: int) -> str:
    return f"allowed 64-bit signless integer cases: {', '.join(map(str, range(count)))}"


class CmpiOp(Elementwise, stock.CmpiOp):
    name = "arith.cmpi"
    format = "$predicate, $lhs, $rhs attr-dict : type($lhs)"

    predicate = fields.prop(keyword_enum(_cases(len(INTEGER_PREDICATES)), INTEGER_PREDICATES))
    lhs = fields.operand(INTEGER_LIKE)
    rhs = fields.operand(INTEGER_LIKE, like=_LIKE_LHS)
    result = fields.result(BOOL_LIKE, like=_MASK_OF_LHS)

    def __init__(self, lhs: ValueLike, rhs: ValueLike, relation: str) -> None:
        super().__init__(lhs=lhs, rhs=rhs, predicate=int_attr(INTEGER_PREDICATES.index(relation), i64))

    @property
    def relation(self) -> str:
        """The predicate as it is written, such as `slt`."""
        return INTEGER_PREDICATES[self.predicate.value.data]


class CmpfOp(FloatArithmetic, stock.CmpfOp):
    name = "arith.cmpf"
    format = f"$predicate, $lhs, $rhs{FASTMATH_SYNTAX} attr-dict : type($lhs)"
    traits = traits_def(Pure())

    predicate = fields.prop(keyword_enum(_cases(len(FLOAT_PREDICATES)), FLOAT_PREDICATES))
    lhs = fields.operand(FLOAT_LIKE)
    rhs = fields.operand(FLOAT_LIKE, like=_LIKE_LHS)
    result = fields.result(BOOL_LIKE, like=_MASK_OF_LHS)

    def __init__(
        self, lhs: ValueLike, rhs: ValueLike, relation: str, fastmath: stock.FastMathFlagsAttr | None = None
    ) -> None:
        predicate = int_attr(FLOAT_PREDICATES.index(relation), i64)
        super().__init__(lhs=lhs, rhs=rhs, predicate=predicate, fastmath=fastmath)

    @property
    def relation(self) -> str:
        """The predicate as it is written, such as `olt`."""
        return FLOAT_PREDICATES[self.predicate.value.data]


class SelectOp(Elementwise, stock.SelectOp):
    """`lhs` where `cond` holds and `rhs` elsewhere."""

    name = "arith.select"
    format = "$cond, $lhs, $rhs attr-dict : custom<types>"
    traits = traits_def(Pure(), moves("lhs", "rhs"))

    _SAME = fields.Like(
        "result", message="failed to verify that all of {true_value, false_value, result} have same type"
    )
    cond = fields.operand(BOOL_LIKE)
    lhs = fields.operand(like=_SAME)
    rhs = fields.operand(like=_SAME)
    result = fields.result()

    def __init__(self, cond: ValueLike, lhs: ValueLike, rhs: ValueLike) -> None:
        super().__init__(cond=cond, lhs=lhs, rhs=rhs, result=value_of(lhs).type)

    @staticmethod
    def read_types(reader: Reader, state: State) -> None:
        first = reader.type()
        condition, chosen = (first, reader.type()) if reader.accept(",") else (i1, first)
        state.types |= {"cond": (condition,), "result": (chosen,)}

    def write_types(self, printer: Printer) -> str:
        return printer.types_of((self.result,) if is_bool(self.cond.type) else (self.cond, self.result))

    def check(self) -> None:
        given, wanted = self.cond.type, mask_of(self.result.type)
        if is_bool(given) or given == wanted:
            return
        if is_bool(wanted):
            raise self.error(f"expected condition to be a signless i1, but got '{printed(given)}'")
        raise self.error(
            "expected condition type to have the same shape as the result type, "
            f"expected '{printed(wanted)}', but got '{printed(given)}'"
        )
