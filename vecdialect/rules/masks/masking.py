"""`vector.mask` where it masks nothing."""

from vecdialect.dialects.arith import SelectOp
from vecdialect.ir.types import dims_of, is_vector
from vecdialect.ops.masks import MaskOp
from vecdialect.rewriting.guard import active_guard
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.masks.known import uniform


@rule
def mask_all_true(op: MaskOp) -> Rewritten:
    """vector.mask(true) { op } = op"""
    masked = op.masked
    if masked is None or not uniform(op.mask) or not active_guard.get().admits(masked):
        return None
    return masked.clone()


@rule
def mask_of_nothing(op: MaskOp) -> Rewritten:
    """vector.mask(m) { yield x } = x, and vector.mask(m, passthru) { yield x } = select(m, x, passthru)"""
    if op.masked is not None:
        return None
    if op.passthru is None:
        return list(op.yielded)
    type = op.passthru.type
    if not is_vector(type) or dims_of(type) != dims_of(op.mask.type):
        return None
    return SelectOp(op.mask, op.yielded[0], op.passthru)
