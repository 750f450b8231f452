"""The passes that take a single step. Each is a few rules with options."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from types import UnionType

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import is_tensor, shape_of
from vecdialect.lowering.vector import (
    linearize,
    stages,
    transfer,
    transfer_loops,
    transfer_opt,
    transfer_rows,
    unroll,
)
from vecdialect.lowering.vector.options import (
    ContractStrategy,
    Options,
    ReductionStrategy,
    is_made_of_rows,
    vector_types,
)
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule_set import RuleSet, rules_in
from vecdialect.rules import constants, shape_cast, slices
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.scf.loops import needless_iter_args

Listeners = Iterable[Listener]
Left = list[tuple[Operation, str]]
"""The ops that are too large for a step, each with the reason."""


def _rows(op: Operation) -> int:
    return max((math.prod(shape_of(type)[:-1]) for type in vector_types(op)), default=0)


def _has_few_rows(op: Operation) -> bool:
    return is_made_of_rows(op) and _rows(op) <= unroll.MAX_TILES


def _with_many_rows(root: Operation, kinds: type | UnionType) -> Left:
    counts = ((op, _rows(op)) for op in walk(root) if isinstance(op, kinds))
    return [
        (op, f"it has {n} rows, for which --lower-vector has loops")
        for op, n in counts
        if n > unroll.MAX_TILES
    ]


_BOUNDED = Options(admits=_has_few_rows)


def lower_masks(root: Operation, listeners: Listeners) -> None:
    stages.sweep(root, stages.MASKED_ACCESSES, listeners)


def lower_contractions(root: Operation, strategy: ContractStrategy, listeners: Listeners) -> Left:
    rules = replace(_BOUNDED, contract=strategy).given_to((*stages.CONTRACTIONS, *stages.OUTER_PRODUCTS))
    stages.sweep(root, [*stages.FOLDS, *rules], listeners)
    return _with_many_rows(root, ops.ContractOp | ops.OuterProductOp)


def lower_multi_reductions(root: Operation, strategy: ReductionStrategy, listeners: Listeners) -> Left:
    rules = replace(_BOUNDED, multi_reduction=strategy, in_order=True).given_to(stages.MULTI_REDUCTIONS)
    stages.sweep(root, [*stages.FOLDS, *rules], listeners)
    return _with_many_rows(root, ops.MultiReductionOp)


def lower_transfers(root: Operation, listeners: Listeners) -> Left:
    rules = _BOUNDED.given_to((*stages.MASKED_ACCESSES, *rules_in(transfer), *stages.ROW_TRANSFERS))
    stages.sweep(root, [*stages.FOLDS, *rules], listeners)
    return _with_many_rows(root, ops.TransferOp)


def transfers_to_loops(
    root: Operation, listeners: Listeners, *, rank: int, unrolled: bool, tensors: bool, scalable: bool
) -> Left:
    def is_wanted(op: Operation) -> bool:
        return tensors or not (isinstance(op, ops.TransferOp) and is_tensor(op.source.type))

    def admits(op: Operation) -> bool:
        return (_has_few_rows if unrolled else is_made_of_rows)(op) and is_wanted(op)

    wanted = [*stages.MASKED_ACCESSES, *rules_in(transfer), transfer_rows.strided_transfer_to_scalars]
    if not unrolled:
        wanted.append(transfer_loops.transfer_to_loop)
    rules = Options(admits=admits, transfer_rank=rank).given_to(wanted)
    if scalable:
        rules.append(transfer_loops.write_of_scalable_transpose)
    stages.sweep(root, [*stages.FOLDS, *rules], listeners)
    return [(op, why) for op, why in _with_many_rows(root, ops.TransferOp) if unrolled and is_wanted(op)]


def linearize_vectors(root: Operation, listeners: Listeners) -> Left:
    folds = (constants.poison_moved, constants.splat_moved, constants.constant_moved)
    casts = [replace(fold, roots=(ops.ShapeCastOp,)) for fold in folds]
    casts += [shape_cast.shape_cast_to_same_type, shape_cast.shape_cast_of_shape_cast]
    stages.sweep(root, [*casts, *Options().given_to(rules_in(linearize))], listeners)
    moves = (op for op in walk(root) if isinstance(op, linearize.movement_to_flat_shuffle.roots))
    return [(op, "its shuffle would have too many lanes") for op in moves if linearize.is_too_large(op)]


def optimize_transfers(root: Operation, listeners: Listeners) -> None:
    """A memref that a loop carries unchanged, as bufferization leaves them, would hide what it aliases."""
    rules = RuleSet([needless_iter_args, *rules_in(transfer_opt)])
    rewrite(root, rules, new_rewriter(fold_0d=True, listeners=listeners))


def unroll_vectors(
    root: Operation, shape: Sequence[int], target: Target, listeners: Listeners
) -> list[tuple[Operation, int]]:
    """Returns each op that has too many tiles, and their number."""
    options = Options(admits=lambda _: True, register_bits=target.vector_bits, tile=tuple(shape))
    folds = [slices.slice_of_every_lane, slices.slice_of_slice, slices.slice_of_update, *stages.FOLDS]
    stages.sweep(
        root,
        [*folds, *options.given_to([unroll.op_to_tiles, unroll.constant_mask_to_create_mask])],
        listeners,
    )
    counts = ((op, unroll.tile_count(op, options)) for op in walk(root))
    return [(op, count) for op, count in counts if count > unroll.MAX_TILES]
