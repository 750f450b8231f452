"""Sums as two signed terms, and the multiply-adds that are built from them."""

from typing import NamedTuple

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.llvm import FastMathAttr
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Operation, SSAValue

from vecdialect.codegen.multiply_add.policy import Form
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import math
from vecdialect.dialects.arith import AddfOp, NegfOp, SubfOp
from vecdialect.dialects.llvm.intrinsics import UNFUSED_MULTIPLY_ADD, CallIntrinsicOp
from vecdialect.ir.types import is_vector
from vecdialect.ops.contract import FMAOp
from vecdialect.rewriting import producer
from vecdialect.rules.arith.floating import is_negation

# Every sum along a long run of negations would otherwise walk all of it.
_MAX_NEGATIONS = 8


class Term(NamedTuple):
    value: SSAValue
    negative: bool = False

    def bare(self) -> "Term":
        """The same number, with the negations that produce it moved into the sign. That is exact."""
        value, negative = self
        for _ in range(_MAX_NEGATIONS):
            if (op := producer(value, (NegfOp, SubfOp))) is None or not is_negation(op):
                break
            value, negative = op.operands[-1], not negative
        return Term(value, negative)

    def built(self) -> ValueLike:
        bare = self.bare()
        return bare.value if not bare.negative else NegfOp(bare.value) if self.negative else self.value


def terms_of(sum: Operation) -> list[tuple[Term, Term]]:
    """Each term of a sum or difference, bare, along with the other. Nothing for any other op."""
    if not isinstance(sum, AddfOp | SubfOp) or is_negation(sum):
        return []
    left, right = Term(sum.lhs), Term(sum.rhs, isinstance(sum, SubfOp))
    return [(left.bare(), right), (right.bare(), left)]


def is_unfused(op: Operation) -> bool:
    return isinstance(op, CallIntrinsicOp) and op.intrin.data == UNFUSED_MULTIPLY_ADD and len(op.args) == 3


def _factors(x: SSAValue, y: SSAValue, negative: bool) -> tuple[ValueLike, ValueLike]:
    """Two values whose product is ±x*y, with as few new negations as can be."""
    left, right = Term(x).bare(), Term(y).bare()
    if negative ^ left.negative == right.negative:
        return left.value, right.value
    if right.negative:
        return left.value, y
    return x if left.negative else NegfOp(left.value), right.value


def multiply_add(
    form: Form, product: Operation, negative: bool, addend: ValueLike, flags: frozenset[FastMathFlag]
) -> Operation:
    """±x*y + addend, where x and y are the first two operands of `product`."""
    x, y = _factors(product.operands[0], product.operands[1], negative)
    type = product.results[0].type
    if form is Form.UNFUSED:
        return CallIntrinsicOp(UNFUSED_MULTIPLY_ADD, [x, y, addend], type, FastMathAttr(flags))
    return FMAOp(x, y, addend) if is_vector(type) else math.FmaOp(x, y, addend, FastMathFlagsAttr(flags))
