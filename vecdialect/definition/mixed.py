"""Lists such as `[%i, 4]`, stored as an array with `DYNAMIC` wherever an operand gives the entry."""

from collections.abc import Iterable, Sequence

from xdsl.ir import SSAValue

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.ir.types import DYNAMIC
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference

Mixed = int | SSAValue


def read_mixed(reader: Reader, brackets: str = "[]") -> tuple[list[Reference], list[int]]:
    references: list[Reference] = []

    def entry() -> int:
        if not reader.at("%"):
            start, value = reader.pos, reader.integer()
            return reader.error("integer value too large", start) if value == DYNAMIC else value
        references.append(reader.operand())
        return DYNAMIC

    return references, reader.bracketed(brackets, entry)


def write_mixed(
    printer: Printer, static: Sequence[int], values: Sequence[SSAValue], brackets: str = "[]"
) -> str:
    entries = [
        str(entry) if isinstance(entry, int) else printer.value(entry) for entry in join_mixed(static, values)
    ]
    return brackets[0] + ", ".join(entries) + brackets[1]


def join_mixed(static: Sequence[int], values: Sequence[SSAValue]) -> list[Mixed]:
    remaining = iter(values)
    return [next(remaining, entry) if entry == DYNAMIC else entry for entry in static]


def split_mixed(entries: Iterable[int | ValueLike]) -> tuple[list[int], list[SSAValue]]:
    static: list[int] = []
    dynamic: list[SSAValue] = []
    for entry in entries:
        if isinstance(entry, int):
            static.append(entry)
        else:
            static.append(DYNAMIC)
            dynamic.append(value_of(entry))
    return static, dynamic
