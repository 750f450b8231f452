"""Comparisons whose answer is known, or can be had more simply."""

import math
import operator

from vecdialect.dialects.arith import (
    CmpfOp,
    CmpiOp,
    ConstantOp,
    ExtSIOp,
    ExtUIOp,
    SIToFPOp,
    UIToFPOp,
    XOrIOp,
)
from vecdialect.ir.floats import FloatFormat, Specials, format_of
from vecdialect.ir.types import element_of
from vecdialect.rewriting import Rewritten, constant_of, producer, rule
from vecdialect.rules.arith.casts import converted_integers, converts_exactly
from vecdialect.rules.arith.splats import splat, splat_float, splat_integer

# A predicate ends in its order: `slt`, `ult` and `olt` are all `lt`.
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}


def _changed(relation: str, orders: dict[str, str]) -> str:
    return relation[:-2] + orders[relation[-2:]]


@rule
def compare_with_itself(op: CmpiOp) -> Rewritten:
    """x == x, x <= x and x >= x hold; the other comparisons do not"""
    return splat(op.relation[-2:] in ("eq", "le", "ge"), op.result.type) if op.lhs is op.rhs else None


@rule
def compared_constant_to_the_right(op: CmpiOp, lhs: ConstantOp) -> Rewritten:
    """c < x = x > c"""
    return CmpiOp(op.rhs, op.lhs, _changed(op.relation, _MIRRORED)) if constant_of(op.rhs) is None else None


@rule
def compare_truth_value(op: CmpiOp, rhs: ConstantOp) -> Rewritten:
    """(b != false) = (b == true) = (ext(b) != 0) = b"""
    test = (op.relation, splat_integer(op.rhs))
    extension = producer(op.lhs, (ExtSIOp, ExtUIOp)) if test == ("ne", 0) else None
    value = op.lhs if extension is None else extension.input
    return value if test in (("ne", 0), ("eq", -1)) and value.type == op.result.type else None


@rule
def compare_extensions(op: CmpiOp, lhs: ExtSIOp | ExtUIOp, rhs: ExtSIOp | ExtUIOp) -> Rewritten:
    """(ext(x) == ext(y)) = (x == y); likewise !="""
    alike = type(lhs) is type(rhs) and lhs.input.type == rhs.input.type
    return CmpiOp(lhs.input, rhs.input, op.relation) if alike and op.relation in ("eq", "ne") else None


@rule
def negate_comparison(op: XOrIOp, lhs: CmpiOp, rhs: ConstantOp) -> Rewritten:
    """not(x < y) = x >= y, for integers"""
    return CmpiOp(lhs.lhs, lhs.rhs, _changed(lhs.relation, _NEGATED)) if splat_integer(op.rhs) == -1 else None


@rule
def compare_with_nan(op: CmpfOp) -> Rewritten:
    """Against NaN, every unordered comparison holds and no ordered one."""
    if any(math.isnan(splat_float(operand) or 0) for operand in (op.lhs, op.rhs)):
        return splat(op.relation == "true" or op.relation.startswith("u"), op.result.type)
    return None


def _rounded(number: int, format: FloatFormat) -> float:
    """`number` after a conversion, as an exact integer or an infinity."""
    bits = format.from_ratio(number < 0, abs(number))
    if not format.is_finite(bits):
        return format.to_float(bits)
    negative, significand, exponent = format.parts(bits)
    return (-1 if negative else 1) * (significand << max(exponent, 0) >> max(-exponent, 0))


@rule
def compare_converted_integer(op: CmpfOp, lhs: SIToFPOp | UIToFPOp, rhs: ConstantOp) -> Rewritten:
    """itofp(x) < c is a constant or a comparison of integers, unless rounding could decide it"""
    bound, format, numbers = splat_float(op.rhs), format_of(element_of(op.rhs.type)), converted_integers(lhs)
    if bound is None or math.isnan(bound) or format.specials is not Specials.IEEE:
        return None
    if op.relation in ("ord", "true", "uno", "false"):
        return splat(op.relation in ("ord", "true"), op.result.type)
    order, low, high = op.relation[-2:], _rounded(numbers[0], format), _rounded(numbers[-1], format)
    if not low <= bound <= high:
        return splat(getattr(operator, order)(low, bound), op.result.type)
    if abs(bound) >= 1 << format.precision and not converts_exactly(lhs):
        return None
    whole = math.trunc(bound)
    if whole != bound:
        if order in ("eq", "ne"):
            return splat(order == "ne", op.result.type)
        below = order in ("lt", "le")
        order = ("le" if below else "gt") if bound > 0 else ("lt" if below else "ge")
    sign = "" if order in ("eq", "ne") else "s" if isinstance(lhs, SIToFPOp) else "u"
    constant = splat(whole, lhs.input.type)
    return None if constant is None else CmpiOp(lhs.input, ConstantOp(constant), sign + order)
