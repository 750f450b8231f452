"""The globals that may hold anything when a function is called."""

from collections.abc import Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation

from vecdialect.dialects.memref import GetGlobalOp
from vecdialect.execution.checking.programs import Program, global_name


class Variable(NamedTuple):
    access: Operation
    """A `memref.get_global` of it."""
    type: Attribute
    is_public: bool


def variables_of(program: Program, accesses: Iterable[GetGlobalOp]) -> dict[str, Variable]:
    """The globals that are accessed, but for those that are constant, or private and only ever read."""
    found = dict[str, Variable]()
    for op in accesses:
        name, definition = global_name(op), program.symbols.lookup(op, op.name_)
        if name not in found and definition is not None and "constant" not in definition.properties:
            is_public = definition.properties.get("sym_visibility") != StringAttr("private")
            if is_public or name in program.written_globals(definition.parent_op() or definition):
                found[name] = Variable(op, op.results[0].type, is_public)
    return found
