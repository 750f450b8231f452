"""Casts that say nothing, and ops that need not see a cast."""

from functools import partial

from vecdialect.definition.shaped import shapes_may_be_equal
from vecdialect.dialects.memref import (
    AtomicRMWOp,
    CastOp,
    CopyOp,
    DeallocOp,
    LoadOp,
    MemorySpaceCastOp,
    PrefetchOp,
    StoreOp,
)
from vecdialect.ir.types import is_memref
from vecdialect.rewriting import Rewritten, producer, rule
from vecdialect.rules.shaped import cast_if_needed, with_operand

seen_as = partial(cast_if_needed, CastOp)


@rule
def identity_memref_cast(op: CastOp | MemorySpaceCastOp) -> Rewritten:
    """cast(m) = m, if the types are equal"""
    return op.source if op.source.type == op.dest.type else None


@rule
def memref_cast_of_cast(op: CastOp | MemorySpaceCastOp, source: CastOp | MemorySpaceCastOp) -> Rewritten:
    """cast(cast(m)) = cast(m), if one cast of that kind can go all the way"""
    if type(op) is not type(source):
        return None
    if source.source.type == op.dest.type:
        return source.source
    return type(op)(source.source, op.dest.type) if op.converts(source.source.type, op.dest.type) else None


@rule
def element_access_of_cast(
    op: LoadOp | StoreOp | AtomicRMWOp | PrefetchOp | DeallocOp, memref: CastOp
) -> Rewritten:
    """load(cast(m)) = load(m), and so for store, atomic_rmw, prefetch and dealloc, if m is ranked"""
    return with_operand(op, op.memref, memref.source) if is_memref(memref.source.type) else None


@rule
def copy_of_cast(op: CopyOp) -> Rewritten:
    """copy(cast(a), b) = copy(a, cast(b)) = copy(a, b), if both are ranked"""
    for side, other in ((op.source, op.destination), (op.destination, op.source)):
        cast = producer(side, CastOp)
        if cast and is_memref(cast.source.type) and shapes_may_be_equal(cast.source.type, other.type):
            return with_operand(op, side, cast.source)
    return None
