"""Prints ops, blocks and regions as MLIR 22 does."""

from collections.abc import Callable
from functools import cache
from typing import Any

from xdsl.ir import Block, Operation, Region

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

_Write = Callable[[Any, Printer], str | None]
_Form = tuple[str, _Write]


def to_text(
    op: Operation, *, generic: bool = False, debuginfo: bool = False, local_scope: bool = False
) -> str:
    """`op` as MLIR text. With `local_scope`, maps and locations stand in place and not in aliases."""
    aliases = None if local_scope else Aliases()
    with bulk_work():
        names = Names(op, generic=generic, lazy=True)
        printer = ModulePrinter(names, aliases, generic=generic, debuginfo=debuginfo)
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
        super().__init__(names, aliases, debuginfo=debuginfo)
        self.names = names
        self.generic = generic
        self._forms = _forms_in("builtin.", generic)

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        outer, forms, owner = self.newline, self._forms, region.parent
        prefix = f"{owner.default_dialect}." if isinstance(owner, CustomSyntaxOp) else "."
        self._forms = _forms_in(prefix, self.generic)
        self.newline = inner = outer + "  "
        parts = ["{"]
        for number, block in enumerate(blocks_in(region)):
            ops = ops_in(block)
            if number or (entry_arguments and block.args) or (empty_block and not ops):
                parts.append(outer + self._label(block, is_entry=number == 0))
            if not (number or terminators) and ops and structure_of(type(ops[-1])).terminator:
                ops.pop()
            for start in range(0, len(ops), _LINES_AT_ONCE):
                parts += inner, inner.join([self.op(op) for op in ops[start : start + _LINES_AT_ONCE]])
        self.newline, self._forms = outer, forms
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

    def op(self, op: Operation, with_results: bool = True) -> str:
        if op.regions:
            self.names.enter(op)
        name, write = self._forms[type(op)]
        body = write(op, self)
        if body is None:
            name, body = quote(name_of(op)), self.generic_body(op)
        if self.debuginfo:
            location = self.attribute(op.location)
            body += f" loc({location})" if location[0] == "#" else f" {location}"
        results = op.results if with_results else ()
        if len(results) != 1:
            defined = results and (self.names.definitions.get(op) or self.values(results))
            return f"{defined} = {name}{body}" if defined else name + body
        (result,) = results
        return f"{self.names[result]} = {name}{body}"


class _Forms(dict[type[Operation], _Form]):
    """For each class, the name that its ops have where `prefix` is left out, and what writes the rest."""

    def __init__(self, prefix: str, generic: bool) -> None:
        self._prefix, self._generic = prefix, generic

    def __missing__(self, kind: type[Operation]) -> _Form:
        short = kind.name.removeprefix(self._prefix)
        return self.setdefault(kind, (kind.name if "." in short else short, self._writer(kind)))

    def _writer(self, kind: type[Operation]) -> _Write:
        if self._generic and not issubclass(kind, ScriptOp):
            return lambda op, printer: None
        if issubclass(kind, CustomSyntaxOp):
            return kind.writer()
        return lambda op, printer: None if kind.print is Operation.print else write_xdsl_op(printer, op)


_forms_in = cache(_Forms)
