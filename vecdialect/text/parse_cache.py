"""The parse cache remembers what a line parsed to, so that another like it needs no parsing.

Most lines of real IR repeat an earlier one in all but their SSA names. The reader never looks more than
one token ahead, so a line that held exactly one op holds the same op wherever the same kind of token
follows it. Anything unusual, every error included, is left to the general path.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, SSAValue

from vecdialect.ir.diagnostics import Origin
from vecdialect.ir.internals import initialize, operands_of, type_of
from vecdialect.text.scanner import GAP, SUFFIX
from vecdialect.text.scope import Reference, Scope
from vecdialect.text.syntax import CustomSyntaxOp

# A short line, then the start of something that can be an op, a label or the end of a region.
LINE = re.compile(rf'([^\n}}^][^\n]{{0,500}}+)\n{GAP}(?=([%}}^"]|\w+\.|return\s))', re.ASCII)
NAMES = re.compile(rf"(%{SUFFIX}(?:#\d++)?)", re.ASCII)

_new_tuple = tuple[object, ...].__new__  # a named tuple's own constructor is a Python function

ParsedLine = tuple[CustomSyntaxOp, list[str], Sequence[Reference], LocationAttr | None]
"""The arguments of `template_of`. They wait until the line comes again, as in unrolled code few do."""
MAX_SEEN_ONCE = 1 << 12


class Template(NamedTuple):
    """An op, less its names. A line is split by `NAMES`, so its names are the odd parts."""

    kind: type[CustomSyntaxOp]
    operands: list[tuple[int, Attribute]]
    result_types: list[Attribute]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]
    location: LocationAttr | None

    def instantiate(self, parts: list[str], scope: Scope, start: int) -> CustomSyntaxOp | None:
        """The op for a line that starts at `start`, or None if one of its names needs a closer look."""
        kind, wanted, result_types, properties, attributes, location = self
        values = scope.values
        operands: list[SSAValue] = []
        for part, type in wanted:
            value = values.get(parts[part])
            if value is None or (type_of(value) is not type and type_of(value) != type):
                return None
            operands.append(value)
        if result_types and (parts[1] in values or "#" in parts[1] or scope.promised):
            return None
        op = initialize(object.__new__(kind), operands, result_types, properties.copy(), attributes.copy())
        if result_types:
            (values[parts[1]],) = op.results
            scope.regions[-1].defined.append(parts[1])
            start += len(parts[1]) + len(" = ")
        op.origin = _new_tuple(Origin, (scope.source, start))
        if location is not None:
            op.location = location
        return op


def template_of(
    op: CustomSyntaxOp, parts: list[str], references: Sequence[Reference], location: LocationAttr | None
) -> Template | None:
    """The template of a line whose `references` gave `op` its operands, if each name has one plain role."""
    operands, named = operands_of(op), len(op.results)
    if named > 1 or len(parts) // 2 != named + len(operands) or len(references) != len(operands):
        return None
    if named and (parts[0] or not parts[2].startswith(" = ") or parts[2][3:4].isspace()):
        return None
    places = sorted(reference.at for reference in references)
    indices = [2 * (named + places.index(reference.at)) + 1 for reference in references]
    if len(set(indices)) != len(indices) or any(parts[i] != r.name for i, r in zip(indices, references)):
        return None
    wanted = list(zip(indices, map(type_of, operands)))
    result_types = list(map(type_of, op.results))
    return Template(type(op), wanted, result_types, op.properties.copy(), op.attributes.copy(), location)
