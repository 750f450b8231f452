"""Ops that move lanes."""

import math
from collections.abc import Sequence
from itertools import product

from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import (
    UNIT,
    Dim,
    Taint,
    Type,
    Value,
    fixed,
    is_float,
    listed,
    width,
)

FAMILY = Family()


def _position(b: Builder, type: Type, length: int) -> tuple[str, Taint]:
    """The first `length` indices into `type`, and the taint of what they select."""
    indices: list[int | Value[Type]] = []
    for size in type.shape[:length]:
        if b.poison and b.chance(0.04):
            indices.append(b.choice((-1, -1, b.index(-1))))
            return listed(indices + [0] * (length - len(indices))), Taint.POISON
        indices.append(b.index_up_to(size - 1, dynamic=0.6) if b.chance(0.15) else b.up_to(size - 1))
    return listed(indices), Taint.NONE


def _part_length(b: Builder, type: Type) -> int:
    return type.rank if b.chance(0.3) else b.rng.randint(min(type.rank, b.chance(0.9)), type.rank)


@FAMILY.step(4)
def extract(b: Builder, v: Value[Type]) -> None:
    length = _part_length(b, v.type)
    position, taint = _position(b, v.type, length)
    part = v.type.shaped_or_scalar(v.type.dims[length:])
    b.emit(f"vector.extract {v}[{position}] : {part} from {v.type}", part, v, taint=taint)


def _insert(b: Builder, part: Value[Type], whole: Value[Type]) -> Value[Type]:
    position, taint = _position(b, whole.type, whole.type.rank - part.type.rank)
    text = f"vector.insert {part}, {whole}[{position}] : {part.type} into {whole.type}"
    return b.emit(text, whole.type, part, whole, taint=taint)


@FAMILY.step(3)
def insert_into(b: Builder, v: Value[Type]) -> None:
    part = v.type.shaped_or_scalar(v.type.dims[_part_length(b, v.type) :])
    for _ in range(b.choice((1, 1, 2, 4))):
        v = _insert(b, b.get(part), v)


@FAMILY.step()
def insert_elsewhere(b: Builder, v: Value[Type]) -> None:
    whole = v.type.shaped(b.dims(b.choice((1, 1, 2))) + v.type.dims)
    if v.type.rank and b.fits(whole):
        _insert(b, v, b.get(whole))


@FAMILY.step()
def insert_everywhere(b: Builder, v: Value[Type]) -> None:
    if v.type.rank and v.type.shape[0] <= 4:
        part = v.type.shaped_or_scalar(v.type.dims[1:])
        for row in b.shuffled(range(v.type.shape[0])):
            new = b.get(part)
            v = b.emit(f"vector.insert {new}, {v}[{row}] : {part} into {v.type}", v.type, new, v)


def _broadcast(b: Builder, v: Value[Type], type: Type) -> Value[Type]:
    return b.emit(f"vector.broadcast {v} : {v.type} to {type}", type, v)


@FAMILY.step(3)
def broadcast(b: Builder, v: Value[Type]) -> None:
    stretched = [b.dim() if dim == UNIT and b.chance(0.6) else dim for dim in v.type.dims]
    leading = [b.choice((UNIT, b.dim())) for _ in range(b.choice((0, 1, 1, 2)))]
    if b.fits(type := v.type.shaped(leading + stretched)):
        _broadcast(b, v, type)


@FAMILY.source(3)
def broadcast_source(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.is_vector:
        kept = [UNIT if b.chance(0.3) else dim for dim in type.dims[b.up_to(type.rank) :]]
        narrow = type.shaped(kept) if kept or (b.zero_d and b.chance(0.4)) else type.scalar
        return _broadcast(b, b.get(narrow, avoid), type)


@FAMILY.source()
def extract_source(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    whole = type.shaped(fixed([b.choice(b.sizes)]) + type.dims)
    if not type.is_0d and b.fits(whole):
        v = b.get(whole, avoid)
        return b.emit(f"vector.extract {v}[{b.up_to(whole.shape[0] - 1)}] : {type} from {whole}", type, v)


def _reshaped(b: Builder, type: Type) -> Type:
    """Another shape with the same lanes."""
    if type.scalable or b.chance(0.4):
        dims = [dim for dim in type.dims if dim != UNIT or b.chance(0.4)]
        for _ in range(b.choice((0, 1, 1, 2))):
            dims.insert(b.up_to(len(dims)), UNIT)
        if len(dims) > 1 and not dims[-2][1] and b.chance(0.3):
            dims[-2:] = [(dims[-2][0] * dims[-1][0], dims[-1][1])]
    else:
        kept = b.up_to(type.rank)
        left, sizes = math.prod(type.shape[:kept]), list[int]()
        for _ in range(b.choice((0, 1, 2))):
            sizes.append(b.choice(n for n in range(1, left + 1) if left % n == 0))
            left //= sizes[-1]
        dims = fixed([*sizes, left, *type.shape[kept:]])
    return type.shaped(dims) if b.fits(type.shaped(dims)) else type


def _shape_cast(b: Builder, v: Value[Type], type: Type) -> Value[Type]:
    return b.emit(f"vector.shape_cast {v} : {v.type} to {type}", type, v)


@FAMILY.step(3)
def shape_cast(b: Builder, v: Value[Type]) -> None:
    _shape_cast(b, v, _reshaped(b, v.type))


@FAMILY.source()
def shape_cast_source(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.is_vector:
        return _shape_cast(b, b.get(_reshaped(b, type), avoid), type)


def _transpose(b: Builder, v: Value[Type], order: Sequence[int]) -> Value[Type]:
    type = v.type.shaped(v.type.dims[axis] for axis in order)
    return b.emit(f"vector.transpose {v}, [{listed(order)}] : {v.type} to {type}", type, v)


@FAMILY.step(3)
def transpose(b: Builder, v: Value[Type]) -> None:
    if v.type.rank > 1 or b.chance(0.2):
        _transpose(b, v, b.shuffled(range(v.type.rank)))


@FAMILY.source()
def transpose_source(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.rank > 1:
        order = b.shuffled(range(type.rank))
        before = type.shaped(type.dims[order.index(axis)] for axis in range(type.rank))
        return _transpose(b, b.get(before, avoid), order)


def _window(b: Builder, dims: Sequence[Dim]) -> tuple[list[int], list[Dim]]:
    """Offsets and sizes within `dims`. A scalable dimension is taken whole."""
    sizes = [(n if scalable else 1 + b.up_to(n - 1), scalable) for n, scalable in dims]
    return [b.up_to(whole - size) for (whole, _), (size, _) in zip(dims, sizes)], sizes


@FAMILY.step(3)
def extract_strided_slice(b: Builder, v: Value[Type]) -> None:
    if v.type.rank:
        length = b.choice((v.type.rank, b.rng.randint(1, v.type.rank)))
        offsets, sizes = _window(b, v.type.dims[:length])
        type = v.type.shaped([*sizes, *v.type.dims[length:]])
        window = f"offsets = {offsets}, sizes = {list(type.shape[:length])}, strides = {[1] * length}"
        b.emit(f"vector.extract_strided_slice {v} {{{window}}} : {v.type} to {type}", type, v)


@FAMILY.step(3)
def insert_strided_slice(b: Builder, v: Value[Type]) -> None:
    for _ in range(b.choice((1, 1, 2, 3)) if v.type.rank else 0):
        skipped = b.choice((0, b.up_to(v.type.rank - 1)))
        offsets, sizes = _window(b, v.type.dims[skipped:])
        offsets = [b.up_to(size - 1) for size in v.type.shape[:skipped]] + offsets
        part = b.get(v.type.shaped(sizes))
        window = f"offsets = {offsets}, strides = {[1] * len(sizes)}"
        text = f"vector.insert_strided_slice {part}, {v} {{{window}}} : {part.type} into {v.type}"
        v = b.emit(text, v.type, part, v)


@FAMILY.step(2)
def shuffle(b: Builder, v: Value[Type]) -> None:
    if v.type.scalable:
        return
    rows = v.type.dims and (b.choice((v.type.dims[0], (b.choice(b.sizes), False))), *v.type.dims[1:])
    lhs, rhs = b.shuffled((v, b.get(v.type.shaped(rows))))
    left, right = (lhs.type.shape or (1,))[0], (rhs.type.shape or (1,))[0]
    masks: list[Sequence[int]] = [[b.rng.randrange(left + right) for _ in range(b.choice(b.sizes))]] * 3
    masks += [range(left), range(left, left + right), range(left + right)]
    masks += [[i // 2 + i % 2 * left for i in range(2 * min(left, right))]]
    mask = [-1 if b.poison and b.chance(0.15) else row for row in b.choice(masks)]
    if b.fits(type := v.type.shaped([(len(mask), False), *v.type.dims[1:]])):
        text = f"vector.shuffle {lhs}, {rhs} {mask} : {lhs.type}, {rhs.type}"
        b.emit(text, type, lhs, rhs, taint=Taint.POISON if -1 in mask else Taint.NONE)


def _interleave(b: Builder, lhs: Value[Type], rhs: Value[Type]) -> None:
    *outer, (size, scalable) = lhs.type.dims or [UNIT]
    if b.fits(type := lhs.type.shaped([*outer, (2 * size, scalable)])):
        b.emit(f"vector.interleave {lhs}, {rhs} : {lhs.type} -> {type}", type, lhs, rhs)


@FAMILY.step()
def interleave(b: Builder, v: Value[Type]) -> None:
    _interleave(b, v, b.get(v.type))


@FAMILY.step()
def deinterleave(b: Builder, v: Value[Type]) -> None:
    if v.type.rank and v.type.shape[-1] % 2 == 0:
        *outer, (size, scalable) = v.type.dims
        half = v.type.shaped([*outer, (size // 2, scalable)])
        halves = b.emit_many(f"vector.deinterleave {v} : {v.type} -> {half}", [half] * 2, v)
        if b.chance(0.3):
            _interleave(b, *b.shuffled(halves))


def _from_elements(b: Builder, elements: Sequence[Value[Type]], type: Type) -> Value[Type]:
    return b.emit(f"vector.from_elements {listed(elements)} : {type}", type, *elements)


@FAMILY.source(2)
def from_elements(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.is_vector and not type.scalable and type.count <= 8:
        few = [b.get(type.scalar, avoid) for _ in range(b.rng.randint(1, type.count))]
        return _from_elements(b, [few[i % len(few)] for i in range(type.count)], type)


@FAMILY.step(2)
def take_apart(b: Builder, v: Value[Type]) -> None:
    """The lanes of `v` one by one, and then a run of them as a vector again."""
    if v.type.scalable or v.type.count > 12:
        return
    if b.chance(0.5):
        lanes = b.emit_many(f"vector.to_elements {v} : {v.type}", [v.type.scalar] * v.type.count, v)
    else:
        positions = map(list, product(*map(range, v.type.shape)))
        scalar = v.type.scalar
        lanes = [b.emit(f"vector.extract {v}{at} : {scalar} from {v.type}", scalar, v) for at in positions]
    if b.chance(0.8):
        type = v.type.shaped(v.type.dims[b.up_to(max(0, v.type.rank - 1)) :])
        start = b.up_to(len(lanes) - type.count)
        lanes = b.shuffled(lanes) if b.chance(0.2) else lanes
        _from_elements(b, lanes[start : start + type.count], _reshaped(b, type))


@FAMILY.step(2)
def scalable_slice(b: Builder, v: Value[Type]) -> None:
    if b.scalable:
        v = v if v.type.rank == 1 and v.type.scalable else b.get(v.type.shaped([(b.choice(b.sizes), True)]))
        whole = v.type.shape[0]
        size = b.choice(n for n in range(1, whole + 1) if whole % n == 0)
        part, at = v.type.shaped([(size, b.chance(0.4))]), size * b.up_to(whole // size - 1)
        if b.chance(0.6):
            new = b.get(part)
            v = b.emit(f"vector.scalable.insert {new}, {v}[{at}] : {part} into {v.type}", v.type, new, v)
        b.emit(f"vector.scalable.extract {v}[{at}] : {part} from {v.type}", part, v)


@FAMILY.step()
def bitcast(b: Builder, v: Value[Type]) -> None:
    element = b.choice(b.options.elements)
    if "index" in (element, v.type.element) or (is_float(v.type.element) and Taint.ROUNDED in v.taint):
        return  # the payload of a computed NaN is not defined
    *outer, (size, scalable) = v.type.dims or [UNIT]
    size, rest = divmod(size * width(v.type.element), width(element))
    type = Type(element, (*outer, (size, scalable)) if v.type.dims else ())
    if not rest and b.fits(type) and (v.type.dims or size == 1):
        taint = Taint.ROUNDED if is_float(element) else Taint.NONE
        b.emit(f"vector.bitcast {v} : {v.type} to {type}", type, v, taint=taint)
