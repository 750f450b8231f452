"""Small scratch buffers on the stack, where they cost no call."""

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.dialects import func, memref, scf
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import link
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.target import CACHE_LINE
from vecdialect.ir.types import DYNAMIC, element_of, lane_count, shape_of

_BYTES_PER_FUNCTION = 48 * 1024


def stack_slot(type: MemRefType, user: Operation) -> SSAValue | None:
    """A new buffer of a static type for `user`, or None if it belongs on the heap.

    The slot is made on entry to the function, since one made in a loop would take more stack at each
    iteration. That rules out any loop whose iterations may run at once.
    """
    function = user.parent_op()
    while isinstance(function, scf.ForOp | scf.IfOp | scf.WhileOp):
        function = function.parent_op()
    if not isinstance(function, func.FuncOp) or (entry := function.body.first_block) is None:
        return None
    taken, following = _bytes(type), entry.first_op
    while isinstance(following, memref.AllocaOp) and DYNAMIC not in shape_of(following.results[0].type):
        taken, following = taken + _bytes(following.results[0].type), following.next_op
    if taken > _BYTES_PER_FUNCTION:
        return None
    slot = memref.AllocaOp(type, alignment=CACHE_LINE)
    inherit_location(slot, user)
    link(slot, entry, following)
    return slot.results[0]


def _bytes(type: Attribute) -> int:
    element = element_of(type)
    return lane_count(type) * (storage_bytes(element) if element_of(element) is element else CACHE_LINE)
