from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.values import Parts
from vecdialect.lowering.elementary.freeze import FreezeOp


@emits
def freeze(e: Emitter, op: FreezeOp) -> Parts:
    return list(map(e.frozen, e.parts(op.source)))
