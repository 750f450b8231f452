"""Constants and poison, as operands."""

from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import Taint, Type, Value

FAMILY = Family()

_NON_FINITE = {
    "f16": ("0x7C00", "0xFC00", "0x7E00"),
    "bf16": ("0x7F80", "0xFF80", "0x7FC0"),
    "f32": ("0x7F800000", "0xFF800000", "0x7FC00000"),
    "f64": ("0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"),
}


@FAMILY.source(2)
def splat_constant(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    return b.constant(type, b.numbers(type.element, 1) if b.chance(0.5) else [b.choice((0, 0, 1))])


@FAMILY.source(2)
def dense_constant(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    return b.constant(type, b.numbers(type.element, type.literal_size))


@FAMILY.source()
def awkward_float(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.element in _NON_FINITE and Taint.ROUNDED not in avoid and b.chance(0.4):
        choices = (*_NON_FINITE[type.element], 0.1, -1000.25, 0.001, -0.0)
        count = b.choice((1, type.literal_size))
        return b.constant(type, [b.choice(choices) for _ in range(count)], Taint.ROUNDED)


@FAMILY.source()
def poison(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if b.poison and Taint.POISON not in avoid:
        return b.emit(f"ub.poison : {type}", type, taint=Taint.POISON)
