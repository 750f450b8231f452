"""Where each field lies in an op's flat lists of operands, results, regions and successors."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, takewhile
from operator import attrgetter
from typing import Any, cast

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Attribute, Operation, SSAValues

from vecdialect.definition.fields import Field, Role
from vecdialect.ir.constants import exact, ints
from vecdialect.ir.internals import operand_getter, operands_of, result_getter, results_of, successors_of
from vecdialect.ir.types import per_attribute

SEGMENTS = "operandSegmentSizes"

_ITEMS: dict[Role, Callable[[Operation], tuple[Any, ...]]] = {
    "operand": operands_of,
    "result": results_of,
    "region": attrgetter("regions"),
    "successor": successors_of,
}


class Run:
    """The fields of one role, in order."""

    def __init__(self, role: Role, fields: Sequence[Field]) -> None:
        self.role: Role = role
        self.fields = [field for field in fields if field.role == role]
        self.items = _ITEMS[role]
        self.flexible = sum(field.count != "one" for field in self.fields)
        self.fixed = len(self.fields) - self.flexible
        self.segmented = role == "operand" and self.flexible > 1
        """Whether a property must say how many operands each field has."""

    def sizes(self, op: Operation) -> Sequence[int]:
        if self.segmented:
            return ints(cast(DenseArrayBase, op.properties[SEGMENTS]))
        if not self.flexible:
            return (1,) * self.fixed
        share = (len(self.items(op)) - self.fixed) // self.flexible
        return [1 if field.count == "one" else share for field in self.fields]

    def place_of(self, field: Field) -> int | None:
        """The index of the field's one item, if that is the same in every op."""
        leading = list(takewhile(lambda other: other.count == "one", self.fields))
        return leading.index(field) if field in leading else None

    def slice_of(self, field: Field) -> slice | None:
        """Where the items of the one optional or variadic field are. None if there are several such."""
        if self.flexible > 1 or field.count == "one" or field not in self.fields:
            return None
        index = self.fields.index(field)
        return slice(index, index + 1 - len(self.fields) or None)

    def getter(self, field: Field) -> Callable[[Operation], Any]:
        index, items = self.fields.index(field), self.items
        if self.place_of(field) is not None:
            quick = {"operand": operand_getter, "result": result_getter}.get(self.role)
            return quick(index) if quick else lambda op: items(op)[index]
        if self.role == "result" and self.fields == [field] and field.count == "many":
            return items
        span = self._span(field)
        many: Any = SSAValues if self.role in ("operand", "result") else tuple
        if field.count == "many":
            return lambda op: many(tuple(items(op))[span(op)])
        return lambda op: group[0] if (group := tuple(items(op))[span(op)]) else None

    def _span(self, field: Field) -> Callable[[Operation], slice]:
        """Where the items of a field are."""
        index, fixed = self.fields.index(field), self.slice_of(field)
        if self.segmented:
            return lambda op: _segment_spans(op.properties[SEGMENTS])[index]
        return (lambda op: _spans(self.sizes(op))[index]) if fixed is None else lambda op: fixed


def _spans(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@per_attribute
def _segment_spans(sizes: Attribute) -> list[slice]:
    return _spans(ints(sizes))


class Layout:
    def __init__(self, fields: dict[str, Field]) -> None:
        listed = list(fields.values())
        self.fields = fields
        self.runs = {role: Run(role, listed) for role in _ITEMS}
        self.operands, self.results = self.runs["operand"], self.runs["result"]
        self.regions, self.successors = self.runs["region"], self.runs["successor"]
        self.properties = {field.key: field for field in listed if field.role == "property"}
        self.defaults = {key: f.default for key, f in self.properties.items() if f.default is not None}
        self.keys = self.properties.keys() | ({SEGMENTS} if self.operands.segmented else set[str]())

    def getter(self, field: Field) -> Callable[[Operation], Any]:
        if field.role != "property":
            return self.runs[field.role].getter(field)
        key = field.key
        return (lambda op: op.properties[key]) if field.count == "one" else lambda op: op.properties.get(key)

    def setter(self, field: Field) -> Callable[[Operation, Attribute | None], None] | None:
        """As in xDSL, only a property can be assigned, and None removes it or gives it its default."""

        def assign(op: Operation, value: Attribute | None) -> None:
            if (value := field.default if value is None else value) is None:
                op.properties.pop(field.key, None)
            else:
                op.properties[field.key] = exact(value)

        return assign if field.role == "property" else None

    def sort_attributes(self, properties: dict[str, Attribute], attributes: dict[str, Attribute]) -> None:
        """Move the op's own attributes among its properties, and add the defaults."""
        if attributes:
            if self.operands.segmented and "operand_segment_sizes" in attributes:
                attributes[SEGMENTS] = attributes.pop("operand_segment_sizes")
            for key in [key for key in attributes if key in self.keys]:
                properties[key] = attributes.pop(key)
        for key, default in self.defaults.items():
            properties.setdefault(key, default)
