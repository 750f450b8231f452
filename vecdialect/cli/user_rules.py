"""`--load-rules`: rules from the user's own Python file."""

import sys
import traceback
from collections.abc import Collection
from pathlib import Path
from types import ModuleType

from vecdialect.cli.common import read_source
from vecdialect.ir.diagnostics import LocatedError, Origin, Source
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import rules_in


def load_rules(path: str) -> list[Rule]:
    source = read_source(path)
    module = ModuleType(f"vecdialect_rules_{len(sys.modules)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.append(str(Path(path).resolve().parent))
    try:
        exec(compile(source.text.encode(errors="replace"), path, "exec"), vars(module))
    except SyntaxError as error:
        raise LocatedError(error.msg, _place(source, error.lineno, (error.offset or 1) - 1)) from None
    except Exception as error:
        raise blame(error, [path]) or error from None
    if not (rules := list(rules_in(module))):
        raise LocatedError(f"{path!r} defines no rule; mark each with @rule")
    return rules


def blame(error: Exception, paths: Collection[str]) -> LocatedError | None:
    """`error` as a fault at the innermost line of the user's files that it passed through, if any."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in paths:
            place = _place(read_source(frame.filename), frame.lineno, frame.colno)
            return LocatedError(f"{type(error).__name__}: {error}", place)
    return None


def _place(source: Source, line: int | None, column: int | None) -> Origin:
    starts = source.line_starts
    return Origin(source, starts[min(line or 1, len(starts)) - 1] + (column or 0))
