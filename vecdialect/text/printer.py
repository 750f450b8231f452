"""Prints ops, blocks and regions as MLIR 22 does."""

from collections.abc import Iterable, Mapping
from importlib import import_module

from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue

from vecdialect.ir.diagnostics import location_of
from vecdialect.ir.internals import blocks_in, operands_of, ops_in, successors_of, type_of
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import name_of, structure_of
from vecdialect.text.attribute_printer import (
    Aliases,
    printed,
    printed_dictionary,
    printed_function_type,
    quote,
)
from vecdialect.text.names import Names
from vecdialect.text.syntax import CustomSyntaxOp

_LINES_AT_ONCE = 1024  # a string for each line of a large block would take twice the room of its text


def to_text(
    op: Operation, *, generic: bool = False, debuginfo: bool = False, local_scope: bool = False
) -> str:
    """`op` as MLIR text. With `local_scope`, maps and locations stand in place and not in aliases."""
    aliases = None if local_scope else Aliases()
    with bulk_work():
        body = Printer(Names(op, generic=generic), aliases, generic=generic, debuginfo=debuginfo).op(op)
    return f"{body}\n" if aliases is None else f"{aliases.definitions()}{body}\n{aliases.trailer()}"


class Printer:
    """Each method returns text. Aliases are numbered on first use, so ask in the order of the output."""

    def __init__(
        self, names: Names, aliases: Aliases | None = None, *, generic: bool = False, debuginfo: bool = False
    ) -> None:
        self.names = names
        self.aliases = aliases
        self.generic = generic
        self.debuginfo = debuginfo
        self.newline = "\n"
        """A line break, and the indentation of the op being printed."""
        self._prefix = "builtin."

    def value(self, value: SSAValue) -> str:
        return self.names.uses.get(id(value), "<<UNKNOWN SSA VALUE>>")

    def values(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.value, values))

    def successor(self, block: Block) -> str:
        return self.names.uses.get(id(block), "^INVALIDBLOCK")

    def attribute(self, attribute: Attribute) -> str:
        """A type or an attribute."""
        return printed(attribute, self.aliases)

    def type_of(self, value: SSAValue) -> str:
        return printed(type_of(value), self.aliases)

    def types_of(self, values: Iterable[SSAValue]) -> str:
        return ", ".join(map(self.type_of, values))

    def signature(self, operands: Iterable[SSAValue], results: Iterable[SSAValue]) -> str:
        return printed_function_type(list(map(type_of, operands)), list(map(type_of, results)), self.aliases)

    def dictionary(self, entries: Mapping[str, Attribute], keyword: str = "") -> str:
        """` {a = 1}` with its leading space, or nothing if there are no entries."""
        return f"{keyword} {printed_dictionary(entries, self.aliases)}" if entries else ""

    def argument(self, argument: BlockArgument, attributes: Mapping[str, Attribute] = {}) -> str:
        text = f"{self.value(argument)}: {self.type_of(argument)}{self.dictionary(attributes)}"
        return f"{text} {printed(location_of(argument))}" if self.debuginfo else text

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        """A region in braces.

        Args:
            entry_arguments: Whether the entry block lists its arguments, or the op has done so.
            terminators: Whether the entry block's terminator is shown, or implied.
            empty_block: Whether an empty entry block is labelled, to tell it from no block.
        """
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

    def op(self, op: Operation, *, with_results: bool = True) -> str:
        text = None if self.generic else self._custom(op)
        if text is None:
            text = quote(name_of(op)) + self.generic_body(op)
        if with_results and len(op.results) == 1:
            (result,) = op.results
            text = f"{self.value(result)} = {text}"
        elif with_results and op.results:
            text = f"{self.names.definitions.get(id(op)) or self.values(op.results)} = {text}"
        if not self.debuginfo:
            return text
        location = self.attribute(op.location)
        return f"{text} loc({location})" if location[0] == "#" else f"{text} {location}"

    def _custom(self, op: Operation) -> str | None:
        if isinstance(op, CustomSyntaxOp):
            body = op.write(self)
        elif type(op).print is Operation.print:
            return None
        else:
            body = import_module("vecdialect.text.foreign").print_foreign_op(self, op)
        if body is None:
            return None
        short = op.name.removeprefix(self._prefix)
        return (op.name if "." in short else short) + body

    def generic_body(self, op: Operation) -> str:
        """What follows the quoted name in the generic form."""
        text = f"({self.values(operands_of(op))})"
        if successors := successors_of(op):
            text += f"[{', '.join(map(self.successor, successors))}]"
        if op.properties:
            text += f" <{printed_dictionary(op.properties, self.aliases)}>"
        if op.regions:
            text += f" ({', '.join([self.region(region, empty_block=True) for region in op.regions])})"
        attributes = {name: value for name, value in op.attributes.items() if name != "op_name__"}
        return f"{text}{self.dictionary(attributes)} : {self.signature(operands_of(op), op.results)}"
