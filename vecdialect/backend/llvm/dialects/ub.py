"""Poison may be any value. Zero makes runs repeatable, and cannot send a branch astray."""

from vecdialect.backend.llvm.constants import define_buffer
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import part_types
from vecdialect.backend.llvm.values import Parts, constant, zero
from vecdialect.dialects import ub
from vecdialect.ir.types import DYNAMIC, is_tensor, shape_of


@emits
def poison(e: Emitter, op: ub.PoisonOp) -> Parts:
    type = op.result.type
    if is_tensor(type) and DYNAMIC not in shape_of(type):
        return [define_buffer(e.unit, e.unit.symbol_of(op), type, None)]
    return list(map(zero, part_types(type)))


@emits
def unreachable(e: Emitter, op: ub.UnreachableOp) -> None:
    e.check(constant("i1", 0), "reached 'ub.unreachable'")
    e.do("unreachable")
