"""The checks of `backend.checks`. Each tries a quick test first, and the interpreter's rule if that fails."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import product

from xdsl.ir import SSAValue

from vecdialect.backend.checks import ops
from vecdialect.backend.llvm import allocations
from vecdialect.backend.llvm.allocations import HIGH, LOW, WRITABLE
from vecdialect.backend.llvm.buffers import View, lane_offsets, reach, unpadded, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.masks import lanes_below
from vecdialect.backend.llvm.types import MAX_UNRANKED_RANK, size_in_memory
from vecdialect.backend.llvm.values import IntOrValue, Parts, Value, constant, constant_vector, index, vector
from vecdialect.ir.types import is_memref

_OUT_OF_BOUNDS = "the access is out of bounds"

# An offset times a stride must not wrap.
_MAX_STRIDED_OFFSET = 1 << 32


def _all(e: Emitter, conditions: Iterable[Value]) -> Value:
    first, *others = list(conditions) or [constant("i1", 1)]
    return reduce(partial(e.binary, "and"), others, first)


def _any(e: Emitter, conditions: Iterable[Value]) -> Value:
    first, *others = list(conditions) or [constant("i1", 0)]
    return reduce(partial(e.binary, "or"), others, first)


def _not(e: Emitter, condition: Value) -> Value:
    return e.binary("xor", condition, 1)


def _is_off(e: Emitter, rows: Parts) -> Value:
    return _not(e, e.any_lane(_any(e, rows)))


@contextmanager
def _unless(e: Emitter, usual: Value | None) -> Generator[None]:
    if usual is None:
        yield
        return
    rare, done = e.label(), e.label()
    e.require(e.frozen(usual), rare)
    e.jump(done)
    e.start(rare)
    yield
    e.jump(done)
    e.start(done)


# Allocations.


def _accessibility(e: Emitter, view: View, unit: int, *, writes: bool) -> dict[str, Value]:
    """What must hold, by the message if it does not. Sums saturate, lest they wrap into the allocation."""
    allocation, plus = view.allocation, partial(e.saturated, "add")
    low, high = (
        plus(e.cast("ptrtoint", view.base, "i64"), e.saturated("mul", plus(view.offset, end), unit))
        for end in reach(e, view.sizes, view.strides)
    )
    inside = (
        e.compare("sge", low, allocation.field(e, LOW)),
        e.compare("sle", high, allocation.field(e, HIGH)),
    )
    return {
        allocations.FREED: allocation.is_live(e),
        allocations.OUTSIDE: _any(e, [_all(e, inside), _is_empty(e, view.sizes)]),
        **({allocations.READ_ONLY: e.compare("ne", allocation.field(e, WRITABLE), 0)} if writes else {}),
    }


def _is_empty(e: Emitter, sizes: Sequence[Value]) -> Value:
    return _any(e, (e.compare("sle", size, 0) for size in sizes if (size.number or 0) <= 0))


def _memref_accessibility(e: Emitter, op: ops.AllocationCheck | ops.IsAccessibleOp) -> dict[str, Value]:
    view = view_of(e, op.source, MAX_UNRANKED_RANK)
    return _accessibility(e, view, size_in_memory(view.element), writes=op.writes)


def _check_each(e: Emitter, conditions: dict[str, Value]) -> None:
    for message, condition in conditions.items():
        e.check(condition, message)


@emits
def allocation(e: Emitter, op: ops.AllocationCheck) -> None:
    with _unless(e, op.mask and _is_off(e, e.parts(op.mask))):
        _check_each(e, _memref_accessibility(e, op))


@emits
def is_accessible(e: Emitter, op: ops.IsAccessibleOp) -> Parts:
    return [_all(e, _memref_accessibility(e, op).values())]


@emits
def pointer(e: Emitter, op: ops.PointerCheck) -> None:
    (base, *allocation), (lines, length, unit) = e.parts(op.source), op.numbers("shape")
    stride = index(length)
    for given in op.operands[1:]:
        stride = e.resize(unpadded(e, e[given], given.type), "i64", signed=True)
        e.check(e.compare("sge", stride, length), f"the stride is less than the {length} rows")
    sizes, strides = [index(lines), index(length)], [stride, index(1)]
    view = View(op.source.type, base, index(0), sizes, strides, allocations.Allocation(*allocation))
    _check_each(e, _accessibility(e, view, unit, writes=op.writes))


# Indices.


def _fits(e: Emitter, view: View, indices: Parts, box: Sequence[int]) -> Value:
    """Whether, in each dimension, so many elements from the index on exist."""

    def starts(size: Value, count: int) -> Value:
        if size.number is not None:
            return index(max(size.number - count + 1, 0))
        return size if count == 1 else e.intrinsic("usub.sat", size, index(count - 1))

    dims = zip(indices, view.sizes, box)
    return _all(e, (e.compare("ult", i, starts(size, count)) for i, size, count in dims if count))


def _wide(e: Emitter, number: IntOrValue) -> Value:
    known = index(number).number
    return e.resize(index(number), "i128", signed=True) if known is None else constant("i128", known)


def _position(e: Emitter, view: View, indices: Sequence[IntOrValue]) -> Value:
    """From the first element, in 128 bits. What wraps even then is still the address that is used."""
    terms = (e.binary("mul", _wide(e, i), _wide(e, stride)) for i, stride in zip(indices, view.strides))
    return reduce(partial(e.binary, "add"), terms, constant("i128", 0))


def _from_lowest(e: Emitter, view: View, indices: Sequence[IntOrValue]) -> tuple[Value, Value]:
    """How far an element is from the view's lowest, and how many elements the view spans."""
    low, high = reach(e, view.sizes, view.strides)
    start = e.binary("sub", _position(e, view, indices), _wide(e, low))
    # Beyond this, no lane is inside.
    for extreme, limit in (("smin", 1 << 62), ("smax", -1 << 62)):
        start = e.intrinsic(extreme, start, constant("i128", limit))
    return e.resize(start, "i64"), e.select(_is_empty(e, view.sizes), index(0), e.binary("sub", high, low))


def _lanes_inside(e: Emitter, start: Value, count: Value, rows: Iterable[tuple[Value, Value]]) -> Value:
    """Whether `0 <= start + distance < count` in each lane that is on, given rows of distances and masks."""

    def outside(distances: Value, mask: Value) -> Value:
        places = e.binary("add", e.splat(start, mask.lanes), distances)
        return e.select(mask, e.compare("uge", places, e.splat(count, mask.lanes)), 0)

    return _is_off(e, [outside(*row) for row in rows])


def _iota(lanes: int) -> Value:
    return constant_vector("i64", range(lanes))


@emits
def element(e: Emitter, op: ops.ElementCheck) -> None:
    e.check(_fits(e, view_of(e, op.source), e.all(op.indices), op.box), _OUT_OF_BOUNDS)


@emits
def slice_inside(e: Emitter, op: ops.SliceCheck) -> None:
    def inside(limit: Value, offset: Value, size: Value, stride: Value) -> Value:
        last = e.saturated("add", offset, e.saturated("mul", e.add(size, -1), stride))
        ends = e.compare("sgt", size, 0), e.compare("ult", offset, limit), e.compare("ult", last, limit)
        return _any(e, [e.compare("eq", size, 0), _all(e, ends)])

    dims = zip(view_of(e, op.source).sizes, op.dims)
    e.check(_all(e, (inside(limit, *e.all(dim)) for limit, dim in dims)), "the slice is out of bounds")


@emits
def lanes(e: Emitter, op: ops.LanesCheck) -> None:
    view, indices, shape = view_of(e, op.source), e.all(op.indices), op.numbers("shape") or (1,)
    *strides, step = [*[index(1)] * len(shape), *view.strides][-len(shape) :]
    with _unless(e, None if op.box is None else _fits(e, view, indices, op.box)):
        start, count = _from_lowest(e, view, indices)
        if op.mask is None:
            e.check(_spans(e, start, count, list(map(index, shape)), [*strides, step]), _OUT_OF_BOUNDS)
            return
        masks, length = e.parts(op.mask), shape[-1]
        if isinstance(op, ops.PackedCheck):
            counts = (e.reduce("add", e.resize(mask, "i32")) for mask in masks)
            masks, step = [lanes_below(e, e.resize(on, "i64"), length) for on in counts], index(1)
        along = e.binary("mul", _iota(length), e.splat(step, length))
        firsts = (
            reduce(e.add, map(e.mul, row, strides), index(0)) for row in product(*map(range, shape[:-1]))
        )
        distances = (e.binary("add", along, e.splat(first, length)) for first in firsts)
        e.check(_lanes_inside(e, start, count, zip(distances, masks)), _OUT_OF_BOUNDS)


def _spans(e: Emitter, start: Value, count: Value, sizes: Parts, strides: Sequence[Value]) -> Value:
    """Whether a box at `start` lies between 0 and `count`."""
    low, high = reach(e, sizes, strides)
    first, end = e.saturated("add", start, low), e.saturated("add", start, high)
    return _all(e, [e.compare("sge", first, 0), e.compare("sle", end, count)])


@emits
def gather(e: Emitter, op: ops.GatherCheck) -> None:
    view, (mask, offsets) = view_of(e, op.source), op.others
    stride, masks, rows = (view.strides or [index(1)])[-1], e.parts(mask), lane_offsets(e, offsets)
    rows = [e.resize(row, "i64", signed=True) for row in rows]
    if stride.number != 1:
        limit = index(_MAX_STRIDED_OFFSET - 1), index(2 * _MAX_STRIDED_OFFSET - 1)
        e.check(_lanes_inside(e, *limit, zip(rows, masks)), "an offset is out of bounds")
        rows = [e.binary("mul", row, e.splat(stride, row.lanes)) for row in rows]
    e.check(_lanes_inside(e, *_from_lowest(e, view, e.all(op.indices)), zip(rows, masks)), _OUT_OF_BOUNDS)


@emits
def transfer(e: Emitter, op: ops.TransferCheck) -> None:
    view, indices = view_of(e, op.source), e.all(op.indices)
    with _unless(e, _fits(e, view, indices, op.box)):
        excuses = [] if op.mask is None else [_is_masked_to_fit(e, op, op.mask, view)]
        if is_memref(op.source.type):
            excuses.append(_runs_on_inside(e, op, view))
        e.check(_any(e, excuses), _OUT_OF_BOUNDS)


def _is_masked_to_fit(e: Emitter, op: ops.TransferCheck, mask: SSAValue, view: View) -> Value:
    """Whether each lane that is on keeps the promises. The mask has the source's order of dimensions."""
    rows, lengths = e.parts(mask), op.numbers("lanes")
    along = [dim for dim, length in enumerate(lengths) if length]
    leading = along[:-1]
    positions = list(product(*(range(lengths[dim]) for dim in leading)))

    def on_along(dim: int) -> Value:
        if dim not in along:
            return constant(vector(1, "i1"), 1)
        if dim not in leading:
            return _any(e, rows)
        groups: list[Parts] = [[] for _ in range(lengths[dim])]
        for position, row in zip(positions, rows):
            groups[position[leading.index(dim)]].append(row)
        return e.row_of([e.any_lane(_any(e, group)) for group in groups])

    promises = (
        _lanes_inside(e, e[start], size, [(_iota(count), on_along(dim))])
        for dim, (start, size, count) in enumerate(zip(op.indices, view.sizes, op.box))
        if count
    )
    return _any(e, [_is_off(e, rows), _all(e, promises)])


def _runs_on_inside(e: Emitter, op: ops.TransferCheck, view: View) -> Value:
    """Whether all that is promised lies in the memref by address, though not by index."""
    firsts: Parts = []
    counts: Parts = []
    for start, size, count, length in zip(e.all(op.indices), view.sizes, op.box, op.numbers("lanes")):
        first = start if count else e.intrinsic("smax", start, index(0))
        end = None if count else e.intrinsic("smin", e.saturated("add", start, length), size)
        firsts.append(first)
        counts.append(index(count) if end is None else e.intrinsic("ssub.sat", end, first))
    inside = _spans(e, *_from_lowest(e, view, firsts), counts, view.strides)
    return _all(e, [inside, _not(e, _is_empty(e, counts))])
