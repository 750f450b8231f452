from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.passes.base import Environment, Pass
from vecdialect.rewriting.driver import rewrite
from vecdialect.rules.canonical import canonical_rules, new_rewriter


@dataclass(frozen=True)
class VectorSimplifyPass(Pass):
    """Canonicalize, then rebuild data movement with the cheapest ops that give the same lanes."""

    name = "vector-simplify"

    fold_0d: bool = False

    def run(self, root: Operation, environment: Environment) -> None:
        from vecdialect.simplify.driver import simplify  # it brings NumPy, and `--help` loads every pass

        rules = canonical_rules(environment.rules)
        rewriter = new_rewriter(fold_0d=self.fold_0d, listeners=environment.listeners)
        rewrite(root, rules, rewriter)
        simplify(root, rewriter)
