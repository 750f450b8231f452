"""Rewrites a module until only the ops that `backend.llvm` knows are left.

Each module here is named after a dialect, and is loaded when one of its ops is met. The rules are ordinary
ones, so `--verify-rewrites` checks them.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import cast

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.op_table import modules_about, modules_of
from vecdialect.definition.traits import Approximate, Composite, Copy, Loop, MatrixIntrinsic
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.ir.target import Target, TargetName
from vecdialect.ir.types import element_of, is_tensor
from vecdialect.lowering.legality import has_large_vector
from vecdialect.lowering.vector.recurrences import recurrence_rules
from vecdialect.ops import BroadcastOp, ContractOp, CreateMaskOp, MultiReductionOp, TransferOp
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules import constants
from vecdialect.rules.canonical import new_rewriter


def lowering_rules() -> tuple[Rule, ...]:
    """Those that native code goes through."""
    others = (
        module for module in modules_of(__name__) if not module.__name__.startswith(f"{__name__}.vector")
    )
    return (*rules_in(*others), *_vector_rules())


@cache
def _rules_about(kind: type[Operation]) -> tuple[Rule, ...]:
    if kind.name.startswith("vector."):
        return _vector_rules()
    return rules_in(*modules_about(kind, __name__))


@cache
def _vector_rules() -> tuple[Rule, ...]:
    from vecdialect.lowering.vector import emulated, stages  # they take a while to load

    # LLVM has a quicker minimum and maximum with a splat, and `native.fences` would hide a broadcast.
    splats = replace(constants.splat_moved, roots=(BroadcastOp,))
    return (*stages.NATIVE.given_to((splats, *rules_in(emulated), *stages.TO_ONE_DIMENSION)),)


def expand_definitions(module: Operation, listeners: Iterable[Listener] = ()) -> None:
    """Replace the ops that others define. This goes ahead of bounds checks, which know only those.

    Dead ops stay, since the interpreter stops at one that is undefined.
    """
    kinds = {type(op) for op in walk(module)}
    if any(kind.name.startswith("llvm.") for kind in kinds):
        from vecdialect.lowering.llvm import llvm_to_definition  # which takes a while to load

        rewriter = new_rewriter(fold_0d=True, listeners=listeners)
        rewrite_in_order(module, RuleSet([llvm_to_definition]), rewriter, keep_dead=True)
    if any(trait_of(kind, Composite) for kind in kinds):
        from vecdialect.lowering.decomposition import decompose  # which loads linalg

        decompose(module, listeners)


def _split_loops(module: Operation, kinds: set[type[Operation]], listeners: Iterable[Listener]) -> None:
    """This comes first, since generated loops have their own tails."""
    from vecdialect.lowering.vector.tails import split_loops

    loops = {rule for kind in kinds if trait_of(kind, Loop) for rule in _rules_about(kind)}
    if loops:
        rewrite_in_order(
            module, RuleSet(loops), new_rewriter(fold_0d=True, listeners=listeners), keep_dead=True
        )
    split_loops(module, listeners)


def _use_dot_products(module: Operation, target: Target, listeners: Iterable[Listener]) -> None:
    sums = (op for op in walk(module) if isinstance(op, ContractOp | MultiReductionOp))
    if any(element_of(op.result.type) == i32 for op in sums):
        from vecdialect.lowering.vector.dot_products import use_dot_products  # which takes a while to load

        use_dot_products(module, target, listeners)


def _loops_over_elements(op: Operation) -> bool:
    return is_tensor(op.results[0].type) if isinstance(op, Elementwise) else structure_of(type(op)).structured


def lower(module: Operation, cpu: str, listeners: Iterable[Listener] = (), threads: int = 1) -> None:
    kinds = set(map(type, walk(module)))
    # These steps take a while to load. The copies that the later ones build need no guard.
    has_masks = any(issubclass(kind, TransferOp | CreateMaskOp) for kind in kinds)
    if has_masks and any(trait_of(kind, Loop) for kind in kinds):
        _split_loops(module, kinds, listeners)
    if any(trait_of(kind, Copy) for kind in kinds):
        from vecdialect.lowering.overlaps import isolate_inputs

        isolate_inputs([op for op in walk(module) if trait_of(type(op), Copy)], listeners)
    if has_matrices := any(trait_of(kind, MatrixIntrinsic) for kind in kinds):
        from vecdialect.codegen.matrix import MatrixOptions, lower_matrix_intrinsics

        options = MatrixOptions(allow_contract=True, target=cast(TargetName, cpu))
        lower_matrix_intrinsics(module, options, listeners=listeners)
    if ContractOp in kinds or any(structure_of(kind).structured for kind in kinds):
        from vecdialect.lowering.products import lower_products

        lower_products(module, Target.named(cpu), listeners, threads)
    _use_dot_products(module, Target.named(cpu), listeners)
    if any(map(_loops_over_elements, walk(module))):
        from vecdialect.lowering.vectorization import vectorize

        vectorize(module, Target.named(cpu), listeners)
    # The code for matrix intrinsics is tuned to slice flat vectors with shuffles.
    if not has_matrices and any(map(has_large_vector, walk(module))):
        from vecdialect.lowering.large_vectors import keep_in_tensors

        keep_in_tensors(module, listeners)
    rewrite(
        module,
        RuleSet(recurrence_rules(Target.named(cpu)), discover=_rules_about),
        new_rewriter(fold_0d=True, listeners=listeners),
        max_iterations=1,
    )
    if any(trait_of(kind, Approximate) for kind in set(map(type, walk(module)))):
        from vecdialect.lowering.elementary import approximate_functions

        approximate_functions(module, Target.named(cpu), listeners)
