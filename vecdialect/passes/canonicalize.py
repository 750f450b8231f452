from collections.abc import Iterable
from dataclasses import InitVar, dataclass

from xdsl.ir import Operation

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.passes.base import Environment, Pass
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rule import Rule
from vecdialect.rules.canonical import canonical_rules, new_rewriter


@dataclass(frozen=True)
class CanonicalizePass(Pass):
    """Fold ops, apply the canonical rules and remove dead code."""

    name = "vector-canonicalize"
    reports_changes = True

    fold_0d: bool = False
    disable_patterns: tuple[str, ...] = ()
    max_iterations: int = 10
    test_convergence: bool = False
    rules: InitVar[Iterable[Rule]] = ()
    """The user's own. It is no field, since xDSL takes each field for a command-line option."""

    def __post_init__(self, rules: Iterable[Rule]) -> None:
        vars(self)["rules"] = tuple(rules)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def run(self, root: Operation, environment: Environment) -> None:
        rules = canonical_rules((*vars(self)["rules"], *environment.rules), self.disable_patterns)
        rewriter = new_rewriter(fold_0d=self.fold_0d, listeners=environment.listeners)
        if not rewrite(root, rules, rewriter, max_iterations=self.max_iterations) and self.test_convergence:
            raise LocatedError(f"canonicalize did not converge within {self.max_iterations} iterations", root)
