from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerVectorTransferPass(Pass):
    """Lower transfers to loads and stores of rows."""

    name = "lower-vector-transfer"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        left = steps.lower_transfers(root, environment.listeners)
        environment.warn_of_unlowered(left)
