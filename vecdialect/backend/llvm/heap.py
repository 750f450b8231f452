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

from vecdialect.backend.llvm.allocations import FREED, KEY, LOW, RECORD_BYTES, Allocation, fill_record
from vecdialect.backend.llvm.buffers import View, check_sizes, reach
from vecdialect.backend.llvm.emitter import HEAP, RECORDS, SCRATCH, SPARE_RECORDS, Emitter, Unit
from vecdialect.backend.llvm.types import layout_of, refuse, size_in_memory
from vecdialect.backend.llvm.values import NULL, IntOrValue, Value, index
from vecdialect.backend.llvm.writer import Writer
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, element_of, is_memref

ALIGNMENT = 64

_TOO_LARGE = "cannot allocate: the size is negative or too large"

# Two more words follow a record: the next spare one, and the address of `SPARE_RECORDS`.
_NEXT_SPARE, _SPARES, _POOLED_BYTES = range(RECORD_BYTES, RECORD_BYTES + 24, 8)

# Three words lie below a buffer: its record or null, the next buffer of its list, and what `malloc` gave.
_RECORD, _ALLOCATED = -24, -8
_ROUTINES = {
    "allocate": """
define internal ptr @heap.allocate(ptr %list, i64 %size, i64 %alignment) #0 {
  %slack = add i64 %alignment, 24
  %total = call i64 @llvm.uadd.sat(i64 %size, i64 %slack)
  %raw = call ptr @malloc(i64 %total)
  %failed = icmp eq ptr %raw, null
  br i1 %failed, label %fail, label %link
link:
  %beyond = getelementptr i8, ptr %raw, i64 %slack
  %mask = sub i64 0, %alignment
  %buffer = call ptr @llvm.ptrmask(ptr %beyond, i64 %mask)
  %next.at = getelementptr ptr, ptr %buffer, i64 -2
  %raw.at = getelementptr ptr, ptr %buffer, i64 -1
  %next = load ptr, ptr %list
  store ptr %next, ptr %next.at
  store ptr %raw, ptr %raw.at
  %record.at = getelementptr ptr, ptr %buffer, i64 -3
  store ptr null, ptr %record.at
  store ptr %buffer, ptr %list
  ret ptr %buffer
fail:
  ret ptr null
}""",
    "pop": f"""
define internal void @heap.pop(ptr %list) #0 {{
  %buffer = load ptr, ptr %list
  %next.at = getelementptr ptr, ptr %buffer, i64 -2
  %raw.at = getelementptr ptr, ptr %buffer, i64 -1
  %next = load ptr, ptr %next.at
  %raw = load ptr, ptr %raw.at
  store ptr %next, ptr %list
  %record.at = getelementptr i8, ptr %buffer, i64 {_RECORD}
  %record = load ptr, ptr %record.at
  call void @free(ptr %raw)
  %none = icmp eq ptr %record, null
  br i1 %none, label %done, label %retire
retire:
  %key = load i64, ptr %record
  %new.key = add i64 %key, 1
  store i64 %new.key, ptr %record
  %spare.at = getelementptr i8, ptr %record, i64 {_NEXT_SPARE}
  %spares.at = getelementptr i8, ptr %record, i64 {_SPARES}
  %spares = load ptr, ptr %spares.at
  %spare = load ptr, ptr %spares
  store ptr %spare, ptr %spare.at
  store ptr %record, ptr %spares
  br label %done
done:
  ret void
}}""",
    "release": """
define internal i1 @heap.release(ptr %list, ptr %wanted) #0 {
start:
  br label %look
look:
  %link = phi ptr [%list, %start], [%next.at, %compare]
  %buffer = load ptr, ptr %link
  %ended = icmp eq ptr %buffer, null
  br i1 %ended, label %missing, label %compare
compare:
  %next.at = getelementptr ptr, ptr %buffer, i64 -2
  %same = icmp eq ptr %buffer, %wanted
  br i1 %same, label %found, label %look
found:
  call void @heap.pop(ptr %link)
  ret i1 true
missing:
  ret i1 false
}""",
    "unwind": """
define internal void @heap.unwind(ptr %list, ptr %mark) #0 {
  br label %look
look:
  %buffer = load ptr, ptr %list
  %ended = icmp eq ptr %buffer, %mark
  br i1 %ended, label %done, label %more
more:
  call void @heap.pop(ptr %list)
  br label %look
done:
  ret void
}""",
}


def _routine(unit: Unit, name: str) -> str:
    unit.declare("ptr", "@malloc", "i64")
    unit.declare("void", "@free", "ptr")
    unit.definitions |= {f"@heap.{needed}": _ROUTINES[needed] for needed in ("pop", name)}
    return f"@heap.{name}"


def uses_heap(unit: Unit) -> bool:
    return "@heap.allocate" in unit.definitions


def allocate_bytes(e: Emitter, size: IntOrValue, alignment: int = 8, chain: int = HEAP) -> Value:
    routine, head = _routine(e.unit, "allocate"), e.advance(e.context, chain)
    base = e.call("ptr", routine, head, index(size), index(alignment))
    e.check(e.compare("ne", base, NULL), _TOO_LARGE)
    return base


def _new_record(e: Emitter, base: Value, size: Value) -> Allocation:
    spares = e.advance(e.context, SPARE_RECORDS)
    with e.when(e.compare("eq", e.load("ptr", spares), NULL)):
        new = allocate_bytes(e, _POOLED_BYTES, chain=RECORDS)
        for value, offset in ((index(0), KEY), (NULL, _NEXT_SPARE), (spares, _SPARES)):
            e.store(value, e.advance(new, offset))
        e.store(new, spares)
    record = e.load("ptr", spares)
    e.store(e.load("ptr", e.advance(record, _NEXT_SPARE)), spares)
    e.store(record, e.advance(base, _RECORD))
    fill_record(e, record, base, size, allocated=allocated_for(e, base))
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
    freed = e.call("i1", _routine(e.unit, "release"), e.advance(e.context, HEAP), base)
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
    return w.load("ptr", w.advance(buffer, _ALLOCATED))


def buffer_of(e: Emitter, allocation: Allocation) -> Value:
    """Null, unless the memory is one of our buffers."""
    low = e.cast("inttoptr", allocation.field(e, LOW), "ptr")
    return e.select(e.compare("eq", allocation.allocated(e), NULL), NULL, low)


def keep(w: Writer, buffer: Value) -> None:
    """Let a buffer, if it is not null, outlive the call."""
    with w.when(w.compare("ne", buffer, NULL)):
        w.store(NULL, w.advance(buffer, _ALLOCATED))


def release_all(w: Writer, unit: Unit, context: Value) -> None:
    for chain in (HEAP, SCRATCH, RECORDS):
        w.call("void", _routine(unit, "unwind"), w.advance(context, chain), NULL)


@contextmanager
def allocation_scope(e: Emitter, op: Operation) -> Generator[None]:
    """Frees the `SCRATCH` buffers that the code written meanwhile allocates, if `op` has any."""
    if op not in e.scratch_scopes:
        yield
        return
    head = e.advance(e.context, SCRATCH)
    mark = e.load("ptr", head)
    yield
    e.call("void", _routine(e.unit, "unwind"), head, mark)
