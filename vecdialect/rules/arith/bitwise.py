"""And, or and exclusive or."""

from vecdialect.companions.arith import AndIOp, ExtSIOp, ExtUIOp, OrIOp, XOrIOp
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rules.arith.integer import either_order, other_operand
from vecdialect.rules.arith.splats import complemented, splat


@rule
def meets_its_complement(op: AndIOp | OrIOp) -> Rewritten:
    """x & ~x = 0 and x | ~x = -1"""
    if complemented(op.lhs) is op.rhs or complemented(op.rhs) is op.lhs:
        return splat(0 if isinstance(op, AndIOp) else -1, op.result.type)
    return None


@rule
def and_twice(op: AndIOp) -> Rewritten:
    """(x & y) & y = x & y, in any order"""
    for first, second in either_order(op.lhs, op.rhs):
        if (inner := producer(first, AndIOp)) is not None and other_operand(inner, second) is not None:
            return first
    return None


@rule
def xor_twice(op: XOrIOp) -> Rewritten:
    """(x ^ y) ^ y = x, in any order"""
    for first, second in either_order(op.lhs, op.rhs):
        if (inner := producer(first, XOrIOp)) is not None and (x := other_operand(inner, second)) is not None:
            return x
    return None


@rule
def bitwise_of_extensions(
    op: AndIOp | OrIOp | XOrIOp, lhs: ExtSIOp | ExtUIOp, rhs: ExtSIOp | ExtUIOp
) -> Rewritten:
    """ext(x) ∘ ext(y) = ext(x ∘ y)"""
    if type(lhs) is not type(rhs) or lhs.input.type != rhs.input.type:
        return None
    return type(lhs)(type(op)(lhs.input, rhs.input), op.result.type)
