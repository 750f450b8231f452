"""The symbols of linkable code. Each makes a context, calls its function, and frees what that left."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from vecdialect.backend.llvm import heap
from vecdialect.backend.llvm.abi import C_INTERFACE, Abi, require_plain_convention
from vecdialect.backend.llvm.convention import Convention
from vecdialect.backend.llvm.emitter import FAULT, Emitter, Unit, new_context, types_of_parts
from vecdialect.backend.llvm.functions import functions_in
from vecdialect.backend.llvm.types import CannotCompile
from vecdialect.backend.llvm.values import NULL, Value, byte_string, listed, symbol
from vecdialect.backend.llvm.writer import Writer
from vecdialect.dialects.func import FuncOp
from vecdialect.ir.diagnostics import Diagnostic, origin_of
from vecdialect.text.attribute_printer import printed, printed_symbol

_FAIL = "@fault.report"
# Any code may need these: LLVM calls the first three by itself.
_OF_THE_C_LIBRARY = ("memcpy", "memmove", "memset", "malloc", "free", "abort", "fflush", "write", "_write")
# Assemblers and linkers give these a meaning.
_NO_SYMBOL = re.compile(r'^$|^llvm\.|^\.L|["\\@]')


class Export(NamedTuple):
    symbol: str
    abi: Abi
    is_c_interface: bool


class Exports:
    """Made before the module is lowered, which may change the types of its functions."""

    def __init__(self, module: Operation, triple: str, report: Callable[[Diagnostic], object]) -> None:
        self.triple, self._report = triple, report
        self.symbols: list[Export] = []
        # Where modules nest, the outermost function of a name wins.
        functions = sorted(functions_in(module), key=lambda function: function.parent_op() is not module)
        self._types = {function: function.function_type for function in functions if _is_public(function)}

    def emit(self, unit: Unit) -> None:
        taken = {name[1:].strip('"') for name in unit.definitions}.union(_OF_THE_C_LIBRARY)
        names = {function.sym_name.data for function in self._types}
        for function, type in self._types.items():
            name = function.sym_name.data
            try:
                if _NO_SYMBOL.search(name) or not name.isprintable():
                    raise CannotCompile("its name cannot be a symbol")
                require_plain_convention(function)
                abis = [Abi(type.inputs.data, type.outputs.data, c_interface=c) for c in (False, True)]
            except CannotCompile as reason:
                self._warn(function, name, str(reason))
                continue
            for export in Export(name, abis[0], False), Export(C_INTERFACE + name, abis[1], True):
                if export.is_c_interface and (export.symbol in names or name.startswith(C_INTERFACE)):
                    continue  # the module has been given its C interface already
                if export.symbol in taken:
                    self._warn(function, export.symbol, "the code has another use for that name")
                    continue
                taken.add(export.symbol)
                self.symbols.append(export)
                _Wrapper(unit, export).wrap(unit.symbol_of(function))
        if self._types:
            # So that the optimiser keeps each as it is, exported or not.
            kept = listed(f"ptr {unit.symbol_of(function)}" for function in self._types)
            array = f'[{len(self._types)} x ptr] [{kept}], section "llvm.metadata"'
            unit.definitions["@llvm.compiler.used"] = f"@llvm.compiler.used = appending global {array}"
        if self.symbols:
            _define_failure(unit, "@_write" if "windows" in self.triple else "@write")

    def _warn(self, function: FuncOp, name: str, reason: str) -> None:
        message = f"{printed_symbol(name)} is not exported: {reason}"
        self._report(Diagnostic("warning", message, origin_of(function)))


def _is_public(function: FuncOp) -> bool:
    linkage = printed(function.properties["linkage"]) if function.has_linkage else ""
    is_local = linkage in ("#llvm.linkage<private>", "#llvm.linkage<internal>")
    return function.sym_visibility in (None, StringAttr("public")) and not is_local


class _Wrapper(Emitter):
    def __init__(self, unit: Unit, export: Export) -> None:
        super().__init__(unit, symbol(export.symbol), export.abi.parameters, [])
        self._abi, self.output = export.abi, f"{export.abi.result_extension} {export.abi.returned}"
        self.arguments, self.context = self.arguments[1:], new_context(self)

    def wrap(self, callee: str) -> None:
        abi, needs_heap = self._abi, heap.uses_heap(self.unit)
        arguments = abi.enter(self)
        convention = Convention([part.type for part in arguments], types_of_parts(abi.outputs))
        results = convention.call(self, callee, self.context, arguments)
        self.pass_on_fault(self.load("i64", self.advance(self.context, FAULT)))
        result = abi.hand_over(self, results)
        if needs_heap:
            heap.release_all(self, self.unit, self.context)
        abi.leave(self, result)
        self.finish()

    def fail(self, fault: Value) -> None:
        self.call("void", _FAIL, fault)
        self.do("unreachable")


def _define_failure(unit: Unit, write: str) -> None:
    """Writes the message of a fault to standard error, after any output that is pending, and aborts."""
    lines = [f"{origin}: error: {text}\n" if origin else f"error: {text}\n" for text, origin in unit.faults]
    messages = [line.encode(errors="surrogateescape") for line in lines]
    ends = listed(f"i64 {end}" for end in accumulate(map(len, messages), initial=0))
    unit.definitions["@fault.text"] = f"@fault.text = private constant {byte_string(b''.join(messages))}"
    unit.definitions["@fault.ends"] = f"@fault.ends = private constant [{len(messages) + 1} x i64] [{ends}]"
    w = Writer(_FAIL, ["i64"], "void")
    place = w.advance(Value("ptr", "@fault.ends"), w.arguments[0], "i64")
    start, end = w.load("i64", w.advance(place, -8)), w.load("i64", place)
    w.call("i32", unit.declare("i32", "@fflush", "ptr"), NULL)
    text, length = w.advance(Value("ptr", "@fault.text"), start), w.binary("sub", end, start)
    w.call("i64", unit.declare("i64", write, "i32", "ptr", "i64"), "i32 2", text, length)
    w.call("void", unit.declare("void", "@abort"))
    w.do("unreachable")
    unit.definitions[_FAIL] = w.render("internal")
