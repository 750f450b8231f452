"""Transform scripts, which are carried along as text.

Each of the transform dialect's hundreds of ops has a syntax of its own, and every project adds more. But
all of them balance their brackets, so an op ends where the next one starts outside any bracket. The
outermost op becomes a `ScriptOp`. Its text depends on the rest of the file through names alone: values,
aliases and resources.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import cast

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, LocationAttr, StringAttr
from xdsl.ir import Attribute, OpTraits

from vecdialect.ir.patterns import regex
from vecdialect.text.attribute_printer import printed
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scanner import GAP, STRING, SUFFIX
from vecdialect.text.scope import UNTYPED, Scope
from vecdialect.text.syntax import CustomSyntaxOp

SCRIPT_PREFIX = "transform."

_TOKEN = regex(
    rf"//[^\n]*+|{STRING}|%{SUFFIX}(?:#\d++)?|[#!@^]{SUFFIX}|loc{GAP}\(|dense_resource<[^>\n]*+>|[\w$.]++|->|\S",
    re.ASCII,
)
_RESULT = rf"%{SUFFIX}{GAP}(?::{GAP}\d++{GAP})?"
_AFTER_OP = regex(
    "|".join(
        [
            rf"{_RESULT}(?:,{GAP}{_RESULT})*+=",
            rf'"[\w$]++\.[\w$.]++"{GAP}\(',
            r"[A-Za-z_][\w$]*+\.",
            r"(?:module|unrealized_conversion_cast|func|return|call|call_indirect|constant)(?![\w$])",
            rf"loc{GAP}\(",
            rf"[#!]{SUFFIX}{GAP}=",
            r"[}^]|\{-#",
        ]
    ),
    re.ASCII,
)
"""Another op, with results or in either form; a location; an alias; a block's end; the file's metadata."""
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class ScriptOp(CustomSyntaxOp):
    """An op of the transform dialect, and all that is inside it. Its `name` is as written, perhaps in quotes.

    Its properties are the `text` after the name, what that calls its `operands`, and the `attributes` that
    it names: aliases and resources.
    """

    traits = OpTraits(tuple)

    def write(self, printer: Printer) -> str:
        text = cast(StringAttr, self.properties["text"]).data
        written = [name.data for name in cast(ArrayAttr[StringAttr], self.properties["operands"])]
        renamed = dict(zip(written, map(printer.value, self.operands)))
        renamed |= _free_names(_tokens(text, "%") - renamed.keys(), printer.names_around(self))
        attributes = cast(DictionaryAttr, self.properties["attributes"]).data
        inlined = {name: value for name, value in attributes.items() if not _define(printer, name, value)}
        return "".join(_replaced(text, renamed, inlined)).replace("\n", printer.newline)


@lru_cache(maxsize=1 << 10)
def _class_named(name: str) -> type[ScriptOp]:
    return cast(type[ScriptOp], type(ScriptOp.__name__, (ScriptOp,), {"name": name}))


def _tokens(text: str, starts: str | tuple[str, ...]) -> set[str]:
    return {token for token in _TOKEN.findall(text) if token.startswith(starts)}


# Reading.


def read_script(reader: Reader, scope: Scope, start: int, result_count: int) -> ScriptOp:
    """The op whose name is at `start`. Call `bind_aliases` once the file has been read."""
    name = next(_TOKEN.finditer(reader.text, start))[0]
    start += len(name)
    end = _end_of_op(reader, start)
    text, attributes = reader.text[start:end], dict[str, Attribute]()
    for found in _TOKEN.finditer(reader.text, start, end):
        if found[0].startswith("dense_resource<"):
            reader.move_to(found.start())
            attributes[found[0]] = reader.attribute()
    reader.move_to(end)
    if "\n" in text:
        line = reader.text[reader.text.rfind("\n", 0, start) + 1 : start]
        text = re.sub(rf"\n[ \t]{{0,{len(line) - len(line.lstrip())}}}", "\n", text)
    names = [name for name in sorted(_tokens(text, "%")) if name.removesuffix("#0") in scope.values]
    return _class_named(name).create(
        operands=[scope.values[name.removesuffix("#0")] for name in names],
        result_types=[UNTYPED] * result_count,
        properties={
            "text": StringAttr(text),
            "operands": ArrayAttr(map(StringAttr, names)),
            "attributes": DictionaryAttr(attributes),
        },
    )


def _end_of_op(reader: Reader, end: int) -> int:
    brackets: list[re.Match[str]] = []
    for found in _TOKEN.finditer(reader.text, end):
        token = found[0]
        if token.startswith("//"):
            continue
        if not brackets and _AFTER_OP.match(reader.text, found.start()):
            break
        end, closer = found.end(), _CLOSERS[brackets[-1][0][-1]] if brackets else ""
        if token == '"':
            reader.error("expected '\"' in string literal", found.start())
        elif token == closer:
            brackets.pop()
        elif token[-1] in "([{" or (token == "<" and closer in ("", ">")):  # further in, it may be a `<=`
            brackets.append(found)
        elif token in (")", "]", "}"):
            reader.error(f"unbalanced '{token}' in a transform script", found.start())
    for unclosed in brackets[-1:]:
        reader.error(f"unbalanced '{unclosed[0][-1]}' in a transform script", unclosed.end() - 1)
    return end


def bind_aliases(op: ScriptOp, value_of: Callable[[str], Attribute | None]) -> None:
    """Those of locations are defined at the end of a file."""
    used = _TOKEN.findall(cast(StringAttr, op.properties["text"]).data)
    aliases = {name: value for name in used if name[0] in "#!" and (value := value_of(name)) is not None}
    resources = cast(DictionaryAttr, op.properties["attributes"]).data
    op.properties["attributes"] = DictionaryAttr({**resources, **aliases})


# Printing.


def _free_names(local: set[str], taken: set[str]) -> dict[str, str]:
    """Other names for those of a script's own values that the printer has given to values around it."""
    renamed, stems = dict[str, str](), {name.partition("#")[0] for name in local}
    for stem in sorted(stems & taken):
        new = f"%_{stem[1:]}"
        while new in stems or new in taken:
            new += "_"
        stems.add(new)
        renamed[stem] = new
    parts = (name.partition("#") for name in local)
    return {
        stem + mark + index: renamed[stem] + mark + index for stem, mark, index in parts if stem in renamed
    }


def _define(printer: Printer, name: str, value: Attribute) -> bool:
    """Have the output define `name`, if it can."""
    text = printed(value)
    if "dense_resource<" in text:
        printer.attribute(value)  # which has the data printed at the end of the file
    return name[0] not in "#!" or (printer.aliases is not None and printer.aliases.keep({name: text}))


def _replaced(text: str, renamed: dict[str, str], inlined: dict[str, Attribute]) -> Iterator[str]:
    end = depth_in_location = 0
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token.startswith("loc") and token.endswith("("):
            depth_in_location += 1
        elif depth_in_location:
            depth_in_location += (token == "(") - (token == ")")
        if token in inlined:
            is_inner = depth_in_location and isinstance(inlined[token], LocationAttr)
            token = printed(inlined[token])[len("loc(") : -1] if is_inner else printed(inlined[token])
        yield text[end : found.start()] + renamed.get(token, token)
        end = found.end()
