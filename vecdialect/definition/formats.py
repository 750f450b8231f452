"""One format gives both an op's reader and its printer.

A format is the text that follows the op's name, spaced as it is printed, with these in it:

    $name                        an operand, property, region or successor
    type($name)                  the type of an operand or result
    functional-type($in, $out)   `(a, b) -> c`
    attr-dict                    the attributes and properties that stand nowhere else
    attr-dict-with-keyword       the same, after `attributes`
    custom<name>                 whatever the op's `read_name` and `write_name` do
    (? ... ?)                    read if its first piece is next, printed if its first field is set
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter, methodcaller
from typing import Any

from xdsl.dialects.builtin import UnitAttr

from vecdialect.definition.fields import Field
from vecdialect.definition.layout import SEGMENTS, Layout
from vecdialect.definition.state import State
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

Read = Callable[[Reader, State], object]
Write = Callable[[Any, Printer], str]

_PIECE = re.compile(
    r"\(\?|\?\)|\s*attr-dict[\w-]*|custom<\w+>|functional-type\([^)]*\)|type\(\$\w+\)|\$\w+?(?=custom<|\b)|\w+|->|\s+|."
)


@dataclass(eq=False, repr=False)
class _Piece:
    read: Read | None
    write: Write | str
    is_next: Callable[[Reader], bool] | None = None
    is_set: Callable[[Any], bool] | None = None


def _sequence(pieces: list[_Piece]) -> tuple[Read, Write]:
    reads = [piece.read for piece in pieces if piece.read is not None]
    writes = [piece.write for piece in pieces if not isinstance(piece.write, str)]
    template = "".join(piece.write if isinstance(piece.write, str) else "%s" for piece in pieces)

    def read(reader: Reader, state: State) -> None:
        for step in reads:
            step(reader, state)

    return read, lambda op, printer: template % tuple([write(op, printer) for write in writes])


def _literal(text: str) -> _Piece:
    if text.isspace():
        return _Piece(None, text)
    if text.isidentifier():
        return _Piece(lambda r, _: r.expect_keyword(text), text, lambda r: r.peek_identifier() == text)
    return _Piece(lambda r, _: r.accept(text) or r.expect(text), text, lambda r: r.at(text))


def _optional(pieces: list[_Piece]) -> _Piece:
    is_next = next(piece.is_next for piece in pieces if piece.read is not None)
    is_set = next(piece.is_set for piece in pieces if piece.is_set is not None)
    assert is_next is not None, (
        "an optional group must start with a piece that can be told by its first token"
    )
    read, write = _sequence(pieces)
    return _Piece(
        lambda reader, state: is_next(reader) and read(reader, state),
        lambda op, printer: write(op, printer) if is_set(op) else "",
    )


def _as_list(field: Field) -> Callable[[Any], Any]:
    get = attrgetter(field.name)
    if field.count == "many":
        return get
    return lambda op: () if (item := get(op)) is None else (item,)


def _operand(field: Field) -> _Piece:
    name, get, listed = field.name, attrgetter(field.name), _as_list(field)

    def read(reader: Reader, state: State) -> None:
        if field.count == "many":
            state.operands[name] = reader.operands()
        elif field.count == "one" or reader.at("%"):
            state.operands[name] = (reader.operand(),)

    write: Write = lambda op, printer: printer.values(listed(op))  # noqa: E731
    if field.count == "one":
        write = lambda op, printer: printer.value(get(op))  # noqa: E731
    return _Piece(read, write, lambda reader: reader.at("%"), lambda op: bool(listed(op)))


def _type(field: Field) -> _Piece:
    name, get, listed = field.name, attrgetter(field.name), _as_list(field)

    def read(reader: Reader, state: State) -> None:
        state.types[name] = reader.types() if field.count == "many" else (reader.type(),)

    write: Write = lambda op, printer: printer.types_of(listed(op))  # noqa: E731
    if field.count == "one":
        write = lambda op, printer: printer.type_of(get(op))  # noqa: E731
    return _Piece(read, write, None, lambda op: bool(listed(op)))


def _functional_type(inputs: Field, outputs: Field) -> _Piece:
    operands, results = _as_list(inputs), _as_list(outputs)

    def read(reader: Reader, state: State) -> None:
        signature = reader.function_type()
        state.types[inputs.name], state.types[outputs.name] = signature.inputs.data, signature.outputs.data

    return _Piece(read, lambda op, printer: printer.signature(operands(op), results(op)))


def _property(field: Field) -> _Piece:
    key, kind, default = field.key, field.kind, field.default
    assert kind is not None
    opening = kind.opening

    def read(reader: Reader, state: State) -> None:
        state.properties[key] = kind.read(reader)

    def is_set(op: Any) -> bool:
        value = op.properties.get(key)
        return value is not default and value is not None and value != default

    is_next = None if opening is None else methodcaller("at", opening)
    return _Piece(read, lambda op, printer: kind.write(printer, op.properties[key]), is_next, is_set)


def _region(field: Field) -> _Piece:
    get = attrgetter(field.name)
    return _Piece(
        lambda reader, state: state.regions.append(reader.region()),
        lambda op, printer: printer.region(get(op)),
    )


def _successor(field: Field) -> _Piece:
    get = attrgetter(field.name)
    return _Piece(
        lambda reader, state: state.successors.append(reader.successor()),
        lambda op, printer: printer.successor(get(op)),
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

    def write(op: Any, printer: Printer) -> str:
        if not op.attributes and shown.issuperset(op.properties):
            return ""
        return printer.dictionary(op.unshown_attributes(shown), keyword)

    return _Piece(read, write)


_VARIABLES = {"operand": _operand, "property": _property, "region": _region, "successor": _successor}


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
                yield _Piece(getattr(kind, f"read_{text[7:-1]}"), getattr(kind, f"write_{text[7:-1]}"))
            elif text.startswith("functional-type("):
                yield _functional_type(*fields)
            elif text.startswith("type("):
                yield _type(*fields)
            elif fields:
                shown.add(fields[0].key)
                yield _VARIABLES[fields[0].role](*fields)
            else:
                yield _literal(text)

    spaced = format if format.startswith(("(", "[", "custom<")) else f" {format}"
    return _sequence(list(pieces(iter(_PIECE.findall(spaced)))))
