"""Calls whose callee is known."""

from vecdialect.dialects.func import CallIndirectOp, CallOp, FunctionConstantOp
from vecdialect.rewriting import Rewritten, rule


@rule
def call_of_constant(op: CallIndirectOp, callee: FunctionConstantOp) -> Rewritten:
    """call_indirect(constant @f, xs) = call @f(xs)"""
    return CallOp.from_parts(
        op.arguments, op.result_types, {**op.properties, "callee": callee.value}, dict(op.attributes)
    )
