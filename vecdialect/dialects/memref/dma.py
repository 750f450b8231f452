"""Copies that run in the background."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects import memref as stock
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from vecdialect.definition import fields
from vecdialect.definition.constraints import AN_INDEX, MEMREF
from vecdialect.definition.layout import SEGMENTS
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.state import State
from vecdialect.ir.types import INDEX, is_index, is_memref, rank_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


class _Place(NamedTuple):
    memref: SSAValue
    indices: Sequence[SSAValue]


class _Parts(NamedTuple):
    source: _Place
    destination: _Place
    length: SSAValue
    tag: _Place
    striding: Sequence[SSAValue]


class DmaStartOp(Op, stock.DmaStartOp):
    """Its operands are one flat list, which the ranks of its three memrefs divide."""

    name = "memref.dma_start"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    arguments = fields.variadic_operand()

    src = property(lambda self: self.parts().source.memref)
    src_indices = property(lambda self: self.parts().source.indices)
    dest = property(lambda self: self.parts().destination.memref)
    dest_indices = property(lambda self: self.parts().destination.indices)
    num_elements = property(lambda self: self.parts().length)
    tag = property(lambda self: self.parts().tag.memref)
    tag_indices = property(lambda self: self.parts().tag.indices)

    def __init__(
        self,
        source: Sequence[ValueLike],
        destination: Sequence[ValueLike],
        count: ValueLike,
        tag: Sequence[ValueLike],
        striding: Sequence[ValueLike] = (),
    ) -> None:
        """Each place is a memref and then its indices. `striding` is a stride and the elements per stride."""
        super().__init__(arguments=[*source, *destination, count, *tag, *striding])

    def normalize(self) -> None:
        self.attributes.pop(SEGMENTS, None)

    def parts(self) -> _Parts:
        rest = list(self.arguments)

        def indices(count: int) -> list[SSAValue]:
            taken, rest[:] = rest[:count], rest[count:]
            if len(taken) < count:
                raise self.error("incorrect number of operands")
            if not all(is_index(value.type) for value in taken):
                raise self.error("expected indices and counts to be of index type")
            return taken

        def place(role: str) -> _Place:
            if not rest or not is_memref(rest[0].type):
                raise self.error(f"expected {role} to be of memref type")
            memref = rest.pop(0)
            return _Place(memref, indices(rank_of(memref.type)))

        return _Parts(place("source"), place("destination"), indices(1)[0], place("tag"), indices(len(rest)))

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        groups = reader.separated(
            lambda: (reader.operand(), reader.bracketed("[]", reader.operand) if reader.at("[") else None)
        )
        state.attributes = reader.optional_dictionary()
        reader.expect(":")
        start, memrefs = reader.pos, reader.types()
        if len(memrefs) != sum(indices is not None for _, indices in groups):
            reader.error("expected one type for each memref", start)
        state.operands["arguments"] = [name for head, indices in groups for name in (head, *(indices or ()))]
        state.types["arguments"] = [
            type
            for _, indices in groups
            for type in ([INDEX] if indices is None else [memrefs.pop(0), *[INDEX] * len(indices)])
        ]

    def write(self, printer: Printer) -> str:
        def written(place: _Place) -> str:
            return f"{printer.value(place.memref)}[{printer.values(place.indices)}]"

        source, destination, count, tag, striding = self.parts()
        listed = [written(source), written(destination), printer.value(count), written(tag)]
        listed += map(printer.value, striding)
        types = printer.types_of([source.memref, destination.memref, tag.memref])
        return f" {', '.join(listed)}{printer.dictionary(self.attributes)} : {types}"

    def check(self) -> None:
        if len(self.arguments) < 4:
            raise self.error("expected at least 4 operands")
        if len(self.parts().striding) not in (0, 2):
            raise self.error("incorrect number of operands")


class DmaWaitOp(Op, stock.DmaWaitOp):
    name = "memref.dma_wait"
    format = "$tag[$tag_indices], $num_elements attr-dict : type($tag)"
    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())

    tag = fields.operand(MEMREF)
    tag_indices = fields.variadic_operand(AN_INDEX)
    num_elements = fields.operand(AN_INDEX)

    def __init__(self, tag: ValueLike, indices: Sequence[ValueLike], count: ValueLike) -> None:
        super().__init__(tag=tag, tag_indices=indices, num_elements=count)

    def check(self) -> None:
        if len(self.tag_indices) != (rank := rank_of(self.tag.type)):
            raise self.error(
                "expected tagIndices to have the same number of elements as the tagMemRef rank, "
                f"expected {rank}, but got {len(self.tag_indices)}"
            )
