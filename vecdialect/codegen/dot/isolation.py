"""Keeps the output of a contraction apart from its operands, which it must read as they were before."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from vecdialect.codegen.dot.contraction import Contraction, Operand
from vecdialect.codegen.dot.loop_nest import store_addend
from vecdialect.codegen.overlap import copied_if, may_overlap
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
    fill = partial(store_addend, b, contraction) if fills_first else None
    # The stack is kept for the packed panels, which every call needs.
    with copied_if(b, overlaps, buffers, before_copies=fill, use_stack=False) as safe:
        moved = {role: replace(x, buffer=safe.get(x.buffer, x.buffer)) for role, x in inputs.items()}
        yield replace(contraction, **moved)
