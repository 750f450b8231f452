"""Runs xDSL's parser from where our reader stands."""

from collections.abc import Callable
from typing import Any, TypeVar

from xdsl.context import Context
from xdsl.ir import Attribute
from xdsl.parser import AttrParser, ParserState
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import GuardedLexer
from vecdialect.ir.patterns import regex
from vecdialect.text.scanner import STRING, Scanner

T = TypeVar("T")

_STRING = regex(STRING)


class _Lexer(GuardedLexer):
    def is_whole_string(self, start: int) -> bool:
        return _STRING.match(self.input.content, start) is not None


def state_at(reader: Scanner) -> ParserState[Any, str]:
    lexer = _Lexer(Input(reader.text, reader.source.name))
    lexer.pos = reader.pos
    return ParserState(lexer)


def run_parser(reader: Scanner, parse: Callable[[], tuple[T, AttrParser]]) -> T:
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


def read_xdsl_attribute(
    reader: Scanner, context: Context, aliases: dict[str, Attribute], *, is_type: bool
) -> Attribute:
    def parse() -> tuple[Attribute, AttrParser]:
        parser = AttrParser(state_at(reader), context)
        parser.attribute_aliases = aliases
        return parser.parse_type() if is_type else parser.parse_attribute(), parser

    return run_parser(reader, parse)
