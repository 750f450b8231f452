"""Structured ops, and arithmetic on whole tensors, as loops over vectors.

LLVM vectorizes only an innermost loop, and neither a float sum nor a branch. Here any loop can supply the
lanes. An op that fits no plan stays, for `lowering.linalg` to turn into loops over single elements.
"""

from collections.abc import Iterable
from functools import partial

from xdsl.ir import Operation

from vecdialect.dialects import linalg
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import is_tensor
from vecdialect.lowering.vectorization.fusion import elementwise_to_generic, fuse_producer
from vecdialect.lowering.vectorization.layouts import (
    drop_trailing_unit_dims,
    with_merged_rows,
    with_transposed_input,
)
from vecdialect.lowering.vectorization.plan import Nest
from vecdialect.lowering.vectorization.tiles import Tiles
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.linalg import dim_of_linalg_result
from vecdialect.rules.tensor.queries import dim_of_new_tensor


def vectorize(module: Operation, target: Target, listeners: Iterable[Listener] = ()) -> None:
    """No output may overlap an input, unless it is that input, element for element."""

    @rule
    def structured_to_vectors(op: linalg.Structured) -> Rewritten:
        """a structured op = loops that run its body on vectors, with a sum in any order"""
        nest = Nest(op, target)
        if not nest.is_regular():
            return None
        if nest.worth_merging():
            return with_merged_rows(nest)
        if (access := nest.worth_transposing()) is not None:
            return with_transposed_input(nest, access)
        plan = nest.plan()
        return None if plan is None else Tiles(nest, plan).build()

    rewriter = partial(new_rewriter, fold_0d=True, listeners=listeners)
    if any(is_tensor(type) for op in walk(module) for type in op.result_types):
        # A query of its size would keep a tensor from being fused away.
        rules = RuleSet([elementwise_to_generic, fuse_producer, dim_of_linalg_result, dim_of_new_tensor])
        rewrite(module, rules, rewriter())
    rules = RuleSet([drop_trailing_unit_dims, structured_to_vectors])
    rewrite_in_order(module, rules, rewriter(), keep_dead=True)
