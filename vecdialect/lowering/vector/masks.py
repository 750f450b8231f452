"""`vector.mask` becomes a mask operand or a select, and a mask of several dimensions its rows."""

from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, is_float, is_scalable, is_vector, rank_of, row_length
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.lowering.vector.transfer import both, laid_out_as_result
from vecdialect.lowering.vector.unroll import remaining
from vecdialect.ops.attributes import Kind
from vecdialect.ops.reduction import lacks_neutral_element
from vecdialect.rewriting.builder import Builder, Condition
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.numbers import neutral, number
from vecdialect.rewriting.rows import Position
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.masks.known import uniform
from vecdialect.rules.masks.masking import mask_of_nothing


@rule
def empty_mask_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m, p) { yield x } = select(m, x, p)"""
    return list(op.yielded) if op.masked is None and uniform(op.mask) else mask_of_nothing(op)


@rule
def masked_transfer_to_transfer(op: ops.MaskOp) -> Rewritten:
    """mask(m, p) { transfer(…, n) } = select(m, transfer(…, m & n), p)"""
    inner = op.masked
    if not isinstance(inner, ops.TransferOp) or is_vector(element_of(inner.source.type)):
        return None
    axes, inside, mask = inner.axes, inner.inside, both(op.mask, inner.mask)
    if not isinstance(inner, ops.TransferReadOp):
        return ops.TransferWriteOp(
            inner.vector, inner.source, inner.indices, axes=axes, inside=inside, mask=mask
        )
    type = inner.result.type
    read = ops.TransferReadOp(
        inner.source, inner.indices, inner.padding, type, axes=axes, inside=inside, mask=mask
    )
    if op.passthru is None:
        return read
    return arith.SelectOp(laid_out_as_result(op.mask, inner, len(axes)), read, op.passthru)


@rule
def masked_gather_to_gather(op: ops.MaskOp) -> Rewritten:
    """mask(m) { gather(…, n, p) } = gather(…, m & n, p)"""
    if not isinstance(gather := op.masked, ops.GatherOp):
        return None
    mask = arith.AndIOp(op.mask, gather.mask)
    return ops.GatherOp(gather.base, gather.indices, gather.index_vec, mask, gather.pass_thru)


def _has_neutral_lane(op: ops.ReductionOp | ops.MultiReductionOp) -> bool:
    return not lacks_neutral_element(op.kind.data, element_of(op.results[0].type))


@rule
def masked_reduction_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { reduce(x) } = reduce(select(m, x, the neutral element)), but a float sum of no lane is +0"""
    if not isinstance(inner := op.masked, ops.ReductionOp) or not _has_neutral_lane(inner):
        return None
    kind, source, type = inner.kind.data, inner.vector, inner.result.type
    active = arith.SelectOp(op.mask, source, neutral(kind, source.type))
    # Flags may exclude the neutral element of a minimum or maximum.
    total = ops.ReductionOp(kind, active, inner.acc, inner.fastmath if kind in (Kind.ADD, Kind.MUL) else None)
    if inner.acc is None and kind is Kind.ADD and is_float(type):
        return arith.SelectOp(ops.ReductionOp(Kind.OR, op.mask), total, number(0, type))
    return total


@rule
def masked_multi_reduction_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { multi_reduction(x, acc) } = multi_reduction(select(m, x, the neutral element), acc)"""
    if not isinstance(inner := op.masked, ops.MultiReductionOp) or not _has_neutral_lane(inner):
        return None
    kind, source = inner.kind.data, inner.source
    if not inner.axes:
        return source
    active = arith.SelectOp(op.mask, source, neutral(kind, source.type))
    return ops.MultiReductionOp(kind, active, inner.acc, inner.axes)


@rule
def masked_outerproduct_to_select(op: ops.MaskOp) -> Rewritten:
    """mask(m) { outerproduct(x, y, acc) } = select(m, outerproduct(x, y, acc), acc)"""
    if not isinstance(inner := op.masked, ops.OuterProductOp):
        return None
    product = ops.OuterProductOp(inner.lhs, inner.rhs, inner.acc, inner.kind.data)
    return product if inner.acc is None else arith.SelectOp(op.mask, product, inner.acc)


@rule
def box_mask_to_pieces(op: ops.CreateMaskOp | ops.ConstantMaskOp, *, options: Options) -> Rewritten:
    """mask(m, n)[i] = mask(n) if i < m, and false otherwise; a piece from lane j on is mask(n - j)"""
    type = op.result.type
    lanes = options.lanes(type, least_bits=32)
    if rank_of(type) < 2 and lanes == row_length(type):
        return None
    b = Builder(op)
    given = op.sizes if isinstance(op, ops.ConstantMaskOp) else op.mask_dim_sizes
    *leading, last = (n if isinstance(n, int) or (known := integer_of(n)) is None else known for n in given)

    def row(start: int, count: int) -> SSAValue:
        if is_scalable(type):
            row_type = Pieces.type_for(type, [count])
            if isinstance(op, ops.ConstantMaskOp):
                return b.pure(ops.ConstantMaskOp, op.sizes[-1:], row_type)
            return b.pure(ops.CreateMaskOp, (op.mask_dim_sizes[-1],), row_type)
        return b.mask(last - start if isinstance(last, int) else remaining(b, last, start), count)

    def piece(at: Position, count: int) -> SSAValue:
        inside: Condition = True
        for i, bound in zip(at, leading):
            inside = b.both(inside, b.less(i, bound))
        nothing = b.constant(0, Pieces.type_for(type, [count]))
        if isinstance(inside, bool):
            return row(at[-1], count) if inside else nothing
        return b.pure(arith.SelectOp, inside, row(at[-1], count), nothing)

    return b.replacement(Pieces.joined(type, {at: piece(at, count) for at, count in cuts(type, lanes)}))
