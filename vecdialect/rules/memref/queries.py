"""Sizes, ranks and strides that are known."""

from vecdialect.definition.mixed import join_mixed
from vecdialect.dialects import arith, memref
from vecdialect.dialects.memref.allocation import Allocation
from vecdialect.dialects.memref.types import strided
from vecdialect.ir.constants import int_attr
from vecdialect.ir.types import DYNAMIC, INDEX, is_memref, rank_of, shape_of
from vecdialect.rewriting import Rewriter, Rewritten, rule
from vecdialect.rules.shaped import as_result, asked_dim, only_forgets, static_size


@rule
def static_memref_dim(op: memref.DimOp) -> Rewritten:
    """dim(m, i) = n, if the type of m says so"""
    return static_size(op)


@rule
def dim_of_allocation(op: memref.DimOp, source: Allocation | memref.ViewOp) -> Rewritten:
    """dim(alloc(sizes), i) = sizes[i], and so for alloca and view"""
    given = source.dynamic_sizes if isinstance(source, Allocation) else source.sizes
    dim = asked_dim(op)
    return None if dim is None else as_result(join_mixed(shape_of(op.source.type), given)[dim])


@rule
def dim_of_subview(op: memref.DimOp, source: memref.SubviewOp) -> Rewritten:
    """dim(subview(m, sizes), i) = sizes[i]"""
    dim = asked_dim(op)
    return None if dim is None else as_result(source.box.sizes[source.kept[dim]])


@rule
def dim_of_memref_cast(op: memref.DimOp, source: memref.CastOp) -> Rewritten:
    """dim(cast(m), i) = dim(m, i), if m has dimensions"""
    return memref.DimOp(source.source, op.index) if rank_of(source.source.type) else None


@rule
def static_memref_rank(op: memref.RankOp) -> Rewritten:
    """rank(m) = n, if m is ranked"""
    return as_result(rank_of(op.source.type)) if is_memref(op.source.type) else None


@rule(local=False)
def static_metadata(op: memref.ExtractStridedMetaDataOp) -> Rewritten:
    """The offset, sizes and strides of extract_strided_metadata(m) are those in the type of m"""
    strides, offset = strided(op.source.type)
    numbers = zip(op.results[1:], (offset, *shape_of(op.source.type), *strides))
    known = [(result, number) for result, number in numbers if number != DYNAMIC and result.first_use]

    def edit(rewriter: Rewriter) -> None:
        for result, number in known:
            rewriter.replace_uses(
                result, rewriter.insert(arith.ConstantOp(int_attr(number, INDEX)), op).result
            )

    return edit if known else None


@rule
def metadata_of_cast(op: memref.ExtractStridedMetaDataOp, source: memref.CastOp) -> Rewritten:
    """extract_strided_metadata(cast(m)) = extract_strided_metadata(m), if the cast only forgets"""
    fits = only_forgets(source.source.type, op.source.type)
    return memref.ExtractStridedMetaDataOp(source.source) if fits else None


@rule
def repeated_alignment(op: memref.AssumeAlignmentOp, memref: memref.AssumeAlignmentOp) -> Rewritten:
    """assume_alignment(assume_alignment(m, n), n) = assume_alignment(m, n)"""
    return op.memref if op.alignment == memref.alignment else None
