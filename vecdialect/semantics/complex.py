"""The complex arithmetic that linalg's products are made of."""

import numpy as np
from xdsl.dialects import complex as ops

from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import lanewise


@lanewise
def create(op: ops.CreateOp, real: Array, imaginary: Array) -> Array:
    parts = np.stack(np.broadcast_arrays(real, imaginary), axis=-1)
    return parts.view(f"c{2 * parts.itemsize}")[..., 0]


@lanewise
def re(op: ops.ReOp, operand: Array) -> Array:
    return np.real(operand)


@lanewise
def im(op: ops.ImOp, operand: Array) -> Array:
    return np.imag(operand)


@lanewise
def add(op: ops.AddOp, lhs: Array, rhs: Array) -> Array:
    return lhs + rhs


@lanewise
def sub(op: ops.SubOp, lhs: Array, rhs: Array) -> Array:
    return lhs - rhs


@lanewise
def mul(op: ops.MulOp, lhs: Array, rhs: Array) -> Array:
    return lhs * rhs
