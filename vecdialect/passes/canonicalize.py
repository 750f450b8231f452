from dataclasses import dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.passes.base import Environment, Pass
from vecdialect.rewriting.driver import rewrite
from vecdialect.rules.canonical import canonical_rules, new_rewriter


@dataclass(frozen=True)
class CanonicalizePass(Pass):
    """Fold ops, apply the canonical rules and remove dead code."""

    name = "vector-canonicalize"

    fold_0d: bool = False
    disable_patterns: tuple[str, ...] = ()
    max_iterations: int = 10
    test_convergence: bool = False

    def run(self, root: Operation, environment: Environment) -> None:
        rules = canonical_rules(environment.rules, self.disable_patterns)
        rewriter = new_rewriter(fold_0d=self.fold_0d, listeners=environment.listeners)
        if not rewrite(root, rules, rewriter, max_iterations=self.max_iterations) and self.test_convergence:
            raise LocatedError(f"canonicalize did not converge within {self.max_iterations} iterations", root)
