"""MLIR's vector dialect for xDSL: read it, fold it, check the fold, run it."""

from importlib import import_module
from typing import TYPE_CHECKING

from vecdialect.definition.hooks import CANONICALIZATION_PATTERNS

if TYPE_CHECKING:
    from xdsl.pattern_rewriter import RewritePattern

    from vecdialect.api import canonicalize as canonicalize
    from vecdialect.api import parse as parse
    from vecdialect.backend.jit import jit as jit
    from vecdialect.dialects.registry import register as register
    from vecdialect.execution.checking.equivalence import check_equivalent as check_equivalent
    from vecdialect.execution.checking.rule_check import check_rule as check_rule
    from vecdialect.execution.interpreter.interpret import interpret as interpret
    from vecdialect.ir.diagnostics import LocatedError as LocatedError
    from vecdialect.ir2vec.embedder import embed as embed
    from vecdialect.rewriting.rule import rule as rule
    from vecdialect.text.module_printer import to_text as to_text

__version__ = "0.2.0"

# Each name is imported on first use, so that `import vecdialect` costs next to nothing.
_HOMES = {
    "LocatedError": "ir.diagnostics",
    "canonicalize": "api",
    "check_equivalent": "execution.checking.equivalence",
    "check_rule": "execution.checking.rule_check",
    "embed": "ir2vec.embedder",
    "interpret": "execution.interpreter.interpret",
    "jit": "backend.jit",
    "parse": "api",
    "register": "dialects.registry",
    "rule": "rewriting.rule",
    "to_text": "text.module_printer",
}


def _canonical_rules() -> "RewritePattern":
    from vecdialect.plugin.pattern import CanonicalRules  # only xDSL's own `canonicalize` needs it

    return CanonicalRules()


CANONICALIZATION_PATTERNS.append(_canonical_rules)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
