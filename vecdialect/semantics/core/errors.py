"""Why an op has no result."""

from typing import Self

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import LocatedError, Origin
from vecdialect.ir.structure import name_of


class EvaluationError(LocatedError):
    """Semantics raise these without a place; whoever runs the op supplies it."""

    verdict = ""

    def __init__(self, message: str, at: Origin | Operation | None = None) -> None:
        super().__init__(message, at)
        self.placed = at is not None

    def at(self, op: Operation) -> Self:
        return self if self.placed else type(self)(f"'{name_of(op)}' op {self.verdict}: {self.message}", op)


class UndefinedBehaviour(EvaluationError):
    """The program is at fault."""

    verdict = "has undefined behaviour"


class Unsupported(EvaluationError):
    """The program may be right, but it needs an op, a type or a size that is not supported."""

    verdict = "cannot be run"


class TooLarge(Unsupported):
    """The run would pass a limit on its size or its length."""
