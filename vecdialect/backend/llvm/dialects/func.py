"""Calls. `functions` writes the functions themselves."""

from vecdialect.backend.llvm.calls import call_compiled, call_runtime, compiled_function
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.llvm.values import NULL, Parts
from vecdialect.dialects import func


@emits
def call(e: Emitter, op: func.CallOp) -> Parts:
    callee = compiled_function(e, op, op.callee)
    return call_compiled(e, op, callee, op.arguments) if callee else call_runtime(e, op, op.callee)


@emits
def call_indirect(e: Emitter, op: func.CallIndirectOp) -> Parts:
    e.check(e.compare("ne", e[op.callee], NULL), "calls poison")
    return call_compiled(e, op, e[op.callee], op.arguments)


@emits
def function_constant(e: Emitter, op: func.FunctionConstantOp) -> Parts:
    if (function := compiled_function(e, op, op.value)) is None:
        raise CannotCompile("the function has no body")
    return [function]
