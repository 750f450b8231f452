"""What all of our passes share."""

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from vecdialect.dialects.registry import adopt
from vecdialect.ir.diagnostics import Diagnostic, origin_of
from vecdialect.ir.limits import bulk_work
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule


def _to_stderr(diagnostic: Diagnostic) -> None:
    print(diagnostic, file=sys.stderr)


@dataclass
class Environment:
    """What the caller of a pass adds to its options."""

    listeners: Sequence[Listener] = ()
    """Give these to every `Rewriter`: statistics, traces and checks come through them."""
    rules: Sequence[Rule] = ()
    """The user's own rules."""
    report: Callable[[Diagnostic], None] = field(default=_to_stderr)
    """Takes warnings and remarks."""

    def warn_of_unlowered(self, left: Iterable[tuple[Operation, str]]) -> None:
        """Takes each op with the reason. The rows of one op share its location, and get one warning."""
        warnings = {(f"'{op.name}' is not lowered: {reason}", origin_of(op)): None for op, reason in left}
        for message, origin in warnings:
            self.report(Diagnostic("warning", message, origin))


@dataclass(frozen=True)
class Pass(ModulePass):
    """A frozen dataclass in a file of its own; the field `fold_0d` is the option `fold-0d`.

    The first line of the docstring stands in `vec-opt --help`.
    """

    reports_changes: ClassVar[bool] = False
    """Whether the listeners hear of each op whose types or properties change. Else all are verified again."""

    @abstractmethod
    def run(self, root: Operation, environment: Environment) -> None:
        """Transform what is inside `root`, a verified module or function made of our op classes."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        with bulk_work():
            adopt(op)
            self.run(op, Environment())
