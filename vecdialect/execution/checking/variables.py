"""The globals that may hold anything when a function is called."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation

from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import users_of, walk
from vecdialect.ir.structure import Symbols


class Variable(NamedTuple):
    access: Operation
    """A `memref.get_global` of it."""
    type: Attribute
    is_public: bool


def global_name(access: Operation) -> str:
    return cast(SymbolRefAttr, access.properties["name"]).root_reference.data


def variables_of(ops: Iterable[Operation]) -> dict[str, Variable]:
    """The globals that `ops` use, but for those that are constant, or private and only ever read."""
    found, symbols = dict[str, Variable](), Symbols()
    for op in ops:
        if op.name != "memref.get_global" or global_name(op) in found:
            continue
        definition = symbols.lookup(op, cast(SymbolRefAttr, op.properties["name"]))
        if definition is not None and "constant" not in definition.properties:
            is_public = definition.properties.get("sym_visibility") != StringAttr("private")
            if is_public or _may_be_written(global_name(op), definition):
                found[global_name(op)] = Variable(op, op.results[0].type, is_public)
    return found


def _may_be_written(name: str, definition: Operation) -> bool:
    ops = walk(definition.parent_op() or definition)
    accesses = (op for op in ops if op.name == "memref.get_global" and global_name(op) == name)
    return any(effects_of(user) is not Effect.READ for op in accesses for user in users_of(op.results[0]))
