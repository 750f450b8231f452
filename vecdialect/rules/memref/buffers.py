"""Allocations and copies."""

from vecdialect.definition.mixed import join_mixed, split_mixed
from vecdialect.dialects.memref import CastOp, CopyOp, DeallocOp, StoreOp, ViewOp
from vecdialect.dialects.memref.allocation import Allocation
from vecdialect.dialects.memref.types import memref_like
from vecdialect.ir.constants import bits_of
from vecdialect.ir.internals import users_of
from vecdialect.ir.types import shape_of
from vecdialect.rewriting import ERASE, Rewriter, Rewritten, rule
from vecdialect.rules.shaped import folded, with_attributes_of


@rule(local=False)
def unread_allocation(op: Allocation) -> Rewritten:
    """A buffer that is only stored to and freed is not needed"""
    for use in op.memref.uses:
        user = use.operation
        if not isinstance(user, StoreOp | DeallocOp) or (
            isinstance(user, StoreOp) and user.value is op.memref
        ):
            return None

    def edit(rewriter: Rewriter) -> None:
        for user in (*users_of(op.memref), op):
            rewriter.erase(user)

    return edit


@rule(needs_constant=True)
def allocation_of_constant_sizes(op: Allocation) -> Rewritten:
    """alloc(4) : memref<?> = cast(alloc() : memref<4>)"""
    old = op.memref.type
    shape, sizes = split_mixed(folded(join_mixed(shape_of(old), op.dynamic_sizes), 0))
    if len(sizes) == len(op.dynamic_sizes):
        return None
    new = memref_like(old, shape, old.layout)
    alignment = None if op.alignment is None else bits_of(op.alignment)
    return CastOp(with_attributes_of(op, type(op)(new, sizes, op.symbol_operands, alignment)), old)


@rule
def view_of_constant_sizes(op: ViewOp) -> Rewritten:
    """view(bytes, 4) : memref<?> = cast(view(bytes) : memref<4>)"""
    old = op.result.type
    shape, sizes = split_mixed(folded(join_mixed(shape_of(old), op.sizes), 0))
    if len(sizes) == len(op.sizes):
        return None
    return CastOp(
        with_attributes_of(op, ViewOp(op.source, op.byte_shift, sizes, memref_like(old, shape))), old
    )


@rule
def needless_copy(op: CopyOp) -> Rewritten:
    """copy(m, m) does nothing, nor does a copy of no elements"""
    is_empty = 0 in shape_of(op.source.type) + shape_of(op.destination.type)
    return ERASE if is_empty or op.source is op.destination else None
