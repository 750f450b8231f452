"""The lowering rules, grouped by how far down they go."""

from collections.abc import Iterable
from dataclasses import replace

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.lowering.legality import is_compilable
from vecdialect.lowering.vector import (
    contract,
    elements,
    masks,
    movement,
    outerproduct,
    reduction,
    scan,
    transfer,
    transfer_rows,
    unroll,
)
from vecdialect.lowering.vector.options import Options
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules import constants, extract, insert
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.masks import movement as mask_movement

NATIVE = Options(admits=is_compilable, in_order=True, contract="outerproduct", max_unrolled_steps=256)
"""For the JIT, which gives the interpreter's results. LLVM takes about a millisecond for each step."""

MASKED_ACCESSES = (
    masks.empty_mask_to_select,
    masks.masked_transfer_to_transfer,
    masks.masked_gather_to_gather,
)
CONTRACTIONS = (reduction.signed_lanes_to_signless, *rules_in(contract))
OUTER_PRODUCTS = (masks.masked_outerproduct_to_select, outerproduct.outerproduct_to_rows)
MULTI_REDUCTIONS = (
    replace(reduction.signed_lanes_to_signless, roots=(ops.MultiReductionOp,)),
    masks.masked_multi_reduction_to_select,
    reduction.multi_reduction_to_steps,
)
PERMUTED_TRANSFERS = (transfer.permuted_read_to_transpose, transfer.permuted_write_to_transpose)
ROW_TRANSFERS = (
    transfer_rows.consecutive_transfer_to_access,
    transfer_rows.masked_column_to_indexed_access,
    transfer_rows.strided_transfer_to_scalars,
)

AHEAD_OF_LOOPS = (
    *MASKED_ACCESSES,
    *CONTRACTIONS,
    masks.masked_reduction_to_select,
    masks.masked_multi_reduction_to_select,
    masks.masked_outerproduct_to_select,
)
"""These leave ops for which `large_vectors` has a loop."""

SUMS = (
    *AHEAD_OF_LOOPS,
    outerproduct.outerproduct_to_rows,
    reduction.multi_reduction_to_steps,
    scan.associative_scan_to_shuffles,
    scan.scan_to_steps,
)

TO_ONE_DIMENSION = (
    *SUMS,
    *rules_in(transfer),
    unroll.access_to_pieces,
    movement.rearrangement_to_shuffles,
    movement.shuffle_to_pieces,
    movement.broadcast_to_pieces,
)
"""No compound op is left but transfers of one row, and lanes move only by 1-D shuffles."""

TO_ROWS = (
    *TO_ONE_DIMENSION,
    *ROW_TRANSFERS,
    unroll.elementwise_to_pieces,
    unroll.indexed_access_to_pieces,
    masks.box_mask_to_pieces,
    movement.scalable_rearrangement_to_rows,
    movement.scalable_interleaving_to_rows,
    scan.scalable_scan_to_loop,
    elements.from_elements_to_pieces,
    elements.to_elements_to_pieces,
    elements.bitcast_to_pieces,
)

_CUTS = (ops.ExtractOp, ops.ExtractStridedSliceOp)
FOLDS = (
    extract.extract_position,
    extract.extract_of_extract,
    extract.extract_of_update,
    insert.insert_position,
    replace(mask_movement.transpose_of_mask, priority=1),
    replace(constants.poison_moved, roots=_CUTS, priority=1),
    replace(constants.splat_moved, roots=(*_CUTS, ops.TransposeOp), priority=1),
    replace(constants.constant_moved, roots=_CUTS, priority=1),
)
"""The canonical rules that take a part straight from the op that made it."""


def sweep(root: Operation, rules: Iterable[Rule], listeners: Iterable[Listener] = ()) -> None:
    """Apply lowering rules, which unlike folds always take 0-D vectors."""
    rewrite_in_order(root, RuleSet(rules), new_rewriter(fold_0d=True, listeners=listeners))


def rules_to_rows(options: Options) -> list[Rule]:
    """They leave only 1-D ops, and the `extract` and `insert` ops that take an n-D vector apart or build it.

    A transfer of one row stays only if its source is a tensor, or has another element type. The rewriter must
    have `fold_0d`. Either driver will do, but `rewrite_in_order` builds fewer ops on the way.
    """
    return [*FOLDS, *options.given_to(TO_ROWS)]
