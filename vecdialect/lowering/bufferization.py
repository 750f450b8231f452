"""Deallocation. The other ops are copies, which the backend emits."""

from functools import reduce
from typing import cast

from xdsl.dialects.builtin import i1
from xdsl.ir import SSAValue

from vecdialect.dialects import arith, bufferization, memref
from vecdialect.rewriting.builder import Builder, Condition
from vecdialect.rewriting.rule import Rewritten, rule


@rule
def dealloc_to_branches(op: bufferization.DeallocOp) -> Rewritten:
    """dealloc(m if c, retain r) = if c, and m is neither an r nor freed already: memref.dealloc(m)"""
    b = Builder(op)
    owned, retained = (
        [b.placed(memref.ExtractAlignedPointerAsIndexOp(each)) for each in group]
        for group in (op.memrefs, op.retained)
    )
    false, true = b.constant(0, i1), b.constant(1, i1)

    def is_owned(address: SSAValue, count: int) -> Condition:
        """By one of the first `count` operands."""
        pairs = zip(owned[:count], op.conditions)
        return reduce(b.either, [b.both(holds, b.equal(address, other)) for other, holds in pairs], false)

    for number, (buffer, address) in enumerate(zip(op.memrefs, owned)):
        stays = reduce(b.either, [b.equal(address, other) for other in retained], is_owned(address, number))
        for _ in b.when(b.both(op.conditions[number], b.pure(arith.XOrIOp, stays, true))):
            b.emit(memref.DeallocOp(buffer))
    return b.replacement(*[cast(SSAValue, is_owned(address, len(owned))) for address in retained])


@rule
def dealloc_tensor_to_nothing(op: bufferization.DeallocTensorOp) -> Rewritten:
    """dealloc_tensor(t) = nothing, since a tensor is freed after its last use"""
    return Builder(op).replacement()
