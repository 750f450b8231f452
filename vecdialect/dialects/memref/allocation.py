"""Where memrefs come from, and how they are freed."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import (
    AffineMapAttr,
    MemRefType,
    StringAttr,
    SymbolRefAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import MemoryAllocEffect, MemoryFreeEffect, Pure, RecursiveMemoryEffect

from vecdialect.definition import fields
from vecdialect.definition.bodies import Body, check_branches, read_arrow_types, region_of
from vecdialect.definition.constraints import AN_INDEX, MEMREF, TypeConstraint
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import ATTRIBUTE, FLAT_SYMBOL, STRING, SYMBOL_NAME, UNIT, PropertyKind
from vecdialect.definition.shaped import Named, check_dynamic_sizes, is_static, plain_error, quoted
from vecdialect.definition.state import State
from vecdialect.definition.traits import AllocationScope, PassesValuesOn, moves
from vecdialect.dialects.memref.hints import Aligned, alignment_attr
from vecdialect.dialects.memref.types import ANY_MEMREF, check_same_element, check_same_space
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, is_tensor, is_vector, rank_of, shape_of
from vecdialect.text.attribute_printer import printed, printed_symbol, printed_untyped
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_ROW = TypeConstraint[MemRefType](
    "1D memref of any type values", lambda type: is_memref(type) and rank_of(type) == 1
)
_STATIC = TypeConstraint[MemRefType](
    "statically shaped memref of any type values", lambda type: is_memref(type) and is_static(type)
)


def _symbol_count(memref: MemRefType) -> int:
    if has_identity_layout(memref):
        return 0
    if isinstance(memref.layout, AffineMapAttr):
        return memref.layout.data.num_symbols
    strides, offset = strides_and_offset(memref) or ((), 0)
    return (*strides, offset).count(DYNAMIC)


class Allocation(Aligned, Named):
    """A new buffer whose contents are undefined."""

    format = "($dynamic_sizes)(?[$symbol_operands]?)custom<hints> attr-dict : type($memref)"
    traits = traits_def(MemoryAllocEffect())

    dynamic_sizes = fields.variadic_operand(AN_INDEX)
    symbol_operands = fields.variadic_operand(AN_INDEX)
    memref = fields.result(MEMREF)

    def __init__(
        self,
        type: MemRefType,
        dynamic_sizes: Sequence[ValueLike] = (),
        symbol_operands: Sequence[ValueLike] = (),
        alignment: int | None = None,
    ) -> None:
        super().__init__(
            memref=type,
            dynamic_sizes=dynamic_sizes,
            symbol_operands=symbol_operands,
            alignment=alignment_attr(alignment),
        )

    def check(self) -> None:
        check_dynamic_sizes(self, self.dynamic_sizes, self.memref.type)
        if len(self.symbol_operands) != (wanted := _symbol_count(self.memref.type)):
            raise self.error(
                "symbol operand count does not equal memref symbol count: "
                f"expected {wanted}, got {len(self.symbol_operands)}"
            )


class AllocOp(Allocation, stock.AllocOp):
    name = "memref.alloc"
    result_name = "alloc"


class AllocaOp(Allocation, stock.AllocaOp):
    name = "memref.alloca"
    traits = traits_def(MemoryAllocEffect(), moves())
    result_name = "alloca"


class ReallocOp(Aligned):
    name = "memref.realloc"
    format = "$source(?($dynamic_size)?)custom<hints> attr-dict : type($source) to type($result)"
    traits = traits_def(MemoryAllocEffect(), MemoryFreeEffect())

    source = fields.operand(_ROW)
    dynamic_size = fields.optional_operand(AN_INDEX)
    result = fields.result(_ROW)

    def __init__(
        self,
        source: ValueLike,
        type: MemRefType,
        dynamic_size: ValueLike | None = None,
        alignment: int | None = None,
    ) -> None:
        hint = alignment_attr(alignment)
        super().__init__(source=source, result=type, dynamic_size=dynamic_size, alignment=hint)

    def check(self) -> None:
        source, result = self.source.type, self.result.type
        for role, type in (("source", source), ("result", result)):
            if not has_identity_layout(type):
                raise plain_error(self, f"unsupported layout for {role} memref type {quoted(type)}")
        check_same_space(self, source, result, ("source memref", "result"))
        check_same_element(self, source, result, ("source memref", "result"))
        if is_static(result) != (self.dynamic_size is None):
            fault = "unnecessary" if is_static(result) else "missing"
            raise plain_error(self, f"{fault} dimension operand for result type {quoted(result)}")


class DeallocOp(Op, stock.DeallocOp):
    name = "memref.dealloc"
    format = "$memref attr-dict : type($memref)"
    traits = traits_def(MemoryFreeEffect())

    memref = fields.operand(ANY_MEMREF)

    def __init__(self, memref: ValueLike) -> None:
        super().__init__(memref=memref)


class AllocaScopeOp(Op, stock.AllocaScopeOp):
    name = "memref.alloca_scope"
    traits = traits_def(RecursiveMemoryEffect(), PassesValuesOn(), AllocationScope())

    res = fields.variadic_result()
    scope = fields.region(single_block=True)

    def __init__(self, body: Body, result_types: Sequence[Attribute] = ()) -> None:
        super().__init__(scope=region_of(body), res=result_types)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        state.types["res"] = read_arrow_types(reader)
        state.regions.append(reader.body((), AllocaScopeReturnOp))
        state.attributes = reader.optional_dictionary()

    def write(self, printer: Printer) -> str:
        types = f" -> ({printer.types_of(self.res)})" if self.res else ""
        body = printer.region(self.scope, terminators=bool(self.res))
        return f" {types} {body}{printer.dictionary(self.attributes)}"

    def check(self) -> None:
        check_branches(self, AllocaScopeReturnOp.name)


class AllocaScopeReturnOp(Op, stock.AllocaScopeReturnOp):
    name = "memref.alloca_scope.return"
    format = "attr-dict(? $ops : type($ops)?)"
    parents = ("memref.alloca_scope",)
    traits = traits_def(Pure())

    ops = fields.variadic_operand()

    def __init__(self, *values: ValueLike) -> None:
        super().__init__(ops=values)


class GlobalOp(Aligned, stock.GlobalOp):
    name = "memref.global"
    format = "custom<heading> $sym_name : custom<contents>custom<hints> attr-dict"
    shown_by_hand = ("sym_visibility", "constant", "type", "initial_value")

    sym_name = fields.prop(SYMBOL_NAME)
    sym_visibility = fields.optional_prop(STRING)
    type = fields.prop(PropertyKind[MemRefType]("memref type attribute", is_memref))
    initial_value = fields.optional_prop(ATTRIBUTE)
    constant = fields.optional_prop(UNIT)

    def __init__(
        self,
        name: str,
        type: MemRefType,
        initial_value: Attribute | None = None,
        *,
        constant: bool = False,
        visibility: str | None = None,
        alignment: int | None = None,
    ) -> None:
        """With no `initial_value` the buffer is external; with a `UnitAttr` it is uninitialized."""
        super().__init__(
            sym_name=StringAttr(name),
            type=type,
            initial_value=initial_value,
            constant=UnitAttr() if constant else None,
            sym_visibility=None if visibility is None else StringAttr(visibility),
            alignment=alignment_attr(alignment),
        )

    @staticmethod
    def read_heading(reader: Reader, state: State) -> None:
        if (visibility := reader.optional_string()) is not None:
            state.properties["sym_visibility"] = StringAttr(visibility)
        if reader.accept_keyword("constant"):
            state.properties["constant"] = UnitAttr()

    def write_heading(self, printer: Printer) -> str:
        visibility = "" if self.sym_visibility is None else f" {printed(self.sym_visibility)}"
        return visibility if self.constant is None else f"{visibility} constant"

    @staticmethod
    def read_contents(reader: Reader, state: State) -> None:
        type = state.properties["type"] = reader.type()
        if not _STATIC.holds(type):
            reader.error(f"type should be static shaped memref, but got {quoted(type)}", state.start)
        if reader.accept("="):
            tensor = TensorType(element_of(type), shape_of(type))
            value = UnitAttr() if reader.accept_keyword("uninitialized") else reader.attribute(tensor)
            state.properties["initial_value"] = value

    def write_contents(self, printer: Printer) -> str:
        type, value = printer.attribute(self.type), self.initial_value
        if value is None:
            return type
        contents = "uninitialized" if isinstance(value, UnitAttr) else printed_untyped(value, printer.aliases)
        return f"{type} = {contents}"

    def check(self) -> None:
        if not is_static(self.type):
            raise self.error(f"type should be static shaped memref, but got {quoted(self.type)}")
        if self.sym_visibility is not None and self.sym_visibility.data not in (
            "public",
            "private",
            "nested",
        ):
            wanted = 'one of ["public", "private", "nested"]'
            raise self.error(f"visibility expected to be {wanted}, but got {printed(self.sym_visibility)}")
        if self.initial_value is not None and not isinstance(self.initial_value, UnitAttr):
            self._check_initial_value(self.initial_value)

    def _check_initial_value(self, value: Attribute) -> None:
        given = cast(Attribute, getattr(value, "type", value))
        if not is_tensor(given) and not is_vector(given):
            raise self.error(
                f"initial value should be a unit or elements attribute, but got {printed(value)}"
            )
        if element_of(given) != element_of(self.type):
            raise self.error(
                f"initial value element expected to be of type {quoted(element_of(self.type))}, "
                f"but was of type {quoted(element_of(given))}"
            )
        if shape_of(given) != shape_of(self.type):
            wanted, actual = (", ".join(map(str, shape_of(type))) for type in (self.type, given))
            raise self.error(f"initial value shape expected to be {wanted} but was {actual}")


class GetGlobalOp(Op, stock.GetGlobalOp):
    name = "memref.get_global"
    format = "$name_ : type($memref) attr-dict"
    traits = traits_def(Pure())

    name_ = fields.prop(FLAT_SYMBOL, key="name")
    memref = fields.result(_STATIC)

    def __init__(self, name: str, type: MemRefType) -> None:
        super().__init__(name_=SymbolRefAttr(name), memref=type)

    def check_in_context(self, symbols: Symbols) -> None:
        name, found = self.name_.root_reference.data, symbols.lookup(self, self.name_)
        type = found.properties.get("type") if isinstance(found, stock.GlobalOp) else None
        if type is None:
            raise self.error(f"{name!r} does not reference a valid global memref")
        if type != self.memref.type:
            raise self.error(
                f"result type {quoted(self.memref.type)} does not match type {quoted(type)} "
                f"of the global memref {printed_symbol(name)}"
            )
