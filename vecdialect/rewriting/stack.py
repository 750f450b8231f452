"""Small scratch buffers on the stack, where they cost no call."""

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect.dialects import func, memref, scf
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import link, ops_in, unlink
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, element_of, lane_count, shape_of

_BYTES_PER_FUNCTION = 48 * 1024


class Stack:
    """The slots that `user` asks for.

    They are made on entry to the function, since one made in a loop would take more stack at each
    iteration. That rules out any loop whose iterations may run at once.
    """

    def __init__(self, user: Operation) -> None:
        self._user, self._slots = user, Block()

    @property
    def is_used(self) -> bool:
        return self._slots.first_op is not None

    def slot(self, type: MemRefType) -> SSAValue | None:
        """A new buffer, or None if it belongs on the heap."""
        if DYNAMIC in shape_of(type) or (entry := self._entry()) is None:
            return None
        taken = [op.results[0].type for op in (*_leading_slots(entry), *ops_in(self._slots))]
        if sum(map(_bytes, (type, *taken))) > _BYTES_PER_FUNCTION:
            return None
        slot = memref.AllocaOp(type, alignment=CACHE_LINE)
        inherit_location(slot, self._user)
        link(slot, self._slots)
        return slot.results[0]

    def insert_slots(self) -> None:
        if self.is_used and (entry := self._entry()) is not None:
            leading = _leading_slots(entry)
            following = leading[-1].next_op if leading else entry.first_op
            for slot in ops_in(self._slots):
                unlink(slot)
                link(slot, entry, following)

    def _entry(self) -> Block | None:
        function = self._user.parent_op()
        while isinstance(function, scf.ForOp | scf.IfOp | scf.WhileOp):
            function = function.parent_op()
        return function.body.first_block if isinstance(function, func.FuncOp) else None


def _leading_slots(entry: Block) -> list[Operation]:
    slots, op = list[Operation](), entry.first_op
    while isinstance(op, memref.AllocaOp) and DYNAMIC not in shape_of(op.results[0].type):
        slots.append(op)
        op = op.next_op
    return slots


def _bytes(type: Attribute) -> int:
    element = element_of(type)
    return lane_count(type) * (storage_bytes(element) if element_of(element) is element else CACHE_LINE)
