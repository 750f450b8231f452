from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerVectorMultiReductionPass(Pass):
    """Lower `vector.multi_reduction` to elementwise ops, or to reductions of rows."""

    name = "lower-vector-multi-reduction"

    lowering_strategy: Literal["inner-parallel", "inner-reduction"] = "inner-parallel"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        left = steps.lower_multi_reductions(root, self.lowering_strategy, environment.listeners)
        environment.warn_of_unlowered(left)
