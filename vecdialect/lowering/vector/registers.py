"""`--lower-vector`: every lowering, in the order in which each helps the next."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import is_masked
from vecdialect.ir.target import Target
from vecdialect.ir.types import is_tensor
from vecdialect.lowering.vector import (
    carried,
    elements,
    layout,
    packed,
    reduction,
    stages,
    tails,
    transfer_loops,
    transfer_opt,
    transfer_rows,
    unroll,
)
from vecdialect.lowering.vector.movement import moves_a_piece
from vecdialect.lowering.vector.options import Options, is_made_of_rows, vector_types
from vecdialect.rewriting.cse import eliminate_common_subexpressions
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.guard import Guard
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule_set import rules_in
from vecdialect.rules import transpose
from vecdialect.rules.canonical import canonical_rules, new_rewriter
from vecdialect.simplify.driver import simplify

_TO_REGISTERS = (
    transfer_rows.short_rows_to_flat_transfer,
    reduction.unordered_reduction_to_elementwise,
    unroll.reduction_to_pieces,
    packed.packed_access_to_pieces,
    elements.long_step_to_constant,
    elements.lane_insert_to_piece,
    replace(elements.dynamic_extract_to_selects, priority=-1),
    elements.dynamic_insert_to_selects,
)

_COMPOUND = (
    ops.ContractOp,
    ops.OuterProductOp,
    ops.MultiReductionOp,
    ops.ScanOp,
    ops.TransposeOp,
    ops.TransferOp,
    ops.MaskOp,
)
_CARRIERS = (ops.ExtractOp, ops.InsertOp, ops.ShapeCastOp, ops.PrintOp, ops.YieldOp)


@dataclass(eq=False, repr=False)
class _InRegisters(Guard):
    """Keeps the clean-up from seeing whole vectors, of which it would make compound ops again."""

    options: Options = field(default_factory=Options)

    def admits(self, op: Operation) -> bool:
        return all(map(self.options.fits, vector_types(op))) and super().admits(op)


def lower_to_registers(
    root: Operation, target: Target, listeners: Iterable[Listener] = ()
) -> list[tuple[Operation, str]]:
    """Returns each op that is still compound or computes on more than a register, and why."""
    any_size = Options(register_bits=target.vector_bits, has_fma=target.has_fma)
    bridges: set[Operation] = set()

    def can_unroll(op: Operation) -> bool:
        if not any_size.has_large_vector(op):
            return is_made_of_rows(op)
        # Lowering a small op may give a large one, as a transpose gives many short rows.
        is_bounded = is_made_of_rows(op) and all(map(any_size.may_be_small, vector_types(op)))
        return is_bounded and _computes(op) and op not in bridges

    options = replace(any_size, admits=can_unroll)
    to_registers = [*options.given_to(_TO_REGISTERS), *stages.rules_to_rows(options)]

    eliminate_common_subexpressions(root)
    rewrite(root, canonical_rules(rules_in(transfer_opt)), new_rewriter(listeners=listeners))
    tails.split_loops(root, listeners)
    if any(map(any_size.has_large_vector, walk(root))):
        from vecdialect.lowering.large_vectors import keep_in_buffers  # it takes a while to load

        bridges |= keep_in_buffers(root, any_size, new_rewriter(fold_0d=True, listeners=listeners))
    # All transposes and shape casts are made, and merged, before any becomes shuffles.
    merges = (transpose.transpose_of_transpose, transfer_loops.write_of_scalable_transpose, *stages.FOLDS)
    transfers = (*stages.PERMUTED_TRANSFERS, transfer_rows.short_rows_to_flat_transfer)
    sums = options.given_to(
        (*stages.SUMS, reduction.multi_reduction_to_tree, *transfers, layout.transpose_of_elementwise)
    )
    for rules in ([*merges, *sums], options.given_to([carried.carried_vectors_to_pieces]), to_registers):
        stages.sweep(root, rules, listeners)

    tidier = new_rewriter(listeners=listeners)
    tidier.guard = _InRegisters(options=options)
    eliminate_common_subexpressions(root)
    rewrite(root, canonical_rules([transfer_rows.load_of_broadcast_lanes]), tidier)
    simplify(root, tidier)
    stages.sweep(root, to_registers, listeners)  # the simplifier may have found a transpose, or a longer row
    eliminate_common_subexpressions(root)
    return [(op, _why_left(op, options)) for op in walk(root) if op not in bridges and _is_left(op, options)]


def _computes(op: Operation) -> bool:
    return (isinstance(op, Elementwise) or op.dialect_name() == "vector") and not isinstance(op, _CARRIERS)


def _is_left(op: Operation, options: Options) -> bool:
    if not _computes(op) or is_masked(op) or moves_a_piece(op, options):
        return False
    return isinstance(op, _COMPOUND) or not all(map(options.fits, vector_types(op)))


def _why_left(op: Operation, options: Options) -> str:
    op = (op.masked or op) if isinstance(op, ops.MaskOp) else op
    if not is_made_of_rows(op):
        return "a dimension other than the last is scalable"
    if isinstance(op, ops.TransferOp) and is_tensor(op.source.type):
        return "only a memref can be loaded from or stored to; bufferize first"
    if options.has_large_vector(op):
        return "it is too large to unroll, and no loop can do its work"
    return "no lowering applies to its types"
