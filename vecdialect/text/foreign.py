# pyright: reportPrivateUsage=false
"""Runs the syntax of other dialects, written for xDSL's parser and printer, inside ours.

This module and `guest` are the only ones that touch the private fields of those two classes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from io import StringIO
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import AttrParser, Parser, ParserState, UnresolvedOperand
from xdsl.printer import Printer as StockPrinter
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input, Span
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.patterns import regex
from vecdialect.text.scanner import STRING
from vecdialect.text.scope import Argument, Reference

if TYPE_CHECKING:
    from vecdialect.text.attribute_reader import AttributeReader
    from vecdialect.text.printer import Printer
    from vecdialect.text.reader import Reader

T = TypeVar("T")

_STRING = regex(STRING)


class _Lexer(MLIRLexer):
    """xDSL's lexer, less the exponential time that it spends on a missing closing quote."""

    def _lex_string_literal(self, start_pos: int) -> MLIRToken:
        if not _STRING.match(self.input.content, start_pos):
            raise ParseError(Span(start_pos, start_pos + 1, self.input), "expected '\"' in string literal")
        return super()._lex_string_literal(start_pos)


def _state_at(reader: AttributeReader) -> ParserState[Any, str]:
    lexer = _Lexer(Input(reader.text, reader.source.name))
    lexer.pos = reader.pos
    return ParserState(lexer)


def _run(reader: AttributeReader, parse: Callable[[], tuple[T, AttrParser]]) -> T:
    """Run xDSL's code, which may raise anything on bad input, and move `reader` past what it read."""
    start = reader.pos
    try:
        parsed, parser = parse()
    except LocatedError:
        raise
    except ParseError as error:
        reader.error(error.msg, min(error.span.start, len(reader.text)))
    except Exception as error:
        reader.error(str(error).strip().partition("\n")[0] or "invalid syntax", start)
    reader.move_to(min(parser.pos, len(reader.text)))
    return parsed


def parse_foreign_attribute(reader: AttributeReader, is_type: bool) -> Attribute:
    def parse() -> tuple[Attribute, AttrParser]:
        parser = AttrParser(_state_at(reader), reader.context)
        parser.attribute_aliases = reader.aliases
        return parser.parse_type() if is_type else parser.parse_attribute(), parser

    return _run(reader, parse)


def parse_foreign_op(reader: Reader, kind: type[Operation]) -> Operation:
    def parse() -> tuple[Operation, AttrParser]:
        if kind.parse.__func__ is Operation.parse.__func__:  # pyright: ignore[reportFunctionMemberAccess]
            reader.error(f"'{kind.name}' has no custom form here: write it in the generic form")
        parser = _HostedParser(reader)
        return kind.parse(parser), parser

    return _run(reader, parse)


class _HostedParser(Parser):
    """Leaves names, regions and attributes to our reader."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.context, "")
        self._parser_state = _state_at(reader)
        self.attribute_aliases = reader.aliases
        self.reader = reader

    def _by_reader(self, read: Callable[[], T]) -> T:
        self.reader.move_to(min(self.pos, len(self.reader.text)))
        answer = read()
        self._resume_from(self.reader.pos)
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

    def _parse_optional_operand_without_type(self) -> SSAValue | None:
        reference = self._by_reader(self.reader.optional_operand)
        if reference is None:
            return None
        value = self.reader.scope.values.get(reference.name.removesuffix("#0"))
        return value or self.reader.error("use of undeclared SSA value name", reference.at)


class _HostedPrinter(StockPrinter):
    """Leaves names, regions and attributes to our printer."""

    def __init__(self, host: Printer) -> None:
        super().__init__(stream=StringIO())
        self.host = host
        self._indent = len(host.newline) // 2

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


def print_foreign_op(host: Printer, op: Operation) -> str:
    printer = _HostedPrinter(host)
    op.print(printer)
    return cast(StringIO, printer.stream).getvalue()
