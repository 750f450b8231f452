"""A copy or a structured op reads all its inputs before it writes. Its loops must not show otherwise."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import cast

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineMap

from vecdialect.analysis.aliasing import are_distinct
from vecdialect.codegen.overlap import copied_if, may_overlap
from vecdialect.ir.diagnostics import inherit_locations
from vecdialect.ir.types import is_memref
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rules.canonical import new_rewriter


def isolate_inputs(ops: Iterable[Operation], listeners: Iterable[Listener]) -> None:
    """Each op is visited once, since the rule would fire again on what it builds."""

    @rule
    def copy_overlapping_inputs(op: Operation) -> Rewritten:
        """op(x, out) = op(a copy of x, out) if x and out may overlap, else op(x, out)"""
        pairs = _pairs_at_risk(op)
        return _on_safe_inputs(op, pairs) if pairs else None

    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    for op in ops:
        if (result := copy_overlapping_inputs(op)) is not None:
            rewriter.apply(copy_overlapping_inputs, op, (), result)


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


def _on_safe_inputs(op: Operation, pairs: Sequence[tuple[int, int]]) -> Rewritten:
    b, operands, inputs = Builder(op), op.operands, dict(pairs)
    overlaps = reduce(b.either, (may_overlap(b, operands[i], operands[j]) for i, j in pairs))
    with copied_if(b, overlaps, list(dict.fromkeys(operands[i] for i in inputs))) as safe:
        twin = op.clone()
        twin.operands = [safe[value] if i in inputs else value for i, value in enumerate(operands)]
        inherit_locations(twin, op)
        b.emit(twin)
    return b.replacement(*twin.results)
