"""Decides where LLVM's optimiser is worth its time, which is twice that of the rest of a compilation.

Vector code says what it wants, and tiled products are tuned as they are. Loops over single elements gain
several times from inlining, hoisting and vectorization.
"""

from vecdialect.definition.traits import ElementAccess, Loop, Tuned
from vecdialect.dialects.func import CallOp, FuncOp
from vecdialect.ir.internals import successors_of, walk
from vecdialect.ir.structure import structure_of, trait_of


def has_products(function: FuncOp) -> bool:
    """Once it is lowered. Products that stand beside plain loop nests get functions of their own."""
    kinds = set(map(type, walk(function)))
    if any(structure_of(kind).structured for kind in kinds):
        from vecdialect.lowering.outlining import has_plain_loop_nests  # which loads linalg

        if has_plain_loop_nests(function):
            return False
    return any(trait_of(kind, Tuned) for kind in kinds)


def has_scalar_loops(function: FuncOp) -> bool:
    ops = list(walk(function))
    kinds = set(map(type, ops))
    loops = any(trait_of(kind, Loop) for kind in kinds) or any(map(successors_of, ops))
    scalar_work = CallOp in kinds or any(trait_of(kind, ElementAccess) for kind in kinds)
    return (loops and scalar_work) or any(structure_of(kind).structured for kind in kinds)
