"""The two calls that most programs need: `parse` and `canonicalize`."""

from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vecdialect.dialects.registry import as_ir, new_context, read_verified
from vecdialect.ir.limits import bulk_work
from vecdialect.passes.base import Environment
from vecdialect.passes.canonicalize import CanonicalizePass
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule


def parse(text: str, name: str = "<string>", *, allow_unregistered: bool = False) -> ModuleOp:
    """Read and verify MLIR text. A fault raises a `LocatedError` that points into `name`."""
    return read_verified(text, name, new_context(allow_unregistered=allow_unregistered))


def canonicalize(
    module: Operation | str,
    *,
    rules: Iterable[Rule] = (),
    fold_0d: bool = False,
    disable_patterns: Iterable[str] = (),
    listeners: Iterable[Listener] = (),
) -> Operation:
    """Canonicalize what is inside `module`, in place, and return it. Text is parsed first."""
    names = disable_patterns.split(",") if isinstance(disable_patterns, str) else disable_patterns
    with bulk_work():
        root = as_ir(module)
        options = CanonicalizePass(fold_0d=fold_0d, disable_patterns=tuple(names), rules=rules)
        options.run(root, Environment(list(listeners)))
    return root
