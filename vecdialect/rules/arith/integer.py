"""Integer sums and products. They wrap, so the laws of a ring hold; a flag stays only if it stays true."""

from collections.abc import Callable, Iterator

from xdsl.dialects.arith import IntegerOverflowAttr, IntegerOverflowFlag
from xdsl.ir import SSAValue

from vecdialect.definition.elementwise import IntegerBinary
from vecdialect.dialects.arith import AddiOp, ConstantOp, DivSIOp, DivUIOp, MuliOp, SubiOp
from vecdialect.dialects.arith.flags import NO_OVERFLOW, common_overflow
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rewriting.numbers import number
from vecdialect.rules.arith.splats import integers, splat, splat_integer, width_of

NSW, NUW = IntegerOverflowFlag.NSW, IntegerOverflowFlag.NUW


def either_order(lhs: SSAValue, rhs: SSAValue) -> Iterator[tuple[SSAValue, SSAValue]]:
    yield lhs, rhs
    yield rhs, lhs


def other_operand(op: IntegerBinary, known: SSAValue) -> SSAValue | None:
    return op.lhs if op.rhs is known else op.rhs if op.lhs is known else None


def _merged(
    outer: AddiOp | SubiOp | MuliOp, inner: AddiOp | SubiOp | MuliOp, constant: Callable[[bool], int]
) -> IntegerOverflowAttr:
    """The flags of one op that does the work of two, with `constant(signed)` as its constant.

    If neither of the two wraps, their result is exact, and so is the new op's unless that constant wraps.
    """
    shared, width = common_overflow(outer, inner).data, width_of(outer.result)
    kept = [flag for flag in shared if constant(flag is NSW) in integers(width, signed=flag is NSW)]
    return IntegerOverflowAttr(kept) if kept else NO_OVERFLOW


def _linear(op: AddiOp | SubiOp, signed: bool) -> tuple[int, SSAValue, int] | None:
    """`s`, `x` and `c` such that `op` is `s * x + c`."""
    sign = 1 if isinstance(op, AddiOp) else -1
    if (term := splat_integer(op.rhs, signed=signed)) is not None:
        return 1, op.lhs, sign * term
    if (term := splat_integer(op.lhs, signed=signed)) is not None:
        return sign, op.rhs, term
    return None


@rule
def add_what_was_subtracted(op: AddiOp) -> Rewritten:
    """(x - y) + y = y + (x - y) = x"""
    for first, second in either_order(op.lhs, op.rhs):
        if (difference := producer(first, SubiOp)) is not None and difference.rhs is second:
            return difference.lhs
    return None


@rule
def subtract_what_was_added(op: SubiOp, lhs: AddiOp) -> Rewritten:
    """(x + y) - y = (y + x) - y = x"""
    return other_operand(lhs, op.rhs)


@rule
def subtract_own_difference(op: SubiOp, rhs: SubiOp) -> Rewritten:
    """x - (x - y) = y"""
    return rhs.rhs if rhs.lhs is op.lhs else None


@rule
def merge_offsets(op: AddiOp | SubiOp) -> Rewritten:
    """±(±x + c) + d = ±x + (d ± c), for sums and differences with a constant on either side"""
    outer = _linear(op, True)
    source = None if outer is None else producer(outer[1], (AddiOp, SubiOp))
    inner = None if source is None else _linear(source, True)
    if outer is None or source is None or inner is None:
        return None
    negated, x = outer[0] != inner[0], inner[1]
    subtracts = outer[0] == inner[0] == 1 and isinstance(op, SubiOp) and isinstance(source, SubiOp)

    def constant(signed: bool) -> int:
        (sign, _, last), (_, _, first) = _linear(op, signed) or outer, _linear(source, signed) or inner
        return (sign * first + last) * (-1 if subtracts else 1)

    offset, flags = number(constant(True), x.type), _merged(op, source, constant)
    return SubiOp(offset, x, flags) if negated else (SubiOp if subtracts else AddiOp)(x, offset, flags)


@rule
def difference_less_its_minuend(op: SubiOp, lhs: SubiOp) -> Rewritten:
    """(x - y) - x = 0 - y"""
    zero = splat(0, op.result.type) if lhs.lhs is op.rhs else None
    return None if zero is None else SubiOp(ConstantOp(zero), lhs.rhs, common_overflow(op, lhs))


@rule
def add_negated(op: AddiOp) -> Rewritten:
    """x + y * -1 = y * -1 + x = x - y"""
    for x, negated in either_order(op.lhs, op.rhs):
        if (product := producer(negated, MuliOp)) is not None and splat_integer(product.rhs) == -1:
            return SubiOp(x, product.lhs)
    return None


@rule
def merge_factors(op: MuliOp, lhs: MuliOp, rhs: ConstantOp) -> Rewritten:
    """(x * c) * d = x * (c * d)"""
    if splat_integer(lhs.rhs) is None or splat_integer(op.rhs) is None:
        return None

    def constant(signed: bool) -> int:
        return (splat_integer(lhs.rhs, signed=signed) or 0) * (splat_integer(op.rhs, signed=signed) or 0)

    return MuliOp(lhs.lhs, number(constant(True), op.rhs.type), _merged(op, lhs, constant))


@rule
def divide_what_was_multiplied(op: DivUIOp | DivSIOp, lhs: MuliOp) -> Rewritten:
    """(x * y) / y = x, if the product does not wrap"""
    exact = (NSW if isinstance(op, DivSIOp) else NUW) in lhs.overflow_flags.data
    return other_operand(lhs, op.rhs) if exact else None
