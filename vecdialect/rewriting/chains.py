"""Chains of updates: ops that each give a copy of a vector or tensor with one box of it written.

Unrolled code has chains of thousands of links and as many readers. A short chain is walked. A long one
is indexed once, and the index follows the rewriter's edits, so that no reader walks it.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from xdsl.ir import Operation, SSAValue

from vecdialect.ir.internals import defining_op, first_result, operands_of, users_of
from vecdialect.rewriting.boxes import Anchors, Box, BoxTable
from vecdialect.rewriting.guard import active_guard
from vecdialect.rewriting.rewriter import Listener, Rewriter

OpT = TypeVar("OpT", bound=Operation)

_WALKED = 4
"""How many links a query walks before it turns to the index."""


class Link(NamedTuple):
    """`op`'s one result equals its operand `dest` outside `box`."""

    op: Operation
    dest: SSAValue
    box: Box
    exact: bool = True
    """Whether all of `box` is written, rather than some of it."""


_describers: dict[type, Callable[[Any], Link | None]] = {}


def describes(kind: type[OpT]) -> Callable[[Callable[[OpT], Link | None]], Callable[[OpT], Link | None]]:
    """Register the function that says what an op of this class writes. Where it gives None, a chain ends."""

    def register(describe: Callable[[OpT], Link | None]) -> Callable[[OpT], Link | None]:
        _describers[kind] = describe
        return describe

    return register


def link_of(value: SSAValue) -> Link | None:
    """The link that gives `value`, if the guard lets a rule look through it."""
    op = defining_op(value)
    describe = _describers.get(type(op))
    return describe(op) if op is not None and describe and active_guard.get().admits(op) else None


def is_continued(value: SSAValue) -> bool:
    """Whether some link updates `value`."""
    for user in users_of(value):
        describe = _describers.get(type(user))
        if describe is not None and (link := describe(user)) is not None and link.dest is value:
            return True
    return False


def last_write(value: SSAValue, box: Box) -> tuple[SSAValue, Link | None]:
    """The earliest value up the chain known to equal `value` inside `box`, and the link that gives it.

    That link may overlap `box`. It is None if the value is where the chain starts.
    """
    return _search(value, box, private=False) or (value, None)


def overwritten_by(link: Link) -> Link | None:
    """The last link before `link` to touch its box, if only `link` can see what it wrote.

    That is so when it wrote nothing outside the box, and no value between the two has a second use.
    """
    _, earlier = _search(link.dest, link.box, private=True) or (None, None)
    Rewriter.current().service(_Index).append(link)
    return earlier if earlier is not None and link.box.contains(earlier.box) else None


def _search(value: SSAValue, box: Box, *, private: bool) -> tuple[SSAValue, Link | None] | None:
    """With `private`, gives None rather than reach a value that has a second use."""
    index = Rewriter.current().service(_Index)
    walked: list[Link] = []
    while defining_op(value) not in index.slots and len(walked) < _WALKED:
        if private and not value.has_one_use():
            return None
        link = link_of(value)
        if link is None or link.box.may_overlap(box):
            return value, link
        walked.append(link)
        value = link.dest
    if walked:
        index.add_chain(value, walked)
    return index.search(value, box, private)


@dataclass(eq=False, repr=False, slots=True)
class _Slot:
    link: Link
    strand: "_Strand"
    number: int
    previous: "_Slot | None"
    next: "_Slot | None" = None


_number = attrgetter("number")


@dataclass(eq=False, repr=False, slots=True)
class _Strand:
    """Consecutive links whose boxes have the same anchors. Where a chain forks, one branch starts another."""

    anchors: Anchors
    first: _Slot | None = None
    last: _Slot | None = None
    writes: BoxTable[_Slot] = field(default_factory=BoxTable[_Slot])
    shared: list[_Slot] = field(default_factory=list[_Slot])
    """In order, every slot whose value has a second use, and some that no longer do."""
    crossings: int = 0
    """How many searches went on past the first link."""

    def latest(self, box: Box, limit: int) -> _Slot | None:
        """The last slot up to number `limit` that may overlap `box`."""
        best = None
        if box.anchors != self.anchors:
            box = box.seen_from(self.anchors)
        for slots in self.writes.overlapping(box):
            count = len(slots) if slots[-1].number <= limit else bisect_right(slots, limit, key=_number)
            if count and (best is None or slots[count - 1].number > best.number):
                best = slots[count - 1]
        return best

    def note_uses(self, slot: _Slot) -> None:
        if first_result(slot.link.op).has_more_than_one_use():
            at = bisect_left(self.shared, slot.number, key=_number)
            if at < len(self.shared) and self.shared[at].number == slot.number:
                self.shared[at] = slot
            else:
                self.shared.insert(at, slot)

    def is_private(self, first: _Slot, last: _Slot) -> bool:
        at = bisect_right(self.shared, last.number, key=_number)
        while at and (slot := self.shared[at - 1]).number >= first.number:
            if first_result(slot.link.op).has_more_than_one_use():
                return False
            at -= 1
            del self.shared[at]
        return True


class _Index(Listener):
    def __init__(self, rewriter: Rewriter) -> None:
        self.slots: dict[Operation | None, _Slot] = {}
        self._users: dict[Operation, None] = {}
        """Ops that may have given an indexed value a second use."""
        self._rewriter = rewriter

    def search(self, value: SSAValue, box: Box, private: bool) -> tuple[SSAValue, Link | None] | None:
        if private:
            self._note_new_uses()
        while (slot := self.slots.get(defining_op(value)) or self.add_chain(value, [])) is not None:
            strand = slot.strand
            found = slot if slot.link.box.may_overlap(box) else strand.latest(box, slot.number)
            first = strand.first
            assert first is not None
            if private and not strand.is_private(found or first, slot):
                return None
            if found is not None:
                return first_result(found.link.op), found.link
            value = first.link.dest
            self._cross(first)
        return value, None

    def _note_new_uses(self) -> None:
        for user in self._users:
            for operand in operands_of(user):
                if (slot := self.slots.get(defining_op(operand))) is not None:
                    slot.strand.note_uses(slot)
        self._users.clear()

    def add_chain(self, value: SSAValue, links: list[Link]) -> _Slot | None:
        """Index the chain that ends in `value` and the `links` after it, the last of them first."""
        while (slot := self.slots.get(defining_op(value))) is None and (link := link_of(value)) is not None:
            links.append(link)
            value = link.dest
        if links and self not in self._rewriter.listeners:
            self._rewriter.listeners.append(self)
        for link in reversed(links):
            if slot is None or slot.next is not None or slot.strand.anchors != link.box.anchors:
                strand = _Strand(link.box.anchors)
                slot = strand.first = _Slot(link, strand, 0, None)
            else:
                slot.next = slot = _Slot(link, slot.strand, slot.number + 1, slot)
            slot.strand.last = slot
            self._file(slot)
        return slot

    def append(self, link: Link) -> None:
        """Index `link` if its chain is indexed up to it. The next search would have to describe it again."""
        is_next = link.op not in self.slots and defining_op(link.dest) in self.slots
        if is_next and active_guard.get().admits(link.op):
            self.add_chain(link.dest, [link])

    def _cross(self, first: _Slot) -> None:
        """Once a fork has cost searches more than it would to undo it, let the busy branch be the trunk."""
        strand = first.strand
        strand.crossings += 1
        fork = self.slots.get(defining_op(first.link.dest))
        if fork is None or fork.strand.anchors != strand.anchors:
            return
        if strand.crossings > _WALKED + _distance_to_end(first) + _distance_to_end(fork):
            for slot in [*_run(first, "next"), *_run(fork.next, "next")]:
                self._remove(slot)

    def _file(self, slot: _Slot) -> None:
        self.slots[slot.link.op] = slot
        insort(slot.strand.writes[slot.link.box], slot, key=_number)
        slot.strand.note_uses(slot)

    def _unfile(self, slot: _Slot) -> None:
        del self.slots[slot.link.op]
        for slots in (slot.strand.writes[slot.link.box], slot.strand.shared):
            at = bisect_left(slots, slot.number, key=_number)
            if at < len(slots) and slots[at] is slot:
                del slots[at]

    def _refile(self, slot: _Slot, link: Link) -> None:
        self._unfile(slot)
        slot.link = link
        self._file(slot)

    def _remove(self, slot: _Slot) -> None:
        self._unfile(slot)
        if slot.previous is None:
            slot.strand.first = slot.next
        else:
            slot.previous.next = slot.next
        if slot.next is None:
            slot.strand.last = slot.previous
        else:
            slot.next.previous = slot.previous

    def _cut(self, slot: _Slot) -> None:
        """Forget `slot` and the shorter side of its strand. A later search indexes them again."""
        assert slot.strand.first is not None
        side = "previous" if slot.number - slot.strand.first.number < _distance_to_end(slot) else "next"
        for dropped in list(_run(slot, side)):
            self._remove(dropped)

    def inserted(self, op: Operation) -> None:
        self._users[op] = None

    def changed(self, op: Operation) -> None:
        self._users[op] = None
        if (slot := self.slots.get(op)) is None:
            return
        link = link_of(first_result(op))
        if link is not None and link.box.anchors == slot.strand.anchors and self._reattach(slot, link.dest):
            self._refile(slot, link)
        else:
            self._cut(slot)

    def _reattach(self, slot: _Slot, dest: SSAValue) -> bool:
        """Follow the two common edits: the link before `slot` was skipped, or another took its place."""
        previous = slot.previous
        if previous is None or defining_op(dest) is previous.link.op:
            return True
        if dest is previous.link.dest:
            self._remove(previous)
            return True
        twin = link_of(dest)
        if twin is None or twin.op in self.slots or twin.dest is not previous.link.dest:
            return False
        if twin.box.anchors != slot.strand.anchors:
            return False
        self._refile(previous, twin)
        return True

    def erasing(self, op: Operation) -> None:
        self._users.pop(op, None)
        if (slot := self.slots.get(op)) is not None:
            self._cut(slot)


def _distance_to_end(slot: _Slot) -> int:
    assert slot.strand.last is not None
    return slot.strand.last.number - slot.number


def _run(slot: _Slot | None, side: str) -> Iterator[_Slot]:
    while slot is not None:
        yield slot
        slot = getattr(slot, side)
