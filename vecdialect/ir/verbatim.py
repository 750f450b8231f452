"""Builtin attributes that xDSL has no class or field for. They are carried along and printed again."""

from contextlib import suppress
from typing import Any, cast

from xdsl.dialects.builtin import DenseResourceAttr, FileLineColLoc, NoneAttr, StringAttr
from xdsl.ir import Attribute, BuiltinAttribute, TypedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.printer import Printer

from vecdialect.ir.constants import DenseConstant, exact
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import element_of, lane_count, per_attribute

_BLOB_HEADING = len("0x") + 2 * 4
"""A blob's first four bytes are its alignment."""


@irdl_attr_definition
class VerbatimAttr(TypedAttribute, BuiltinAttribute):
    """`sparse<...>`, dense strings, `distinct[0]<...>`, or a string or unknown attribute with a type."""

    name = "builtin.verbatim"

    text: StringAttr
    type: Attribute

    def print_without_type(self, printer: Printer) -> None:
        printer.print_string(self.text.data)

    def print_builtin(self, printer: Printer) -> None:
        self.print_without_type(printer)
        if not isinstance(self.type, NoneAttr):
            printer.print_string(" : ")
            printer.print_attribute(self.type)


@per_attribute
def notes_on(attribute: Attribute) -> dict[str, Any]:
    """Text that belongs to an attribute but has no field in it."""
    return {}


def blob_of(handle: StringAttr) -> str | None:
    """The `"0x..."` data of the resource that `dense_resource<handle>` names."""
    return notes_on(handle).get("blob")


def set_blob(handle: StringAttr, blob: str) -> None:
    notes_on(handle)["blob"] = blob


def resolved(constant: Attribute) -> Attribute:
    """As `exact`, and a `dense_resource` whose data is in the file becomes a `DenseConstant` too."""
    if type(constant) is not DenseResourceAttr or (blob := blob_of(constant.resource_handle)) is None:
        return exact(constant)
    shaped = cast(Attribute, constant.type)
    with suppress(ValueError):
        raw = bytes.fromhex(blob[_BLOB_HEADING:])
        if len(raw) == storage_bytes(element_of(shaped)) * lane_count(shaped):
            return DenseConstant.from_raw(shaped, raw)
    return constant


def range_end_of(location: FileLineColLoc) -> str:
    """The ` to 3:4` of a location that is a range."""
    return notes_on(location).get("end", "")


def set_range_end(location: FileLineColLoc, end: str) -> None:
    notes_on(location)["end"] = end


def written_form_of(symbol: Attribute) -> tuple[str, dict[str, str]] | None:
    """The text as the user wrote it, and the aliases that it names. MLIR never looks inside such text."""
    return notes_on(symbol).get("written")


def set_written_form(symbol: Attribute, text: str, aliases: dict[str, str]) -> None:
    notes_on(symbol)["written"] = text, aliases
