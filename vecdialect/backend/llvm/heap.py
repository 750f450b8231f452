"""Buffers that do not fit the stack.

A call's context heads two lists of them: `HEAP` for `memref.alloc` and tensors, and `SCRATCH`, a stack, for
other `alloca`s. What is still listed when the call ends is freed, so a fault leaks nothing, and
freeing what is not listed is a fault rather than a crash. A third list, `RECORDS`, has the records of
`allocations`. That of a freed buffer waits in `SPARE_RECORDS` for the next.
"""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce

from xdsl.ir import Attribute, Operation

from vecdialect.backend.llvm.allocations import FREED, KEY, LOW, Allocation
from vecdialect.backend.llvm.buffers import View, check_sizes, reach
from vecdialect.backend.llvm.emitter import HEAP, RECORDS, SCRATCH, Emitter, Unit
from vecdialect.backend.llvm.heap_routines import ALLOCATED_BELOW, call_routine
from vecdialect.backend.llvm.types import layout_of, refuse, size_in_memory
from vecdialect.backend.llvm.values import NULL, IntOrValue, Value, index
from vecdialect.backend.llvm.writer import Writer
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, element_of, is_memref

ALIGNMENT = 64

_TOO_LARGE = "cannot allocate: the size is negative or too large"


def uses_heap(unit: Unit) -> bool:
    return "@heap.allocate" in unit.definitions


def allocate_bytes(e: Emitter, size: IntOrValue, alignment: int = 8, chain: int = HEAP) -> Value:
    base = call_routine(
        e, e.unit, "ptr", "allocate", e.advance(e.context, chain), index(size), index(alignment)
    )
    e.check(e.compare("ne", base, NULL), _TOO_LARGE)
    return base


def _new_record(e: Emitter, base: Value, size: Value) -> Allocation:
    record = call_routine(e, e.unit, "ptr", "record", e.context, base, size)
    e.check(e.compare("ne", record, NULL), _TOO_LARGE)
    return Allocation(record, e.load("i64", e.advance(record, KEY)))


def allocate(
    e: Emitter,
    element: Attribute,
    sizes: Sequence[IntOrValue],
    alignment: int = 0,
    chain: int = HEAP,
    *,
    recorded: bool = False,
) -> View:
    """A dense buffer. One for a memref or pointer must be `recorded`."""
    check_sizes(e, sizes, _TOO_LARGE)
    total = reduce(partial(e.saturated, "mul"), sizes, index(size_in_memory(element)))
    view = View.dense(e, element, allocate_bytes(e, total, max(alignment, ALIGNMENT), chain), sizes)
    return replace(view, allocation=_new_record(e, view.base, total)) if recorded else view


def allocate_as(
    e: Emitter, type: Attribute, sizes: Sequence[Value], alignment: int = 0, chain: int = HEAP
) -> View:
    """A buffer with the layout of a memref or tensor type."""
    element = element_of(type)
    if has_identity_layout(type):
        return allocate(e, element, sizes, alignment, chain, recorded=is_memref(type))
    offset, strides = layout_of(type)[0], layout_of(type)[1 + len(sizes) :]
    if any(entry != DYNAMIC and entry < 0 for entry in (offset, *strides)):
        raise refuse(type, "reaches below the start of its buffer")
    check_sizes(e, sizes, _TOO_LARGE)
    # What the layout leaves open is row-major.
    steps, step = list[Value](), index(1)
    for size, stride in zip(reversed(sizes), reversed(strides)):
        steps.insert(0, step if stride == DYNAMIC else index(stride))
        step = e.saturated("mul", steps[0], size)
    start = index(0 if offset == DYNAMIC else offset)
    room = e.intrinsic("smax", e.saturated("add", start, reach(e, sizes, steps)[1]), index(0))
    whole = allocate(e, element, [room], alignment, chain, recorded=True)
    return replace(whole, offset=start, sizes=sizes, strides=steps)


def release(e: Emitter, base: Value) -> None:
    freed = call_routine(e, e.unit, "i1", "release", e.advance(e.context, HEAP), base)
    e.check(freed, "frees a buffer that this call has not allocated, or has freed already")


def free(e: Emitter, allocation: Allocation) -> None:
    """All of it, whichever view names it."""
    e.check(allocation.is_live(e), f"frees a buffer, but {FREED}")
    buffer = e.cast("inttoptr", allocation.field(e, LOW), "ptr")
    if not e.unit.is_linkable:
        release(e, buffer)
        return
    allocated = allocation.allocated(e)
    is_from_outside = e.binary("and", e.compare("eq", buffer, NULL), e.compare("ne", allocated, NULL))
    with e.when(is_from_outside):
        e.call_c("void", "free", allocated)
        e.store(e.add(allocation.key, 1), e.advance(allocation.record, KEY))
    with e.when(e.binary("xor", is_from_outside, 1)):
        release(e, buffer)


def allocated_for(w: Writer, buffer: Value) -> Value:
    """What `malloc` gave for one of our buffers."""
    return w.load("ptr", w.advance(buffer, ALLOCATED_BELOW))


def buffer_of(e: Emitter, allocation: Allocation) -> Value:
    """Null, unless the memory is one of our buffers."""
    low = e.cast("inttoptr", allocation.field(e, LOW), "ptr")
    return e.select(e.compare("eq", allocation.allocated(e), NULL), NULL, low)


def keep(w: Writer, buffer: Value) -> None:
    """Let a buffer, if it is not null, outlive the call."""
    with w.when(w.compare("ne", buffer, NULL)):
        w.store(NULL, w.advance(buffer, ALLOCATED_BELOW))


def release_all(w: Writer, unit: Unit, context: Value) -> None:
    for chain in (HEAP, SCRATCH, RECORDS):
        call_routine(w, unit, "void", "unwind", w.advance(context, chain), NULL)


@contextmanager
def allocation_scope(e: Emitter, op: Operation) -> Generator[None]:
    """Frees the `SCRATCH` buffers that the code written meanwhile allocates, if `op` has any."""
    if op not in e.scratch_scopes:
        yield
        return
    head = e.advance(e.context, SCRATCH)
    mark = e.load("ptr", head)
    yield
    call_routine(e, e.unit, "void", "unwind", head, mark)
