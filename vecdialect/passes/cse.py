from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass
from vecdialect.rewriting.cse import eliminate_common_subexpressions


@dataclass(frozen=True)
class CSEPass(Pass):
    """Replace each op by an equal one that dominates it."""

    name = "vector-cse"

    def run(self, root: Operation, environment: Environment) -> None:
        eliminate_common_subexpressions(root)
