"""The structured op that writes out its maps, loops and body."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, DictionaryAttr, StringAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Region
from xdsl.ir.affine import AffineMap
from xdsl.irdl import traits_def

from vecdialect.definition import fields
from vecdialect.definition.bodies import Body, read_arrow_types, region_of, write_arrow_types
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.properties import STRING, PropertyKind, array_of
from vecdialect.definition.state import State
from vecdialect.dialects.linalg.attributes import MAPS
from vecdialect.dialects.linalg.structured import (
    EFFECTS,
    SumIfAccumulating,
    Variadic,
    scalar_of,
    tensor_types,
)
from vecdialect.ir.constants import array_attr
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_ITERATOR_NAMED = {
    StringAttr(kind): IteratorTypeAttr(kind) for kind in (IteratorType.PARALLEL, IteratorType.REDUCTION)
}
_ITERATOR = PropertyKind[IteratorTypeAttr]("Iterator type", lambda given: given in _ITERATOR_NAMED.values())
_ITERATORS = array_of(_ITERATOR, "Iterator type should be an enum.")


class GenericOp(Variadic, stock.GenericOp):
    name = "linalg.generic"
    traits = traits_def(*EFFECTS, SumIfAccumulating())

    indexing_maps = fields.prop(MAPS)
    iterator_types = fields.prop(_ITERATORS)
    doc = fields.optional_prop(STRING)
    library_call = fields.optional_prop(STRING)

    def __init__(
        self,
        inputs: Sequence[ValueLike],
        outputs: Sequence[ValueLike],
        body: Body,
        maps: Sequence[AffineMap],
        iterators: Sequence[IteratorType],
    ) -> None:
        super().__init__(
            inputs=inputs,
            outputs=outputs,
            res=tensor_types(outputs),
            body=region_of(body, [scalar_of(value_of(value).type) for value in (*inputs, *outputs)]),
            indexing_maps=array_attr(map(AffineMapAttr, maps)),
            iterator_types=array_attr(map(IteratorTypeAttr, iterators)),
        )

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        return self.indexing_maps

    def reduces(self) -> list[bool]:
        return [kind.data == IteratorType.REDUCTION for kind in self.iterator_types]

    def argument_names(self, region: Region) -> list[str]:
        return ["in"] * len(self.inputs) + ["out"] * len(self.outputs)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if not isinstance(traits := reader.attribute(), DictionaryAttr):
            reader.error("expected a dictionary of indexing maps and iterator types", state.start)
        state.attributes = dict(traits.data)
        cls.read_operands(reader, state)
        if reader.accept_keyword("attrs"):
            reader.expect("=")
            state.attributes |= reader.dictionary()
        state.regions.append(reader.region())
        state.types["res"] = read_arrow_types(reader)

    def normalize(self) -> None:
        """The custom form names the iterator types in strings."""
        if isinstance(listed := self.properties.get("iterator_types"), ArrayAttr):
            items = cast(ArrayAttr, listed).data
            named = (
                _ITERATOR_NAMED.get(item, item) if isinstance(item, StringAttr) else item for item in items
            )
            self.properties["iterator_types"] = array_attr(named)

    def write(self, printer: Printer) -> str:
        traits = {key: self.properties[key] for key in self.layout.properties if key in self.properties}
        traits["iterator_types"] = array_attr(StringAttr(kind.data) for kind in self.iterator_types)
        head = printer.dictionary(traits) + self.write_operands(printer)
        attributes = printer.dictionary(self.attributes, " attrs = ")
        return f"{head}{attributes} {printer.region(self.body)}{write_arrow_types(printer, self.res)}"
