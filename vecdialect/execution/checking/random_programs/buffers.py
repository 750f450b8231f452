"""Finds or makes the tensors and memrefs that accesses and views need."""

import math
from collections.abc import Sequence
from dataclasses import replace

from vecdialect.execution.checking.random_programs.builder import Builder
from vecdialect.execution.checking.random_programs.types import (
    Buffer,
    Taint,
    Type,
    Value,
    width,
)


def buffer_kinds(b: Builder) -> list[str]:
    return ["tensor"] * 2 * b.options.tensors + ["memref"] * b.options.memrefs


def is_storable(type: Type) -> bool:
    """In memory, a vector of these lies as its elements do."""
    return width(type.element) in (8, 16, 32, 64)


def linear_offset(offsets: Sequence[int], strides: Sequence[int]) -> int:
    return sum(offset * stride for offset, stride in zip(offsets, strides))


def row_major(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _slice_of_larger(b: Builder, type: Buffer) -> Value[Buffer]:
    offsets = [b.up_to(2) for _ in type.shape]
    whole = plain_buffer(
        b, replace(type, shape=tuple(n + at + b.up_to(1) for n, at in zip(type.shape, offsets)))
    )
    window = f"{whole}{offsets} {list(type.shape)} {[1] * type.rank} : {whole.type}"
    if type.kind == "tensor":
        return b.emit(f"tensor.extract_slice {window} to {type}", type, whole)
    strides = row_major(whole.type.shape)
    type = replace(type, layout=f", strided<{strides}, offset: {linear_offset(offsets, strides)}>")
    return b.emit(f"memref.subview {window} to {type}", type, whole)


def plain_buffer(b: Builder, type: Buffer) -> Value[Buffer]:
    count = math.prod(type.shape)
    if type.kind == "tensor" and b.chance(0.5):
        if b.poison and b.chance(0.5):
            return b.emit(f"tensor.empty() : {type}", type, taint=Taint.POISON)
        if b.chance(0.3):
            scalar = b.get(Type(type.element))
            return b.emit(f"tensor.splat {scalar} : {type}", type, scalar)
        return b.constant(type, b.numbers(type.element, b.choice((1, count))))
    argument = b.argument(type)
    if type.kind == "memref" and not b.nesting and b.chance(0.2):
        local = b.emit(f"memref.alloca() : {type}", type)
        b.emit_many(f"memref.copy {argument}, {local} : {type} to {type}", [])
        return local
    return argument


def buffer_of_at_least(b: Builder, kind: str, element: str, least: Sequence[int]) -> Value[Buffer]:
    """A buffer that is at least that large in each dimension."""
    found = [
        buffer
        for buffer in b.buffers()
        if (buffer.type.kind, buffer.type.element, buffer.type.rank) == (kind, element, len(least))
        and all(size >= needed for size, needed in zip(buffer.type.shape, least))
    ]
    if found and b.chance(0.7):
        return found[-1]
    exact = b.chance(0.35)
    type = Buffer(kind, element, tuple(n + (0 if exact else b.up_to(3)) for n in least))
    buffer = _slice_of_larger(b, type) if least and b.chance(0.15) else plain_buffer(b, type)
    if least and b.chance(0.25):
        type = replace(buffer.type, hidden=frozenset(axis for axis in range(type.rank) if b.chance(0.7)))
        buffer = b.emit(f"{kind}.cast {buffer} : {buffer.type} to {type}", type, buffer)
    return buffer


def read_taint(b: Builder, buffer: Value[Buffer]) -> Taint:
    # In a loop, a read may see what a later op writes.
    inside_loop = Taint.ROUNDED | (Taint.POISON if b.poison else Taint.NONE) if b.nesting else Taint.NONE
    return b.memory_taint | inside_loop if buffer.type.kind == "memref" else Taint.NONE


def write_results(b: Builder, buffer: Value[Buffer], v: Value[Type]) -> list[Buffer]:
    """The result types of an op that writes `v`."""
    b.memory_taint |= v.taint
    return [buffer.type] if buffer.type.kind == "tensor" else []


def can_access(b: Builder, v: Value[Type]) -> bool:
    return bool(buffer_kinds(b)) and is_storable(v.type) and v.type.rank <= 3
