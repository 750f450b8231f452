"""One format gives both an op's reader and its printer.

A format is the text that follows the op's name, spaced as it is printed, with these in it:

    $name                        an operand, property, region or successor
    type($name)                  the type of an operand or result
    functional-type($in, $out)   `(a, b) -> c`
    attr-dict                    the attributes and properties that stand nowhere else
    attr-dict-with-keyword       the same, after `attributes`
    custom<name>                 whatever the op's `read_name` and `write_name` do
    (? ... ?)                    read if its first piece is next, printed if its first field is set

The printer is one Python expression, such as `"".join((" ", value(operands[0]), ...))`, which saves a call
for each piece.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import methodcaller
from typing import Any

from xdsl.dialects.builtin import UnitAttr

from vecdialect.definition.fields import Field
from vecdialect.definition.layout import SEGMENTS, Layout
from vecdialect.definition.state import State
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Read = Callable[[Reader, State], object]
Write = Callable[[Any, Printer], str]

_PIECE = re.compile(
    r"\(\?|\?\)|\s*attr-dict[\w-]*|custom<\w+>|functional-type\([^)]*\)|type\(\$\w+\)|\$\w+?(?=custom<|\b)|\w+|->|\s+|."
)
_PRINTER = """
def write(op, printer):
    operands, value = operands_of(op), printer.value
    return {}
"""


@dataclass(eq=False, repr=False)
class _Piece:
    read: Read | None
    write: str
    """An expression in the names of `_PRINTER`, as is `is_set`."""
    is_next: Callable[[Reader], bool] | None = None
    is_set: str | None = None

    @property
    def is_literal(self) -> bool:
        return self.write[0] in "'\""


def _sequence(pieces: list[_Piece]) -> tuple[Read, str]:
    reads = [piece.read for piece in pieces if piece.read is not None]

    def read(reader: Reader, state: State) -> None:
        for step in reads:
            step(reader, state)

    writes = pieces[0].write
    for before, piece in pairwise(pieces):  # Python joins literals that have no comma between them
        writes += f"{'' if before.is_literal and piece.is_literal else ','} {piece.write}"
    return read, f"''.join(({writes},))"


def _literal(text: str) -> _Piece:
    if text.isspace():
        return _Piece(None, repr(text))
    if text.isidentifier():
        return _Piece(lambda r, _: r.expect_keyword(text), repr(text), lambda r: r.peek_identifier() == text)
    return _Piece(lambda r, _: r.accept(text) or r.expect(text), repr(text), lambda r: r.at(text))


def _optional(pieces: list[_Piece]) -> _Piece:
    is_next = next(piece.is_next for piece in pieces if piece.read is not None)
    is_set = next(piece.is_set for piece in pieces if piece.is_set is not None)
    assert is_next is not None, (
        "an optional group must start with a piece that can be told by its first token"
    )
    read, write = _sequence(pieces)
    return _Piece(lambda r, state: is_next(r) and read(r, state), f"({write} if {is_set} else '')")


def _item(field: Field, layout: Layout) -> str:
    place = layout.operands.place_of(field)
    return f"op.{field.name}" if place is None else f"operands[{place}]"


def _as_list(field: Field, layout: Layout) -> str:
    if (span := layout.operands.slice_of(field)) is not None:
        return f"operands[{span.start}:{span.stop}]"
    item = f"op.{field.name}"
    return item if field.count == "many" else f"(() if {item} is None else ({item},))"


def _operand(field: Field, layout: Layout) -> _Piece:
    name, listed = field.name, _as_list(field, layout)

    def read(reader: Reader, state: State) -> None:
        if field.count == "many":
            state.operands[name] = reader.operands()
        elif field.count == "one" or reader.at("%"):
            state.operands[name] = (reader.operand(),)

    write = f"value({_item(field, layout)})" if field.count == "one" else f"printer.values({listed})"
    return _Piece(read, write, lambda reader: reader.at("%"), listed)


def _type(field: Field, layout: Layout) -> _Piece:
    name, listed = field.name, _as_list(field, layout)

    def read(reader: Reader, state: State) -> None:
        state.types[name] = reader.types() if field.count == "many" else (reader.type(),)

    one = f"printed(type_of({_item(field, layout)}), printer.aliases)"
    write = one if field.count == "one" else f"printer.types_of({listed})"
    return _Piece(read, write, None, "True" if field.count == "one" else listed)


def _functional_type(inputs: Field, outputs: Field, layout: Layout) -> _Piece:
    def read(reader: Reader, state: State) -> None:
        signature = reader.function_type()
        state.types[inputs.name], state.types[outputs.name] = signature.inputs.data, signature.outputs.data

    return _Piece(read, f"printer.signature({_as_list(inputs, layout)}, {_as_list(outputs, layout)})")


def _property(field: Field) -> _Piece:
    key, kind = field.key, field.kind
    assert kind is not None

    def read(reader: Reader, state: State) -> None:
        state.properties[key] = kind.read(reader)

    write = f"fields[{field.name!r}].kind.write(printer, op.properties[{key!r}])"
    is_next = None if kind.opening is None else methodcaller("at", kind.opening)
    return _Piece(
        read, write, is_next, f"op.properties.get({key!r}) not in (fields[{field.name!r}].default, None)"
    )


def _region(field: Field) -> _Piece:
    return _Piece(lambda r, state: state.regions.append(r.region()), f"printer.region(op.{field.name})")


def _successor(field: Field) -> _Piece:
    return _Piece(
        lambda r, state: state.successors.append(r.successor()), f"printer.successor(op.{field.name})"
    )


def _attributes(keyword: str, shown: set[str], properties: dict[str, Field]) -> _Piece:
    def read(reader: Reader, state: State) -> None:
        # Since LLVM 24, properties that stood in the braces may come before them, as `key = value`.
        while properties and (key := reader.peek_identifier()) in properties and key not in shown:
            kind = properties[key].kind
            assert kind is not None
            reader.identifier()
            state.properties[key] = kind.read(reader) if reader.accept("=") else UnitAttr()
            reader.accept(",")
        if reader.accept_keyword("attributes") if keyword else reader.at("{"):
            state.attributes |= reader.dictionary()

    write = f"printer.dictionary(op.unshown_attributes(shown), {keyword!r})"
    return _Piece(read, f"({write} if op.attributes or not shown.issuperset(op.properties) else '')")


_VARIABLES = {"property": _property, "region": _region, "successor": _successor}


def compile_format(
    kind: type, layout: Layout, format: str, shown_by_hand: tuple[str, ...]
) -> tuple[Read, Write]:
    shown = {SEGMENTS, *shown_by_hand}

    def pieces(tokens: Iterator[str]) -> Iterator[_Piece]:
        for text in tokens:
            fields = [layout.fields[name] for name in re.findall(r"\$(\w+)", text)]
            if text == "?)":
                return
            if text == "(?":
                yield _optional(list(pieces(tokens)))
            elif "attr-dict" in text:
                yield _attributes(" attributes" if text.endswith("keyword") else "", shown, layout.properties)
            elif text.startswith("custom<"):
                yield _Piece(getattr(kind, f"read_{text[7:-1]}"), f"op.write_{text[7:-1]}(printer)")
            elif text.startswith("functional-type("):
                yield _functional_type(fields[0], fields[1], layout)
            elif text.startswith("type("):
                yield _type(fields[0], layout)
            elif fields and fields[0].role == "operand":
                yield _operand(fields[0], layout)
            elif fields:
                shown.add(fields[0].key)
                yield _VARIABLES[fields[0].role](*fields)
            else:
                yield _literal(text)

    spaced = format if format.startswith(("(", "[", "custom<")) else f" {format}"
    read, write = _sequence(list(pieces(iter(_PIECE.findall(spaced)))))
    scope: dict[str, Any] = {"operands_of": operands_of, "type_of": type_of, "printed": printed}
    scope.update(fields=layout.fields, shown=shown)
    exec(_PRINTER.format(write), scope)
    return read, scope["write"]
