"""Rewrites a module until only the ops that `codegen.llvm` knows are left.

Each module here is named after a dialect, and is loaded when one of its ops is met. The rules are ordinary
ones, so `--verify-rewrites` checks them.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from xdsl.ir import Operation

from vecdialect.canonical import new_rewriter
from vecdialect.definition.dialect import modules_of
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in


@cache
def _rules_in(module: str) -> tuple[Rule, ...]:
    return (
        tuple(rule for found in modules_of(module) for rule in rules_in(found)) if find_spec(module) else ()
    )


def lowering_rules() -> tuple[Rule, ...]:
    return _rules_in(__name__)


def _rules_about(kind: type[Operation]) -> tuple[Rule, ...]:
    return _rules_in(f"{__name__}.{kind.name.partition('.')[0]}")


def lower(module: Operation, cpu: str, listeners: Iterable[Listener] = ()) -> None:
    names = {op.name for op in walk(module)}
    # These steps take a while to load. The copies that the later ones build need no guard.
    if "memref.copy" in names:
        copies = [op for op in walk(module) if op.name == "memref.copy"]
        import_module(f"{__name__}.overlaps").isolate_inputs(copies, listeners)
    if any(name.startswith("llvm.intr.matrix.") for name in names):
        matrix = import_module("vecdialect.codegen.matrix")
        matrix.lower_matrix_intrinsics(
            module, matrix.MatrixOptions(allow_contract=True, target=cpu), listeners=listeners
        )
    if any(name.startswith(("linalg.", "vector.contract")) for name in names):
        import_module(f"{__name__}.products").lower_products(module, Target.named(cpu), listeners)
    rewrite(
        module,
        RuleSet(discover=_rules_about),
        new_rewriter(fold_0d=True, listeners=listeners),
        max_iterations=1,
    )
