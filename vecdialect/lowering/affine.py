"""The affine dialect as arith, memref and scf."""

from collections.abc import Sequence
from functools import partial, reduce

from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstraintKind

from vecdialect import ops
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import affine, arith, memref, scf
from vecdialect.dialects.affine.parallel import grouped
from vecdialect.ir.constants import bits_of, ints
from vecdialect.ir.internals import link
from vecdialect.lowering.loops import Bounds, replace_by_loops
from vecdialect.lowering.maps import applied, evaluated, modulo
from vecdialect.lowering.numbers import as_index, combined, neutral, number
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.rewriter import Rewriter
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
    """affine.apply, min and max = the arithmetic that their map spells"""
    results = applied(op.map.data, op.arguments)
    return _greatest(results) if isinstance(op, affine.MaxOp) else _least(results)


@rule
def affine_access_to_access(
    op: affine.LoadOp | affine.StoreOp | affine.VectorLoadOp | affine.VectorStoreOp | affine.PrefetchOp,
) -> Rewritten:
    """affine.load m[map(i)] = memref.load m[apply(map, i)], and likewise for the other accesses"""
    indices = applied(op.map.data, op.indices)
    match op:
        case affine.LoadOp():
            return memref.LoadOp(op.memref, indices)
        case affine.StoreOp():
            return memref.StoreOp(op.value, op.memref, indices)
        case affine.VectorLoadOp():
            return ops.LoadOp(op.memref, indices, op.result.type)
        case affine.VectorStoreOp():
            return ops.StoreOp(op.value, op.memref, indices)
        case affine.PrefetchOp():
            is_write, is_data = bool(bits_of(op.is_write)), bool(bits_of(op.is_data))
            return memref.PrefetchOp(
                op.memref, indices, bits_of(op.locality), is_write=is_write, is_data=is_data
            )


@rule
def linearize_to_arith(op: affine.LinearizeIndexOp) -> Rewritten:
    """linearize [i, j] by (m, n) = i * n + j"""
    total: ValueLike = op.multi_index[0] if op.multi_index else as_index(0)
    for size, index in zip(op.basis[op.has_outer_bound :], op.multi_index[1:]):
        total = arith.AddiOp(arith.MuliOp(total, as_index(size)), index)
    return value_of(total)


@rule
def delinearize_to_arith(op: affine.DelinearizeIndexOp) -> Rewritten:
    """delinearize x into (m, n) = x floordiv n, x mod n"""
    rest, digits = value_of(op.linear_index), list[Operation]()
    for size in map(as_index, reversed(op.basis[op.has_outer_bound :])):
        digits.insert(0, modulo(rest, size))
        rest = arith.FloorDivSIOp(rest, size).result
    return [rest, *digits]


@rule
def affine_for_to_loop(op: affine.ForOp) -> Rewritten:
    """affine.for i = max(lower) to min(upper) = scf.for over the same range"""

    def lower(rewriter: Rewriter) -> None:
        def body(
            before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
        ) -> Sequence[SSAValue]:
            return rewriter.inline(op.body.block, before, [*indices, *carried])

        bounds = (_greatest(applied(*op.lower)), _least(applied(*op.upper)), op.step.value.data)
        replace_by_loops(rewriter, op, [bounds], op.inits, body)

    return lower


@rule
def affine_parallel_to_loops(op: affine.ParallelOp) -> Rewritten:
    """affine.parallel = a nest of scf.for that carries each reduction from its neutral element"""
    if "assign" in op.reduction_kinds:
        return None
    kinds = [Kind(_KINDS.get(name, name)) for name in op.reduction_kinds]

    def lower(rewriter: Rewriter) -> None:
        def body(
            before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
        ) -> list[SSAValue]:
            return list(map(combined, kinds, carried, rewriter.inline(op.body.block, before, indices)))

        firsts = map(_greatest, grouped(applied(*op.lower), op.lowerBoundsGroups))
        ends = map(_least, grouped(applied(*op.upper), op.upperBoundsGroups))
        loops: list[Bounds] = list(zip(firsts, ends, ints(op.steps)))
        replace_by_loops(rewriter, op, loops, list(map(neutral, kinds, op.result_types)), body)

    return lower


@rule
def affine_if_to_if(op: affine.IfOp) -> Rewritten:
    """affine.if set(i) = scf.if each constraint of the set holds"""

    def lower(rewriter: Rewriter) -> None:
        constraints, holds = op.condition.data, number(1, i1)
        for each in constraints.constraints:
            lhs, rhs = (evaluated(side, op.args, constraints.num_dims) for side in (each.lhs, each.rhs))
            relation = "eq" if each.kind is AffineConstraintKind.eq else f"s{each.kind.name}"
            holds = combined(Kind.AND, holds, arith.CmpiOp(lhs, rhs, relation))
        terminators, blocks = (scf.YieldOp(), scf.YieldOp()), (Block(), Block())
        for terminator, block in zip(terminators, blocks):
            link(terminator, block)
        branch = rewriter.insert(scf.IfOp(holds, op.result_types, *blocks), op)
        for region, terminator in zip(op.regions, terminators):
            if region.first_block is not None:
                rewriter.set_operands(terminator, rewriter.inline(region.block, terminator))
        rewriter.replace(op, list(branch.results))

    return lower
