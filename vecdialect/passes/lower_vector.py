from dataclasses import dataclass

from xdsl.ir import Operation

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
        environment.warn_of_unlowered(left)
