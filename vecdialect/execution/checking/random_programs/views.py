"""Tensors and memrefs as wholes: casts, slices, reshapes and questions about their shape."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vecdialect.execution.checking.random_programs.buffers import (
    buffer_kinds,
    is_storable,
    linear_offset,
    plain_buffer,
    read_taint,
    row_major,
)
from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    Buffer,
    Taint,
    Type,
    Value,
    affine_map,
    listed,
    width,
)

FAMILY = Family()


def _new(b: Builder, v: Value[Type], kind: str | None = None) -> Value[Buffer] | None:
    """A buffer of a static shape, or None if there can be none here."""
    kinds = [other for other in buffer_kinds(b) if kind in (None, other)]
    if not kinds or not is_storable(v.type) or not 1 <= v.type.rank <= 3:
        return None
    type = Buffer(b.choice(kinds), v.type.element, v.type.shape)
    if type.kind == "tensor" and v.type.count <= 6 and b.chance(0.3):
        scalar, constants = v.type.scalar, not b.chance(0.5)
        elements = [
            b.constant(scalar, b.numbers(scalar.element, 1)) if constants else b.get(scalar)
            for _ in range(v.type.count)
        ]
        return b.emit(f"tensor.from_elements {listed(elements)} : {type}", type, *elements)
    return plain_buffer(b, type)


def _view(b: Builder, text: str, type: Buffer, source: Value[Buffer] | None) -> Value[Buffer]:
    """Later steps do not see a memref's view: their types would have to follow its layout."""
    view = b.emit(text, type, source)
    if type.kind == "memref":
        b.pool.remove(view)
    return view


def _hidden(b: Builder, buffer: Value[Buffer], axes: Iterable[int] | None = None) -> Value[Buffer]:
    axes = [axis for axis in range(buffer.type.rank) if b.chance(0.7)] if axes is None else axes
    type = replace(buffer.type, hidden=frozenset(axes))
    return _view(b, f"{type.kind}.cast {buffer} : {buffer.type} to {type}", type, buffer)


def _resized(b: Builder, tensor: Value[Buffer]) -> Value[Buffer]:
    """The same tensor with dynamic sizes, from a cast or from a slice."""
    if b.chance(0.5):
        return _hidden(b, tensor)
    (sizes, hidden), rank = _entries(b, tensor.type.shape, 1), tensor.type.rank
    type = replace(tensor.type, hidden=hidden)
    return b.emit(
        f"tensor.extract_slice {tensor}{[0] * rank} {sizes} {[1] * rank} : {tensor.type} to {type}",
        type,
        tensor,
    )


def _inspect(b: Builder, buffer: Value[Buffer]) -> None:
    """Uses a buffer: asks about its shape, and reads an element."""
    type = buffer.type
    if b.chance(0.6) and type.rank:
        b.show_index(b.emit(f"{type.kind}.dim {buffer}, {b.index(b.up_to(type.rank - 1))} : {type}", INDEX))
    if b.chance(0.15):
        b.show_index(b.emit(f"{type.kind}.rank {buffer} : {type}", INDEX))
    if type.kind == "memref" and b.chance(0.2):
        names = [b.fresh(INDEX) for _ in range(2 + 2 * type.rank)]
        types = listed([f"memref<{type.element}>", *["index"] * (len(names) - 1)])
        b.lines.append(f"{listed(names)} = memref.extract_strided_metadata {buffer} : {type} -> {types}")
        b.show_index(b.choice(names[2 : 2 + type.rank] or names[1:]))
    if all(type.shape):
        name = "tensor.extract" if type.kind == "tensor" else "memref.load"
        indices = listed(b.index_up_to(size - 1) for size in type.shape)
        b.emit(
            f"{name} {buffer}[{indices}] : {type}", Type(type.element), buffer, taint=read_taint(b, buffer)
        )


def _entries(b: Builder, numbers: Sequence[int], share: float) -> tuple[str, frozenset[int]]:
    """Numbers of a slice, of which some are given as operands, and the axes of those."""
    axes = frozenset(axis for axis in range(len(numbers)) if b.chance(share))
    return f"[{listed(_some_index(b, n) if axis in axes else n for axis, n in enumerate(numbers))}]", axes


def _box(b: Builder, shape: Sequence[int]) -> tuple[str, list[int] | None, tuple[int, ...], frozenset[int]]:
    sizes = [size if b.chance(0.5) else b.rng.randint(1, size) for size in shape]
    offsets = [b.up_to(whole - size) for whole, size in zip(shape, sizes)]
    share = b.choice((0, 0.5))
    (starts, moving), (lengths, hidden) = _entries(b, offsets, share), _entries(b, sizes, share)
    return f"{starts} {lengths} {[1] * len(shape)}", None if moving else offsets, tuple(sizes), hidden


@FAMILY.step(3)
def casts(b: Builder, v: Value[Type]) -> None:
    if buffer := _new(b, v):
        for _ in range(b.choice((1, 2))):
            buffer = _hidden(b, buffer)
        _inspect(b, buffer)


@FAMILY.step(3)
def subviews(b: Builder, v: Value[Type]) -> None:
    if buffer := _new(b, v, "memref"):
        strides, offset = row_major(buffer.type.shape), 0
        buffer = _hidden(b, buffer, [0]) if b.chance(0.3) else buffer
        for _ in range(b.choice((1, 2))):
            window, offsets, sizes, hidden = _box(b, buffer.type.shape)
            offset = None if offset is None or offsets is None else offset + linear_offset(offsets, strides)
            layout = f", strided<{strides}, offset: {'?' if offset is None else offset}>"
            type = Buffer("memref", v.type.element, sizes, hidden, layout)
            buffer = _view(b, f"memref.subview {buffer}{window} : {buffer.type} to {type}", type, buffer)
        _inspect(b, buffer)


@FAMILY.step(4)
def slices(b: Builder, v: Value[Type]) -> None:
    if not (whole := _new(b, v, "tensor")):
        return
    whole = _resized(b, whole) if b.chance(0.4) else whole
    window, _, sizes, hidden = _box(b, whole.type.shape)
    type = Buffer("tensor", v.type.element, sizes, hidden)
    part = b.emit(f"tensor.extract_slice {whole}{window} : {whole.type} to {type}", type, whole)
    _inspect(b, _hidden(b, part, []) if b.chance(0.4) else part)
    for _ in range(b.choice((0, 1, 2))):
        new = (
            part if b.chance(0.4) else _hidden(b, plain_buffer(b, replace(type, hidden=frozenset())), hidden)
        )
        whole = b.emit(
            f"tensor.insert_slice {new} into {whole}{window} : {type} into {whole.type}",
            whole.type,
            new,
            whole,
        )
    _inspect(b, whole)


@FAMILY.step()
def write_then_slice(b: Builder, v: Value[Type]) -> None:
    if (scratch := _new(b, v, "tensor")) and not v.type.scalable:
        zeros, flags = listed([b.index(0)] * v.type.rank), listed(["true"] * v.type.rank)
        scratch = _resized(b, scratch) if b.chance(0.4) else scratch
        place = f"{scratch}[{zeros}] {{in_bounds = [{flags}]}}"
        text = f"vector.transfer_write {v}, {place} : {v.type}, {scratch.type}"
        written = b.emit(text, scratch.type, v, scratch)
        sizes = tuple(b.rng.randint(1, n) for n in v.type.shape)
        type, whole = Buffer("tensor", v.type.element, sizes), _new(b, v, "tensor")
        assert whole is not None, "there was one of this type above"
        window = f"{[0] * type.rank} {list(sizes)} {[1] * type.rank}"
        part = b.emit(f"tensor.extract_slice {written}{window} : {written.type} to {type}", type, written)
        b.emit(
            f"tensor.insert_slice {part} into {whole}{window} : {type} into {whole.type}",
            whole.type,
            part,
            whole,
        )
        if scratch.type.hidden:
            _inspect(b, written)


def _reassociated(b: Builder, buffer: Value[Buffer]) -> Value[Buffer]:
    """Merges two neighbouring dimensions, splits one, or does neither."""
    type = buffer.type
    axis, shape = b.up_to(type.rank - 1), list(type.shape)
    choice = b.choice(("merge", "merge", "split", "split", ""))
    merges = choice == "merge" and axis + 1 < type.rank
    splits = not merges and bool(choice) and type.rank < 4
    if merges:
        shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
    elif splits:
        factor = b.choice(n for n in range(1, shape[axis] + 1) if shape[axis] % n == 0)
        shape[axis : axis + 1] = [factor, shape[axis] // factor]
    paired = merges or splits
    groups = [
        [i, i + 1] if paired and i == axis else [i + (paired and i > axis)]
        for i in range(min(len(shape), type.rank))
    ]
    new = replace(type, shape=tuple(shape))
    if merges or (not paired and b.chance(0.5)):
        return _view(b, f"{type.kind}.collapse_shape {buffer} {groups} : {type} into {new}", new, buffer)
    return _view(
        b, f"{type.kind}.expand_shape {buffer} {groups} output_shape {shape} : {type} into {new}", new, buffer
    )


@FAMILY.step(4)
def reshapes(b: Builder, v: Value[Type]) -> None:
    if not (buffer := _new(b, v)):
        return
    if b.chance(0.2):
        buffer, kind = _hidden(b, buffer, [0]), buffer.type.kind
        flat = replace(buffer.type, shape=(v.type.count,))
        text = f"{kind}.collapse_shape {buffer} {[list(range(v.type.rank))]} : {buffer.type} into {flat}"
        buffer = _view(b, text, flat, buffer)
    for _ in range(0 if buffer.type.hidden else b.choice((1, 2, 3))):
        buffer = _reassociated(b, buffer)
    _inspect(b, buffer)


@FAMILY.step(2)
def transposes(b: Builder, v: Value[Type]) -> None:
    if buffer := _new(b, v, "memref"):
        strides = row_major(buffer.type.shape)
        for _ in range(b.choice((1, 2))):
            order = b.shuffled(range(v.type.rank))
            shape, strides = tuple(buffer.type.shape[i] for i in order), [strides[i] for i in order]
            type = Buffer("memref", v.type.element, shape, layout=f", strided<{strides}>")
            permutation = affine_map(v.type.rank, order).removeprefix("affine_map<")[:-1]
            buffer = _view(
                b, f"memref.transpose {buffer} {permutation} : {buffer.type} to {type}", type, buffer
            )
        _inspect(b, buffer)


@FAMILY.step(2)
def reinterpretations(b: Builder, v: Value[Type]) -> None:
    if not (buffer := _new(b, v, "memref")):
        return
    for _ in range(b.choice((1, 2))):
        if b.chance(0.2):
            buffer = _view(b, f"memref.assume_alignment {buffer}, 1 : {buffer.type}", buffer.type, buffer)
            continue
        shape = b.choice((v.type.shape, v.type.shape[::-1], (v.type.count,)))
        sizes, hidden = _entries(b, shape, b.choice((0, 0, 0.5)))
        layout = f", strided<{row_major(shape)}>" * bool(hidden)
        type = Buffer("memref", v.type.element, shape, hidden, layout)
        to = f"offset: [0], sizes: {sizes}, strides: {row_major(shape)}"
        buffer = _view(b, f"memref.reinterpret_cast {buffer} to {to} : {buffer.type} to {type}", type, buffer)
    _inspect(b, buffer)


@FAMILY.step(3)
def allocations(b: Builder, v: Value[Type]) -> None:
    """A buffer of dynamic sizes, which gets a copy of another."""
    if not (source := _new(b, v)):
        return
    type = replace(source.type, hidden=frozenset(range(v.type.rank)))
    sizes = listed(_some_index(b, n) for n in type.shape)
    if type.kind == "tensor":
        empty = b.emit(f"tensor.empty({sizes}) : {type}", type, taint=Taint.POISON)
        b.pool.remove(empty)
        b.show_index(b.emit(f"tensor.dim {empty}, {b.index(0)} : {type}", INDEX))
        if b.poison:
            _hidden(b, empty, [])
        return
    if b.chance(0.3):
        raw = f"memref<{math.prod(type.shape) * width(type.element) // 8}xi8>"
        b.lines.append(f"{(storage := b.fresh_name())} = memref.alloc() : {raw}")
        buffer = _view(b, f"memref.view {storage}[{b.index(0)}][{sizes}] : {raw} to {type}", type, None)
    else:
        buffer = _view(b, f"memref.alloc({sizes}) : {type}", type, None)
    if b.chance(0.3):
        zeros = listed([b.index(0)] * type.rank)
        b.emit_many(f"memref.store {b.get(v.type.scalar)}, {buffer}[{zeros}] : {type}", [])
        return
    source = _hidden(b, source) if b.chance(0.5) else source
    b.emit_many(f"memref.copy {source}, {buffer} : {source.type} to {type}", [])
    if b.chance(0.2):
        b.emit_many(f"memref.copy {buffer}, {buffer} : {type} to {type}", [])
    _inspect(b, buffer)


def _some_index(b: Builder, number: int) -> Value[Type]:
    """That number, as a constant or in a way that no fold sees through."""
    if b.chance(0.6):
        return b.index(number)
    return b.emit(f"arith.maxui {b.index_up_to(number, dynamic=1)}, {b.index(number)} : index", INDEX)


@FAMILY.step(2)
def pad_or_concat(b: Builder, v: Value[Type]) -> None:
    if not (tensor := _new(b, v, "tensor")):
        return
    type, copies = tensor.type, b.choice((1, 2))
    if b.chance(0.5):
        joined = replace(type, shape=(type.shape[0] * copies, *type.shape[1:]))
        text = f"tensor.concat dim(0) {listed([tensor] * copies)} : ({listed([type] * copies)}) -> {joined}"
        _inspect(b, b.emit(text, joined, tensor))
        return
    low, high, padding = [b.up_to(copies - 1) for _ in type.shape], [0] * type.rank, b.get(v.type.scalar)
    padded = replace(type, shape=tuple(size + more for size, more in zip(type.shape, low)))
    arguments = listed(f"{b.fresh(INDEX)}: index" for _ in type.shape)
    body = f"^bb0({arguments}): tensor.yield {padding} : {padding.type}"
    text = f"tensor.pad {tensor} low{low} high{high} {{ {body} }} : {type} to {padded}"
    _inspect(b, b.emit(text, padded, tensor, padding))


@FAMILY.step(2)
def affine_accesses(b: Builder, v: Value[Type]) -> None:
    if b.nesting or not (buffer := _new(b, v, "memref")):
        return
    buffer, size = _hidden(b, buffer) if b.chance(0.4) else buffer, v.type.shape[0]
    start = b.emit(f"affine.apply affine_map<()[s0] -> (s0 + 1)>()[{b.index_up_to(3, dynamic=0.6)}]", INDEX)
    counter, loaded, scalar = b.fresh(INDEX), b.fresh(v.type.scalar), b.get(v.type.scalar)
    place = f"{buffer}[{listed([f'({counter} + symbol({start})) mod {size}'] + ['0'] * (v.type.rank - 1))}]"
    condition = f"affine_set<(d0)[s0] : ({b.choice(('d0 - s0', 's0 - 2', '1'))} >= 0)>({counter})[{start}]"
    b.memory_taint |= scalar.taint
    b.lines.append(f"""affine.for {counter} = 0 to {start} {{
{loaded} = affine.load {place} : {buffer.type}
affine.if {condition} {{ affine.store {b.choice((scalar, loaded))}, {place} : {buffer.type} }}
}}""")
