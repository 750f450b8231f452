"""The ops that go between tensors and memrefs. Each makes a copy."""

from xdsl.dialects import bufferization as stock

from vecdialect.backend.llvm.buffers import check_same_sizes, copy, sizes_of, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.heap import allocate_as
from vecdialect.backend.llvm.tensors import owned_parts, writable
from vecdialect.backend.llvm.values import Parts


@emits
def copy_as(e: Emitter, op: stock.ToTensorOp | stock.ToBufferOp | stock.CloneOp) -> Parts:
    source, type = view_of(e, op.operands[0]), op.results[0].type
    target = allocate_as(e, type, source.sizes)
    copy(e, source, target)
    return target.parts(e, type)


@emits
def allocate_tensor(e: Emitter, op: stock.AllocTensorOp) -> Parts:
    if op.copy is not None:
        return owned_parts(e, op, [op.copy])
    type = op.tensor.type
    return allocate_as(e, type, sizes_of(e, type, op.dynamic_sizes)).parts(e, type)


@emits
def materialize(e: Emitter, op: stock.MaterializeInDestinationOp) -> Parts:
    source, dest = view_of(e, op.source), view_of(e, op.dest)
    check_same_sizes(e, source.sizes, dest.sizes)
    if op.results:
        return writable(e, op, op.source).parts(e, op.results[0].type)
    copy(e, source, dest)
    return []
