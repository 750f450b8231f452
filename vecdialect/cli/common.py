"""What the commands share: reading a file, and ending well."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn, cast

from vecdialect import __version__
from vecdialect.ir.diagnostics import Diagnostic, LocatedError, Origin, Source
from vecdialect.ir.limits import bulk_work

MARKER = "// -----"
_MARKER_LINE = re.compile(rf"^[ \t]*{MARKER}(?!-)", re.MULTILINE)
_COLOURS = {"error": 31, "warning": 35, "note": 30, "remark": 34}


class CommandParser(argparse.ArgumentParser):
    """Has `--version`, and reports a bad argument as other bad input is: in one line."""

    def __init__(self, name: str, **layout: Any) -> None:
        super().__init__(name, **layout)
        self.add_argument("--version", action="version", version=f"{name} {__version__}")

    def read(self, words: Sequence[str], *, intermixed: bool = False) -> argparse.Namespace:
        """As in MLIR's tools, a long flag takes one dash or two."""
        words = [re.sub(r"^-(?=[a-z][\w-]+(=|$))", "--", word) for word in words]
        return self.parse_intermixed_args(words) if intermixed else self.parse_args(words)

    def error(self, message: str) -> NoReturn:
        raise LocatedError(f"{message}; see {self.prog} --help")


def positive_integer(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, but got {word!r}")
    return int(word)


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return Source(file.read(), "<stdin>" if path == "-" else path)
    except OSError as error:
        raise LocatedError(f"cannot open input file {path!r}: {error.strerror}") from None


def split_source(source: Source) -> Iterator[Source]:
    """Each piece starts with its marker, which the reader takes for a comment."""
    text, line = source.text, source.first_line
    for start, end in pairwise([0, *(found.start() for found in _MARKER_LINE.finditer(text)), len(text)]):
        yield Source(text[start:end], source.name, line)
        line += text.count("\n", start, end)


def wants_colour(descriptor: int) -> bool:
    return os.isatty(descriptor) and not os.environ.get("NO_COLOR")


def report(diagnostic: Diagnostic) -> None:
    text, label = str(diagnostic), f"{diagnostic.severity}:"
    if wants_colour(2):
        text = text.replace(label, f"\033[1;{_COLOURS[diagnostic.severity]}m{label}\033[0m", 1)
    print(text, file=sys.stderr)


def internal_error(error: Exception, at: Origin | None = None) -> LocatedError:
    if isinstance(error, MemoryError):
        return LocatedError("out of memory", at)
    message = f"internal error, {type(error).__name__}: {str(error)[:200]} (PYTHONDEVMODE=1 shows where)"
    return LocatedError(message, at)


class _BestEffort(io.FileIO):
    """Standard error. Whether a message can be shown changes neither a run nor its exit status."""

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def _open_streams() -> None:
    """A closed stream stays unusable, but keeps its number, which a file of ours would otherwise get."""
    for stream, wrong_way in ((sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY), (sys.stderr, os.O_RDONLY)):
        if not stream:
            os.open(os.devnull, wrong_way)
    sys.stdout = stdout = cast("io.TextIOWrapper[Any]", sys.stdout or os.fdopen(1, "w"))
    stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    stderr = io.BufferedWriter(_BestEffort(2, "w"))
    sys.stderr = io.TextIOWrapper(stderr, "locale", "backslashreplace", line_buffering=True)


def run_command(main: Callable[[], int], *, failure: int = 1) -> NoReturn:
    """Exit with what `main` returns, or after an error's message with `failure`. A closed pipe is silent."""
    _open_streams()
    diagnostics: Sequence[Diagnostic] = ()
    try:
        try:
            with bulk_work():
                status = main()
        except SystemExit as stop:  # argparse has printed the help or the version
            status = int(stop.code or 0)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        status = 141
    except OSError as error:
        status, diagnostics = failure, [Diagnostic("error", f"cannot write the output: {error.strerror}")]
    except LocatedError as error:
        status, diagnostics = failure, error.diagnostics
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        status, diagnostics = failure, internal_error(error).diagnostics
    for diagnostic in diagnostics:
        report(diagnostic)
    sys.stderr.flush()
    os._exit(status)  # tearing down a large module object by object would take a tenth of the run
