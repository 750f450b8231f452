"""Tokens, read straight from the text.

There is no token list: `pos` always rests on the first character of the next token, and each method
tries one pattern there. No method looks further than that one token, which the parse cache relies on.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NoReturn, TypeVar, cast

from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.ir.patterns import regex

T = TypeVar("T")

# White space and comments. The possessive repeats keep a failed match linear.
GAP = r"[ \t\r\n]*+(?://[^\n]*+[ \t\r\n]*+)*+"
IDENTIFIER = r"[A-Za-z_][\w$.]*+"
SUFFIX = r"(?:\d++|[A-Za-z_$.-][\w$.-]*+)"
STRING = r'"(?:[^"\\\n]++|\\.)*+"'


def token(pattern: str) -> re.Pattern[str]:
    """A regex for `Scanner.match`: `pattern`, then the gap before the next token."""
    return regex(f"(?:{pattern}){GAP}", re.ASCII)


_gap_at = cast(Callable[[str, int], re.Match[str]], re.compile(GAP).match)  # it may be empty
_IDENTIFIER = token(f"({IDENTIFIER})")
_INTEGER = token(rf"(-?){GAP}(0x[0-9a-fA-F]++|\d{{1,4000}}+)(?![.\d])")
_STRING = token(f"({STRING})")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")
_ESCAPED = {b'"': b'"', b"\\": b"\\", b"n": b"\n", b"t": b"\t"}


class Scanner:
    def __init__(self, source: Source, pos: int = 0) -> None:
        self.source = source
        self.text = source.text
        self.pos = pos
        self.move_to(pos)

    def error(self, message: str, at: int | None = None) -> NoReturn:
        if at is None:
            self._refuse_stray_character()
        raise LocatedError(message, Origin(self.source, self.pos if at is None else at))

    def _refuse_stray_character(self) -> None:
        """No token starts outside printable ASCII. Such a character is named, since it may be invisible."""
        character = self.text[self.pos : self.pos + 1]
        if not character or (character.isascii() and character.isprintable()) or character in "\t\r\n":
            return
        code = ord(character)
        name = "byte order mark" if code == 0xFEFF else unicodedata.name(character, "").lower()
        what = f"byte {code - 0xDC00:#x}" if 0xDC80 <= code <= 0xDCFF else f"character U+{code:04X}"
        self.error(f"unexpected {what} ({name})" if name else f"unexpected {what}", self.pos)

    def expected(self, what: str) -> NoReturn:
        """Report a missing token. If the line just ended, point at its end, not at the next line."""
        self._refuse_stray_character()
        at = self.pos
        line_start = self.text.rfind("\n", 0, at) + 1
        while line_start > 0 and not self.text[line_start:at].strip():
            previous = self.text.rfind("\n", 0, line_start - 1) + 1
            at = previous + len(self.text[previous:line_start].partition("//")[0].rstrip())
            line_start = previous
        self.error(f"expected {what}", at)

    def move_to(self, pos: int) -> None:
        """Go to the first token at or after `pos`."""
        self.pos = _gap_at(self.text, pos).end()

    def at_end(self) -> bool:
        return self.pos >= len(self.text)

    def at(self, punctuation: str | tuple[str, ...]) -> bool:
        return self.text.startswith(punctuation, self.pos)

    def accept(self, punctuation: str) -> bool:
        text, end = self.text, self.pos + len(punctuation)
        if text[self.pos : end] != punctuation:
            return False
        self.pos = _gap_at(text, end).end() if text[end : end + 1] in " \t\r\n/" else end
        return True

    def expect(self, punctuation: str) -> None:
        if not self.accept(punctuation):
            self.expected(f"'{punctuation}'")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume `pattern`, which `token` made, if it is next."""
        found = pattern.match(self.text, self.pos)
        if found is not None:
            self.pos = found.end()
        return found

    def peek_identifier(self) -> str | None:
        found = _IDENTIFIER.match(self.text, self.pos)
        return found[1] if found else None

    def optional_identifier(self) -> str | None:
        found = self.match(_IDENTIFIER)
        return found[1] if found else None

    def identifier(self, what: str = "bare identifier") -> str:
        return self.optional_identifier() or self.expected(what)

    def accept_keyword(self, keyword: str) -> bool:
        found = _IDENTIFIER.match(self.text, self.pos)
        if found is None or found[1] != keyword:
            return False
        self.pos = found.end()
        return True

    def expect_keyword(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            self.expected(f"'{keyword}'")

    def optional_integer(self) -> int | None:
        found = self.match(_INTEGER)
        if found is None:
            return None
        return int(found[1] + found[2], 16 if found[2].startswith("0x") else 10)

    def integer(self) -> int:
        """An integer that fits in 64 bits, as sizes, positions and offsets must."""
        start, value = self.pos, self.optional_integer()
        if value is None:
            self.expected("integer value")
        if not -(1 << 63) <= value < 1 << 63:
            self.error("integer value too large", start)
        return value

    def optional_string(self) -> str | None:
        """A string literal, unescaped. Bytes that are not UTF-8 are kept as lone surrogates."""
        start, found = self.pos, self.match(_STRING)
        if found is None:
            if self.at('"'):
                self.error("expected '\"' in string literal")
            return None
        body = found[1][1:-1]
        if "\\" not in body:
            return body

        def unescape(escape: re.Match[bytes]) -> bytes:
            if len(escape[1]) == 2:
                return bytes.fromhex(escape[1].decode())
            return _ESCAPED.get(escape[1]) or self.error("unknown escape in string literal", start)

        raw = _ESCAPE.sub(unescape, body.encode("utf-8", "surrogateescape"))
        return raw.decode("utf-8", "surrogateescape")

    def string(self) -> str:
        value = self.optional_string()
        return self.expected("string") if value is None else value

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more items with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def bracketed(self, brackets: str, item: Callable[[], T]) -> list[T]:
        """Any number of items with commas between, inside `brackets`, such as `"[]"`."""
        self.expect(brackets[0])
        if self.accept(brackets[1]):
            return []
        items = self.separated(item)
        if not self.accept(brackets[1]):
            self.expected(f"',' or '{brackets[1]}'")
        return items
