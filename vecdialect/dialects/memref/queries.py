"""What a memref's descriptor holds, and what may be assumed of it."""

from collections.abc import Sequence

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, MEMREF
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import PropertyKind, is_integer_of
from vecdialect.definition.shaped import Dim, Named, is_any_memref, quoted, with_dimensions
from vecdialect.definition.state import State
from vecdialect.definition.traits import View
from vecdialect.dialects.memref.types import ANY_MEMREF, STRIDED_MEMREF, memref_like
from vecdialect.ir.constants import bits_of, int_attr
from vecdialect.ir.types import INDEX, rank_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_POSITIVE = PropertyKind[IntegerAttr](
    "32-bit signless integer attribute whose value is positive",
    lambda attribute: is_integer_of(attribute, i32) and 0 < bits_of(attribute) < 1 << 31,
    lambda reader: reader.attribute(i32),
    lambda _, attribute: str(bits_of(attribute)),
)
_WITH_DIMENSIONS = with_dimensions(
    "unranked.memref of any type values or non-0-ranked.memref of any type values", is_any_memref
)


class DimOp(Dim, stock.DimOp):
    name = "memref.dim"

    source = fields.operand(_WITH_DIMENSIONS)


class RankOp(Op, stock.RankOp):
    name = "memref.rank"
    format = "$source attr-dict : type($source)"
    traits = traits_def(Pure())

    source = fields.operand(ANY_MEMREF)
    rank = fields.result(AN_INDEX)

    def __init__(self, source: ValueLike) -> None:
        super().__init__(source=source)


class ExtractAlignedPointerAsIndexOp(Named, stock.ExtractAlignedPointerAsIndexOp):
    name = "memref.extract_aligned_pointer_as_index"
    format = "$source : type($source) -> type($aligned_pointer) attr-dict"
    result_name = "intptr"
    traits = traits_def(Pure())

    source = fields.operand(ANY_MEMREF)
    aligned_pointer = fields.result(AN_INDEX)

    def __init__(self, source: ValueLike) -> None:
        super().__init__(source=source)


class ExtractStridedMetaDataOp(Op, stock.ExtractStridedMetaDataOp):
    name = "memref.extract_strided_metadata"
    format = "$source : type($source) -> custom<types> attr-dict"
    traits = traits_def(Pure())

    source = fields.operand(STRIDED_MEMREF)
    base_buffer = fields.result(STRIDED_MEMREF)
    offset = fields.result(AN_INDEX)
    sizes = fields.variadic_result(AN_INDEX)
    strides = fields.variadic_result(AN_INDEX)

    def __init__(self, source: ValueLike) -> None:
        type = value_of(source).type
        indices = [INDEX] * rank_of(type)
        super().__init__(source=source, base_buffer=memref_like(type, ()), sizes=indices, strides=indices)

    @staticmethod
    def read_types(reader: Reader, state: State) -> None:
        types = reader.types()
        state.types |= {"base_buffer": types[:1], "offset": types[1:2], "sizes": types[2:]}

    def write_types(self, printer: Printer) -> str:
        return printer.types_of(self.results)

    def result_names(self) -> dict[int, str]:
        names = {0: "base_buffer", 1: "offset"}
        return names | {2: "sizes", 2 + len(self.sizes): "strides"} if self.sizes else names

    def check(self) -> None:
        source = self.source.type
        wanted: list[Attribute] = [memref_like(source, ()), *[INDEX] * (1 + 2 * rank_of(source))]
        if wanted != list(self.result_types):
            inferred, given = (", ".join(map(quoted, types)) for types in (wanted, self.result_types))
            raise self.error(
                f"inferred type(s) {inferred} are incompatible with return type(s) of operation {given}"
            )


class AssumeAlignmentOp(Named, stock.AssumeAlignmentOp):
    name = "memref.assume_alignment"
    format = "$memref, $alignment attr-dict : type($memref)"
    result_name = "assume_align"
    traits = traits_def(Pure(), View())

    memref = fields.operand(MEMREF)
    alignment = fields.prop(_POSITIVE)
    result = fields.result(MEMREF, like="memref")

    def __init__(self, memref: ValueLike, alignment: int) -> None:
        super().__init__(memref=memref, alignment=int_attr(alignment, i32))

    def check(self) -> None:
        if bits_of(self.alignment).bit_count() != 1:
            raise self.error("alignment must be power of 2")


class DistinctObjectsOp(Op):
    name = "memref.distinct_objects"
    format = "$memrefs attr-dict : custom<types>"
    traits = traits_def(Pure())

    memrefs = fields.variadic_operand(MEMREF)
    res = fields.variadic_result(MEMREF)

    def __init__(self, memrefs: Sequence[ValueLike]) -> None:
        super().__init__(memrefs=memrefs, res=[value_of(memref).type for memref in memrefs])

    @staticmethod
    def read_types(reader: Reader, state: State) -> None:
        state.types["memrefs"] = state.types["res"] = reader.types()

    def write_types(self, printer: Printer) -> str:
        return printer.types_of(self.memrefs)

    def check(self) -> None:
        if self.operand_types != self.result_types:
            raise self.error("operand types and result types must match")
        if not self.memrefs:
            raise self.error("expected at least one operand")
