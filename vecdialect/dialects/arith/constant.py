"""arith.constant."""

from typing import Self, cast

from xdsl.dialects import arith as stock
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntegerAttr,
    NoneAttr,
)
from xdsl.ir import Attribute

from vecdialect.definition import fields
from vecdialect.definition.constant import Constant
from vecdialect.definition.constraints import is_bool
from vecdialect.definition.properties import PropertyKind
from vecdialect.ir.constants import exact, splat_element
from vecdialect.ir.internals import initialize
from vecdialect.ir.literals import integer_literal
from vecdialect.ir.types import element_of, is_index, is_integer, is_scalable, is_signless, per_attribute
from vecdialect.ir.verbatim import VerbatimAttr
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_TYPED = (IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr, DenseResourceAttr, VerbatimAttr)


def _type_of(value: Attribute) -> Attribute | None:
    found = cast(VerbatimAttr, value).type if isinstance(value, _TYPED) else None
    return None if type(found) is NoneAttr else found


@per_attribute
def _names_for(value: Attribute) -> dict[int, str]:
    if type(value) is not IntegerAttr:
        return {0: "cst"}
    if is_bool(value.type):
        return {0: "true" if value.value.data else "false"}
    suffix = "" if is_index(value.type) else f"_{printed(value.type)}"
    return {0: f"c{integer_literal(value.value.data)}{suffix}"}


class ConstantOp(Constant, stock.ConstantOp):
    name = "arith.constant"
    copied_property = "value"

    value = fields.prop(PropertyKind[Attribute]("TypedAttr instance", lambda a: _type_of(a) is not None))
    result = fields.result()

    def __init__(self, value: Attribute) -> None:
        type = _type_of(value)
        if type is None:
            raise TypeError(f"a constant needs a typed attribute, not {printed(value)}")
        initialize(self, (), (type,), {"value": exact(value)}, {})

    @classmethod
    def read(cls, reader: Reader) -> Self:
        attributes, start = reader.optional_dictionary(), reader.pos
        value = reader.attribute()
        if _type_of(value) is None:
            reader.error("invalid kind of attribute specified: expected one with a type", start)
        op = cls(value)
        op.attributes = attributes
        return op

    def write(self, printer: Printer) -> str:
        text = printer.attribute(self.properties["value"])
        return f"{printer.dictionary(self.attributes)} {text}" if self.attributes else f" {text}"

    def result_names(self) -> dict[int, str]:
        return _names_for(self.properties["value"])

    def check(self) -> None:
        value, type = self.value, self.result.type
        if (own := _type_of(value)) is not type and own != type:
            raise self.error("failed to verify that all of {value, result} have same type")
        if is_integer(type) and not is_signless(type):
            raise self.error("integer return type must be signless")
        if value.__class__ is VerbatimAttr and element_of(type) is type:
            raise self.error("value must be an integer, float, or elements attribute")
        if is_scalable(type) and splat_element(value) is None:
            raise self.error(
                "initializing scalable vectors with elements attribute is not supported "
                "unless it's a vector splat"
            )

    def check_copied_property(self) -> None:
        """Any integer that the type holds will do."""
