"""Conversion casts that cancel."""

from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.rewriting import Rewritten, producer, rule


@rule
def conversion_undone(op: UnrealizedConversionCastOp) -> Rewritten:
    """cast(xs) = cast(cast(xs)) = xs, if the types come back"""
    if list(op.operand_types) == list(op.result_types):
        return list(op.inputs)
    inner = producer(op.inputs[0], UnrealizedConversionCastOp) if op.inputs else None
    if inner is None or list(inner.outputs) != list(op.inputs):
        return None
    return list(inner.inputs) if list(inner.operand_types) == list(op.result_types) else None
