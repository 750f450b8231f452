"""Calls of compiled functions and of the runtime."""

from collections.abc import Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from vecdialect.backend.llvm.convention import Convention
from vecdialect.backend.llvm.emitter import FAULT, STACK_LIMIT, Emitter, types_of_parts
from vecdialect.backend.llvm.services import call_python
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.llvm.values import Parts, Value
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.interpreter.runtime import runtime_call
from vecdialect.text.attribute_printer import printed_symbol


def compiled_function(e: Emitter, user: Operation, name: SymbolRefAttr) -> Value | None:
    found = e.unit.symbols.lookup(user, name)
    has_body = isinstance(found, FuncOp) and found.body.first_block is not None
    return Value("ptr", e.unit.symbol_of(found)) if found is not None and has_body else None


def call_compiled(e: Emitter, op: Operation, callee: Value, arguments: Sequence[SSAValue]) -> Parts:
    e.unit.has_calls = True
    here, limit = e.call("ptr", "@llvm.stacksave"), e.load("ptr", e.advance(e.context, STACK_LIMIT))
    e.check(e.compare("ugt", here, limit), "calls nest too deeply for this thread's stack")
    parts = e.parts(*arguments)
    convention = Convention([part.type for part in parts], types_of_parts(op.result_types))
    results = convention.call(e, callee.text, e.context, parts)
    e.pass_on_fault(e.load("i64", e.advance(e.context, FAULT)))
    return results


def call_runtime(e: Emitter, op: Operation, callee: SymbolRefAttr) -> Parts:
    name = callee.root_reference.data
    if (function := runtime_call(name)) is None:
        raise CannotCompile(f"{printed_symbol(name)} is neither a 'func.func' with a body nor in the runtime")
    return call_python(e, function, op.operands, op.result_types)
