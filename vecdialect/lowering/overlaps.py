"""A copy or a structured op reads all its inputs before it writes. Its loops must not show otherwise."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import cast

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from vecdialect.codegen.overlap import are_distinct, may_overlap
from vecdialect.dialects import memref
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import walk
from vecdialect.ir.types import element_of, is_memref, is_vector, rank_of
from vecdialect.rewriting.builder import Builder, Condition
from vecdialect.rewriting.rewriter import Listener, Rewriter
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.canonical import new_rewriter


def isolate_inputs(ops: Iterable[Operation], listeners: Iterable[Listener]) -> None:
    """Each op is visited once, since the rule would fire again on what it builds."""

    @rule
    def copy_overlapping_inputs(op: Operation) -> Rewritten:
        """op(x, out) = op(a copy of x, out) if x and out may overlap, else op(x, out)"""
        pairs = _pairs_at_risk(op)
        return (lambda rewriter: _guard(op, pairs, rewriter)) if pairs else None

    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    for op in ops:
        if (edit := copy_overlapping_inputs(op)) is not None:
            rewriter.apply(copy_overlapping_inputs, op, (), edit)


def _pairs_at_risk(op: Operation) -> list[tuple[int, int]]:
    """The operand numbers of each input and output that may share memory."""
    inputs = len(getattr(op, "inputs", op.operands[:1]))
    memrefs = [i for i, operand in enumerate(op.operands) if is_memref(operand.type)]
    pairs = [(i, j) for i in memrefs for j in memrefs if i < inputs <= j]
    return [
        (i, j) for i, j in pairs if not (are_distinct(op.operands[i], op.operands[j]) or _in_place(op, i, j))
    ]


def _in_place(op: Operation, input: int, output: int) -> bool:
    """Whether each element is read once, just before it is written."""
    if op.operands[input] is not op.operands[output]:
        return False
    maps = [map.data for map in cast(ArrayAttr[AffineMapAttr], op.properties.get("indexing_maps", ()))]
    return bool(maps) and maps[input] == maps[output] == AffineMap.identity(maps[0].num_dims)


def _guard(op: Operation, pairs: Sequence[tuple[int, int]], rewriter: Rewriter) -> None:
    b = Builder(op)

    def overlaps(first: SSAValue, second: SSAValue) -> Condition:
        return any(is_vector(element_of(x.type)) for x in (first, second)) or may_overlap(b, first, second)

    def again(operands: Sequence[SSAValue]) -> Sequence[SSAValue]:
        twin = op.clone()
        twin.operands = operands
        for new, old in zip(walk(twin), walk(op)):
            inherit_location(new, old)
        return b.emit(twin).results

    def on_copies() -> Sequence[SSAValue]:
        operands = list(op.operands)
        for i in dict(pairs):
            source = operands[i]
            sizes = [b.size(source, axis) for axis in range(rank_of(source.type))]
            operands[i] = b.scratch(element_of(source.type), sizes)
            b.emit(memref.CopyOp(source, operands[i]))
        return again(operands)

    overlap = reduce(b.either, (overlaps(op.operands[i], op.operands[j]) for i, j in pairs))
    results = b.branch(overlap, on_copies, lambda: again(op.operands))
    b.finish(rewriter)
    rewriter.replace(op, list(results))
