"""Where a piece of IR came from, and the errors that point there."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from xdsl.dialects.builtin import UNKNOWN_LOC, FileLineColLoc, IntAttr, LocationAttr, StringAttr
from xdsl.ir import BlockArgument, Operation

from vecdialect.ir.internals import walk

Severity = Literal["error", "warning", "note", "remark"]

_EXCERPT_WIDTH = 160


@dataclass(eq=False, repr=False)
class Source:
    """A file's text, or one chunk of it that starts at `first_line`."""

    text: str
    name: str = "<string>"
    first_line: int = 1

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


class Origin(NamedTuple):
    """A place in a source. Lines and columns are worked out only when someone asks."""

    source: Source
    offset: int

    def line_and_column(self) -> tuple[int, int]:
        starts = self.source.line_starts
        row = bisect_right(starts, self.offset) - 1
        return row + self.source.first_line, self.offset - starts[row] + 1

    def location(self) -> FileLineColLoc:
        line, column = self.line_and_column()
        return FileLineColLoc(StringAttr(self.source.name), IntAttr(line), IntAttr(column))

    def excerpt(self) -> str:
        """The line, cut to the part around this place if it is long, with a caret under it."""
        text, half = self.source.text, _EXCERPT_WIDTH // 2
        start = max(text.rfind("\n", 0, self.offset) + 1, self.offset - half)
        line = text[start : start + _EXCERPT_WIDTH].partition("\n")[0].rstrip()
        shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in line)
        return shown + "\n" + re.sub(r"[^\t]", " ", shown[: self.offset - start]) + "^"

    def __str__(self) -> str:
        return "{}:{}:{}".format(self.source.name, *self.line_and_column())


def origin_of(op: Operation) -> Origin | None:
    """Where `op`, or else the nearest op around it, stood in the text."""
    current: Operation | None = op
    while current is not None:
        if (origin := getattr(current, "origin", None)) is not None:
            return origin
        current = current.parent_op()
    return None


def location_of(argument: BlockArgument) -> LocationAttr:
    """The location that it was given, or else where it stood in the text."""
    origin: Origin | None = getattr(argument, "origin", None)
    return origin.location() if origin and argument.location == UNKNOWN_LOC else argument.location


def inherit_location(new: Operation, old: Operation) -> None:
    """Make `new` point where `old` does, without building a location that nobody has asked for."""
    new.origin = getattr(old, "origin", None)  # pyright: ignore[reportAttributeAccessIssue]
    if "location" in vars(old) or "location" in vars(new):
        new.location = old.location


def inherit_locations(copy: Operation, original: Operation) -> None:
    """The same for each op in a `copy`, which has as many as its `original`."""
    for new, old in zip(walk(copy), walk(original)):
        inherit_location(new, old)


def located_copy(op: Operation) -> Operation:
    """A clone, each op of which points where its original does."""
    copy = op.clone()
    inherit_locations(copy, op)
    return copy


class Diagnostic(NamedTuple):
    severity: Severity
    message: str
    origin: Origin | None = None

    def __str__(self) -> str:
        if self.origin is None:
            return f"{self.severity}: {self.message}"
        return f"{self.origin}: {self.severity}: {self.message}\n{self.origin.excerpt()}"


class LocatedError(Exception):
    """A fault in the user's input. Commands print it as `file:line:col: error: ...` and exit with 1."""

    def __init__(self, message: str, at: Origin | Operation | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.diagnostics: list[Diagnostic] = []
        self._add("error", message, at)

    def with_note(self, message: str, at: Origin | Operation | None) -> "LocatedError":
        self._add("note", message, at)
        return self

    def _add(self, severity: Severity, message: str, at: Origin | Operation | None) -> None:
        origin = origin_of(at) if isinstance(at, Operation) else at
        self.diagnostics.append(Diagnostic(severity, message, origin))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def op_error(op: Operation, message: str) -> LocatedError:
    """An error about `op`, worded as MLIR words them: `'vector.extract' op ...`."""
    return LocatedError(f"'{op.name}' op {message}", op)
