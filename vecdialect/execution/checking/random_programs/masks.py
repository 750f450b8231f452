"""Ways to make a mask, and to run an op under one."""

from collections.abc import Sequence

from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import INDEX, AnyValue, T, Taint, Type, Value, listed

FAMILY = Family()


def _bound(b: Builder, size: int, scalable: bool) -> Value[Type]:
    if b.scalable and b.chance(0.5 if scalable else 0.1):
        vscale, factor = b.emit("vector.vscale", INDEX), b.index(size + b.choice((0, 0, -1, 1)))
        return b.emit(f"arith.muli {listed(b.shuffled((vscale, factor)))} : index", INDEX)
    bound = b.choice((size, size, 0, -1, size + 1, b.up_to(size), b.up_to(size)))
    return b.argument(INDEX) if b.chance(0.25) else b.index(bound)


def _is_mask(type: Type) -> bool:
    return type.element == "i1" and type.is_vector


@FAMILY.source(5)
def create_mask(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if _is_mask(type):
        bounds = [_bound(b, *dim) for dim in type.dims or [(1, False)]]
        return b.emit(f"vector.create_mask {listed(bounds)} : {type}", type)


@FAMILY.source(5)
def constant_mask(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if _is_mask(type):
        sizes = [n if scalable else 1 + b.up_to(n - 1) for n, scalable in type.dims or [(1, False)]]
        sizes = [0] * len(sizes) if b.chance(0.2) else sizes
        return b.emit(f"vector.constant_mask {sizes} : {type}", type)


@FAMILY.source(4)
def lane_numbers(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.element == "index" and type.rank == 1:
        return b.emit(f"vector.step : {type}", type)


@FAMILY.source(2)
def compared_step(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if _is_mask(type) and type.rank == 1:
        numbers, size = type.of("index"), type.shape[0]
        bound = b.constant(numbers, [b.choice((size - 1, size, size + 1, 0, -1, b.up_to(size)))])
        operands = b.shuffled((lane_numbers(b, numbers, avoid), bound))
        predicate = b.choice(("ult", "ule", "ugt", "uge", "ult", "uge", "slt", "sge", "eq", "ne"))
        return b.emit(f"arith.cmpi {predicate}, {listed(operands)} : {numbers}", type)


@FAMILY.step(2)
def new_mask(b: Builder, v: Value[Type]) -> None:
    b.make(Type("i1", v.type.dims))


@FAMILY.step(2)
def select(b: Builder, v: Value[Type]) -> None:
    condition = b.get(Type("i1", b.choice((v.type.dims, v.type.dims, None))))
    lhs, rhs = b.shuffled((v, b.get(v.type)))
    types = f"{condition.type}, {v.type}" if condition.type.is_vector else v.type
    b.emit(f"arith.select {condition}, {lhs}, {rhs} : {types}", v.type, condition, lhs, rhs)


@FAMILY.step()
def empty_mask(b: Builder, v: Value[Type]) -> None:
    if v.type.rank:
        passthru = b.get(v.type) if b.chance(0.7) else None
        masked(b, b.mask(v.type.dims), f"vector.yield {v} : {v.type}", [v.type], v, passthru=passthru)


def masked(
    b: Builder,
    mask: Value[Type] | None,
    text: str,
    types: Sequence[T],
    *operands: AnyValue | None,
    passthru: Value[Type] | None = None,
    taint: Taint = Taint.NONE,
) -> list[Value[T]]:
    """Emit the op in `text`, inside a `vector.mask` unless `mask` is None."""
    if mask is not None:
        head = listed(value for value in (mask, passthru) if value is not None)
        text = f"vector.mask {head} {{ {text} }} : {mask.type}{f' -> {types[0]}' if types else ''}"
    return b.emit_many(text, types, mask, passthru, *operands, taint=taint)
