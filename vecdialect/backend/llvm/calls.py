"""Calls of compiled functions and of the runtime."""

from collections.abc import Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from vecdialect.backend.llvm.emitter import FAULT, Emitter, types_of_parts
from vecdialect.backend.llvm.services import call_python
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.llvm.values import Parts, Value, struct
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.interpreter.runtime import runtime_call
from vecdialect.text.attribute_printer import printed_symbol

MAX_STACK_BYTES = 2 << 20


def compiled_function(e: Emitter, user: Operation, name: SymbolRefAttr) -> Value | None:
    found = e.unit.symbols.lookup(user, name)
    has_body = isinstance(found, FuncOp) and found.body.first_block is not None
    return Value("ptr", e.unit.symbol_of(found)) if found is not None and has_body else None


def call_compiled(e: Emitter, op: Operation, callee: Value, arguments: Sequence[SSAValue]) -> Parts:
    # The context lies in the frame of the entry from Python, and the stack grows down from there.
    here = e.call("ptr", "@llvm.stacksave")
    e.check(e.compare("ugt", here, e.advance(e.context, -MAX_STACK_BYTES)), "calls nest too deeply")
    types = types_of_parts(op.result_types)
    results = e.call(struct(types), callee.text, e.context, *e.parts(*arguments))
    e.pass_on_fault(e.load("i64", e.advance(e.context, FAULT)))
    return e.members(results, types)


def call_runtime(e: Emitter, op: Operation, callee: SymbolRefAttr) -> Parts:
    name = callee.root_reference.data
    if (function := runtime_call(name)) is None:
        raise CannotCompile(f"{printed_symbol(name)} is neither a 'func.func' with a body nor in the runtime")
    return call_python(e, function, op.operands, op.result_types)
