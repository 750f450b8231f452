"""Loads, stores, gathers and the other accesses that are not transfers."""

import math
from collections.abc import Sequence

from vecdialect.execution.checking.random_programs.buffers import (
    buffer_kinds,
    buffer_of_at_least,
    can_access,
    read_taint,
    write_results,
)
from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    Buffer,
    Type,
    Value,
    listed,
)

FAMILY = Family()


def _in_bounds(b: Builder, kind: str, type: Type) -> tuple[Value[Buffer], str]:
    """A buffer, and the text of a place in it from which `type` stays in bounds."""
    least = [1] * (b.chance(0.3) or not type.rank) + list(type.largest_shape)
    buffer = buffer_of_at_least(b, kind, type.element, least)
    return buffer, f"{buffer}[{listed(b.index_up_to(n - m) for n, m in zip(buffer.type.shape, least))}]"


@FAMILY.step(2)
def load_or_store(b: Builder, v: Value[Type]) -> None:
    if b.options.memrefs and can_access(b, v):
        buffer, place = _in_bounds(b, "memref", v.type)
        if b.chance(0.5):
            b.emit_many(
                f"vector.store {v}, {place} : {buffer.type}, {v.type}", write_results(b, buffer, v), v
            )
        if b.chance(0.7):
            b.emit(f"vector.load {place} : {buffer.type}, {v.type}", v.type, taint=read_taint(b, buffer))


@FAMILY.step(3)
def masked_load_or_store(b: Builder, v: Value[Type]) -> None:
    if b.options.memrefs and can_access(b, v) and v.type.rank == 1:
        (buffer, place), mask = _in_bounds(b, "memref", v.type), b.mask(v.type.dims)
        load, store = b.choice(
            [("maskedload", "maskedstore"), ("expandload", "compressstore")][: 2 - v.type.scalable]
        )
        operands = f"{place}, {mask}, {v} : {buffer.type}, {mask.type}, {v.type}"
        if b.chance(0.5):
            b.emit_many(f"vector.{store} {operands}", write_results(b, buffer, v), v, mask)
        else:
            loaded = b.emit(
                f"vector.{load} {operands} into {v.type}", v.type, v, mask, taint=read_taint(b, buffer)
            )
            if b.chance(0.3):
                other = b.get(v.type)
                b.emit(
                    f"arith.select {mask}, {loaded}, {other} : {mask.type}, {v.type}", v.type, loaded, other
                )


def _offsets(b: Builder, type: Type, span: int, distinct: bool) -> Value[Type]:
    type, size = type.of(b.choice(("index", "i32"))), type.count
    if type.scalable or (type.rank == 1 and b.chance(0.2)):
        return b.emit(f"vector.step : {type.of('index')}", type.of("index"))
    start = b.up_to(span - size)
    choices: list[Sequence[int]] = [range(size), range(start, start + size), b.shuffled(range(span))[:size]]
    choices += [] if distinct else [[b.rng.randrange(span) for _ in range(size)]]
    return b.constant(type, list(b.choice(choices)))


@FAMILY.step(3)
def gather_or_scatter(b: Builder, v: Value[Type]) -> None:
    if not (can_access(b, v) and v.type.rank) or (v.type.scalable and v.type.rank > 1) or v.type.count > 32:
        return
    span, writes = math.prod(v.type.largest_shape) + b.up_to(2), b.chance(0.4)
    buffer, place = _in_bounds(b, b.choice(buffer_kinds(b)), Type(v.type.element, ((span, False),)))
    offsets, mask = _offsets(b, v.type, span, writes), b.mask(v.type.dims)
    operands = f"{place} [{offsets}], {mask}, {v} : {buffer.type}, {offsets.type}, {mask.type}, {v.type}"
    if writes:
        types = write_results(b, buffer, v)
        b.emit_many(
            f"vector.scatter {operands}{f' -> {types[0]}' if types else ''}", types, buffer, v, mask, offsets
        )
    else:
        text = f"vector.gather {operands} into {v.type}"
        b.emit(text, v.type, buffer, v, mask, offsets, taint=read_taint(b, buffer))


@FAMILY.step(2)
def element_access(b: Builder, v: Value[Type]) -> None:
    if not can_access(b, v):
        return
    kind, scalar = b.choice(buffer_kinds(b)), v.type.scalar
    buffer, place = _in_bounds(b, kind, v.type.shaped((1, False) for _ in v.type.dims))
    if b.chance(0.5):
        new = b.get(scalar)
        text = f"tensor.insert {new} into {place}" if kind == "tensor" else f"memref.store {new}, {place}"
        (buffer,) = b.emit_many(f"{text} : {buffer.type}", write_results(b, buffer, new), new, buffer) or [
            buffer
        ]
        place = f"{buffer}[{place.partition('[')[2]}"
    name = "tensor.extract" if kind == "tensor" else "memref.load"
    b.emit(f"{name} {place} : {buffer.type}", scalar, buffer, taint=read_taint(b, buffer))
    if b.chance(0.3):
        b.emit(f"{kind}.dim {buffer}, {b.index(b.up_to(buffer.type.rank - 1))} : {buffer.type}", INDEX)


@FAMILY.step()
def insert_slice(b: Builder, v: Value[Type]) -> None:
    if b.options.tensors and can_access(b, v) and v.type.rank:
        part = buffer_of_at_least(b, "tensor", v.type.element, v.type.shape)
        if not part.type.hidden:
            whole = buffer_of_at_least(b, "tensor", v.type.element, part.type.shape)
            offsets = [
                b.choice((at := b.up_to(n - m), b.index(at)))
                for n, m in zip(whole.type.shape, part.type.shape)
            ]
            window = f"[{listed(offsets)}] {list(part.type.shape)} {[1] * v.type.rank}"
            text = f"tensor.insert_slice {part} into {whole}{window} : {part.type} into {whole.type}"
            whole = b.emit(text, whole.type, part, whole)
            if b.chance(0.5):
                b.emit(
                    f"tensor.extract_slice {whole}{window} : {whole.type} to {part.type}", part.type, whole
                )


@FAMILY.step()
def type_cast(b: Builder, v: Value[Type]) -> None:
    # The rows of a vector in memory are padded to a power of two, so only such rows line up.
    lines_up = v.type.rank and not v.type.scalable and v.type.shape[-1].bit_count() == 1
    if b.options.memrefs and can_access(b, v) and lines_up and not b.nesting:
        flat, whole = Buffer("memref", v.type.element, v.type.shape), f"memref<{v.type}>"
        buffer, view = b.emit(f"memref.alloca() {{alignment = 2048}} : {flat}", flat), b.fresh_name()
        b.lines.append(f"{view} = vector.type_cast {buffer} : {flat} to {whole}")
        b.emit_many(f"memref.store {v}, {view}[] : {whole}", write_results(b, buffer, v), v)
