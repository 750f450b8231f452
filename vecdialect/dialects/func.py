"""Functions, calls and returns."""

from collections.abc import Sequence
from typing import ClassVar, cast

from xdsl.dialects import func as stock
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Block, Region
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.bodies import types_of
from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.fields import (
    operand,
    optional_prop,
    prop,
    region,
    result,
    variadic_operand,
    variadic_result,
)
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import FLAT_SYMBOL, STRING, UNIT, PropertyKind, array_of, instance_of
from vecdialect.definition.state import State
from vecdialect.definition.traits import AllocationScope, Call, PassesValuesOn, RunsOnce
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.structure import Symbols
from vecdialect.text.attribute_printer import printed, printed_results, printed_symbol
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference
from vecdialect.text.type_reader import function_type_of

_VISIBILITIES = ("public", "private", "nested")
DICTIONARIES = array_of(instance_of(DictionaryAttr, "dictionary"), "Array of dictionary attributes")
_FUNCTION = TypeConstraint[FunctionType]("function type", lambda type: isinstance(type, FunctionType))


def read_parameter(reader: Reader) -> Argument:
    """`%name: type {attributes}`; a result, or the argument of a declaration, has no name."""
    if reader.at("%"):
        return reader.argument(with_attributes=True)
    unnamed = Reference("", reader.pos)
    return Argument(unnamed, reader.type(), reader.optional_dictionary(), reader.trailing_location())


def _attributes_at(listed: ArrayAttr[DictionaryAttr] | None, index: int) -> dict[str, Attribute]:
    return {} if listed is None else dict(listed.data[index].data)


class FuncOp(Op, stock.FuncOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "func.func"
    traits = traits_def(RunsOnce(), PassesValuesOn(), AllocationScope())
    default_dialect = "func"
    has_linkage: ClassVar[bool] = False
    """Whether a linker may supply the body of a public declaration."""

    sym_name = prop(STRING)
    function_type = prop(PropertyKind[FunctionType]("type attribute of function type", _FUNCTION.holds))
    sym_visibility = optional_prop(STRING)
    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)
    no_inline = optional_prop(UNIT)
    body = region()

    def __init__(
        self,
        name: str,
        inputs: Sequence[Attribute],
        outputs: Sequence[Attribute],
        body: Region | None = None,
        visibility: str | None = None,
    ) -> None:
        """With no `body`, the function gets an empty entry block."""
        super().__init__(
            sym_name=StringAttr(name),
            function_type=FunctionType.from_lists(inputs, outputs),
            sym_visibility=None if visibility is None else StringAttr(visibility),
            body=Region(Block(arg_types=inputs)) if body is None else body,
        )

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if reader.peek_identifier() in _VISIBILITIES:
            state.properties["sym_visibility"] = StringAttr(reader.identifier())
        state.properties["sym_name"] = StringAttr(reader.symbol_name())
        arguments = reader.bracketed("()", lambda: read_parameter(reader))
        state.properties["function_type"] = cls.read_results(reader, state, arguments)
        cls.read_body(reader, state, arguments)

    @staticmethod
    def read_results(reader: Reader, state: State, arguments: Sequence[Argument]) -> FunctionType:
        results: list[Argument] = []
        if reader.accept("->"):
            if reader.at("("):
                results = reader.bracketed("()", lambda: read_parameter(reader))
            else:
                results = [Argument(Reference("", reader.pos), reader.type())]
        for key, listed in (("arg_attrs", arguments), ("res_attrs", results)):
            if any(parameter.attributes for parameter in listed):
                state.properties[key] = ArrayAttr([DictionaryAttr(p.attributes) for p in listed])
        types = ([parameter.type for parameter in listed] for listed in (arguments, results))
        return function_type_of(*types)

    @staticmethod
    def read_body(reader: Reader, state: State, arguments: Sequence[Argument]) -> None:
        if reader.accept_keyword("attributes"):
            state.attributes = reader.dictionary()
        start, body = reader.pos, Region()
        if reader.at("{") and not reader.at("{-#"):
            body = reader.region([argument for argument in arguments if argument.reference.name])
            if body.first_block is None:
                reader.error("expected non-empty function body", start)
        state.regions.append(body)

    def write(self, printer: Printer) -> str:
        visibility = f" {self.sym_visibility.data}" if self.sym_visibility is not None else ""
        return visibility + self.write_signature(printer) + self.write_body(printer, "sym_visibility")

    def write_signature(self, printer: Printer, *more_arguments: str) -> str:
        def described(types: Sequence[Attribute], listed: ArrayAttr[DictionaryAttr] | None) -> list[str]:
            return [
                printer.attribute(type) + printer.dictionary(_attributes_at(listed, index))
                for index, type in enumerate(types)
            ]

        entry, outputs = self.body.first_block, self.function_type.outputs.data
        if entry is None:
            arguments = described(self.function_type.inputs.data, self.arg_attrs)
        else:
            arguments = [printer.argument(a, _attributes_at(self.arg_attrs, a.index)) for a in entry.args]
        text = f" {printed_symbol(self.sym_name.data)}({', '.join([*arguments, *more_arguments])})"
        if outputs and self.res_attrs is not None:
            text += f" -> ({', '.join(described(outputs, self.res_attrs))})"
        elif outputs:
            text += f" -> {printed_results(outputs, printer.aliases)}"
        return text

    def write_body(self, printer: Printer, *shown: str) -> str:
        shown = (*shown, "sym_name", "function_type", "arg_attrs", "res_attrs")
        text = printer.dictionary(self.unshown_attributes(shown), " attributes")
        return f"{text} {printer.region(self.body, entry_arguments=False)}" if self.body.first_block else text

    def check(self) -> None:
        inputs, entry = self.function_type.inputs.data, self.body.first_block
        visibility = "public" if self.sym_visibility is None else self.sym_visibility.data
        if visibility not in _VISIBILITIES:
            raise self.error('visibility expected to be one of ["public", "private", "nested"]')
        sides = ("argument", self.arg_attrs, inputs), ("result", self.res_attrs, self.function_type.outputs)
        for side, listed, types in sides:
            if listed is not None and len(listed) != len(types):
                raise self.error(f"expects {side} attribute array to have one element for each {side}")
        if entry is None:
            if visibility == "public" and not self.has_linkage:
                raise self.error("symbol declaration cannot have public visibility")
            return
        if len(entry.args) != len(inputs):
            raise self.error(f"entry block must have {len(inputs)} arguments to match function signature")
        for argument, type in zip(entry.args, inputs):
            if type_of(argument) is not type and type_of(argument) != type:
                raise self.error(
                    f"type of entry block argument #{argument.index}('{printed(argument.type)}') must match "
                    f"the type of the corresponding argument in function signature('{printed(type)}')"
                )


class ReturnOp(Op, stock.ReturnOp):
    name = "func.return"
    format = "attr-dict(? $arguments : type($arguments)?)"
    parents = ("func.func",)
    traits = traits_def(Pure())

    arguments = variadic_operand()

    def __init__(self, *arguments: ValueLike) -> None:
        super().__init__(arguments=arguments)

    def check_in_context(self, symbols: Symbols) -> None:
        function = cast(FuncOp | None, self.parent_op())
        if function is None:
            return
        given, wanted = types_of(operands_of(self)), list(function.function_type.outputs.data)
        if given == wanted:
            return
        name = printed_symbol(function.sym_name.data)
        if len(given) != len(wanted):
            counts = f"{len(given)} operands, but enclosing function ({name}) returns {len(wanted)}"
            raise self.error(f"has {counts}")
        for index, (found, type) in enumerate(zip(given, wanted)):
            if found != type:
                raise self.error(
                    f"type of return operand {index} ('{printed(found)}') doesn't match "
                    f"function result type ('{printed(type)}') in function {name}"
                )


def _signature_of(user: Op, callee: SymbolRefAttr, symbols: Symbols) -> FunctionType:
    function = symbols.lookup(user, callee)
    signature = function.properties.get("function_type") if isinstance(function, stock.FuncOp) else None
    if not isinstance(signature, FunctionType):
        raise user.error(f"{callee.root_reference.data!r} does not reference a valid function")
    return signature


def check_call(call: Op, arguments: Sequence[Attribute], signature: FunctionType) -> None:
    sides = (
        ("operand", arguments, signature.inputs.data),
        ("result", call.result_types, signature.outputs.data),
    )
    for side, given, wanted in sides:
        if len(given) != len(wanted):
            raise call.error(f"incorrect number of {side}s for callee")
        for index, (actual, type) in enumerate(zip(given, wanted)):
            if actual is not type and actual != type:
                raise call.error(
                    f"{side} type mismatch: expected {side} type '{printed(type)}', "
                    f"but provided '{printed(actual)}' for {side} number {index}"
                )


class CallOp(Op, stock.CallOp):
    name = "func.call"
    format = "$callee($arguments) attr-dict : functional-type($arguments, $res)"
    traits = traits_def(Call(), PassesValuesOn())

    callee = prop(FLAT_SYMBOL)
    arguments = variadic_operand()
    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)
    no_inline = optional_prop(UNIT)
    res = variadic_result()

    def __init__(
        self, callee: str, arguments: Sequence[ValueLike], result_types: Sequence[Attribute]
    ) -> None:
        super().__init__(callee=SymbolRefAttr(callee), arguments=arguments, res=result_types)

    def check_in_context(self, symbols: Symbols) -> None:
        check_call(self, self.operand_types, _signature_of(self, self.callee, symbols))


class CallIndirectOp(Op):
    name = "func.call_indirect"
    format = "$callee($arguments) attr-dict : custom<signature>"
    traits = traits_def(Call(), PassesValuesOn())

    callee = operand(_FUNCTION)
    arguments = variadic_operand()
    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)
    res = variadic_result()

    @staticmethod
    def read_signature(reader: Reader, state: State) -> None:
        type = reader.function_type()
        state.types |= {"callee": [type], "arguments": type.inputs.data, "res": type.outputs.data}

    def write_signature(self, printer: Printer) -> str:
        return printer.type_of(self.callee)

    def check(self) -> None:
        check_call(self, self.arguments.types, self.callee.type)


class FunctionConstantOp(Op):
    name = "func.constant"
    format = "attr-dict $value : type($result)"
    traits = traits_def(Pure(), PassesValuesOn())

    value = prop(FLAT_SYMBOL)
    result = result()

    def result_names(self) -> dict[int, str]:
        return {0: "f"}

    def check_in_context(self, symbols: Symbols) -> None:
        if _signature_of(self, self.value, symbols) != self.result.type:
            raise self.error("reference to function with mismatched type")
