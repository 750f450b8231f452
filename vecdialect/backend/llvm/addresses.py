"""Pointers that are made from integers.

As in the interpreter, such a pointer belongs to an allocation whose address the program has taken before.
The context's `EXPOSED` heads a list of those, if the module makes any such pointer.
"""

from vecdialect.backend.llvm import heap
from vecdialect.backend.llvm.allocations import HIGH, LOW, NOWHERE, Allocation, everywhere
from vecdialect.backend.llvm.emitter import EXPOSED, Emitter
from vecdialect.backend.llvm.values import NULL, Value
from vecdialect.backend.llvm.writer import Label

_NEXT, _RECORD, _KEY, _ENTRY_BYTES = range(0, 32, 8)


def _entries(e: Emitter, ended: Label) -> tuple[Value, Allocation, Label]:
    """Starts a loop over the list. Gives the entry, its allocation, and the label that takes an entry."""
    head = e.label(["ptr"])
    e.jump(head, [e.advance(e.context, EXPOSED)])
    entry = e.load("ptr", e.advance(e.start(head)[0], _NEXT))
    e.require(e.compare("ne", entry, NULL), ended)
    fields = e.load("ptr", e.advance(entry, _RECORD)), e.load("i64", e.advance(entry, _KEY))
    return entry, Allocation(*fields), head


def expose(e: Emitter, allocation: Allocation) -> None:
    """A record has one entry, so the list grows no longer than the number of records."""
    if not e.unit.traces_addresses:
        return
    missing, found = e.label(), e.label(["ptr"])
    with e.when(allocation.is_live(e)):
        entry, listed, following = _entries(e, missing)
        e.branch(e.compare("eq", listed.record, allocation.record), found, following, [entry])
        e.start(missing)
        entry, head = heap.allocate_bytes(e, _ENTRY_BYTES), e.advance(e.context, EXPOSED)
        e.store(e.load("ptr", head), e.advance(entry, _NEXT))
        e.store(entry, head)
        e.jump(found, [entry])
        (entry,) = e.start(found)
        e.store(allocation.record, e.advance(entry, _RECORD))
        e.store(allocation.key, e.advance(entry, _KEY))


def allocation_at(e: Emitter, pointer: Value) -> Allocation:
    """The live, exposed allocation that holds an address, or else one that ends there."""
    if not e.unit.traces_addresses or e.unit.is_linkable:  # a caller in C may have taken the address
        return everywhere(e)
    address, done = e.cast("ptrtoint", pointer, "i64"), e.label(["ptr", "i64"])
    for below in ("ult", "ule"):
        ended = e.label()
        entry, listed, following = _entries(e, ended)
        e.require(listed.is_live(e), following, [entry])
        e.require(e.compare("uge", address, listed.field(e, LOW)), following, [entry])
        e.require(e.compare(below, address, listed.field(e, HIGH)), following, [entry])
        e.jump(done, listed)
        e.start(ended)
    e.jump(done, NOWHERE)
    return Allocation(*e.start(done))
