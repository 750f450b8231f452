"""And, or and exclusive or."""

from vecdialect.dialects.arith import AndIOp, ConstantOp, ExtSIOp, ExtUIOp, OrIOp, XOrIOp
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.numbers import number
from vecdialect.rules.arith.integer import either_order, other_operand
from vecdialect.rules.arith.splats import complemented, splat, splat_integer

_ON_BITS = {AndIOp: int.__and__, OrIOp: int.__or__, XOrIOp: int.__xor__}


@rule
def meets_its_complement(op: AndIOp | OrIOp) -> Rewritten:
    """x & ~x = 0 and x | ~x = -1"""
    if complemented(op.lhs) is op.rhs or complemented(op.rhs) is op.lhs:
        return splat(0 if isinstance(op, AndIOp) else -1, op.result.type)
    return None


@rule
def and_or_twice(op: AndIOp | OrIOp) -> Rewritten:
    """(x & y) & y = x & y and (x | y) | y = x | y, in any order"""
    for first, second in either_order(op.lhs, op.rhs):
        if (inner := producer(first, type(op))) is not None and other_operand(inner, second) is not None:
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
def merge_bit_patterns(
    op: AndIOp | OrIOp | XOrIOp, lhs: AndIOp | OrIOp | XOrIOp, rhs: ConstantOp
) -> Rewritten:
    """(x ∘ c) ∘ d = x ∘ (c ∘ d)"""
    first, second = splat_integer(lhs.rhs), splat_integer(op.rhs)
    if type(op) is not type(lhs) or first is None or second is None:
        return None
    return type(op)(lhs.lhs, number(_ON_BITS[type(op)](first, second), op.rhs.type))


@rule
def bitwise_of_extensions(
    op: AndIOp | OrIOp | XOrIOp, lhs: ExtSIOp | ExtUIOp, rhs: ExtSIOp | ExtUIOp
) -> Rewritten:
    """ext(x) ∘ ext(y) = ext(x ∘ y)"""
    if type(lhs) is not type(rhs) or lhs.input.type != rhs.input.type:
        return None
    return type(lhs)(type(op)(lhs.input, rhs.input), op.result.type)
