"""What a memref or pointer knows of the allocation that it points into.

It carries the address of a record and a key. The record has five words: the key that is valid, the first
address, the address past the last, whether the memory may be written, and what `malloc` gave for it, or null.
Freeing the memory changes the key in the record, which stays readable until the outermost call ends. Later
allocations reuse it.
"""

from typing import NamedTuple

from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.values import NULL, IntOrValue, Value, index
from vecdialect.backend.llvm.writer import Writer

KEY, LOW, HIGH, WRITABLE, ALLOCATED, RECORD_BYTES = range(0, 48, 8)
_HIGHEST = 2**63 - 1

FREED = "the memory has been freed, or its scope has ended"
OUTSIDE = "the access reaches outside its allocation"
READ_ONLY = "the memory is constant or read-only"


class Allocation(NamedTuple):
    record: Value
    key: Value

    def field(self, e: Emitter, offset: int) -> Value:
        """A null record, as poison has, stands for one of no bytes."""
        empty = _static(e, "@no.record", NULL, NULL, writable=True).record
        record = e.select(e.compare("eq", self.record, NULL), empty, self.record)
        return e.load("i64", e.advance(record, offset), 8)

    def is_live(self, e: Emitter) -> Value:
        return e.compare("eq", self.field(e, KEY), self.key)

    def allocated(self, e: Emitter) -> Value:
        return e.cast("inttoptr", self.field(e, ALLOCATED), "ptr")


NOWHERE = Allocation(NULL, index(0))


def fill_record(
    w: Writer, record: Value, low: Value, size: IntOrValue, writable: IntOrValue = 1, allocated: Value = NULL
) -> None:
    fields = {LOW: low, HIGH: w.advance(low, size), WRITABLE: index(writable), ALLOCATED: allocated}
    for offset, value in fields.items():
        w.store(value, w.advance(record, offset), 8)


def in_frame(w: Writer, low: Value, size: IntOrValue, writable: IntOrValue = 1) -> Allocation:
    """For memory that nothing can refer to once the function has returned."""
    record = w.slot(RECORD_BYTES)
    w.store(index(0), w.advance(record, KEY), 8)
    fill_record(w, record, low, size, writable)
    return Allocation(record, index(0))


def from_outside(w: Writer, record: Value, allocated: Value) -> Allocation:
    """For a memref that linkable code is handed. How far its allocation reaches is not known."""
    w.store(index(0), w.advance(record, KEY), 8)
    fill_record(w, record, NULL, _HIGHEST, allocated=allocated)
    return Allocation(record, index(0))


def of_global(e: Emitter, base: Value, size: int, *, writable: bool) -> Allocation:
    high = Value("ptr", f"getelementptr (i8, {base}, i64 {size})")
    return _static(e, f'@"record.{base.text[2:]}', base, high, writable=writable)


def _static(e: Emitter, name: str, low: Value, high: Value, *, writable: bool) -> Allocation:
    fields = f"{{i64, ptr, ptr, i64, ptr}} {{i64 0, {low}, {high}, {index(int(writable))}, {NULL}}}"
    e.unit.definitions[name] = f"{name} = internal constant {fields}"
    return Allocation(Value("ptr", name), index(0))


def everywhere(e: Emitter) -> Allocation:
    return _static(e, "@any.record", NULL, Value("ptr", f"inttoptr (i64 {_HIGHEST} to ptr)"), writable=True)
