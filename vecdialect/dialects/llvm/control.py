"""Functions, calls and branches. They extend func's and cf's, so what runs or checks those takes these."""

import re
from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import FunctionType, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import IsTerminator, Pure

from vecdialect.definition.fields import optional_prop, prop
from vecdialect.definition.properties import (
    ATTRIBUTE,
    FLAT_SYMBOL,
    I32_ARRAY,
    instance_of,
)
from vecdialect.definition.state import State
from vecdialect.dialects import cf, func
from vecdialect.dialects.llvm import types
from vecdialect.dialects.llvm.derived import WithFastMath
from vecdialect.dialects.llvm.intrinsics import Calling
from vecdialect.dialects.llvm.keywords import (
    CONVENTION,
    LINKAGE,
    TAIL,
    UNNAMED,
    VISIBILITY,
    hints,
    keywords_of,
)
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import per_attribute
from vecdialect.text.attribute_printer import printed, remember_printed
from vecdialect.text.dialect_symbols import unregistered
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument

_SIGNATURE = instance_of(stock.LLVMFunctionType, "type attribute of LLVM function type")


# Functions


@per_attribute
def _as_builtin(type: stock.LLVMFunctionType) -> FunctionType:
    outputs = [] if isinstance(type.output, stock.LLVMVoidType) else [type.output]
    signature = FunctionType.from_lists(type.inputs.data, outputs)
    vars(signature).update(output=type.output, is_variadic=type.is_variadic)  # for xDSL's passes
    return signature


def _as_llvm(signature: FunctionType, *, variadic: bool) -> Attribute:
    inputs, (output, *_) = signature.inputs.data, (*signature.outputs.data, stock.LLVMVoidType())
    type = types.FunctionType(inputs, output, variadic)
    listed = ", ".join([*map(types.printed_inside, inputs), *["..."] * variadic])
    remember_printed(type, f"!llvm.func<{types.printed_inside(output)} ({listed})>")
    return type


_BEFORE_NAME = (LINKAGE, VISIBILITY, UNNAMED, CONVENTION)


class FuncOp(func.FuncOp, stock.FuncOp):  # pyright: ignore
    name = "llvm.func"
    default_dialect = None
    has_linkage = True

    function_type = prop(_SIGNATURE)  # pyright: ignore
    linkage, visibility_, unnamed_addr, CConv = (keywords.field() for keywords in _BEFORE_NAME)
    vars().update(
        hints("""
            alignment always_inline arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za
            arm_preserves_za arm_streaming arm_streaming_compatible convergent denormal_fp_math
            denormal_fp_math_f32 dso_local fp_contract frame_pointer function_entry_count garbageCollector
            inline_hint memory_effects no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math no_unwind
            optimize_none passthrough personality section target_cpu target_features tune_cpu uwtable_kind
            vscale_range will_return""")
    )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        for keywords in _BEFORE_NAME:
            keywords.read(reader, state)
        state.properties["sym_name"] = StringAttr(reader.symbol_name())
        listed = reader.bracketed("()", lambda: None if reader.accept("...") else func.read_parameter(reader))
        arguments: list[Argument] = [argument for argument in listed if argument is not None]
        signature = cls.read_results(reader, state, arguments)
        if None in listed[:-1] or len(signature.outputs) > 1:
            reader.error("expected at most one result, and '...' only as the last argument", state.start)
        state.properties["function_type"] = _as_llvm(signature, variadic=None in listed)
        if reader.accept_keyword("vscale_range"):
            bounds = zip(("minRange", "maxRange"), reader.bracketed("()", reader.integer))
            body = ", ".join(f"{key} = {bound} : i32" for key, bound in bounds)
            state.properties["vscale_range"] = unregistered("llvm.vscale_range", f"<{body}>", is_type=False)
        cls.read_body(reader, state, arguments)

    def write(self, printer: Printer) -> str | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if (keywords := keywords_of(self, _BEFORE_NAME)) is None:
            return None
        signature = self.write_signature(printer, *["..."] * _own_type(self).is_variadic)
        shown = [keywords.key for keywords in _BEFORE_NAME]
        if (bounds := self.properties.get("vscale_range")) is not None:
            signature += f" vscale_range({', '.join(re.findall('= ([0-9]+)', printed(bounds)))})"
        return keywords + signature + self.write_body(printer, *shown, "vscale_range")

    def check(self) -> None:
        super().check()
        signature = _as_builtin(_own_type(self))
        for type in (*signature.inputs, *signature.outputs):
            if not types.is_compatible(type):
                raise self.error(f"invalid type in the signature: '{printed(type)}'")


def _own_type(function: FuncOp) -> stock.LLVMFunctionType:
    return cast(stock.LLVMFunctionType, function.properties["function_type"])


def _set_type(function: FuncOp, type: Attribute) -> None:
    if isinstance(type, FunctionType):
        type = _as_llvm(type, variadic=_own_type(function).is_variadic)
    function.properties["function_type"] = type


# The property is the llvm dialect's type, but the accessor gives what a `func.func` would have.
cast(Any, FuncOp).function_type = property(lambda op: _as_builtin(_own_type(op)), _set_type)


class ReturnOp(func.ReturnOp, stock.ReturnOp):  # pyright: ignore
    name = "llvm.return"
    parents = ("llvm.func", "llvm.mlir.global")

    def check_in_context(self, symbols: Symbols) -> None:
        if isinstance(self.parent_op(), FuncOp):
            super().check_in_context(symbols)

    @property
    def arg(self) -> Any:  # pyright: ignore[reportIncompatibleVariableOverride]
        return next(iter(self.arguments), None)


class CallOp(WithFastMath, Calling, func.CallOp, stock.CallOp):  # pyright: ignore
    """Without a `callee`, the first operand is a pointer to the function."""

    name = "llvm.call"
    shown_by_hand = (*Calling.shown_by_hand, "callee", "var_callee_type", "CConv", "TailCallKind")
    format = "custom<callee>custom<bundles> attr-dict : custom<types>"

    callee = optional_prop(FLAT_SYMBOL)
    var_callee_type = optional_prop(_SIGNATURE)
    CConv, TailCallKind = CONVENTION.field(), TAIL.field()
    vars().update(
        hints("""
            access_groups alias_scopes always_inline convergent inline_hint memory_effects no_inline no_unwind
            noalias_scopes tbaa will_return""")
    )

    @staticmethod
    def read_callee(reader: Reader, state: State) -> None:
        CONVENTION.read(reader, state)
        TAIL.read(reader, state)
        pointer = reader.optional_operand()
        if pointer is None:
            state.properties["callee"] = SymbolRefAttr(reader.symbol_name())
        arguments = reader.bracketed("()", reader.operand)
        state.operands["arguments"] = arguments if pointer is None else [pointer, *arguments]
        if reader.accept_keyword("vararg"):
            reader.expect("(")
            state.properties["var_callee_type"] = reader.type()
            reader.expect(")")

    def write_callee(self, printer: Printer) -> str:
        callee = printer.value(self.args[0]) if self.callee is None else printer.attribute(self.callee)
        text = f"{keywords_of(self, (CONVENTION, TAIL))} {callee}({printer.values(self.passed)})"
        return text + ("" if self.var_callee_type is None else f" vararg({printed(self.var_callee_type)})")

    @classmethod
    def read_types(cls, reader: Reader, state: State) -> None:
        pointer = [] if "callee" in state.properties else [reader.type()]
        if pointer:
            reader.expect(",")
        cls.read_signature(reader, state)
        state.types["arguments"] = [*pointer, *state.types["arguments"]]

    def write_types(self, printer: Printer) -> str:
        pointer = f"{printer.type_of(self.args[0])}, " if self.callee is None else ""
        return pointer + self.write_signature(printer)

    def write(self, printer: Printer) -> str | None:
        return None if keywords_of(self, (CONVENTION, TAIL)) is None else super().write(printer)

    @property
    def passed(self) -> Sequence[SSAValue]:
        return list(self.args)[self.callee is None :]

    def check(self) -> None:
        if self.callee is None and not (self.args and types.is_pointer(self.args[0].type)):
            raise self.error("indirect call expects a pointer as callee")
        super().check()

    def check_in_context(self, symbols: Symbols) -> None:
        if self.callee is None:
            return
        function = symbols.lookup(self, self.callee)
        type = None if function is None else function.properties.get("function_type")
        if not isinstance(type, stock.LLVMFunctionType):
            raise self.error(f"{self.callee.root_reference.data!r} does not reference a valid LLVM function")
        given = [value.type for value in self.args]
        func.check_call(self, given[: len(type.inputs)] if type.is_variadic else given, _as_builtin(type))


# Branches


class BrOp(cf.Jump, stock.BrOp):  # pyright: ignore
    name = "llvm.br"

    loop_annotation = optional_prop(ATTRIBUTE)


class CondBrOp(cf.ConditionalBranch, stock.CondBrOp):  # pyright: ignore
    name = "llvm.cond_br"

    loop_annotation = optional_prop(ATTRIBUTE)


class SwitchOp(cf.Switch):
    name = "llvm.switch"
    format = "$flag : type($flag), custom<edges> attr-dict"
    traits = traits_def(Pure(), IsTerminator())

    branch_weights = optional_prop(I32_ARRAY)

    @classmethod
    def read_edges(cls, reader: Reader, state: State) -> None:
        state.operands["default_operands"], state.types["default_operands"] = cf.read_edge(reader, state)
        reader.expect("[")
        cls.read_cases(
            reader, state, lambda: reader.accept(",") if state.successors[1:] else not reader.at("]")
        )
        reader.expect("]")

    def write_edges(self, printer: Printer) -> str:
        default, *edges = (cf.write_edge(printer, edge) for edge in self.edges)
        cases = ",".join(f"{printer.newline}  {case}: {edge}" for case, edge in zip(self.cases, edges))
        return f"{default} [{cases}{printer.newline}]"
