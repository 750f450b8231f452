"""Prints ops, blocks and regions as MLIR 22 does."""

from collections.abc import Callable
from functools import cache
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.ir.internals import blocks_in, ops_in
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import name_of, structure_of
from vecdialect.text.attribute_printer import (
    Aliases,
    quote,
)
from vecdialect.text.names import Names
from vecdialect.text.printer import Printer
from vecdialect.text.scripts import ScriptOp
from vecdialect.text.syntax import CustomSyntaxOp
from vecdialect.text.xdsl_bridge import write_xdsl_op

_LINES_AT_ONCE = 1024  # a string for each line of a large block would take twice the room of its text


def to_text(
    op: Operation, *, generic: bool = False, debuginfo: bool = False, local_scope: bool = False
) -> str:
    """`op` as MLIR text. With `local_scope`, maps and locations stand in place and not in aliases."""
    aliases = None if local_scope else Aliases()
    with bulk_work():
        printer = ModulePrinter(Names(op, generic=generic), aliases, generic=generic, debuginfo=debuginfo)
        body = printer.op(op)
        if aliases is not None and aliases.refused:
            printer.aliases = aliases = aliases.with_users_first()
            body = printer.op(op)
    if aliases is None:
        return f"{body}\n"
    return f"{aliases.definitions()}{body}\n{aliases.trailer(vars(op).get('resources', {}))}"


class ModulePrinter(Printer):
    def __init__(
        self, names: Names, aliases: Aliases | None = None, *, generic: bool = False, debuginfo: bool = False
    ) -> None:
        super().__init__(aliases, debuginfo=debuginfo)
        self.names = names
        self.generic = generic
        self._prefix = "builtin."

    def value(self, value: SSAValue) -> str:
        return self.names.uses.get(id(value), "<<UNKNOWN SSA VALUE>>")

    def successor(self, block: Block) -> str:
        return self.names.uses.get(id(block), "^INVALIDBLOCK")

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        outer, prefix = self.newline, self._prefix
        owner = region.parent
        self._prefix = f"{owner.default_dialect}." if isinstance(owner, CustomSyntaxOp) else "."
        self.newline = inner = outer + "  "
        parts = ["{"]
        for number, block in enumerate(blocks_in(region)):
            ops = ops_in(block)
            if number or (entry_arguments and block.args) or (empty_block and not ops):
                parts.append(outer + self._label(block, is_entry=number == 0))
            if not (number or terminators) and ops and structure_of(type(ops[-1])).terminator:
                ops.pop()
            for start in range(0, len(ops), _LINES_AT_ONCE):
                parts += inner, inner.join(map(self.op, ops[start : start + _LINES_AT_ONCE]))
        self.newline, self._prefix = outer, prefix
        return "".join([*parts, outer, "}"])

    def _label(self, block: Block, *, is_entry: bool) -> str:
        arguments = f"({', '.join(map(self.argument, block.args))})" if block.args else ""
        sources = sorted(map(self.successor, block.predecessors()), key=lambda name: (len(name), name))
        if not sources:
            comment = "" if is_entry else "  // no predecessors"
        elif len(sources) == 1:
            comment = f"  // pred: {sources[0]}"
        else:
            comment = f"  // {len(sources)} preds: {', '.join(sources)}"
        return f"{self.successor(block)}{arguments}:{comment}"

    def bare_op(self, op: Operation) -> str:
        return self.op(op, with_results=False)

    def op(self, op: Operation, *, with_results: bool = True) -> str:
        name, write = _custom_form(type(op), op.name, self._prefix, self.generic)
        body = write(op, self)
        if body is None:
            name, body = quote(name_of(op)), self.generic_body(op)
        if self.debuginfo:
            location = self.attribute(op.location)
            body += f" loc({location})" if location[0] == "#" else f" {location}"
        if not (with_results and op.results):
            return name + body
        if len(op.results) > 1:
            return f"{self.names.definitions.get(id(op)) or self.values(op.results)} = {name}{body}"
        (result,) = op.results
        return f"{self.value(result)} = {name}{body}"


@cache
def _custom_form(
    kind: type[Operation], name: str, prefix: str, generic: bool
) -> tuple[str, Callable[[Any, Printer], str | None]]:
    """The name that such an op has where `prefix` is left out, and what writes the rest."""
    short = name.removeprefix(prefix)
    name = name if "." in short else short
    if generic and not issubclass(kind, ScriptOp):
        return name, lambda op, printer: None
    if issubclass(kind, CustomSyntaxOp):
        return name, kind.writer()
    return name, lambda op, printer: None if kind.print is Operation.print else write_xdsl_op(printer, op)
