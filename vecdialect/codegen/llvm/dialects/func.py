"""Calls."""

from xdsl.ir import Operation

from vecdialect.codegen.llvm.emitter import FAULT, Emitter, emits, types_of_parts
from vecdialect.codegen.llvm.services import call_python
from vecdialect.codegen.llvm.types import CannotCompile
from vecdialect.codegen.llvm.values import NULL, Parts, Value, struct
from vecdialect.companions import func
from vecdialect.execution.runtime import runtime_call
from vecdialect.text.spelling import spell_symbol

MAX_STACK_BYTES = 2 << 20


def _has_body(function: Operation | None) -> bool:
    return isinstance(function, func.FuncOp) and function.body.first_block is not None


def _call(e: Emitter, op: func.CallOp | func.CallIndirectOp, callee: Value) -> Parts:
    # The context lies in the frame of the entry from Python, and the stack grows down from there.
    here = e.call("ptr", "@llvm.stacksave")
    e.check(e.compare("ugt", here, e.advance(e.context, -MAX_STACK_BYTES)), "calls nest too deeply")
    types = types_of_parts(op.result_types)
    results = e.call(struct(types), callee.text, e.context, *e.parts(*op.arguments))
    e.pass_on_fault(e.load("i64", e.advance(e.context, FAULT)))
    return e.members(results, types)


def call_runtime(e: Emitter, name: str, op: Operation) -> Parts:
    function = runtime_call(name)
    if function is None:
        raise CannotCompile(f"{spell_symbol(name)} has no body, and is not a function of the runtime")
    return call_python(e, function, op.operands, op.result_types)


@emits
def call(e: Emitter, op: func.CallOp) -> Parts:
    callee = e.unit.symbols.lookup(op, op.callee)
    if callee is None or not _has_body(callee):
        return call_runtime(e, op.callee.root_reference.data, op)
    return _call(e, op, Value("ptr", e.unit.symbol_of(callee)))


@emits
def call_indirect(e: Emitter, op: func.CallIndirectOp) -> Parts:
    e.check(e.compare("ne", e[op.callee], NULL), "calls poison")
    return _call(e, op, e[op.callee])


@emits
def function_constant(e: Emitter, op: func.FunctionConstantOp) -> Parts:
    function = e.unit.symbols.lookup(op, op.value)
    if function is None or not _has_body(function):
        raise CannotCompile("the function has no body")
    return [Value("ptr", e.unit.symbol_of(function))]
