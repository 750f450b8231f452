"""The checks of `backend.checks`. Each tries a quick test first, and the interpreter's rule if that fails."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import product

from xdsl.ir import SSAValue

from vecdialect.backend.checks import ops
from vecdialect.backend.llvm import allocations
from vecdialect.backend.llvm.allocations import HIGH, LOW, WRITABLE
from vecdialect.backend.llvm.buffers import View, as_offsets, reach, unpadded, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.types import MAX_UNRANKED_RANK, size_in_memory
from vecdialect.backend.llvm.values import IntOrValue, Parts, Value, constant, constant_vector, index, vector
from vecdialect.ir.types import shape_of

_OUT_OF_BOUNDS = "the access is out of bounds"

# An offset times a stride must not wrap.
_MAX_STRIDED_OFFSET = (1 << 32) - 1


def _all(e: Emitter, conditions: Iterable[Value]) -> Value:
    first, *others = list(conditions) or [constant("i1", 1)]
    return reduce(partial(e.binary, "and"), others, first)


def _any(e: Emitter, conditions: Iterable[Value]) -> Value:
    first, *others = list(conditions) or [constant("i1", 0)]
    return reduce(partial(e.binary, "or"), others, first)


def _not(e: Emitter, condition: Value) -> Value:
    return e.binary("xor", condition, 1)


def _all_active(
    e: Emitter,
    mask: SSAValue,
    test: Callable[[Parts, Value], Value],
    *,
    packed: bool = False,
    offsets: SSAValue | None = None,
) -> Value:
    """Whether `test(position of a row, numbers of its lanes)` holds in each lane that is on.

    A lane's number is its place in the row, or among those that are on if `packed`, or else its offset.
    """
    (*leading, length), masks = shape_of(mask.type) or (1,), e.parts(mask)
    if packed:
        counts = (e.reduce("add", e.resize(row, "i32")) for row in masks)
        masks = [e.compare("ugt", e.splat(n, length), constant_vector("i32", range(length))) for n in counts]
    rows = [constant_vector("i64", range(length))] * len(masks)
    if offsets is not None:
        rows = [e.resize(as_offsets(e, row, offsets.type), "i64", signed=True) for row in e.parts(offsets)]
    positions = (list(map(index, position)) for position in product(*map(range, leading)))
    failures = (e.select(on, _not(e, passed), 0) for on, passed in zip(masks, map(test, positions, rows)))
    return _not(e, e.any_lane(_any(e, failures)))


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
    with _unless(e, op.mask and _not(e, e.any_lane(_any(e, e.parts(op.mask))))):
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
        if stride.number is None or stride.number < length:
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


def _lanes_inside(e: Emitter, start: Value, count: Value, numbers: Value, step: IntOrValue = 1) -> Value:
    """In each lane, whether `0 <= start + number * step < count`."""
    start, count, steps = (e.splat(index(scalar), numbers.lanes) for scalar in (start, count, step))
    distances = numbers if index(step).number == 1 else e.binary("mul", numbers, steps)
    return e.compare("ult", e.binary("add", start, distances), count)


def _has_one_row(view: View) -> bool:
    """Then what is outside by index is outside by address too."""
    return len(view.strides) == 1 and bool(view.strides[0].number)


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
    fits = None if op.box is None else _fits(e, view, indices, op.box)
    if fits is not None and op.mask is None and _has_one_row(view):
        e.check(fits, _OUT_OF_BOUNDS)
        return
    with _unless(e, fits):
        (start, count), packed = _from_lowest(e, view, indices), isinstance(op, ops.PackedCheck)

        def inside(row: Parts, numbers: Value) -> Value:
            first = reduce(e.add, map(e.mul, row, strides), start)
            return _lanes_inside(e, first, count, numbers, 1 if packed else step)

        if op.mask is None:
            e.check(_spans(e, start, count, list(map(index, shape)), [*strides, step]), _OUT_OF_BOUNDS)
        else:
            e.check(_all_active(e, op.mask, inside, packed=packed), _OUT_OF_BOUNDS)


def _spans(e: Emitter, start: Value, count: Value, sizes: Parts, strides: Sequence[Value]) -> Value:
    """Whether a box at `start` lies between 0 and `count`."""
    low, high = reach(e, sizes, strides)
    first, end = e.saturated("add", start, low), e.saturated("add", start, high)
    return _all(e, [e.compare("sge", first, 0), e.compare("sle", end, count)])


@emits
def gather(e: Emitter, op: ops.GatherCheck) -> None:
    view, (mask, offsets) = view_of(e, op.source), op.others
    stride, (start, count) = (view.strides or [index(1)])[-1], _from_lowest(e, view, e.all(op.indices))

    def inside(_: Parts, numbers: Value) -> Value:
        tests = [_lanes_inside(e, start, count, numbers, stride)]
        if stride.number != 1:
            most = _MAX_STRIDED_OFFSET
            tests.append(_lanes_inside(e, index(most), index(2 * most + 1), numbers))
        return _all(e, tests)

    e.check(_all_active(e, mask, inside, offsets=offsets), _OUT_OF_BOUNDS)


@emits
def transfer(e: Emitter, op: ops.TransferCheck) -> None:
    view = view_of(e, op.source)
    fits, may_run_on = (
        _fits(e, view, e.all(op.indices), op.box),
        op.runs_on and not _has_one_row(view),
    )
    if op.mask is None and not may_run_on:
        e.check(fits, _OUT_OF_BOUNDS)
        return
    with _unless(e, fits):
        excuses = [] if op.mask is None else [_is_masked_to_fit(e, op, op.mask, view)]
        if may_run_on:
            excuses.append(_runs_on_inside(e, op, view))
        e.check(_any(e, excuses), _OUT_OF_BOUNDS)


def _is_masked_to_fit(e: Emitter, op: ops.TransferCheck, mask: SSAValue, view: View) -> Value:
    """Whether each lane that is on keeps the promises. The mask has the source's order of dimensions."""
    along = [dim for dim, length in enumerate(op.numbers("lanes")) if length]
    promised = [(dim, e[start]) for dim, start in enumerate(op.indices) if op.box[dim]]

    def inside(row: Parts, numbers: Value) -> Value:
        distances, tests = dict(zip(along, row)), [constant(vector(numbers.lanes, "i1"), 1)]
        for dim, start in promised:
            first = e.add(start, distances.get(dim, 0))
            tests.append(_lanes_inside(e, first, view.sizes[dim], numbers, int([dim] == along[-1:])))
        return _all(e, tests)

    return _all_active(e, mask, inside)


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
