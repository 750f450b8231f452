"""Instructions that LLVM does not select for portable code, or not reliably."""

from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.values import Parts
from vecdialect.lowering.vector.dot_instructions import DotOp


@emits
def dot(e: Emitter, op: DotOp) -> Parts:
    lhs, rhs, acc = e[op.lhs], e[op.rhs], e[op.acc]
    name = op.instruction.intrinsics[acc.lanes]
    if op.instruction.accumulates:
        return [e.intrinsic(name, acc, lhs, rhs)]
    # With VNNI, LLVM makes one `vpdpwssd` of these two.
    return [e.binary("add", acc, e.call(acc.type, f"@llvm.{name}", lhs, rhs))]
