"""What the three commands share: reading a file, and ending well."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from vecdialect import __version__
from vecdialect.ir.diagnostics import Diagnostic, LocatedError, Source
from vecdialect.ir.limits import bulk_work

_COLOURS = {"error": 31, "warning": 35, "note": 30, "remark": 34}


class CommandParser(argparse.ArgumentParser):
    """Has `--version`, and reports a bad argument as other bad input is: in one line, with status 1."""

    def __init__(self, name: str, **layout: Any) -> None:
        super().__init__(name, **layout)
        self.add_argument("--version", action="version", version=f"{name} {__version__}")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """As in MLIR's tools, a long flag takes one dash or two."""
        return self.parse_args([re.sub(r"^-(?=[a-z][\w-]+(=|$))", "--", word) for word in words])

    def error(self, message: str) -> NoReturn:
        raise LocatedError(f"{message}; see {self.prog} --help")


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return Source(file.read(), "<stdin>" if path == "-" else path)
    except OSError as error:
        raise LocatedError(f"cannot open input file {path!r}: {error.strerror}") from None


def wants_colour(descriptor: int) -> bool:
    return os.isatty(descriptor) and not os.environ.get("NO_COLOR")


def report(diagnostic: Diagnostic) -> None:
    text, label = str(diagnostic), f"{diagnostic.severity}:"
    if wants_colour(2):
        text = text.replace(label, f"\033[1;{_COLOURS[diagnostic.severity]}m{label}\033[0m", 1)
    print(text, file=sys.stderr)


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exit with what `main` returns. A `LocatedError` exits with 1; a closed pipe is silent."""
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # pyright: ignore
    try:
        try:
            with bulk_work():
                status = main()
        except LocatedError as error:
            for diagnostic in error.diagnostics:
                report(diagnostic)
            status = 1
        except SystemExit as stop:  # argparse has printed the help or the version
            status = int(stop.code or 0)
        sys.stdout.flush()
    except BrokenPipeError:
        status = 141
    except OSError as error:
        report(Diagnostic("error", f"cannot write the output: {error.strerror}"))
        status = 1
    sys.stderr.flush()
    os._exit(status)  # tearing down a large module object by object would take a tenth of the run
