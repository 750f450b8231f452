"""Branches and assertions."""

from collections.abc import Callable, Sequence

from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.tensors import owned_parts
from vecdialect.dialects import cf


def _branch(e: Emitter, op: cf.Branch, terminator: Callable[[Sequence[str]], str]) -> None:
    """Each edge gets a block of its own, since two edges may pass different values to one block."""
    steps = [e.label() for _ in op.edges]
    e.do(terminator([e.edge(step) for step in steps]))
    for step, edge in zip(steps, op.edges):
        e.start(step)
        e.jump(e.labels[edge.block], owned_parts(e, op, edge.arguments))


@emits
def jump(e: Emitter, op: cf.Jump) -> None:
    e.jump(e.labels[op.successor], owned_parts(e, op, op.arguments))


@emits
def conditional(e: Emitter, op: cf.ConditionalBranch) -> None:
    _branch(e, op, lambda targets: f"br {e[op.cond]}, {targets[0]}, {targets[1]}")


@emits
def switch(e: Emitter, op: cf.Switch) -> None:
    flag = e[op.flag]

    def terminator(targets: Sequence[str]) -> str:
        first_of = dict(reversed(list(zip(op.cases, targets[1:]))))
        cases = " ".join(f"{flag.type} {case}, {target}" for case, target in first_of.items())
        return f"switch {flag}, {targets[0]} [{cases}]"

    _branch(e, op, terminator)


@emits
def assertion(e: Emitter, op: cf.AssertOp) -> None:
    e.check(e[op.arg], f"assertion failed: {op.msg.data}")
