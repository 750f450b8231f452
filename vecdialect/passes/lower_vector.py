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
        from vecdialect.lowering.vector.registers import (  # `--help` loads each pass
            lower_to_registers,
            ops_left,
        )

        options = lower_to_registers(root, Target.named(self.target), environment.listeners)
        for op, reason in ops_left(root, options):
            environment.report(Diagnostic("warning", f"'{op.name}' is not lowered: {reason}", origin_of(op)))
