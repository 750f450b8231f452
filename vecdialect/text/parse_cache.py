"""The parse cache remembers what a line parsed to, so that another like it needs no parsing.

Most lines of real IR repeat an earlier one in all but their SSA names and location, and perhaps a position
or a constant. The reader never looks more than one token ahead, so a line that held exactly one op holds the
same op wherever the same kind of token follows it. Anything unusual, every error included, is left to the
reader.

A line's key is the first character of that token, or `(` for a location, then the op's text with a line
break in place of each name. The first line of a loop, which ends in the brace of its body, is kept likewise.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue

from vecdialect.ir.constants import i64_array, i64_list, scalar_from_bits
from vecdialect.ir.diagnostics import Origin
from vecdialect.ir.internals import initialize, operands_of, successors_of, type_of
from vecdialect.ir.patterns import regex
from vecdialect.text.attribute_printer import remember_printed
from vecdialect.text.number_reader import BadLiteralError, bits_reader
from vecdialect.text.scanner import GAP, SUFFIX
from vecdialect.text.scope import Argument, Reference, Scope
from vecdialect.text.syntax import CustomSyntaxOp

K = TypeVar("K")

Repeats = list[list[Operation]]
"""An op and those that were made from its line, in lists that differ in their `copied_property` alone."""

_FOLLOWER = r'[%}^"]|\w+\.|return\s'  # the start of an op, a label or the end of a region
LINE = re.compile(rf"([^\n}}^].{{0,500}}+)(?<!\{{)\n{GAP}(?={_FOLLOWER})(?=(.))", re.ASCII)
HEAD = regex(r".{0,500}+(?<=\{)(?=\n)")
AFTER_BODY = regex(rf"{_FOLLOWER}|loc\(", re.ASCII)
NAMES = re.compile(rf"(%{SUFFIX}(?:#\d++)?)", re.ASCII)

_INTEGER = r"(?:0|-?[1-9]\d{0,17}+)"  # as we print it
_LIST = rf"\[{_INTEGER}(?:, {_INTEGER})*+\]"
# The key of `%r = op %a, %b 4 : ...`, cut around the 4. That may also be `[4, 2]`, or `{offsets = [4, 2], `.
_AROUND_NUMBERS = regex(
    rf"(.\n = [\w.]++ (?:\n(?:, \n)*+ ?)?+(?:\{{(\w++) = )?+)({_INTEGER}|{_LIST})((?(2), | : )(?s:.*+))",
    re.ASCII,
)
_MAX_TEMPLATES = 1 << 12
_EQUALS = len(" = ")

_allocate = object.__new__
_new_tuple = tuple[object, ...].__new__  # a named tuple's own constructor is a Python function


class Body(NamedTuple):
    """What `Reader.body` has read, and from where."""

    region: Region
    arguments: Sequence[Argument]
    terminator: Callable[[], Operation]
    start: int
    end: int


@dataclass(eq=False, repr=False, slots=True)
class Template:
    """An op, less its names. A line is split by `NAMES`, so its names are the odd parts."""

    kind: type[CustomSyntaxOp]
    operands: list[tuple[int, Attribute]]
    result_types: list[Attribute]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]
    ops: list[Operation]
    """Those that were read so."""
    repeats: Repeats
    arguments: Sequence[tuple[int, Attribute]] = ()
    """Those of the body that the line opens, if it has a `terminator`."""
    terminator: Callable[[], Operation] | None = None

    def arguments_in(self, parts: list[str], start: int) -> list[Argument] | None:
        starts = list(accumulate(map(len, parts), initial=start))
        found: list[Argument] = []
        for part, type in self.arguments:
            if "#" in parts[part]:
                return None
            found.append(Argument(Reference(parts[part], starts[part]), type, {}))
        return found

    def instantiate(self, parts: list[str], scope: Scope, start: int) -> CustomSyntaxOp | None:
        """The op for a line that starts at `start`, or None if one of its names needs a closer look."""
        values, types = scope.values, self.result_types
        operands: list[SSAValue] = []
        for part, type in self.operands:
            value = values.get(parts[part])
            if value is None or (type_of(value) is not type and type_of(value) != type):
                return None
            operands.append(value)
        name = parts[1] if types else ""
        if name and (name in values or "#" in name or scope.promised):
            return None
        op = initialize(_allocate(self.kind), operands, types, self.properties.copy(), self.attributes.copy())
        if name:
            (values[name],) = op.results
            start += len(name) + _EQUALS
        op.origin = _new_tuple(Origin, (scope.source, start))
        self.ops.append(op)
        return op


def template_of(
    op: Operation, parts: list[str], references: Sequence[Reference], body: Body | None = None
) -> Template | None:
    """The template of a line whose `references` gave `op` its operands, if each name has one plain role."""
    arguments, regions = (body.arguments, (body.region,)) if body else ((), ())
    if not isinstance(op, CustomSyntaxOp) or op.regions != regions or successors_of(op) or op.default_dialect:
        return None
    operands, named = operands_of(op), len(op.results)
    typed = [*zip(references, map(type_of, operands)), *((each.reference, each.type) for each in arguments)]
    if named > 1 or len(parts) // 2 != named + len(typed) or len(references) != len(operands):
        return None
    if named and (parts[0] or not parts[2].startswith(" = ") or parts[2][3:4].isspace()):
        return None
    places = sorted({reference.at for reference, _ in typed})
    if len(places) != len(typed) or any(argument.location is not None for argument in arguments):
        return None
    wanted: list[tuple[int, Attribute]] = []
    for reference, expected in typed:
        part = 2 * (named + places.index(reference.at)) + 1
        if parts[part] != reference.name:
            return None
        wanted.append((part, expected))
    ops: list[Operation] = [op]
    types, count = list(map(type_of, op.results)), len(operands)
    template = Template(
        type(op), wanted[:count], types, op.properties.copy(), op.attributes.copy(), ops, [ops]
    )
    if body is not None:
        template.arguments, template.terminator = wanted[count:], body.terminator
    return template


class ParseCache:
    def __init__(self) -> None:
        self.by_key: dict[str, Template] = {}
        self._parsed: dict[str, Template] = {}
        """Those of `by_key` that came from the reader. They cost the most, so the others make room first."""
        self._by_outline: dict[tuple[str, int, str], Template] = {}
        """By the key without its numbers. Their count stays, since types may follow from it."""

    def add(self, key: str, template: Template) -> None:
        _store(self._parsed, key, template)
        self._remember(key, template)
        copied = template.kind.copied_property
        if copied and not template.attributes and (found := _AROUND_NUMBERS.match(key)):
            head, name, numbers, tail = found.groups()
            if name in (None, copied):
                _store(self._by_outline, (head, numbers.count(","), tail), template)

    def with_other_numbers(self, key: str) -> Template | None:
        """The template for `key`, made from that of a line that differs only in its op's copied property."""
        if (found := _AROUND_NUMBERS.match(key)) is None:
            return None
        head, _, numbers, tail = found.groups()
        if (model := self._by_outline.get((head, numbers.count(","), tail))) is None:
            return None
        kind, properties = model.kind, model.properties.copy()
        if (attribute := _read_like(properties[kind.copied_property], numbers)) is None:
            return None
        properties[kind.copied_property] = attribute
        template = Template(kind, model.operands, model.result_types, properties, {}, [], model.repeats)
        model.repeats.append(template.ops)
        self._remember(key, template)
        return template

    def _remember(self, key: str, template: Template) -> None:
        if len(self.by_key) >= len(self._parsed) + _MAX_TEMPLATES:
            self.by_key = self._parsed.copy()
        self.by_key[key] = template


def _store(templates: dict[K, Template], key: K, template: Template) -> None:
    if len(templates) >= _MAX_TEMPLATES:
        templates.clear()
    templates[key] = template


def _read_like(model: Attribute, numbers: str) -> Attribute | None:
    """`numbers` as an attribute of the same kind as `model`, if they can be one."""
    if numbers[0] == "[":
        return _list_of(type(model), numbers)
    if type(model) is not IntegerAttr:
        return None
    try:
        return scalar_from_bits(bits_reader(model.type)(numbers), model.type)
    except BadLiteralError:
        return None


@lru_cache(maxsize=1 << 15)  # the offsets at which a vector was written come again when it is read
def _list_of(kind: type[Attribute], numbers: str) -> Attribute | None:
    values = map(int, numbers[1:-1].split(","))
    if kind is ArrayAttr:
        remember_printed(listed := i64_list(values), numbers)
        return listed
    return i64_array(values) if kind is DenseArrayBase else None
