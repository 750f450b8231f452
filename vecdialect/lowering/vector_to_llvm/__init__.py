"""`--convert-vector-to-llvm`: vector ops go down to rows, and each of those to the llvm dialect.

Arithmetic stays in arith. Where a value's type is not one of LLVM's, a cast stands between the two dialects.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.dialects.llvm.types import converted_type
from vecdialect.ir.internals import operands_of, type_of, walk
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import is_tensor, is_vector
from vecdialect.lowering.vector import elements, stages, unroll
from vecdialect.lowering.vector.options import Options, is_made_of_rows
from vecdialect.lowering.vector_to_llvm import arithmetic, memory, movement, printing
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rule
from vecdialect.rewriting.rule_set import rules_in
from vecdialect.rules import extract, insert

TO_LLVM = rules_in(arithmetic, memory, movement)

_TO_ROWS = (
    extract.extract_position,
    insert.insert_position,
    *(rule for rule in stages.TO_ROWS if rule not in (*stages.ROW_TRANSFERS, unroll.elementwise_to_pieces)),
    replace(unroll.elementwise_to_pieces, roots=(ops.FMAOp,)),
    elements.dynamic_extract_to_selects,
    elements.dynamic_insert_to_selects,
)

_ANY_SIZE = Options()


@cache
def _sweeps(options: Options, native: bool) -> tuple[list[Rule], ...]:
    """All ops are down to rows before any is converted, since the folds look through vector ops only."""

    def admits(op: Operation) -> bool:
        types = map(type_of, operands_of(op) + op.results)
        return options.admits(op) and all(map(converted_type, filter(is_vector, types)))

    to_rows = options.given_to(_TO_ROWS)
    if not native:
        to_rows = [*stages.FOLDS, *to_rows, *options.given_to([printing.print_to_scalars])]
    return to_rows, replace(options, admits=admits).given_to(TO_LLVM)


def convert_vector_to_llvm(
    root: Operation, options: Options = _ANY_SIZE, listeners: Iterable[Listener] = (), *, native: bool = False
) -> None:
    """For `native` code a vector is still printed whole, and the folds are left to LLVM, which is quicker."""
    for rules in _sweeps(options, native):
        stages.sweep(root, rules, listeners)


def ops_left(root: Operation) -> Iterator[tuple[Operation, str]]:
    """Each vector op but prints of scalars and text, which call MLIR's runtime, and why it had to stay."""
    for op in walk(root):
        if not op.name.startswith("vector.") or isinstance(op, ops.YieldOp) or is_masked(op):
            continue
        subject = (op.masked or op) if isinstance(op, ops.MaskOp) else op
        if any(map(is_tensor, subject.operand_types)):
            yield op, "LLVM has no tensors: bufferize first"
        elif not is_made_of_rows(subject):
            yield op, "a dimension other than the last is scalable"
        elif not isinstance(op, ops.PrintOp) or any(map(is_vector, op.operand_types)):
            yield op, "no conversion applies to its types"
