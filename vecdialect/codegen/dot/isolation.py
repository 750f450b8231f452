"""Keeps the output of a contraction apart from its operands, which it must read as they were before."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.contraction import Contraction, Operand
from vecdialect.codegen.dot.loop_nest import store_addend
from vecdialect.codegen.overlap import Placement, may_overlap
from vecdialect.dialects import memref
from vecdialect.dialects.memref.types import memref_like
from vecdialect.ir.layouts import has_identity_layout, strided_layout, strides_and_offset
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, rank_of, shape_of
from vecdialect.rewriting.builder import Builder, Condition


def isolated(b: Builder, contraction: Contraction, *, fills_first: bool) -> Iterator[Contraction]:
    """Yields once: the contraction, on copies of its operands whenever one of them overlaps the output.

    With `fills_first`, the addend stands for a fill of the output, which an overlapping operand must see.
    """
    inputs = {"lhs": contraction.lhs, "rhs": contraction.rhs}
    if isinstance(contraction.addend, Operand) and contraction.addend != contraction.output:
        inputs["addend"] = contraction.addend
    risks = {x.buffer: may_overlap(b, x.buffer, contraction.output.buffer) for x in inputs.values()}
    buffers = [buffer for buffer, risk in risks.items() if risk is not False]
    overlaps: Condition = reduce(b.either, risks.values())
    originals = buffers if overlaps is True else [_with_any_offset(b, buffer) for buffer in buffers]

    def copies() -> list[SSAValue]:
        if fills_first:
            store_addend(b, contraction)
        return [_copy(b, buffer, same_type=overlaps is not True) for buffer in originals]

    chosen = dict(zip(buffers, b.branch(overlaps, copies, lambda: originals)))
    moved = {role: replace(x, buffer=chosen.get(x.buffer, x.buffer)) for role, x in inputs.items()}
    yield replace(contraction, **moved)
    for _ in b.when(overlaps):
        for copy in chosen.values():
            is_view = not has_identity_layout(copy.type)
            b.emit(memref.DeallocOp(b.pure(memref.ExtractStridedMetaDataOp, copy) if is_view else copy))


def _with_any_offset(b: Builder, buffer: SSAValue) -> SSAValue:
    """`buffer` in a type that a copy can have too."""
    strided = strides_and_offset(buffer.type)
    if has_identity_layout(buffer.type) or strided is None or strided[1] == DYNAMIC:
        return buffer
    type = memref_like(buffer.type, shape_of(buffer.type), strided_layout(strided[0], DYNAMIC))
    return b.emit(memref.CastOp(buffer, type)).results[0]


def _copy(b: Builder, buffer: SSAValue, *, same_type: bool) -> SSAValue:
    sizes = [b.size(buffer, axis) for axis in range(rank_of(buffer.type))]
    if has_identity_layout(buffer.type) or not same_type:
        dynamic = [size for size in sizes if not isinstance(size, int)]
        type = memref_like(buffer.type, shape_of(buffer.type))
        (copy,) = b.emit(memref.AllocOp(type, dynamic, alignment=CACHE_LINE)).results
    else:
        placement = Placement.of(b, buffer)
        low, high = placement.reach(b)
        type = memref_like(buffer.type, [DYNAMIC])
        space = b.emit(memref.AllocOp(type, [b.index(b.sub(high, low))], alignment=CACHE_LINE))
        (copy,) = b.emit(
            memref.ReinterpretCastOp(space, b.index(b.sub(0, low)), sizes, placement.strides)
        ).results
        if copy.type != buffer.type:
            (copy,) = b.emit(memref.CastOp(copy, buffer.type)).results
    if has_identity_layout(buffer.type):
        b.emit(memref.CopyOp(buffer, copy))
    else:  # MLIR would call its runtime library for a strided copy
        for at in b.nest(sizes):
            b.store_scalar(b.load_scalar(buffer, at), copy, at)
    return copy
