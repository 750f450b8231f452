# pyright: reportPrivateUsage=false
"""Runs our ops' syntax inside xDSL's parser and printer."""

from collections.abc import Callable, Sequence
from io import StringIO
from typing import TypeVar

from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer as StockPrinter
from xdsl.utils.lexer import Span

from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference
from vecdialect.text.syntax import CustomSyntaxOp

T = TypeVar("T")
OpT = TypeVar("OpT", bound=CustomSyntaxOp)


class _GuestReader(Reader):
    """Leaves names and regions to xDSL's parser."""

    def __init__(self, parser: Parser) -> None:
        super().__init__(parser.ctx, Source(parser.lexer.input.content, parser.lexer.input.name))
        self.aliases = parser.attribute_aliases
        self.parser = parser

    def _by_parser(self, parse: Callable[[], T]) -> T:
        self.parser._resume_from(self.pos)
        answer = parse()
        self.move_to(min(self.parser.pos, len(self.text)))
        return answer

    def _span(self, reference: Reference) -> Span[str]:
        name = reference.name.partition("#")[0]
        return Span(reference.at, reference.at + len(name), self.parser.lexer.input)

    def resolve(self, reference: Reference, type: Attribute) -> SSAValue:
        index = int(reference.name.partition("#")[2] or 0)
        return self.parser.resolve_operand(UnresolvedOperand(self._span(reference), index), type)

    def successor(self) -> Block:
        return self._by_parser(self.parser.parse_successor)

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        theirs = [Parser.Argument(self._span(argument.reference), argument.type) for argument in arguments]
        return self._by_parser(lambda: self.parser.parse_region(theirs or None))


def parse_as_guest(kind: type[OpT], parser: Parser) -> OpT:
    reader: _GuestReader | None = vars(parser).get("guest")
    if reader is None:
        reader = vars(parser)["guest"] = _GuestReader(parser)
    start = min(parser.pos, len(reader.text))
    reader.move_to(start)
    try:
        op = kind.read(reader)
    except LocatedError as error:
        origin = error.diagnostics[0].origin
        parser.raise_error(error.message, start if origin is None else origin.offset)
    op.origin = Origin(reader.source, start)
    parser._resume_from(reader.pos)
    return op


class _GuestPrinter(Printer):
    """Leaves names and regions to xDSL's printer."""

    def __init__(self, host: StockPrinter) -> None:
        self.host, self._prefix = host, "."
        self.aliases, self.generic, self.debuginfo = None, False, host.print_debuginfo
        self.newline = "\n" + " " * (host._indent * host.indent_num_spaces)

    def _by_host(self, print: Callable[[], object]) -> str:
        stream, self.host.stream = self.host.stream, (captured := StringIO())
        try:
            print()
        finally:
            self.host.stream = stream
        return captured.getvalue()

    def value(self, value: SSAValue) -> str:
        return self._by_host(lambda: self.host.print_ssa_value(value))

    def successor(self, block: Block) -> str:
        return self._by_host(lambda: self.host.print_block_name(block))

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        return self._by_host(
            lambda: self.host.print_region(region, entry_arguments, empty_block, terminators)
        )


def print_as_guest(op: CustomSyntaxOp, host: StockPrinter) -> None:
    printer = _GuestPrinter(host)
    try:
        text = op.write(printer)
    except (LookupError, ValueError, AttributeError):
        text = None  # xDSL prints ops that failed to verify, and those may lack what their form shows
    host.print_string(printer.generic_body(op) if text is None else text, indent=0)
