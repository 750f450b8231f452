"""What starts with `#` or `!`: aliases, and the attributes and types of dialects."""

import re
from functools import partial
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from vecdialect.ir.diagnostics import LocatedError, Source
from vecdialect.ir.patterns import regex
from vecdialect.ir.verbatim import VerbatimAttr, set_written_form
from vecdialect.text import dialect_symbols as symbols
from vecdialect.text.attribute_printer import printed, remember_printed
from vecdialect.text.number_reader import NumberReader
from vecdialect.text.scanner import SUFFIX
from vecdialect.text.xdsl_parser import read_xdsl_attribute

ALIAS_ALLOWANCE = 1 << 26
ALIAS_ALLOWANCE_PER_CHARACTER = 256
"""How much text the aliases used in a file may stand for. Each one can double the one before."""

SYMBOL = regex(rf"[#!]{SUFFIX}", re.ASCII)


class Extent(NamedTuple):
    """How large an alias is when it is written out."""

    nesting: int
    length: int


class AliasReader(NumberReader):
    def __init__(self, context: Context, source: Source, pos: int = 0) -> None:
        super().__init__(source, pos)
        self.context = context
        self.aliases: dict[str, Attribute] = {}
        self._alias_extents: dict[str, Extent] = {}
        self._alias_expansion = 0
        self._definitions_read: dict[int, int] = {}
        self._dialect_symbols: dict[str, Attribute] = {}

    def alias_definition(self) -> None:
        """`#name = attribute` or `!name = type`"""
        start = self.pos
        if start in self._definitions_read:
            self.pos = self._definitions_read[start]
            return
        name = self._symbol_token()
        kind = "type" if name[0] == "!" else "attribute"
        if name in self.aliases:
            self.error(f"redefinition of {kind} alias id '{name[1:]}'", start)
        if "." in name:
            self.error(f"{kind} names with a '.' are reserved for dialect-defined names", start)
        self.move_to(start + len(name))
        if not self.accept("="):
            self.expected(f"'=' in {kind} alias definition")
        expansion_before, self.deepest_nesting = self._alias_expansion, self.nesting
        value = self.type() if kind == "type" else self.attribute()
        expansion = self._alias_expansion - expansion_before
        self.aliases[name] = value
        self._alias_extents[name] = Extent(self.deepest_nesting - self.nesting, expansion + self.pos - start)
        self._definitions_read[start] = self.pos

    def alias_or_dialect_symbol(self) -> Attribute:
        start, name = self.pos, self._symbol_token()
        end = start + len(name)
        if self.text.startswith("<", end):
            return self._dialect_symbol(name, symbols.end_of_body(self, end))
        if "." in name:
            return self._dialect_symbol(name, end)
        if name not in self.aliases:
            self.error(f"undefined symbol alias id '{name[1:]}'")
        value = self._alias_value(name)
        self.move_to(end)
        return value

    def _symbol_token(self) -> str:
        found = SYMBOL.match(self.text, self.pos)
        return found[0] if found else self.error("invalid attribute or type name")

    def _alias_value(self, name: str) -> Attribute:
        if extent := self._alias_extents.get(name):
            self._alias_expansion += extent.length
            allowance = ALIAS_ALLOWANCE + ALIAS_ALLOWANCE_PER_CHARACTER * len(self.text)
            if self._alias_expansion > allowance:
                self.error(f"the aliases in this file may stand for at most {allowance} characters")
            self.reach_nesting(self.nesting + extent.nesting)
        return self.aliases[name]

    def _dialect_symbol(self, name: str, end: int) -> Attribute:
        text = self.text[self.pos : end]
        # xDSL lets a space stand between a name and its brackets.
        symbol = None if self.text.startswith(" <", end) else self._dialect_symbols.get(text)
        if symbol is None:
            symbol = self._new_dialect_symbol(name, text[len(name) :], end)
        else:
            self.move_to(end)
        if name[0] == "#" and self.at(":") and symbols.may_have_type(symbol):
            self.expect(":")
            return VerbatimAttr(StringAttr(printed(symbol)), self.nested(self.type))
        return symbol

    def _new_dialect_symbol(self, name: str, body: str, end: int) -> Attribute:
        expansion_before, dialect = self._alias_expansion, symbols.dialect_of(name[1:])
        is_unknown = dialect not in symbols.KEPT_DIALECTS and dialect not in symbols.CHECKED_DIALECTS
        used: dict[str, str] = {}
        expanded = symbols.without_aliases(body, partial(self._printed_alias, used))
        symbol = self._registered_symbol(name, body, end)
        after = self.pos
        self.move_to(end)
        if symbol is None:
            symbol = symbols.unregistered(name[1:], expanded, is_type=name[0] == "!")
        elif after > self.pos:
            # xDSL read on, past a space or a type, so the text that we hold is not all of the symbol.
            self.pos = after
            return symbol
        elif body and (dialect in symbols.KEPT_DIALECTS or (is_unknown and expanded == body)):
            # xDSL would print some of these in a form of its own.
            remember_printed(symbol, name + expanded)
        if is_unknown and expanded != body:
            # To MLIR, which does not know the dialect, other text is another symbol.
            set_written_form(symbol, name + body, used)
        if self._alias_expansion == expansion_before:
            self._dialect_symbols[name + body] = symbol
        return symbol

    def _printed_alias(self, used: dict[str, str], name: str) -> str:
        return used.setdefault(name, printed(self._alias_value(name))) if name in self.aliases else name

    def _registered_symbol(self, name: str, body: str, end: int) -> Attribute | None:
        """Read the symbol with its class. None means that it is to be kept as text."""
        start, is_type = self.pos, name[0] == "!"
        dialect = symbols.dialect_of(name[1:])
        may_keep = dialect not in symbols.CHECKED_DIALECTS and (
            self.context.allow_unregistered or dialect in symbols.KEPT_DIALECTS
        )
        full_name = symbols.split_symbol(name[1:], body)[0]
        cls = symbols.symbol_class(self.context, full_name, is_type)
        if cls is None:
            kind = "type" if is_type else "attribute"
            if may_keep:
                return None
            if dialect in symbols.CHECKED_DIALECTS:
                self.error(f"unknown {kind} `{full_name.partition('.')[2]}` in dialect `{dialect}`")
            self.error(
                f"{kind} '{name}' belongs to an unregistered dialect; see --allow-unregistered-dialect"
            )
        try:
            if dialect in symbols.CHECKED_DIALECTS and symbols.is_plain_enum(cls) and "." in name:
                self.move_to(start + len(name))
                return symbols.read_enum(self, cls)
            symbol = read_xdsl_attribute(self, self.context, self.aliases, is_type=is_type)
            if self.pos < end:
                self.error(f"unexpected text in '{name}'")
            return symbol
        except LocatedError:
            if not may_keep:
                raise
        self.pos = start
        return None
