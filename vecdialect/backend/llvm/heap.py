"""Buffers that do not fit the stack.

A call's context heads two lists of them: `HEAP` for `memref.alloc` and tensors, and `SCRATCH`, a stack, for
large `memref.alloca`s. What is still listed when the call ends is freed, so a fault leaks nothing, and
freeing what is not listed is a fault rather than a crash.
"""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from xdsl.ir import Attribute, Operation

from vecdialect.backend.llvm.buffers import View
from vecdialect.backend.llvm.emitter import HEAP, SCRATCH, Emitter, Unit
from vecdialect.backend.llvm.types import layout_of, refuse, size_in_memory
from vecdialect.backend.llvm.values import NULL, IntOrValue, Value, constant, index
from vecdialect.backend.llvm.writer import Writer
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, element_of

ALIGNMENT = 64

# Two words lie just below a buffer: the next buffer of its list, and what `malloc` gave.
_ROUTINES = {
    "allocate": """
define internal ptr @allocate(ptr %list, i64 %size, i64 %alignment) #0 {
  %slack = add i64 %alignment, 16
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
  store ptr %buffer, ptr %list
  ret ptr %buffer
fail:
  ret ptr null
}""",
    "pop": """
define internal void @pop(ptr %list) #0 {
  %buffer = load ptr, ptr %list
  %next.at = getelementptr ptr, ptr %buffer, i64 -2
  %raw.at = getelementptr ptr, ptr %buffer, i64 -1
  %next = load ptr, ptr %next.at
  %raw = load ptr, ptr %raw.at
  store ptr %next, ptr %list
  call void @free(ptr %raw)
  ret void
}""",
    "release": """
define internal i1 @release(ptr %list, ptr %wanted) #0 {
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
  call void @pop(ptr %link)
  ret i1 true
missing:
  ret i1 false
}""",
    "unwind": """
define internal void @unwind(ptr %list, ptr %mark) #0 {
  br label %look
look:
  %buffer = load ptr, ptr %list
  %ended = icmp eq ptr %buffer, %mark
  br i1 %ended, label %done, label %more
more:
  call void @pop(ptr %list)
  br label %look
done:
  ret void
}""",
}


def _routine(unit: Unit, name: str) -> str:
    unit.declare("ptr", "@malloc", "i64")
    unit.declare("void", "@free", "ptr")
    unit.definitions |= {f"@{needed}": _ROUTINES[needed] for needed in ("pop", name)}
    return f"@{name}"


def uses_heap(unit: Unit) -> bool:
    return "@allocate" in unit.definitions


def allocate(
    e: Emitter, element: Attribute, sizes: Sequence[IntOrValue], alignment: int = 0, chain: int = HEAP
) -> View:
    """A dense buffer. A negative size counts as a huge one."""
    total = index(size_in_memory(element))
    for size in sizes:
        total = e.intrinsic("umul.fix.sat", total, index(size), constant("i32", 0))
    routine, head = _routine(e.unit, "allocate"), e.advance(e.context, chain)
    base = e.call("ptr", routine, head, total, index(max(alignment, ALIGNMENT)))
    e.check(e.compare("ne", base, NULL), "cannot allocate: the size is negative or too large")
    return View.dense(e, element, base, sizes)


def allocate_as(
    e: Emitter, type: Attribute, sizes: Sequence[Value], alignment: int = 0, chain: int = HEAP
) -> View:
    """A buffer with the layout of a memref or tensor type."""
    element = element_of(type)
    if has_identity_layout(type):
        return allocate(e, element, sizes, alignment, chain)
    offset, strides = layout_of(type)[0], layout_of(type)[1 + len(sizes) :]
    if any(entry != DYNAMIC and entry < 0 for entry in (offset, *strides)):
        raise refuse(type, "reaches below the start of its buffer")
    # What the layout leaves open is row-major.
    steps, step = list[Value](), index(1)
    for size, stride in zip(reversed(sizes), reversed(strides)):
        steps.insert(0, step if stride == DYNAMIC else index(stride))
        step = e.mul(steps[0], size)
    view = View(element, index(0), index(0 if offset == DYNAMIC else offset), sizes, steps)
    room = e.add(view.position(e, sizes), 1)
    return replace(view, base=allocate(e, element, [room], alignment, chain).base)


def release(e: Emitter, base: Value) -> None:
    freed = e.call("i1", _routine(e.unit, "release"), e.advance(e.context, HEAP), base)
    e.check(freed, "frees a buffer that this call has not allocated, or has freed already")


def release_all(w: Writer, unit: Unit, context: Value) -> None:
    for chain in (HEAP, SCRATCH):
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
