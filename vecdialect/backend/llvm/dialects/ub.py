"""Poison may be any value. Zero makes runs repeatable, and cannot send a branch astray."""

from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import part_types
from vecdialect.backend.llvm.values import Parts, constant, zero
from vecdialect.dialects import ub


@emits
def poison(e: Emitter, op: ub.PoisonOp) -> Parts:
    return list(map(zero, part_types(op.result.type)))


@emits
def unreachable(e: Emitter, op: ub.UnreachableOp) -> None:
    e.check(constant("i1", 0), "reached 'ub.unreachable'")
    e.do("unreachable")
