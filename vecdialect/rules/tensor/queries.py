"""Sizes and ranks that are known."""

from xdsl.ir import Operation

from vecdialect.definition.mixed import join_mixed
from vecdialect.dialects.tensor import (
    CastOp,
    DimOp,
    EmptyOp,
    ExtractSliceOp,
    GenerateOp,
    InsertOp,
    InsertSliceOp,
    RankOp,
)
from vecdialect.ir.types import is_tensor, rank_of, shape_of
from vecdialect.rewriting import Rewriter, Rewritten, producer, rule
from vecdialect.rules.shaped import as_result, asked_dim, static_size


@rule(priority=1)
def static_tensor_dim(op: DimOp) -> Rewritten:
    """dim(t, i) = n, if the type of t says so"""
    return static_size(op)


@rule
def dim_of_new_tensor(op: DimOp, source: EmptyOp | GenerateOp) -> Rewritten:
    """dim(empty(sizes), i) = dim(generate(sizes), i) = sizes[i]"""
    dim = asked_dim(op)
    return None if dim is None else as_result(join_mixed(shape_of(op.source.type), source.dynamic_sizes)[dim])


@rule
def dim_of_slice(op: DimOp, source: ExtractSliceOp) -> Rewritten:
    """dim(extract_slice(t, sizes), i) = sizes[i]"""
    dim = asked_dim(op)
    return None if dim is None else as_result(source.box.sizes[source.kept[dim]])


@rule
def dim_of_tensor_cast(op: DimOp, source: CastOp) -> Rewritten:
    """dim(cast(t), i) = dim(t, i)"""
    is_scalar = is_tensor(source.source.type) and not rank_of(source.source.type)
    return None if is_scalar else DimOp(source.source, op.index)


def _earlier_insertions(rewriter: Rewriter) -> dict[Operation, InsertOp | InsertSliceOp]:
    """For each insertion that was looked through, the first of its chain. It saves walking a chain twice."""
    return {}


@rule(local=False)
def dim_of_insertion(op: DimOp, source: InsertOp | InsertSliceOp) -> Rewritten:
    """dim(insert(x, t), i) = dim(t, i), and so for insert_slice"""
    known, path = Rewriter.current().service(_earlier_insertions), [source]
    while True:
        earlier = known.get(path[-1])
        if earlier is None or earlier.parent is None:
            earlier = producer(path[-1].dest, (InsertOp, InsertSliceOp))
        if earlier is None:
            known |= dict.fromkeys(path[:-1], path[-1])
            return DimOp(path[-1].dest, op.index)
        path.append(earlier)


@rule
def static_tensor_rank(op: RankOp) -> Rewritten:
    """rank(t) = n, if t is ranked"""
    return as_result(rank_of(op.source.type)) if is_tensor(op.source.type) else None
