"""Decides where LLVM's optimiser is worth its time, which is twice that of the rest of a compilation.

Vector code says what it wants, and tiled products are tuned as they are. Loops over single elements gain
several times from inlining, hoisting and vectorization.
"""

from xdsl.ir import Operation

from vecdialect.dialects.func import FuncOp
from vecdialect.ir.internals import successors_of, walk

_PRODUCTS = ("matmul", "matvec", "vecmat", "linalg.dot", "llvm.intr.matrix.")
_LOOPS = {"scf.for", "scf.while", "scf.parallel", "scf.forall", "affine.for", "affine.parallel"}
_SCALAR_WORK = {"memref.store", "affine.store", "memref.load", "affine.load", "tensor.insert", "func.call"}


def has_products(function: FuncOp) -> bool:
    return any(mark in name for name in {op.name for op in walk(function)} for mark in _PRODUCTS)


def has_scalar_loops(function: FuncOp) -> bool:
    ops: list[Operation] = list(walk(function))
    names = {op.name for op in ops}
    loops = not names.isdisjoint(_LOOPS) or any(map(successors_of, ops))
    return (loops and not names.isdisjoint(_SCALAR_WORK)) or any(name.startswith("linalg.") for name in names)
