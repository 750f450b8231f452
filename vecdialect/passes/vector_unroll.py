from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import Diagnostic, LocatedError, origin_of
from vecdialect.ir.target import Target, TargetName
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class VectorUnrollPass(Pass):
    """Cut vector ops into tiles of a given shape, or else of one register of the target."""

    name = "vector-unroll"

    shape: tuple[int, ...] = ()
    target: TargetName = "host"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        if min(self.shape, default=1) < 1:
            raise LocatedError(
                f"vector-unroll: each size of the shape must be at least 1, not {min(self.shape)}"
            )
        for op, count in steps.unroll_vectors(
            root, self.shape, Target.named(self.target), environment.listeners
        ):
            message = f"'{op.name}' is not unrolled: it would become {count} ops"
            environment.report(Diagnostic("warning", message, origin_of(op)))
