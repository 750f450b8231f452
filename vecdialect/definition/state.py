"""What has been read of an op so far."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Block, Region, SSAValue

from vecdialect.definition.fields import Field
from vecdialect.definition.layout import SEGMENTS, Layout
from vecdialect.ir.constants import i32_array
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference


class State:
    """Operands and types go in by field name; types that the fields imply may be left out."""

    __slots__ = ("attributes", "operands", "properties", "regions", "start", "successors", "types")

    def __init__(self, start: int) -> None:
        self.start = start
        self.operands: dict[str, Sequence[Reference]] = {}
        self.types: dict[str, Sequence[Attribute]] = {}
        self.properties: dict[str, Attribute] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.successors: list[Block] = []

    def resolve_operands(self, reader: Reader, layout: Layout) -> list[SSAValue]:
        values: list[SSAValue] = []
        for field in layout.operands.fields:
            references = self.operands.get(field.name, ())
            types = self._types_of(reader, layout, field, len(references))
            if len(references) == 1 == len(types):
                values.append(reader.resolve(references[0], types[0]))
            else:
                values += reader.resolve_all(references, types)
        if layout.operands.segmented:
            sizes = [len(self.operands.get(field.name, ())) for field in layout.operands.fields]
            self.properties[SEGMENTS] = i32_array(sizes)
        return values

    def result_types(self, reader: Reader, layout: Layout) -> list[Attribute]:
        types: list[Attribute] = []
        for field in layout.results.fields:
            types += self._types_of(reader, layout, field, int(field.count == "one"))
        return types

    def _types_of(self, reader: Reader, layout: Layout, field: Field, count: int) -> Sequence[Attribute]:
        if (given := self.types.get(field.name)) is not None or not count:
            return given or ()
        if field.constraint.only is not None:
            return [field.constraint.only] * count
        if field.like is None:
            reader.error(f"the type of '{field.name}' is missing", self.start)
        model_field = layout.fields[field.like.field]
        (model,) = self._types_of(reader, layout, model_field, 1)
        if field.like.transform is None:
            return [model] * count
        if not model_field.constraint.holds(model):
            reader.error(f"'{model_field.name}' must be {model_field.constraint.summary}", self.start)
        return [field.like.transform(model)] * count
