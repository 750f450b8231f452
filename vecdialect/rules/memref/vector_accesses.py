"""Vector loads, stores and transfers through a `memref.cast`."""

from vecdialect.dialects.memref import CastOp
from vecdialect.ir.types import is_memref
from vecdialect.ops.memory import (
    LoadOp,
    MaskedLoadOp,
    MaskedStoreOp,
    StoreOp,
    has_adjacent_elements,
    runs_backwards,
)
from vecdialect.ops.transfer import TransferReadOp, TransferWriteOp
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.shaped import with_operand


@rule
def access_of_cast(op: LoadOp | StoreOp | MaskedLoadOp | MaskedStoreOp, base: CastOp) -> Rewritten:
    """load(memref.cast(m)) = load(m), and so for stores, unless only the cast promises a unit stride"""
    uncast = base.source.type
    if not is_memref(uncast) or runs_backwards(uncast):
        return None
    if has_adjacent_elements(op.base.type) and not has_adjacent_elements(uncast):
        return None
    return with_operand(op, op.base, base.source)


@rule(under_mask=True)
def transfer_of_memref_cast(op: TransferReadOp | TransferWriteOp, source: CastOp) -> Rewritten:
    """transfer(memref.cast(m)) = transfer(m)"""
    return op.revised(source=source.source) if is_memref(source.source.type) else None
