"""Binary ops with a special constant, or with one operand twice."""

from collections.abc import Callable
from typing import TypeAlias

from xdsl.ir import Operation

from vecdialect.dialects.arith import (
    AddfOp,
    AddiOp,
    AddUIExtendedOp,
    AndIOp,
    CeilDivSIOp,
    CeilDivUIOp,
    ConstantOp,
    DivSIOp,
    DivUIOp,
    FloorDivSIOp,
    MaximumfOp,
    MaxnumfOp,
    MaxSIOp,
    MaxUIOp,
    MinimumfOp,
    MinnumfOp,
    MinSIOp,
    MinUIOp,
    MulfOp,
    MuliOp,
    OrIOp,
    RemSIOp,
    RemUIOp,
    ShLIOp,
    ShRSIOp,
    ShRUIOp,
    SubiOp,
    XOrIOp,
)
from vecdialect.dialects.arith.integer import ExtendedProduct
from vecdialect.rewriting import Rewritten, constant_of, rule
from vecdialect.rules.arith.splats import splat, splat_integer, width_of

Lattice: TypeAlias = AndIOp | OrIOp | MinSIOp | MaxSIOp | MinUIOp | MaxUIOp
FloatLattice: TypeAlias = MinimumfOp | MaximumfOp | MinnumfOp | MaxnumfOp
Extended: TypeAlias = AddUIExtendedOp | ExtendedProduct
Remainder: TypeAlias = RemUIOp | RemSIOp
Shift: TypeAlias = ShLIOp | ShRUIOp | ShRSIOp
Quotient: TypeAlias = DivUIOp | DivSIOp | CeilDivUIOp | CeilDivSIOp | FloorDivSIOp

# From the sign bit to the bits of the neutral and of the absorbing element.
_ENDS: dict[type[Operation], Callable[[int], tuple[int, int]]] = {
    AndIOp: lambda sign: (2 * sign - 1, 0),
    OrIOp: lambda sign: (0, 2 * sign - 1),
    MinUIOp: lambda sign: (2 * sign - 1, 0),
    MaxUIOp: lambda sign: (0, 2 * sign - 1),
    MinSIOp: lambda sign: (sign - 1, sign),
    MaxSIOp: lambda sign: (sign, sign - 1),
    MuliOp: lambda _: (1, 0),
}


@rule
def constant_to_the_right(
    op: AddiOp | MuliOp | XOrIOp | AddfOp | MulfOp | Lattice | FloatLattice | Extended,
    lhs: ConstantOp,
) -> Rewritten:
    """c ∘ x = x ∘ c, for an op that commutes"""
    return op.applied_to([op.rhs, op.lhs]) if constant_of(op.rhs) is None else None


@rule
def zero_changes_nothing(op: AddiOp | SubiOp | XOrIOp | Shift, rhs: ConstantOp) -> Rewritten:
    """x + 0 = x - 0 = x ^ 0 = x << 0 = x >> 0 = x"""
    return op.lhs if splat_integer(op.rhs) == 0 else None


@rule
def neutral_or_absorbing(op: MuliOp | Lattice, rhs: ConstantOp) -> Rewritten:
    """x * 1 = x and x * 0 = 0; likewise and, or, min and max at the two ends of their range"""
    bits = splat_integer(op.rhs, signed=False)
    neutral, absorbing = _ENDS[type(op)](1 << width_of(op.rhs) >> 1)
    return op.lhs if bits == neutral else op.rhs if bits == absorbing else None


@rule
def divide_by_one(op: Quotient, rhs: ConstantOp) -> Rewritten:
    """x / 1 = x, however it rounds"""
    return op.lhs if splat_integer(op.rhs, signed=False) == 1 else None


@rule
def remainder_by_one(op: Remainder, rhs: ConstantOp) -> Rewritten:
    """x % 1 = 0"""
    return splat(0, op.result.type) if splat_integer(op.rhs, signed=False) == 1 else None


@rule
def idempotent(op: Lattice | FloatLattice) -> Rewritten:
    """x & x = x | x = min(x, x) = max(x, x) = x"""
    return op.lhs if op.lhs is op.rhs else None


@rule
def cancels_itself(op: SubiOp | XOrIOp | Remainder | ShRUIOp | ShRSIOp | Quotient) -> Rewritten:
    """x - x = x ^ x = x % x = x >> x = 0 and x / x = 1"""
    # A constant is left to constant folding, which keeps 0 / 0 for the checker and the interpreter to report.
    if op.lhs is not op.rhs or splat_integer(op.lhs) is not None:
        return None
    return splat(isinstance(op, Quotient), op.result.type)


@rule
def nothing_to_shift_or_divide(op: Shift | Quotient | Remainder, lhs: ConstantOp) -> Rewritten:
    """0 << x = 0 >> x = 0 / x = 0 % x = 0 and shrsi(-1, x) = -1"""
    number = splat_integer(op.lhs)
    stays = number == 0 or (number == -1 and isinstance(op, ShRSIOp))
    return op.lhs if stays and constant_of(op.rhs) is None else None
