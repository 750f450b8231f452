from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class VectorTransferOptPass(Pass):
    """Forward writes to reads, drop dead writes, and hoist a read and a write out of a loop."""

    name = "vector-transfer-opt"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        steps.optimize_transfers(root, environment.listeners)
