"""The functions, in LLVM IR, that keep the lists of `heap`."""

from collections.abc import Iterable

from vecdialect.backend.llvm.allocations import ALLOCATED, HIGH, LOW, RECORD_BYTES, WRITABLE
from vecdialect.backend.llvm.emitter import RECORDS, SPARE_RECORDS, Unit
from vecdialect.backend.llvm.values import Value
from vecdialect.backend.llvm.writer import Writer

# Two more words follow a record: the next spare one, and the address of `SPARE_RECORDS`.
_NEXT_SPARE, _SPARES, _POOLED_BYTES = range(RECORD_BYTES, RECORD_BYTES + 24, 8)

# Three words lie below a buffer: its record or null, the next buffer of its list, and what `malloc` gave.
_RECORD_BELOW, ALLOCATED_BELOW = -24, -8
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
    "record": f"""
define internal ptr @heap.record(ptr %context, ptr %buffer, i64 %size) #0 {{
start:
  %spares = getelementptr i8, ptr %context, i64 {SPARE_RECORDS}
  %spare = load ptr, ptr %spares
  %none = icmp eq ptr %spare, null
  br i1 %none, label %allocate, label %reuse
allocate:
  %list = getelementptr i8, ptr %context, i64 {RECORDS}
  %new = call ptr @heap.allocate(ptr %list, i64 {_POOLED_BYTES}, i64 8)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %fail, label %initialize
initialize:
  store i64 0, ptr %new
  %spares.at = getelementptr i8, ptr %new, i64 {_SPARES}
  store ptr %spares, ptr %spares.at
  br label %fill
reuse:
  %next.at = getelementptr i8, ptr %spare, i64 {_NEXT_SPARE}
  %next = load ptr, ptr %next.at
  store ptr %next, ptr %spares
  br label %fill
fill:
  %record = phi ptr [%new, %initialize], [%spare, %reuse]
  %record.at = getelementptr i8, ptr %buffer, i64 {_RECORD_BELOW}
  store ptr %record, ptr %record.at
  %low.at = getelementptr i8, ptr %record, i64 {LOW}
  store ptr %buffer, ptr %low.at
  %high = getelementptr i8, ptr %buffer, i64 %size
  %high.at = getelementptr i8, ptr %record, i64 {HIGH}
  store ptr %high, ptr %high.at
  %writable.at = getelementptr i8, ptr %record, i64 {WRITABLE}
  store i64 1, ptr %writable.at
  %raw.at = getelementptr i8, ptr %buffer, i64 {ALLOCATED_BELOW}
  %raw = load ptr, ptr %raw.at
  %allocated.at = getelementptr i8, ptr %record, i64 {ALLOCATED}
  store ptr %raw, ptr %allocated.at
  ret ptr %record
fail:
  ret ptr null
}}""",
    "pop": f"""
define internal void @heap.pop(ptr %list) #0 {{
  %buffer = load ptr, ptr %list
  %next.at = getelementptr ptr, ptr %buffer, i64 -2
  %raw.at = getelementptr ptr, ptr %buffer, i64 -1
  %next = load ptr, ptr %next.at
  %raw = load ptr, ptr %raw.at
  store ptr %next, ptr %list
  %record.at = getelementptr i8, ptr %buffer, i64 {_RECORD_BELOW}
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


ROUTINES = tuple(f"heap.{name}" for name in _ROUTINES)


def routines_text() -> str:
    """An LLVM module that exports the `ROUTINES`."""
    _define(unit := Unit(), _ROUTINES)
    return unit.text().replace("define internal", "define")


def _define(unit: Unit, names: Iterable[str]) -> None:
    unit.declare("ptr", "@malloc", "i64")
    unit.declare("void", "@free", "ptr")
    unit.definitions |= {f"@heap.{name}": _ROUTINES[name] for name in names}


def call_routine(w: Writer, unit: Unit, type: str, name: str, *arguments: Value) -> Value:
    """Code that runs without Python has the routines in it, and other code imports them."""
    if unit.is_linkable:
        _define(unit, ("pop", name))
    return unit.call(w, type, f"heap.{name}", *arguments)
