"""Rewrites a module until only the ops that `codegen.llvm` knows are left.

Each module here is named after a dialect, and is loaded when one of its ops is met. The rules are ordinary
ones, so `--verify-rewrites` checks them.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

from xdsl.ir import Operation

from vecdialect.definition.op_table import modules_about, modules_of
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.lowering.legality import has_large_vector
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules.canonical import new_rewriter


def lowering_rules() -> tuple[Rule, ...]:
    return rules_in(*modules_of(__name__))


@cache
def _rules_about(kind: type[Operation]) -> tuple[Rule, ...]:
    return rules_in(*modules_about(kind, __name__))


def lower(module: Operation, cpu: str, listeners: Iterable[Listener] = ()) -> None:
    names = {op.name for op in walk(module)}
    # These steps take a while to load. The copies that the later ones build need no guard.
    if "memref.copy" in names:
        copies = [op for op in walk(module) if op.name == "memref.copy"]
        import_module(f"{__name__}.overlaps").isolate_inputs(copies, listeners)
    if has_matrices := any(name.startswith("llvm.intr.matrix.") for name in names):
        matrix = import_module("vecdialect.codegen.matrix")
        matrix.lower_matrix_intrinsics(
            module, matrix.MatrixOptions(allow_contract=True, target=cpu), listeners=listeners
        )
    if any(name.startswith(("linalg.", "vector.contract")) for name in names):
        import_module(f"{__name__}.products").lower_products(module, Target.named(cpu), listeners)
    # The code for matrix intrinsics is tuned to slice flat vectors with shuffles.
    if not has_matrices and any(map(has_large_vector, walk(module))):
        import_module(f"{__name__}.large_vectors").keep_in_tensors(module, listeners)
    rewrite(
        module,
        RuleSet(discover=_rules_about),
        new_rewriter(fold_0d=True, listeners=listeners),
        max_iterations=1,
    )
