"""Reductions of one dimension and of several."""

from functools import partial, reduce

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import IntegerType
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.ir.types import (
    bit_width,
    dims_of,
    element_of,
    is_float,
    is_integer,
    is_scalable,
    is_signless,
    is_vector,
    lane_count,
    rank_of,
    row_length,
    shape_of,
    vector_type,
    with_element,
)
from vecdialect.lowering.vector.layout import cheaper_loop
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.numbers import can_combine, combined
from vecdialect.rewriting.rows import from_rows, positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at, reshaped, spread, transposed

_REASSOC = FastMathFlagsAttr([FastMathFlag.REASSOC])
_USUAL_LANES = 8


def is_reordered(kind: Kind, element: Attribute, options: Options) -> bool:
    """Whether a contraction or a reduction of several dimensions may take its terms in any order."""
    return not options.in_order and not (kind is Kind.MUL and is_float(element))


def reduced_row(kind: Kind, row: SSAValue, acc: SSAValue) -> SSAValue:
    """`acc` and the lanes of `row`, combined in any order."""
    is_float_sum = kind is Kind.ADD and is_float(acc.type)
    return ops.ReductionOp(kind, row, acc, _REASSOC if is_float_sum else None).result


def register_lanes(type: Attribute, options: Options) -> int:
    """For an estimate of costs, which needs a number even where rows stay whole."""
    return (
        max(options.register_bits // bit_width(element_of(type)), 1)
        if options.register_bits
        else _USUAL_LANES
    )


def with_lanes_of(value: SSAValue, element: Attribute) -> SSAValue:
    """The same bits. Unlike `arith.bitcast`, this takes types such as `ui8`."""
    if is_vector(value.type):
        return ops.BitcastOp(value, with_element(value.type, element)).result
    return part_at(with_lanes_of(spread(value, vector_type(value.type, [1])), element), [0])


@rule(priority=1)
def signed_lanes_to_signless(
    op: ops.ContractOp | ops.OuterProductOp | ops.MultiReductionOp | ops.ScanOp,
) -> Rewritten:
    """op(x) = bitcast(op(bitcast(x))) for types such as ui8, which arith does not take"""
    element = element_of(op.results[0].type)
    if not is_integer(element) or is_signless(element):
        return None
    signless = IntegerType(bit_width(element))
    operands = [with_lanes_of(x, signless) if element_of(x.type) == element else x for x in op.operands]
    types = [with_element(type, signless) for type in op.result_types]
    new = op.from_parts(operands, types, op.properties.copy(), {})
    return [with_lanes_of(result, element) for result in new.results]


@rule(priority=1)
def unordered_reduction_to_elementwise(op: ops.ReductionOp, *, options: Options) -> Rewritten:
    """reduce(x ++ y) = reduce(x ∘ y), where the order does not matter"""
    kind, type = op.kind.data, op.vector.type
    is_ordered = is_float(op.result.type) and kind in (Kind.ADD, Kind.MUL)
    if options.fits(type) or not can_combine(kind, type):
        return None
    if is_ordered and FastMathFlag.REASSOC not in op.fastmath.data:
        return None
    pieces, lanes = Pieces(options), options.lanes(type)
    parts = [pieces.cut(op.vector, at, [count]) for at, count in cuts(type, lanes)]
    acc = ops.ReductionOp(kind, parts.pop(), op.acc, op.fastmath) if row_length(type) % lanes else op.acc
    flags = _REASSOC if is_ordered else None
    return ops.ReductionOp(kind, reduce(partial(combined, kind, fastmath=flags), parts), acc, op.fastmath)


def _reduces_rows(op: ops.MultiReductionOp, kept: list[int], options: Options) -> bool:
    """Whether rows should run along a reduced dimension."""
    type, last = op.source.type, rank_of(op.source.type) - 1
    if not kept or is_scalable(type) or (options.multi_reduction == "auto" and options.in_order):
        return last not in kept
    if options.multi_reduction != "auto":
        return options.multi_reduction == "inner-reduction"
    lanes = register_lanes(type, options)
    return cheaper_loop(dims_of(type), [range(last + 1)], kept, op.axes[-1], lanes) not in kept


@rule
def multi_reduction_to_steps(op: ops.MultiReductionOp, *, options: Options) -> Rewritten:
    """multi_reduction(x, acc) = acc ∘ each slice of x in turn, or for each lane, reductions of rows"""
    kind, shape, axes = op.kind.data, shape_of(op.source.type), op.axes
    if not axes:
        return op.source
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    if not _reduces_rows(op, kept, options):
        slices = transposed(op.source, [*axes, *kept])
        parts = (part_at(slices, position) for position in positions([shape[axis] for axis in axes]))
        return reduce(partial(combined, kind), parts, op.acc)
    source, totals = transposed(op.source, [*kept, *axes]), list[SSAValue]()
    for lane in positions([shape[axis] for axis in kept]):
        rows = [part_at(source, lane + at) for at in positions([shape[axis] for axis in axes[:-1]])]
        total = part_at(op.acc, lane)
        if is_reordered(kind, total.type, options):
            total = reduced_row(kind, reduce(partial(combined, kind), rows), total)
        else:
            for row in rows:
                total = ops.ReductionOp(kind, row, total).result
        totals.append(total)
    return ops.FromElementsOp(totals, op.result.type) if is_vector(op.result.type) else totals[0]


@rule(priority=1)
def multi_reduction_to_tree(op: ops.MultiReductionOp, *, options: Options) -> Rewritten:
    """multi_reduction(x, acc) = acc ∘ x's rows end to end, with neighbours combined until each is one lane

    The rows share registers as they get shorter, where reductions would each leave more and more lanes idle.
    """
    kind, type, count = op.kind.data, op.source.type, lane_count(op.acc.type)
    kept, element = [axis for axis in range(rank_of(type)) if axis not in op.axes], element_of(type)
    if not op.axes or count == 1 or is_scalable(type) or not can_combine(kind, type):
        return None
    if not is_reordered(kind, element, options) or not _reduces_rows(op, kept, options):
        return None
    if shape_of(type)[op.axes[-1]].bit_count() != 1:
        return None
    source = transposed(op.source, [*kept, *op.axes])
    lanes = options.lanes(source.type)
    parts = [
        ops.ExtractStridedSliceOp(part_at(source, at[:-1]), at[-1:], [lanes]).result
        for at, _ in cuts(source.type, lanes)
    ]
    each = len(parts) // count
    rows = [reduce(partial(combined, kind), parts[i : i + each]) for i in range(0, len(parts), each)]
    totals = reshaped(
        from_rows(vector_type(element, [count, lanes]), rows), vector_type(element, [count * lanes])
    )
    while row_length(totals.type) > count:
        even, odd = ops.DeinterleaveOp(totals).results
        totals = combined(kind, even, odd)
    return combined(kind, op.acc, reshaped(totals, op.acc.type))
