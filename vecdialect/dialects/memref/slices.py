"""Views with offsets, sizes and strides of their own."""

from collections.abc import Sequence

from xdsl.dialects import memref as stock
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, MEMREF
from vecdialect.definition.mixed import write_mixed
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.shaped import plain_error, quoted
from vecdialect.definition.slicing import Box, Index, Slicing, kept_dims, read_list
from vecdialect.definition.state import State
from vecdialect.definition.traits import View, moves
from vecdialect.dialects.memref.types import (
    ANY_MEMREF,
    STRIDED_MEMREF,
    check_same_element,
    check_same_space,
    memref_like,
    strided,
)
from vecdialect.ir.layouts import plus, strided_layout, strides_and_offset, times
from vecdialect.ir.types import DYNAMIC, element_of, rank_of, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def subview_type(source: Attribute, box: Box, kept: Sequence[int] | None = None) -> MemRefType:
    """The type of a box of `source`, with only the dimensions in `kept` if that is given."""
    (strides, offset), (starts, sizes, steps) = strided(source), box.static()
    for start, stride in zip(starts, strides):
        offset = plus(offset, times(start, stride))
    dims = range(len(sizes)) if kept is None else kept
    layout = strided_layout([times(strides[dim], steps[dim]) for dim in dims], offset)
    return memref_like(source, [sizes[dim] for dim in dims], layout)


class SubviewOp(Slicing, stock.SubviewOp):
    name = "memref.subview"
    format = "$sourcecustom<box> attr-dict : type($source) to type($result)"
    result_name = "subview"
    traits = traits_def(Pure(), moves("source"), View())

    source = fields.operand(MEMREF)
    offsets = fields.variadic_operand(AN_INDEX)
    sizes = fields.variadic_operand(AN_INDEX)
    strides = fields.variadic_operand(AN_INDEX)
    result = fields.result(MEMREF)

    def __init__(
        self,
        source: ValueLike,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index],
        type: MemRefType | None = None,
    ) -> None:
        box = Box(offsets, sizes, strides)
        result = subview_type(value_of(source).type, box) if type is None else type
        super().__init__(source=source, result=result, **box.fields())

    @property
    def kept(self) -> list[int]:
        """The source's dimensions that the result has."""
        return _kept_with_strides(subview_type(self.source.type, self.box), self.result.type) or []

    def check(self) -> None:
        source, result = self.source.type, self.result.type
        self.check_inside(source)
        check_same_space(self, source, result, ("base memref", "subview"))
        if strides_and_offset(source) is None:
            raise plain_error(self, f"base type {quoted(source)} is not strided")
        full = subview_type(source, self.box)
        if (wanted := _unmet(full, result)) is not None:
            raise plain_error(self, f"expected result {wanted}, but got {quoted(result)}")


def _kept_with_strides(full: MemRefType, result: MemRefType) -> list[int] | None:
    """Strides tell which of several dimensions of size 1 is the one that stays."""
    return kept_dims(
        shape_of(full), *(list(zip(shape_of(type), strided(type)[0])) for type in (full, result))
    )


def _unmet(full: MemRefType, result: MemRefType) -> str | None:
    """What keeps `result` from being `full` less some dimensions of size 1."""
    sizes, offset, given = shape_of(full), strided(full)[1], strides_and_offset(result)
    if rank_of(result) > len(sizes):
        return "rank to be smaller or equal to the source rank"
    if kept_dims(sizes, sizes, shape_of(result)) is None:
        mismatch = "sizes"
    elif element_of(result) != element_of(full):
        return f"element type to be {quoted(element_of(full))}"
    elif given is None or given[1] != offset or _kept_with_strides(full, result) is None:
        mismatch = "layout"
    else:
        return None
    return f"type to be {quoted(full)} or a rank-reduced version. (mismatch of result {mismatch})"


def _shown(number: int) -> str:
    return "dynamic" if number == DYNAMIC else str(number)


class ReinterpretCastOp(Slicing, stock.ReinterpretCastOp):
    name = "memref.reinterpret_cast"
    format = "$source to custom<box> attr-dict : type($source) to type($result)"
    result_name = "reinterpret_cast"
    traits = traits_def(Pure(), View())

    source = fields.operand(ANY_MEMREF)
    offsets = fields.variadic_operand(AN_INDEX)
    sizes = fields.variadic_operand(AN_INDEX)
    strides = fields.variadic_operand(AN_INDEX)
    result = fields.result(STRIDED_MEMREF)

    def __init__(
        self,
        source: ValueLike,
        offset: Index,
        sizes: Sequence[Index],
        strides: Sequence[Index],
        type: MemRefType | None = None,
    ) -> None:
        box = Box([offset], sizes, strides)
        if type is None:
            (start,), shape, steps = box.static()
            type = memref_like(value_of(source).type, shape, strided_layout(steps, start))
        super().__init__(source=source, result=type, **box.fields())

    @staticmethod
    def read_box(reader: Reader, state: State) -> None:
        for keyword, name in (("offset", "offsets"), ("sizes", "sizes"), ("strides", "strides")):
            if keyword != "offset":
                reader.expect(",")
            reader.expect_keyword(keyword)
            reader.expect(":")
            read_list(reader, state, name)

    def write_box(self, printer: Printer) -> str:
        offset, sizes, strides = (write_mixed(printer, static, values) for static, values in self.lists())
        return f"offset: {offset}, sizes: {sizes}, strides: {strides}"

    def check(self) -> None:
        source, result = self.source.type, self.result.type
        self.check_lists([1, rank_of(result), rank_of(result)])
        check_same_space(self, source, result, ("source", "result"))
        check_same_element(self, source, result, ("source", "result"))
        strides, offset = strided(result)
        promised = ("offset", (offset,)), ("size", shape_of(result)), ("stride", strides)
        for (what, in_type), listed in zip(promised, self.box.static()):
            for dim, (actual, wanted) in enumerate(zip(in_type, listed)):
                if actual not in (wanted, DYNAMIC):
                    where = "" if what == "offset" else f" in dim = {dim}"
                    message = (
                        f"expected result type with {what} = {_shown(wanted)} instead of {actual}{where}"
                    )
                    raise plain_error(self, message)
