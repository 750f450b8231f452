"""The xDSL bridge: runs the syntax of xDSL's ops inside our reader and printer, and ours inside xDSL's."""

from collections.abc import Callable, Sequence
from io import StringIO
from typing import Any, TypeVar, cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import AttrParser, Parser, UnresolvedOperand
from xdsl.printer import Printer as StockPrinter
from xdsl.utils.lexer import Span

from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.ir.internals import NestedParser, indentation_of, resume_parser
from vecdialect.ir.structure import name_of
from vecdialect.text.attribute_printer import quote
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Argument, Reference, Scope
from vecdialect.text.xdsl_parser import run_parser, state_at

T = TypeVar("T")


# xDSL's ops in our text.


def read_xdsl_op(reader: Reader, scope: Scope, kind: type[Operation]) -> Operation:
    def parse() -> tuple[Operation, AttrParser]:
        if kind.parse.__func__ is Operation.parse.__func__:  # pyright: ignore[reportFunctionMemberAccess]
            reader.error(f"'{kind.name}' has no custom form here; print it with --mlir-print-op-generic")
        parser = _ParserOverReader(reader, scope)
        return kind.parse(parser), parser

    return run_parser(reader, parse)


class _ParserOverReader(NestedParser):
    """Leaves names, regions and attributes to our reader."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        super().__init__(reader.context, state_at(reader))
        self.attribute_aliases = reader.aliases
        self.reader, self.scope = reader, scope

    def _by_reader(self, read: Callable[[], T]) -> T:
        self.reader.move_to(min(self.pos, len(self.reader.text)))
        answer = read()
        resume_parser(self, self.reader.pos)
        return answer

    def parse_optional_attribute(self) -> Any:
        return self._by_reader(self.reader.optional_attribute)

    def parse_optional_type(self) -> Any:
        return self._by_reader(self.reader.optional_type)

    def parse_optional_successor(self) -> Block | None:
        return self._by_reader(lambda: self.reader.successor() if self.reader.at("^") else None)

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        ours = [
            Argument(Reference(a.name.text, a.name.start), a.type, {}, a.location) for a in arguments or ()
        ]
        region = self._by_reader(lambda: self.reader.region(ours) if self.reader.at("{") else None)
        if region is not None and arguments is not None and region.first_block is None:
            region.add_block(Block())
        return region

    def resolve_operand(self, operand: UnresolvedOperand, type: Any) -> SSAValue[Any]:
        return self.reader.resolve(
            Reference(f"{operand.span.text}#{operand.index}", operand.span.start), type
        )

    def parse_defined_operand(self) -> SSAValue | None:
        reference = self._by_reader(self.reader.optional_operand)
        if reference is None:
            return None
        value = self.scope.values.get(reference.name.removesuffix("#0"))
        return value or self.reader.error("use of undeclared SSA value name", reference.at)


class _PrinterOverOurs(StockPrinter):
    """Leaves names, regions and attributes to our printer."""

    def __init__(self, host: Printer) -> None:
        super().__init__(stream=StringIO())
        self.host = host

    def print_ssa_value(self, value: SSAValue) -> str:
        self.print_string(name := self.host.value(value))
        return name[1:]

    def print_block_name(self, block: Block) -> str:
        self.print_string(name := self.host.successor(block))
        return name[1:]

    def print_attribute(self, attribute: Attribute) -> None:
        self.print_string(self.host.attribute(attribute))

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        text = self.host.region(
            region,
            entry_arguments=print_entry_block_args,
            terminators=print_block_terminators,
            empty_block=print_empty_block,
        )
        self.print_string(text, indent=0)


def write_xdsl_op(host: Printer, op: Operation) -> str:
    printer = _PrinterOverOurs(host)
    with printer.indented(len(host.newline) // 2):
        op.print(printer)
    return cast(StringIO, printer.stream).getvalue()


# Our ops in xDSL's text.


class _ReaderOverParser(Reader):
    """Leaves names and regions to xDSL's parser."""

    def __init__(self, parser: Parser) -> None:
        super().__init__(parser.ctx, Source(parser.lexer.input.content, parser.lexer.input.name))
        self.aliases = parser.attribute_aliases
        self.parser = parser

    def _by_parser(self, parse: Callable[[], T]) -> T:
        resume_parser(self.parser, self.pos)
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


def read_in_xdsl(parser: Parser, read: Callable[[Reader], T]) -> tuple[T, Origin]:
    """What `read` finds where `parser` stands, and that place."""
    reader: _ReaderOverParser | None = vars(parser).get("vecdialect.reader")
    if reader is None:
        reader = vars(parser)["vecdialect.reader"] = _ReaderOverParser(parser)
    start = min(parser.pos, len(reader.text))
    reader.move_to(start)
    try:
        op = read(reader)
    except LocatedError as error:
        origin = error.diagnostics[0].origin
        parser.raise_error(error.message, start if origin is None else origin.offset)
    resume_parser(parser, reader.pos)
    return op, Origin(reader.source, start)


def _captured(host: StockPrinter, print: Callable[[], object]) -> str:
    stream, host.stream = host.stream, (captured := StringIO())
    try:
        print()
    finally:
        host.stream = stream
    return captured.getvalue()


class _StockNames(dict[SSAValue | Block, str]):
    def __init__(self, host: StockPrinter) -> None:
        self._host = host

    def __missing__(self, named: SSAValue | Block) -> str:
        host = self._host
        if type(named) is Block:
            return _captured(host, lambda: host.print_block_name(named))
        return _captured(host, lambda: host.print_ssa_value(cast(SSAValue, named)))


class _PrinterOverStock(Printer):
    """Leaves names and regions to xDSL's printer."""

    def __init__(self, host: StockPrinter) -> None:
        super().__init__(_StockNames(host), None, debuginfo=host.print_debuginfo)
        self.host = host
        self.newline += " " * indentation_of(host)

    def bare_op(self, op: Operation) -> str:
        if type(op).print is Operation.print:
            text = quote(name_of(op)) + self.generic_body(op)
        else:
            text = op.name + _captured(self.host, lambda: op.print(self.host))
        return f"{text} {self.attribute(op.location)}" if self.debuginfo else text

    def region(
        self,
        region: Region,
        *,
        entry_arguments: bool = True,
        terminators: bool = True,
        empty_block: bool = False,
    ) -> str:
        return _captured(
            self.host, lambda: self.host.print_region(region, entry_arguments, empty_block, terminators)
        )


def write_in_xdsl(host: StockPrinter, op: Operation, write: Callable[[Printer], str | None]) -> None:
    printer = _PrinterOverStock(host)
    try:
        text = write(printer)
    except (LookupError, ValueError, AttributeError):
        text = None  # xDSL prints ops that failed to verify, and those may lack what their form shows
    host.print_string(printer.generic_body(op) if text is None else text, indent=0)
