from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import Diagnostic, origin_of
from vecdialect.ir.target import Target, TargetName
from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerVectorPass(Pass):
    """Lower vector ops to simple ones on 1-D vectors of at most a register."""

    name = "lower-vector"

    target: TargetName = "host"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector.registers import lower_to_registers  # `--help` loads every pass

        left = lower_to_registers(root, Target.named(self.target), environment.listeners)
        # The rows of one op share its location.
        warnings = {(f"'{op.name}' is not lowered: {reason}", origin_of(op)): None for op, reason in left}
        for message, origin in warnings:
            environment.report(Diagnostic("warning", message, origin))
