"""Sums and products that also give what overflows."""

from vecdialect.dialects.arith import (
    AddiOp,
    AddUIExtendedOp,
    CmpiOp,
    ConstantOp,
    ExtSIOp,
    MuliOp,
    MulSIExtendedOp,
    MulUIExtendedOp,
)
from vecdialect.dialects.arith.integer import ExtendedProduct
from vecdialect.ir.types import element_of, is_index
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.rewriting.numbers import number
from vecdialect.rules.arith.splats import splat, splat_integer


@rule
def nothing_overflows(op: AddUIExtendedOp | MulUIExtendedOp, rhs: ConstantOp) -> Rewritten:
    """addui_extended(x, 0) = (x, false) and mului_extended(x, 1) = (x, 0)"""
    neutral = splat_integer(op.rhs, signed=False) == int(isinstance(op, MulUIExtendedOp))
    zero = splat(0, op.results[1].type) if neutral else None
    return None if zero is None else [op.lhs, zero]


@rule
def extended_product_with_zero(op: ExtendedProduct, rhs: ConstantOp) -> Rewritten:
    """mul_extended(x, 0) = (0, 0)"""
    return [op.rhs, op.rhs] if splat_integer(op.rhs) == 0 else None


@rule(local=False)
def overflow_is_unused(op: AddUIExtendedOp | ExtendedProduct) -> Rewritten:
    """An extended sum or product whose second result is unused is a plain one."""
    if op.results[1].first_use is not None:
        return None

    def narrow(rewriter: Rewriter) -> None:
        plain = (AddiOp if isinstance(op, AddUIExtendedOp) else MuliOp)(op.lhs, op.rhs)
        rewriter.replace_uses(op.results[0], rewriter.insert(plain, op).result)
        rewriter.erase(op)

    return narrow


@rule
def signed_product_with_one(op: MulSIExtendedOp, rhs: ConstantOp) -> Rewritten:
    """mulsi_extended(x, 1) = (x, extsi(x < 0)). In `i1` there is no 1: `true` is -1."""
    if splat_integer(op.rhs) != 1 or is_index(element_of(op.rhs.type)):
        return None
    return [op.lhs, ExtSIOp(CmpiOp(op.lhs, number(0, op.rhs.type), "slt"), op.high.type)]
