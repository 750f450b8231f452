"""Transfer reads and writes, which often meet earlier ones."""

from collections.abc import Sequence
from dataclasses import replace

from vecdialect.execution.checking.random_programs.buffers import (
    buffer_kinds,
    buffer_of_at_least,
    can_access,
    read_taint,
    write_results,
)
from vecdialect.execution.checking.random_programs.builder import Builder, Family, Transfer
from vecdialect.execution.checking.random_programs.masks import masked
from vecdialect.execution.checking.random_programs.types import Buffer, Type, Value, affine_map, listed

FAMILY = Family()


def _place(b: Builder, buffer: Value[Buffer], type: Type, axes: Sequence[int | None]) -> Transfer:
    """Indices for a transfer, which dimensions they keep in bounds, and perhaps a mask."""
    indices: list[Value[Type]] = []
    fits: dict[int, bool] = {}
    at_origin = b.chance(0.4)
    for axis, size in enumerate(buffer.type.shape):
        length = type.largest_shape[axes.index(axis)] if axis in axes else 1
        fits[axis] = length <= size and (at_origin or axis not in axes or b.chance(0.7))
        indices.append(b.index(0) if at_origin else b.index_up_to(size - (length if fits[axis] else 1), 0.2))
    promised = b.choice((0, 0.5, 1, 1))
    inside = tuple(axis is None or (fits[axis] and b.chance(promised)) for axis in axes)
    along = [dim for _, dim in sorted((axis, dim) for axis, dim in zip(axes, type.dims) if axis is not None)]
    mask = b.mask(along) if along and b.chance(0.3) else None
    return Transfer(buffer, type, tuple(axes), tuple(indices), inside, mask)


def _new_transfer(b: Builder, type: Type, broadcasts: bool) -> Transfer:
    stretched = [broadcasts and not scalable and b.chance(0.15) for _, scalable in type.dims]
    count = stretched.count(False)
    rank = count + b.choice((0, 0, 0, 1))
    along = iter(b.shuffled(range(rank)) if b.chance(0.4) else range(rank - count, rank))
    axes = [None if skip else next(along) for skip in stretched]
    least = [type.shape[axes.index(axis)] if axis in axes else 1 for axis in range(rank)]
    least = [max(1, n - b.chance(0.15)) for n in least]
    return _place(b, buffer_of_at_least(b, b.choice(buffer_kinds(b)), type.element, least), type, axes)


def _transfer(b: Builder, type: Type, broadcasts: bool) -> Transfer:
    """A new transfer, or an earlier one again, as it was or changed in one respect."""
    earlier = [t for t in b.accesses if t.type.element == type.element and (broadcasts or None not in t.axes)]
    if not earlier or b.chance(0.25):
        return _new_transfer(b, type, broadcasts)
    last = b.choice(earlier[-2:])
    if b.chance(0.3):
        last = replace(last, buffer=b.choice(b.visible(last.buffer.type)[-2:]))
    if b.chance(0.5):
        return last
    moved = _place(b, last.buffer, last.type, last.axes)
    if b.chance(0.5):
        return b.choice((moved, replace(last, mask=moved.mask), replace(moved, mask=last.mask)))
    order = b.shuffled(range(last.type.rank))
    dims, axes, inside = (
        [last.type.dims[i] for i in order],
        [last.axes[i] for i in order],
        [last.inside[i] for i in order],
    )
    if broadcasts and b.chance(0.4):
        at = b.up_to(len(dims))
        dims.insert(at, (b.choice(b.sizes), False))
        axes.insert(at, None)
        inside.insert(at, True)
    if b.chance(0.3):
        is_permutation = len(axes) == last.type.rank and None not in axes
        return _place(b, last.buffer, last.type, axes) if is_permutation else last
    return replace(last, type=last.type.shaped(dims), axes=axes, inside=inside) if len(dims) <= 4 else last


def _transfer_syntax(b: Builder, t: Transfer) -> tuple[Value[Type] | None, str]:
    """The mask that goes around the op, and the text that follows its indices."""
    outer = t.mask if b.chance(0.4) else None
    flags = listed(str(flag).lower() for flag in t.inside)
    layout = f"in_bounds = [{flags}], permutation_map = {affine_map(t.buffer.type.rank, t.axes)}"
    return outer, f"{f', {t.mask}' if t.mask and not outer else ''} {{{layout}}}"


@FAMILY.step(6)
def transfer_read(b: Builder, v: Value[Type]) -> None:
    if can_access(b, v):
        t = _transfer(b, v.type, broadcasts=True)
        padding, (outer, rest) = b.get(t.type.scalar), _transfer_syntax(b, t)
        place = f"{t.buffer}[{listed(t.indices)}]"
        text = f"vector.transfer_read {place}, {padding}{rest} : {t.buffer.type}, {t.type}"
        masked(b, outer, text, [t.type], t.buffer, padding, t.mask, taint=read_taint(b, t.buffer))
        b.accesses.append(t)


@FAMILY.step(6)
def transfer_write(b: Builder, v: Value[Type]) -> None:
    if can_access(b, v):
        t = _transfer(b, v.type, broadcasts=False)
        v, (outer, rest) = v if v.type == t.type else b.get(t.type), _transfer_syntax(b, t)
        text = f"vector.transfer_write {v}, {t.buffer}[{listed(t.indices)}]{rest} : {t.type}, {t.buffer.type}"
        results = masked(b, outer, text, write_results(b, t.buffer, v), v, t.buffer, t.mask)
        b.accesses.append(replace(t, buffer=results[0]) if results else t)
        if b.chance(0.6):
            b.choice((transfer_read, transfer_read, transfer_write))(b, b.get(v.type))
