"""The two calls that most programs need: `parse` and `canonicalize`."""

from collections.abc import Iterable
from typing import TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vecdialect.dialects import adopt, new_context, read_verified
from vecdialect.ir.limits import bulk_work
from vecdialect.passes.base import Environment
from vecdialect.passes.canonicalize import CanonicalizePass
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule

OpT = TypeVar("OpT", bound=Operation)


def parse(text: str, name: str = "<string>", *, allow_unregistered: bool = False) -> ModuleOp:
    """Read and verify MLIR text. A fault raises a `LocatedError` that points into `name`."""
    return read_verified(text, name, new_context(allow_unregistered=allow_unregistered))


def canonicalize(
    module: OpT,
    *,
    rules: Iterable[Rule] = (),
    fold_0d: bool = False,
    disable_patterns: Iterable[str] = (),
    listeners: Iterable[Listener] = (),
) -> OpT:
    """Canonicalize what is inside `module`, in place, and return it."""
    with bulk_work():
        adopt(module)
        options = CanonicalizePass(fold_0d=fold_0d, disable_patterns=tuple(disable_patterns))
        options.run(module, Environment(list(listeners), list(rules)))
    return module
