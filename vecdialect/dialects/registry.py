"""Puts our dialects into an xDSL context, and our op classes into IR that was built without them."""

import pkgutil
import re
from collections.abc import Iterable
from functools import cache, partial
from types import ModuleType
from typing import cast

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect, Operation

from vecdialect import dialects
from vecdialect.definition.conformance import check_fields
from vecdialect.definition.dialect import gather
from vecdialect.definition.op import Op
from vecdialect.definition.op_table import modules_of
from vecdialect.definition.verifier import Verifier, verify
from vecdialect.ir.constants import exact
from vecdialect.ir.diagnostics import Source
from vecdialect.ir.internals import override_dialect, tables_by_exact_class, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import name_of
from vecdialect.text.module_reader import ModuleReader, upgrade
from vecdialect.text.newer_properties import NewerOp
from vecdialect.text.syntax import OutdatedOp

_MODULES = {found.name for found in pkgutil.iter_modules(dialects.__path__)}
DIALECTS = ("vector", *sorted(_MODULES - {"outdated", "registry"}))
"""The dialects that we define, in whole or in part."""


@cache
def load_dialect(name: str) -> Dialect:
    stock = get_all_dialects().get(name)
    return gather(name, _modules_that_define(name), stock() if stock else None)


def _modules_that_define(dialect: str) -> Iterable[ModuleType]:
    if dialect != "vector":
        return modules_of(f"{dialects.__name__}.{dialect}")
    from vecdialect import ops  # like every dialect, only when one of its ops is met
    from vecdialect.dialects import outdated

    return [*modules_of(ops.__name__), outdated]


def register(context: Context) -> None:
    """Make `context` use our dialects in place of xDSL's."""
    for name in DIALECTS:
        override_dialect(context, name, partial(load_dialect, name))
    join_xdsl_tables()


def join_xdsl_tables() -> None:
    """Give each of our classes the entries of the xDSL class that it derives from."""
    for table in tables_by_exact_class():
        for stock, entry in list(table.items()):
            if (ours := _our_op(stock.name)) is not None and issubclass(ours, stock):
                table.setdefault(ours, entry)


def new_context(*, allow_unregistered: bool = False) -> Context:
    """A context with our dialects and all of xDSL's others. Each is imported on first use."""
    context = Context(allow_unregistered)
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    register(context)
    return context


def read_module(source: Source, context: Context, verifier: Verifier | None = None) -> ModuleOp:
    """The module that `source` holds, not yet verified. A `verifier` learns which ops repeat others."""
    reader = ModuleReader(context, source)
    if verifier is not None:
        verifier.repeats = reader.repeats
    with bulk_work():
        return reader.module()


def read_verified(text: str, name: str, context: Context) -> ModuleOp:
    source = Source(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), name)
    with bulk_work():
        module = read_module(source, context, verifier := Verifier())
        verifier.verify(module)
    return module


def as_ir(program: object, name: str = "<string>", *, allow_unregistered: bool = False) -> Operation:
    """What the Python API takes for a program, MLIR text or an op, as IR that is made of our classes."""
    if isinstance(program, str):
        program = read_verified(program, name, new_context(allow_unregistered=allow_unregistered))
    elif not isinstance(program, Operation):
        raise TypeError(f"expected MLIR text or a module, not {type(program).__name__}")
    adopt(program)
    return program


@cache
def _our_ops(dialect: str) -> dict[str, type[Op]]:
    ops = load_dialect(dialect).operations if dialect in DIALECTS else ()
    return {op.name: op for op in ops if issubclass(op, Op)}


def _our_op(name: str) -> type[Op] | None:
    return _our_ops(name.partition(".")[0]).get(name)


@cache
def _is_current(kind: type[Operation]) -> bool:
    return issubclass(kind, Op) and not issubclass(kind, OutdatedOp)


def _not_ours(root: Operation) -> list[Operation]:
    return [op for op in walk(root) if not _is_current(type(op))]


def adopt(root: Operation) -> None:
    """Turn each stock or unregistered op in `root` into our op of the same name, in place.

    xDSL accepts much that MLIR refuses, so if any op was adopted, all is verified.
    """
    if _change_classes(root):
        verify(root)
        join_xdsl_tables()


def adopt_new(root: Operation) -> None:
    """Like `adopt`, for an op that a rule has built in the midst of valid IR."""
    for op in reversed(_change_classes(root)):
        check_fields(op, op.layout)
        op.check()


def _change_classes(root: Operation) -> list[Op]:
    adopted = list[Op]()
    for op in _not_ours(root):
        kind = _our_op(name_of(op))
        if kind is None or isinstance(op, NewerOp):
            continue
        op.__class__ = kind
        adopted.append(cast(Op, op))
        op.attributes.pop("op_name__", None)
        kind.layout.sort_attributes(op.properties, op.attributes)
        op.properties = {key: exact(value) for key, value in op.properties.items()}
        adopted[-1].normalize()
        if isinstance(op, OutdatedOp):
            upgrade(op)
    return adopted
