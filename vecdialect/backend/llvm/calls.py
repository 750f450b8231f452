"""Calls of compiled functions and of the runtime."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from vecdialect.backend.llvm.abi import C_INTERFACE, Abi, require_plain_convention
from vecdialect.backend.llvm.convention import Convention
from vecdialect.backend.llvm.emitter import FAULT, STACK_LIMIT, Emitter, types_of_parts
from vecdialect.backend.llvm.services import call_python
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.llvm.values import Parts, Value
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.interpreter.runtime import runtime_call
from vecdialect.ir.types import is_tensor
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


def _call_external(e: Emitter, op: Operation, callee: SymbolRefAttr) -> Parts:
    """Leaves it to the linker to find the function."""
    name, declared = callee.root_reference.data, e.unit.symbols.lookup(op, callee)
    if not re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):  # the code's own symbols have a dot
        raise CannotCompile(f"{printed_symbol(name)} has no body, and its name is not one of C")
    if any(map(is_tensor, op.result_types)):
        raise CannotCompile("a function without a body cannot return a tensor")
    assert declared is not None
    require_plain_convention(declared)
    c_interface = "llvm.emit_c_interface" in declared.attributes
    variadic = op.properties.get("var_callee_type")
    fixed = None if variadic is None else len(vars(variadic)["inputs"])
    abi = Abi(op.operand_types, op.result_types, c_interface=c_interface)
    return abi.call(e, f"@{C_INTERFACE * c_interface}{name}", list(map(e.parts, op.operands)), fixed)


def call_runtime(e: Emitter, op: Operation, callee: SymbolRefAttr) -> Parts:
    name = callee.root_reference.data
    if e.unit.is_linkable:
        return _call_external(e, op, callee)
    if (function := runtime_call(name)) is None:
        raise CannotCompile(f"{printed_symbol(name)} is neither a 'func.func' with a body nor in the runtime")
    return call_python(e, function, op.operands, op.result_types)
