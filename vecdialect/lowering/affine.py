"""The affine dialect as arith, memref and scf."""

from collections.abc import Sequence
from functools import partial, reduce

from xdsl.dialects.builtin import i1
from xdsl.ir import Region, SSAValue
from xdsl.ir.affine import AffineConstraintKind

from vecdialect import ops
from vecdialect.dialects import affine, arith, memref
from vecdialect.dialects.affine.parallel import grouped
from vecdialect.ir.constants import bits_of, ints
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.builder import Bounds, Builder, Index, Values
from vecdialect.rewriting.numbers import combined, neutral, number
from vecdialect.rewriting.rule import Rewritten, rule

_least = partial(reduce, partial(combined, Kind.MINSI))
_greatest = partial(reduce, partial(combined, Kind.MAXSI))

# The reductions of `affine.parallel` whose names are not those of their combining kinds.
_KINDS = {
    "addf": "add",
    "addi": "add",
    "mulf": "mul",
    "muli": "mul",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
    "maxs": "maxsi",
    "maxu": "maxui",
    "mins": "minsi",
    "minu": "minui",
}


@rule
def map_to_arith(op: affine.ApplyOp | affine.MinOp | affine.MaxOp) -> Rewritten:
    """affine.apply, min and max = the arithmetic that their map gives"""
    b = Builder(op)
    results = b.apply(op.map.data, op.arguments)
    return b.replacement(_greatest(results) if isinstance(op, affine.MaxOp) else _least(results))


@rule
def affine_access_to_access(
    op: affine.LoadOp | affine.StoreOp | affine.VectorLoadOp | affine.VectorStoreOp | affine.PrefetchOp,
) -> Rewritten:
    """affine.load m[map(i)] = memref.load m[apply(map, i)], and likewise for the other accesses"""
    b = Builder(op)
    indices = b.apply(op.map.data, op.indices)
    match op:
        case affine.LoadOp():
            access = memref.LoadOp(op.memref, indices)
        case affine.StoreOp():
            access = memref.StoreOp(op.value, op.memref, indices)
        case affine.VectorLoadOp():
            access = ops.LoadOp(op.memref, indices, op.result.type)
        case affine.VectorStoreOp():
            access = ops.StoreOp(op.value, op.memref, indices)
        case affine.PrefetchOp():
            is_write, is_data = bool(bits_of(op.is_write)), bool(bits_of(op.is_data))
            access = memref.PrefetchOp(
                op.memref, indices, bits_of(op.locality), is_write=is_write, is_data=is_data
            )
    return b.replacement(*b.emit(access).results)


@rule
def linearize_to_arith(op: affine.LinearizeIndexOp) -> Rewritten:
    """linearize [i, j] by (m, n) = i * n + j"""
    b = Builder(op)
    total: Index = op.multi_index[0] if op.multi_index else 0
    for size, index in zip(op.basis[op.has_outer_bound :], op.multi_index[1:]):
        total = b.add(b.mul(total, size), index)
    return b.replacement(b.index(total))


@rule
def delinearize_to_arith(op: affine.DelinearizeIndexOp) -> Rewritten:
    """delinearize x into (m, n) = x floordiv n, x mod n"""
    b, rest, digits = Builder(op), op.linear_index, list[SSAValue]()
    for size in b.indices(op.basis[op.has_outer_bound :][::-1]):
        digits.insert(0, b.modulo(rest, size))
        rest = arith.FloorDivSIOp(rest, size).result
    return b.replacement(rest, *digits)


@rule
def affine_for_to_loop(op: affine.ForOp) -> Rewritten:
    """affine.for i = max(lower) to min(upper) = scf.for over the same range"""
    b = Builder(op)
    bounds = _greatest(b.apply(*op.lower)), _least(b.apply(*op.upper)), op.step.value.data
    return b.replacement(
        *b.fold(*bounds, op.inits, lambda i, carried: b.inline(op.body.block, [i, *carried]))
    )


@rule
def affine_parallel_to_loops(op: affine.ParallelOp) -> Rewritten:
    """affine.parallel = a nest of scf.for that carries each reduction from its neutral element"""
    if "assign" in op.reduction_kinds:
        return None
    b, kinds = Builder(op), [Kind(_KINDS.get(name, name)) for name in op.reduction_kinds]

    def body(indices: Sequence[Index], totals: Values) -> Values:
        return list(map(combined, kinds, totals, b.inline(op.body.block, indices)))

    firsts = map(_greatest, grouped(b.apply(*op.lower), op.lowerBoundsGroups))
    ends = map(_least, grouped(b.apply(*op.upper), op.upperBoundsGroups))
    loops: list[Bounds] = list(zip(firsts, ends, ints(op.steps)))
    return b.replacement(*b.fold_nest(loops, map(neutral, kinds, op.result_types), body))


@rule
def affine_if_to_if(op: affine.IfOp) -> Rewritten:
    """affine.if set(i) = scf.if each constraint of the set holds"""
    b, constraints, holds = Builder(op), op.condition.data, number(1, i1)
    for each in constraints.constraints:
        lhs, rhs = (b.evaluate(side, op.args, constraints.num_dims) for side in (each.lhs, each.rhs))
        relation = "eq" if each.kind is AffineConstraintKind.eq else f"s{each.kind.name}"
        holds = combined(Kind.AND, holds, arith.CmpiOp(lhs, rhs, relation))

    def inlined(region: Region) -> Values:
        return () if region.first_block is None else b.inline(region.block)

    return b.replacement(*b.branch(holds, *(partial(inlined, region) for region in op.regions)))
