from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass


@dataclass(frozen=True)
class LowerVectorContractPass(Pass):
    """Lower contractions and outer products to arithmetic on rows."""

    name = "lower-vector-contract"

    strategy: Literal["auto", "outerproduct", "dot"] = "auto"

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.lowering.vector import steps  # `--help` loads every pass

        left = steps.lower_contractions(root, self.strategy, environment.listeners)
        environment.warn_of_unlowered(left)
