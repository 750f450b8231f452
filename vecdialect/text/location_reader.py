"""Locations: `loc(...)`."""

import re
from functools import cached_property

from xdsl.dialects.builtin import (
    UNKNOWN_LOC,
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    NameLoc,
    StringAttr,
)

from vecdialect.ir.constants import array_attr, unchecked
from vecdialect.ir.verbatim import set_range_end
from vecdialect.text.alias_reader import SYMBOL, AliasReader
from vecdialect.text.scanner import GAP, STRING, SUFFIX
from vecdialect.text.type_reader import ABSENT


class LocationReader(AliasReader):
    def location(self) -> LocationAttr:
        self.expect_keyword("loc")
        self.expect("(")
        location = self._location_body()
        if not self.accept(")"):
            self.expected("')' in location")
        return location

    def _inner_location(self) -> LocationAttr:
        return self.nested(self._location_body)

    def _location_body(self) -> LocationAttr:
        if self.at("#"):
            return self._aliased_location()
        if (name := self.optional_string()) is not None:
            text = unchecked(StringAttr, data=name)
            return self._file_location(text) if self.accept(":") else self._named_location(text)
        if self.accept_keyword("callsite"):
            self.expect("(")
            callee = self._inner_location()
            self.expect_keyword("at")
            caller = self._inner_location()
            self.expect(")")
            return unchecked(CallSiteLoc, callee=callee, caller=caller)
        if self.accept_keyword("fused"):
            metadata = ABSENT
            if self.accept("<"):
                metadata = self.nested(self.attribute)
                self.expect(">")
            parts = self.bracketed("[]", self._inner_location)
            return unchecked(FusedLoc, locations=array_attr(parts), metadata=metadata)
        return UNKNOWN_LOC if self.accept_keyword("unknown") else self.expected("location instance")

    def _named_location(self, name: StringAttr) -> NameLoc:
        child = ABSENT
        if self.accept("("):
            child = self._inner_location()
            self.expect(")")
        return unchecked(NameLoc, desc=name, location=child)

    def _file_location(self, file: StringAttr) -> FileLineColLoc:
        """`1`, `1:2`, `1:2 to :5` or `1:2 to 3:4`"""
        line = self._line_or_column()
        column = self._line_or_column() if self.accept(":") else 0
        numbers = {"line": unchecked(IntAttr, data=line), "column": unchecked(IntAttr, data=column)}
        location = unchecked(FileLineColLoc, filename=file, **numbers)
        if self.accept_keyword("to"):
            last_line = line if self.at(":") else self._line_or_column()
            self.expect(":")
            last_column = self._line_or_column()
            if (last_line, last_column) != (line, column):
                set_range_end(location, f" to {'' if last_line == line else last_line}:{last_column}")
        return location

    def _line_or_column(self) -> int:
        start, number = self.pos, self.optional_integer()
        if number is None or not 0 <= number < 1 << 32:
            self.error("expected integer line or column number in FileLineColRange", start)
        return number

    def _aliased_location(self) -> LocationAttr:
        start, name = self.pos, SYMBOL.match(self.text, self.pos)
        if name is not None and name[0] not in self.aliases and "." not in name[0]:
            # MLIR prints the aliases of locations after their uses.
            definition = self._location_definitions.pop(name[0], None)
            if definition is None:
                self.error("operation location alias was never defined")
            self.pos, deepest = definition, self.deepest_nesting
            self.nested(self.alias_definition)
            self.pos, self.deepest_nesting = start, deepest
        location = self.alias_or_dialect_symbol()
        return location if isinstance(location, LocationAttr) else self.error("expected location", start)

    @cached_property
    def _location_definitions(self) -> dict[str, int]:
        """Where each `#name = ...` starts."""
        pattern = re.compile(rf'{STRING}|(?://|")[^\n]*+|(#{SUFFIX}){GAP}=', re.ASCII)
        return {found[1]: found.start() for found in pattern.finditer(self.text) if found[1]}
