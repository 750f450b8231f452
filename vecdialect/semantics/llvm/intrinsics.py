"""The multiply-add and matrix intrinsics. A matrix is flat and in column-major order."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.vector import CombiningKindFlag as Kind

from vecdialect.dialects import llvm as ops
from vecdialect.dialects.llvm.matrix import MatrixAccess
from vecdialect.ir.types import element_of, is_float
from vecdialect.semantics.core.buffers import MemRef, Pointer
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.operands import Subscript
from vecdialect.semantics.core.rounding import fused_multiply_add
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import lanewise, semantics
from vecdialect.semantics.core.values import Lanes, poison_where
from vecdialect.semantics.vector.contract import contraction


@lanewise
def fma(op: ops.FMAOp | ops.FMulAddOp, a: Array, b: Array, c: Array) -> Array:
    """`fmuladd` may round once or twice; here it is once."""
    return fused_multiply_add(a, b, c, element_of(op.res.type))


def _flushed(x: Array) -> Array:
    return np.where(np.abs(x) < np.finfo(x.dtype).smallest_normal, np.copysign(np.zeros_like(x), x), x)


@semantics
def call_intrinsic(op: ops.CallIntrinsicOp, args: Sequence[Lanes]) -> Lanes:
    """`fmad.ftz` rounds twice, and takes each subnormal number on the way to be zero."""
    name, types = op.intrin.data, {*op.operand_types, *op.result_types}
    if len(args) == 3 and len(op.results) == len(types) == 1 and is_float(element := element_of(types.pop())):
        (a, b, c), poisons = (lanes.data for lanes in args), [lanes.poison for lanes in args]
        if name.startswith("llvm.amdgcn.fmad.ftz") and element.name in ("f16", "f32", "f64"):
            return poison_where(_flushed(_flushed(_flushed(a) * _flushed(b)) + _flushed(c)), *poisons)
        if name.split(".")[:2] in (["llvm", "fma"], ["llvm", "fmuladd"]):
            return poison_where(fused_multiply_add(a, b, c, element), *poisons)
    raise Unsupported(f"the intrinsic {name!r} has no semantics")


def _columns(matrix: Lanes, rows: int) -> Lanes:
    return matrix.moved(lambda array: array.reshape(-1, rows))


@semantics
def matrix_multiply(op: ops.MatrixMultiplyOp, lhs: Lanes, rhs: Lanes) -> Lanes:
    rows, depth, _ = op.sizes
    m, n, k = range(3)
    operands = _columns(lhs, rows), _columns(rhs, depth)
    return contraction(Kind.ADD, element_of(op.res.type), *operands, [(k, m), (n, k), (n, m)]).moved(np.ravel)


@semantics
def matrix_transpose(op: ops.MatrixTransposeOp, matrix: Lanes) -> Lanes:
    return _columns(matrix, op.shape[0]).moved(lambda array: array.T.ravel())


def _in_memory(op: MatrixAccess, data: Pointer, stride: int) -> MemRef:
    rows, columns = op.shape
    if stride < rows:
        raise UndefinedBehaviour(f"the stride {stride} is less than the {rows} rows")
    return data.as_memref(element_of((*op.results, *op.operands)[0].type), (columns, rows), (stride, 1))


@semantics
def matrix_load(op: ops.MatrixLoadOp, data: Pointer, stride: Subscript) -> Lanes:
    return _in_memory(op, data, stride).read().moved(np.ravel)


@semantics
def matrix_store(op: ops.MatrixStoreOp, matrix: Lanes, data: Pointer, stride: Subscript) -> None:
    _in_memory(op, data, stride).write((...,), _columns(matrix, op.shape[0]))
