"""Transfers that run in the background. Their maps say how many operands each memref's subscripts take."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from vecdialect.definition.fields import variadic_operand
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.state import State
from vecdialect.dialects.affine.maps import input_count, map_attr, read_subscripts, write_subscripts
from vecdialect.ir.internals import operands_of
from vecdialect.ir.structure import Symbols
from vecdialect.ir.types import INDEX, is_index, is_memref
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference


class Element(NamedTuple):
    """A place in a memref."""

    memref: SSAValue
    map: AffineMap
    indices: Sequence[SSAValue]


class DmaOp(Op):
    """Its operands are each element's memref and indices, then the sizes."""

    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    map_keys: ClassVar[tuple[str, ...]]
    size_counts: ClassVar[tuple[int, ...]]

    arguments = variadic_operand()

    def __init__(self, elements: Sequence[Element], sizes: Sequence[ValueLike]) -> None:
        places = [value for memref, _, indices in elements for value in (memref, *indices)]
        super().__init__(arguments=[*places, *sizes])
        self.attributes.update(zip(self.map_keys, [map_attr(element.map) for element in elements]))

    def elements_and_sizes(self) -> tuple[list[Element], Sequence[SSAValue]]:
        elements, rest = list[Element](), tuple(operands_of(self))
        for key in self.map_keys:
            if not isinstance(map := self.attributes.get(key), AffineMapAttr):
                raise self.error(f"requires attribute '{key}'")
            if len(rest) <= (end := 1 + input_count(map.data)):
                raise self.error("incorrect number of operands")
            elements.append(Element(rest[0], map.data, rest[1:end]))
            rest = rest[end:]
        return elements, rest

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        places: list[list[Reference]] = []
        for key in cls.map_keys:
            memref = reader.operand()
            reader.expect("[")
            state.attributes[key], indices = read_subscripts(reader)
            reader.expect("]")
            places.append([memref, *indices])
            reader.expect(",")
        sizes = reader.operands()
        reader.expect(":")
        start, memrefs = reader.pos, reader.types()
        if len(memrefs) != len(places):
            reader.error("expected one type for each memref", start)
        types = [INDEX if at else type for place, type in zip(places, memrefs) for at in range(len(place))]
        state.operands["arguments"] = [reference for place in places for reference in place] + sizes
        state.types["arguments"] = types + [INDEX] * len(sizes)

    def write(self, printer: Printer) -> str | None:
        if len(self.attributes) != len(self.map_keys):
            return None  # The custom form has no place for other attributes.
        elements, sizes = self.elements_and_sizes()
        places = [
            f"{printer.value(e.memref)}[{write_subscripts(printer, e.map, e.indices)}]" for e in elements
        ]
        types = printer.types_of(element.memref for element in elements)
        return f" {', '.join(places)}, {printer.values(sizes)} : {types}"

    def check_in_context(self, symbols: Symbols) -> None:
        elements, sizes = self.elements_and_sizes()
        if len(sizes) not in self.size_counts:
            raise self.error("incorrect number of operands")
        for key, (memref, _, indices) in zip(self.map_keys, elements):
            what = key.removesuffix("_map")
            if not is_memref(memref.type):
                raise self.error(f"expected DMA {what} to be of memref type")
            if not all(is_index(index.type) for index in indices):
                raise self.error(f"{what} index must have 'index' type")


class DmaStartOp(DmaOp):
    name = "affine.dma_start"
    map_keys = ("src_map", "dst_map", "tag_map")
    size_counts = (1, 3)

    def __init__(
        self,
        source: Element,
        target: Element,
        tag: Element,
        count: ValueLike,
        stride: tuple[ValueLike, ValueLike] | None = None,
    ) -> None:
        """`stride` is the distance from run to run, and the length of each."""
        super().__init__([source, target, tag], [count, *(stride or ())])


class DmaWaitOp(DmaOp):
    name = "affine.dma_wait"
    map_keys = ("tag_map",)
    size_counts = (1,)

    def __init__(self, tag: Element, count: ValueLike) -> None:
        super().__init__([tag], [count])
