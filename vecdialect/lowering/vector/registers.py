"""`--lower-vector`: every lowering, in the order in which each helps the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import is_masked
from vecdialect.ir.target import Target
from vecdialect.lowering.vector import carried, elements, layout, reduction, stages, transfer_rows, unroll
from vecdialect.lowering.vector.movement import moves_a_piece
from vecdialect.lowering.vector.options import Options, is_made_of_rows, vector_types
from vecdialect.rewriting.cse import eliminate_common_subexpressions
from vecdialect.rewriting.driver import rewrite
from vecdialect.rewriting.guard import Guard
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules import transpose
from vecdialect.rules.canonical import canonical_rules, new_rewriter
from vecdialect.simplify.driver import simplify

_TO_REGISTERS = (
    transfer_rows.short_rows_to_flat_transfer,
    reduction.unordered_reduction_to_elementwise,
    unroll.reduction_to_pieces,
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


def lower_to_registers(root: Operation, target: Target, listeners: Iterable[Listener] = ()) -> Options:
    """Returns the options that it lowered with."""
    options = Options(register_bits=target.vector_bits, has_fma=target.has_fma)

    def sweep(*groups: Iterable[Rule]) -> None:
        rules = RuleSet([rule for group in groups for rule in group])
        rewrite_in_order(root, rules, new_rewriter(fold_0d=True, listeners=listeners))

    def to_registers() -> None:
        sweep(options.given_to(_TO_REGISTERS), stages.rules_to_rows(options))

    eliminate_common_subexpressions(root)
    rewrite(root, canonical_rules(), new_rewriter(listeners=listeners))
    # All transposes are made, and merged, before any becomes shuffles.
    merges = [transpose.transpose_of_transpose, layout.transpose_of_elementwise, *stages.FOLDS]
    sweep(merges, options.given_to((*stages.SUMS, *stages.PERMUTED_TRANSFERS)))
    sweep(options.given_to([carried.carried_vectors_to_pieces]))
    to_registers()

    tidier = new_rewriter(listeners=listeners)
    tidier.guard = _InRegisters(options=options)
    eliminate_common_subexpressions(root)
    rewrite(root, canonical_rules([transfer_rows.load_of_broadcast_lanes]), tidier)
    simplify(root, tidier)
    to_registers()  # the simplifier may have found a transpose, or a longer row
    eliminate_common_subexpressions(root)
    return options


def ops_left(root: Operation, options: Options) -> Iterator[tuple[Operation, str]]:
    """Each op that is compound or computes on more than a register, and why it had to stay."""
    for op in walk(root):
        computes = isinstance(op, Elementwise) or op.name.startswith("vector.")
        if not computes or isinstance(op, _CARRIERS) or is_masked(op) or moves_a_piece(op, options):
            continue
        subject = (op.masked or op) if isinstance(op, ops.MaskOp) else op
        if isinstance(op, _COMPOUND) or not all(map(options.fits, vector_types(op))):
            yield op, _why_left(subject)


def _why_left(op: Operation) -> str:
    if not is_made_of_rows(op):
        return "a dimension other than the last is scalable"
    return "no lowering applies to its types"
