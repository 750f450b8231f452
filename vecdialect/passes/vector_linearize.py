from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class VectorLinearizePass(Pass):
    """Compute on 1-D vectors that hold all lanes in row-major order."""

    name = "vector-linearize"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        left = steps.linearize_vectors(root, environment.listeners)
        environment.warn_of_unlowered(left)
