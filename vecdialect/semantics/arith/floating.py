"""Float arithmetic, as IEEE 754 defines it."""

import numpy as np
from xdsl.dialects.vector import CombiningKindFlag as Kind

from vecdialect.dialects.arith import floating as ops
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.combining import combine, pairwise
from vecdialect.semantics.core.rounding import with_default_nans
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import lanewise


@lanewise
def negf(op: ops.NegfOp, operand: Array) -> Array:
    return -operand


@lanewise
def addf(op: ops.AddfOp, lhs: Array, rhs: Array) -> Array:
    return lhs + rhs


@lanewise
def subf(op: ops.SubfOp, lhs: Array, rhs: Array) -> Array:
    return lhs - rhs


@lanewise
def mulf(op: ops.MulfOp, lhs: Array, rhs: Array) -> Array:
    return lhs * rhs


@lanewise
def divf(op: ops.DivfOp, lhs: Array, rhs: Array) -> Array:
    return with_default_nans(lhs / rhs, lhs, rhs)


@lanewise
def remf(op: ops.RemfOp, lhs: Array, rhs: Array) -> Array:
    return with_default_nans(np.fmod(lhs, rhs), lhs, rhs)


@lanewise
def extreme(
    op: ops.MinimumfOp | ops.MaximumfOp | ops.MinnumfOp | ops.MaxnumfOp, lhs: Array, rhs: Array
) -> Array:
    """Each of these ops is named after its combining kind."""
    return combine(Kind(op.name.removeprefix("arith.")), element_of(op.result.type), pairwise, lhs, rhs)
