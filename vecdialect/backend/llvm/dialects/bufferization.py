"""The ops that go between tensors and memrefs. Each makes a copy."""

from vecdialect.backend.llvm.buffers import check_same_sizes, copy, sizes_of, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.heap import allocate_as
from vecdialect.backend.llvm.shapes import as_type
from vecdialect.backend.llvm.tensors import writable
from vecdialect.backend.llvm.values import Parts
from vecdialect.dialects import bufferization as ops


@emits
def copy_as(e: Emitter, op: ops.ToTensorOp | ops.ToBufferOp | ops.CloneOp) -> Parts:
    source, type = view_of(e, op.operands[0]), op.results[0].type
    target = allocate_as(e, type, source.sizes)
    copy(e, source, target)
    return as_type(e, target, type)


@emits
def allocate_tensor(e: Emitter, op: ops.AllocTensorOp) -> Parts:
    if op.copy is not None:
        return as_type(e, writable(e, op, op.copy), op.tensor.type)
    type = op.tensor.type
    return allocate_as(e, type, sizes_of(e, type, op.dynamic_sizes)).parts(e, type)


@emits
def materialize(e: Emitter, op: ops.MaterializeInDestinationOp) -> Parts:
    source, dest = view_of(e, op.source), view_of(e, op.dest)
    check_same_sizes(e, source.sizes, dest.sizes)
    if op.results:
        return as_type(e, writable(e, op, op.source), op.results[0].type)
    copy(e, source, dest)
    return []
