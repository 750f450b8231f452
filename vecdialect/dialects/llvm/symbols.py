"""Global variables, and the addresses of symbols."""

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import BytesAttr, StringAttr, i8, i32
from xdsl.ir import Attribute, Region
from xdsl.irdl import traits_def
from xdsl.traits import IsolatedFromAbove, Pure

from vecdialect.definition.fields import optional_prop, prop, region, result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import ATTRIBUTE, FLAT_SYMBOL, SYMBOL_NAME
from vecdialect.definition.state import State
from vecdialect.dialects.arith.flags import KEYWORD
from vecdialect.dialects.llvm.keywords import LINKAGE, UNNAMED, VISIBILITY, hints, keywords_of
from vecdialect.dialects.llvm.memory import I32
from vecdialect.dialects.llvm.types import POINTER, array_of
from vecdialect.ir.constants import int_attr
from vecdialect.ir.structure import Symbols
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_KEYWORDS = (LINKAGE, VISIBILITY, UNNAMED)


def string_bytes(value: Attribute | None) -> bytes | None:
    if isinstance(value, StringAttr):
        return value.data.encode(errors="surrogateescape")
    return value.data if isinstance(value, BytesAttr) else None


class GlobalOp(Op, stock.GlobalOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.mlir.global"
    format = (
        "custom<keywords>(? thread_local$thread_local_?)(? constant$constant?) $sym_name(custom<value>) "
        "attr-dict"
    )
    shown_by_hand = ("value", "global_type", *(keywords.key for keywords in _KEYWORDS))
    traits = traits_def(IsolatedFromAbove())

    sym_name = prop(SYMBOL_NAME)
    global_type = prop(ATTRIBUTE)
    value = optional_prop(ATTRIBUTE)
    constant = optional_prop(KEYWORD)
    thread_local_ = optional_prop(KEYWORD)
    addr_space = prop(I32)
    linkage, visibility_, unnamed_addr = (keywords.field() for keywords in _KEYWORDS)
    vars().update(hints("alignment dbg_exprs dso_local externally_initialized section"))
    body = region()

    def normalize(self) -> None:
        self.properties.setdefault("addr_space", int_attr(0, i32))

    @staticmethod
    def read_keywords(reader: Reader, state: State) -> None:
        for keywords in _KEYWORDS:
            keywords.read(reader, state)

    def write_keywords(self, printer: Printer) -> str:
        return " external" * (self.linkage == LINKAGE.default) + (keywords_of(self, _KEYWORDS) or "")

    @staticmethod
    def read_value(reader: Reader, state: State) -> None:
        if not reader.at(")"):
            state.properties["value"] = reader.attribute()

    def write_value(self, printer: Printer) -> str:
        return "" if self.value is None else printer.attribute(self.value)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        """The type, which a string may leave out, and an initializer follow the format."""
        super().read_syntax(reader, state)
        if reader.accept(":"):
            state.properties["global_type"] = reader.type()
        elif (string := string_bytes(state.properties.get("value"))) is not None:
            state.properties["global_type"] = array_of(i8, len(string))
        else:
            reader.error("type can only be omitted for string globals")
        state.regions.append(reader.region() if reader.at("{") and not reader.at("{-#") else Region())

    def write(self, printer: Printer) -> str | None:
        text = super().write(printer)
        if (string := string_bytes(self.value)) is not None and self.global_type == array_of(i8, len(string)):
            return text
        initializer = f" {printer.region(self.body)}" if self.body.first_block else ""
        return f"{text} : {printer.attribute(self.global_type)}{initializer}"


class AddressOfOp(Op, stock.AddressOfOp):
    name = "llvm.mlir.addressof"
    format = "$global_name attr-dict : type($result)"
    traits = traits_def(Pure())

    global_name = prop(FLAT_SYMBOL)
    result = result(POINTER)

    def check_in_context(self, symbols: Symbols) -> None:
        if symbols.lookup(self, self.global_name) is None:
            raise self.error("must reference a global defined by 'llvm.mlir.global' or 'llvm.func'")
