"""Tensors and memrefs, and every way to read and write them."""

import math
from dataclasses import dataclass, replace

from random_programs.builder import step
from random_programs.masks import masked
from random_programs.types import INDEX, Buffer, Taint, Type, affine_map, listed, width


def buffer_kinds(b):
    return ["tensor"] * 2 * b.options.tensors + ["memref"] * b.options.memrefs


def _is_storable(type):
    """In memory, a vector of these lies as its elements do."""
    return width(type.element) in (8, 16, 32, 64)


def row_major(shape):
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _slice_of_larger(b, type):
    offsets = [b.up_to(2) for _ in type.shape]
    whole = plain_buffer(
        b, replace(type, shape=tuple(n + at + b.up_to(1) for n, at in zip(type.shape, offsets)))
    )
    window = f"{whole}{offsets} {list(type.shape)} {[1] * type.rank} : {whole.type}"
    if type.kind == "tensor":
        return b.emit(f"tensor.extract_slice {window} to {type}", type, whole)
    strides = row_major(whole.type.shape)
    type = replace(type, layout=f", strided<{strides}, offset: {sum(map(int.__mul__, offsets, strides))}>")
    return b.emit(f"memref.subview {window} to {type}", type, whole)


def plain_buffer(b, type):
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


def _buffer(b, kind, element, least):
    """A buffer that is at least that large in each dimension."""

    def suits(type):
        same = isinstance(type, Buffer) and (type.kind, type.element, type.rank) == (
            kind,
            element,
            len(least),
        )
        return same and all(map(int.__ge__, type.shape, least))

    if (found := b.visible(suits)) and b.chance(0.7):
        return found[-1]
    exact = b.chance(0.35)
    type = Buffer(kind, element, tuple(n + (0 if exact else b.up_to(3)) for n in least))
    buffer = _slice_of_larger(b, type) if least and b.chance(0.15) else plain_buffer(b, type)
    if least and b.chance(0.25):
        type = replace(buffer.type, hidden=frozenset(axis for axis in range(type.rank) if b.chance(0.7)))
        buffer = b.emit(f"{kind}.cast {buffer} : {buffer.type} to {type}", type, buffer)
    return buffer


def read_taint(b, buffer):
    # In a loop, a read may see what a later op writes.
    inside_loop = Taint.ROUNDED | (Taint.POISON if b.poison else Taint.NONE) if b.nesting else Taint.NONE
    return b.memory_taint | inside_loop if buffer.type.kind == "memref" else Taint.NONE


def _written(b, buffer, v):
    """The result types of an op that writes `v`."""
    b.memory_taint |= v.taint
    return [buffer.type] if buffer.type.kind == "tensor" else []


@dataclass(frozen=True)
class Transfer:
    buffer: object
    type: Type
    axes: tuple
    indices: tuple
    inside: tuple
    mask: object


def _place(b, buffer, type, axes):
    """Indices for a transfer, which dimensions they keep in bounds, and perhaps a mask."""
    indices, fits = [], {None: True}
    at_origin = b.chance(0.4)
    for axis, size in enumerate(buffer.type.shape):
        length = type.largest_shape[axes.index(axis)] if axis in axes else 1
        fits[axis] = length <= size and (at_origin or axis not in axes or b.chance(0.7))
        indices.append(b.index(0) if at_origin else b.index_up_to(size - (length if fits[axis] else 1), 0.2))
    if b.options.fenced:  # MLIR's bufferization takes some partial writes at index 0 for whole ones
        indices = [b.emit(b.identity(index, INDEX), INDEX) for index in indices]
    promised = b.choice((0, 0.5, 1, 1))
    inside = tuple(axis is None or (fits[axis] and b.chance(promised)) for axis in axes)
    along = [dim for _, dim in sorted((axis, dim) for axis, dim in zip(axes, type.dims) if axis is not None)]
    mask = b.mask(along) if along and b.chance(0.3) else None
    return Transfer(buffer, type, tuple(axes), tuple(indices), inside, mask)


def _new_transfer(b, type, broadcasts):
    stretched = [broadcasts and not scalable and b.chance(0.15) for _, scalable in type.dims]
    count = stretched.count(False)
    rank = count + b.choice((0, 0, 0, 1))
    along = iter(b.shuffled(range(rank)) if b.chance(0.4) else range(rank - count, rank))
    axes = [None if skip else next(along) for skip in stretched]
    least = [type.shape[axes.index(axis)] if axis in axes else 1 for axis in range(rank)]
    least = [max(1, n - b.chance(0.15)) for n in least]
    return _place(b, _buffer(b, b.choice(buffer_kinds(b)), type.element, least), type, axes)


def _transfer(b, type, broadcasts):
    """A new transfer, or an earlier one again, as it was or changed in one respect."""
    earlier = [t for t in b.accesses if t.type.element == type.element and (broadcasts or None not in t.axes)]
    if not earlier or b.chance(0.25):
        return _new_transfer(b, type, broadcasts)
    last = b.choice(earlier[-2:])
    if b.chance(0.3):
        last = replace(last, buffer=b.choice(b.visible(lambda other: other == last.buffer.type)[-2:]))
    if b.chance(0.5):
        return last
    moved = _place(b, last.buffer, last.type, last.axes)
    if b.chance(0.5):
        return b.choice((moved, replace(last, mask=moved.mask), replace(moved, mask=last.mask)))
    order = b.shuffled(range(last.type.rank))
    dims, axes, inside = (
        tuple(items[i] for i in order) for items in (last.type.dims, last.axes, last.inside)
    )
    if broadcasts and b.chance(0.4):
        at = b.up_to(len(dims))
        extra = ((b.choice(b.sizes), False), None, True)
        dims, axes, inside = ((*old[:at], new, *old[at:]) for old, new in zip((dims, axes, inside), extra))
    if b.chance(0.3):
        return (
            _place(b, last.buffer, last.type, axes)
            if len(axes) == last.type.rank and None not in axes
            else last
        )
    return replace(last, type=last.type.shaped(dims), axes=axes, inside=inside) if len(dims) <= 4 else last


def _transfer_syntax(b, t):
    """The mask that goes around the op, and the text that follows its indices."""
    outer = t.mask if b.chance(0.4) else None
    flags = listed(str(flag).lower() for flag in t.inside)
    layout = f"in_bounds = [{flags}], permutation_map = {affine_map(t.buffer.type.rank, t.axes)}"
    return outer, f"{f', {t.mask}' if t.mask and not outer else ''} {{{layout}}}"


def _can_transfer(b, v):
    return buffer_kinds(b) and _is_storable(v.type) and v.type.rank <= 3


@step(6)
def transfer_read(b, v):
    if _can_transfer(b, v):
        t = _transfer(b, v.type, broadcasts=True)
        padding, (outer, rest) = b.get(t.type.scalar), _transfer_syntax(b, t)
        place = f"{t.buffer}[{listed(t.indices)}]"
        text = f"vector.transfer_read {place}, {padding}{rest} : {t.buffer.type}, {t.type}"
        masked(b, outer, text, [t.type], t.buffer, padding, t.mask, taint=read_taint(b, t.buffer))
        b.accesses.append(t)


@step(6)
def transfer_write(b, v):
    if _can_transfer(b, v):
        t = _transfer(b, v.type, broadcasts=False)
        v, (outer, rest) = v if v.type == t.type else b.get(t.type), _transfer_syntax(b, t)
        text = f"vector.transfer_write {v}, {t.buffer}[{listed(t.indices)}]{rest} : {t.type}, {t.buffer.type}"
        results = masked(b, outer, text, _written(b, t.buffer, v), v, t.buffer, t.mask)
        b.accesses.append(replace(t, buffer=results[0]) if results else t)
        if b.chance(0.6):
            b.choice((transfer_read, transfer_read, transfer_write))(b, b.get(v.type))


def _in_bounds(b, kind, type):
    """A buffer, and the text of a place in it from which `type` stays in bounds."""
    least = [1] * (b.chance(0.3) or not type.rank) + list(type.largest_shape)
    buffer = _buffer(b, kind, type.element, least)
    return buffer, f"{buffer}[{listed(b.index_up_to(n - m) for n, m in zip(buffer.type.shape, least))}]"


@step(2)
def load_or_store(b, v):
    if b.options.memrefs and _can_transfer(b, v):
        buffer, place = _in_bounds(b, "memref", v.type)
        if b.chance(0.5):
            b.emit_many(f"vector.store {v}, {place} : {buffer.type}, {v.type}", _written(b, buffer, v), v)
        if b.chance(0.7):
            b.emit(f"vector.load {place} : {buffer.type}, {v.type}", v.type, taint=read_taint(b, buffer))


@step(3)
def masked_load_or_store(b, v):
    if b.options.memrefs and _can_transfer(b, v) and v.type.rank == 1:
        (buffer, place), mask = _in_bounds(b, "memref", v.type), b.mask(v.type.dims)
        load, store = b.choice(
            [("maskedload", "maskedstore"), ("expandload", "compressstore")][: 2 - v.type.scalable]
        )
        operands = f"{place}, {mask}, {v} : {buffer.type}, {mask.type}, {v.type}"
        if b.chance(0.5):
            b.emit_many(f"vector.{store} {operands}", _written(b, buffer, v), v, mask)
        else:
            loaded = b.emit(
                f"vector.{load} {operands} into {v.type}", v.type, v, mask, taint=read_taint(b, buffer)
            )
            if b.chance(0.3):
                other = b.get(v.type)
                b.emit(
                    f"arith.select {mask}, {loaded}, {other} : {mask.type}, {v.type}", v.type, loaded, other
                )


def _offsets(b, type, span, distinct):
    type, size = type.of(b.choice(("index", "i32"))), type.count
    if type.scalable or (type.rank == 1 and b.chance(0.2)):
        return b.emit(f"vector.step : {type.of('index')}", type.of("index"))
    start = b.up_to(span - size)
    choices = [range(size), range(start, start + size), b.shuffled(range(span))[:size]]
    choices += [] if distinct else [[b.rng.randrange(span) for _ in range(size)]]
    return b.constant(type, list(b.choice(choices)))


@step(3)
def gather_or_scatter(b, v):
    if (
        not (_can_transfer(b, v) and v.type.rank)
        or (v.type.scalable and v.type.rank > 1)
        or v.type.count > 32
    ):
        return
    span, writes = math.prod(v.type.largest_shape) + b.up_to(2), b.chance(0.4)
    buffer, place = _in_bounds(b, b.choice(buffer_kinds(b)), Type(v.type.element, ((span, False),)))
    offsets, mask = _offsets(b, v.type, span, writes), b.mask(v.type.dims)
    operands = f"{place} [{offsets}], {mask}, {v} : {buffer.type}, {offsets.type}, {mask.type}, {v.type}"
    if writes:
        types = _written(b, buffer, v)
        b.emit_many(
            f"vector.scatter {operands}{f' -> {types[0]}' if types else ''}", types, buffer, v, mask, offsets
        )
    else:
        text = f"vector.gather {operands} into {v.type}"
        b.emit(text, v.type, buffer, v, mask, offsets, taint=read_taint(b, buffer))


@step(2)
def element_access(b, v):
    if not _can_transfer(b, v):
        return
    kind, scalar = b.choice(buffer_kinds(b)), v.type.scalar
    buffer, place = _in_bounds(b, kind, v.type.shaped((1, False) for _ in v.type.dims))
    if b.chance(0.5):
        new = b.get(scalar)
        text = f"tensor.insert {new} into {place}" if kind == "tensor" else f"memref.store {new}, {place}"
        (buffer,) = b.emit_many(f"{text} : {buffer.type}", _written(b, buffer, new), new, buffer) or [buffer]
        place = f"{buffer}[{place.partition('[')[2]}"
    name = "tensor.extract" if kind == "tensor" else "memref.load"
    b.emit(f"{name} {place} : {buffer.type}", scalar, buffer, taint=read_taint(b, buffer))
    if b.chance(0.3):
        b.emit(f"{kind}.dim {buffer}, {b.index(b.up_to(buffer.type.rank - 1))} : {buffer.type}", INDEX)


@step()
def insert_slice(b, v):
    if b.options.tensors and _can_transfer(b, v) and v.type.rank:
        part = _buffer(b, "tensor", v.type.element, v.type.shape)
        if not part.type.hidden:
            whole = _buffer(b, "tensor", v.type.element, part.type.shape)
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


@step()
def type_cast(b, v):
    # The rows of a vector in memory are padded to a power of two, so only such rows line up.
    lines_up = v.type.rank and not v.type.scalable and v.type.shape[-1].bit_count() == 1
    if b.options.memrefs and _can_transfer(b, v) and lines_up and not b.nesting:
        flat, whole = Buffer("memref", v.type.element, v.type.shape), f"memref<{v.type}>"
        buffer, view = b.emit(f"memref.alloca() {{alignment = 2048}} : {flat}", flat), b.fresh(None)
        b.lines.append(f"{view} = vector.type_cast {buffer} : {flat} to {whole}")
        b.emit_many(f"memref.store {v}, {view}[] : {whole}", _written(b, buffer, v), v)
