"""The ops through which memref code reaches the buffer of a tensor."""

from vecdialect.backend.llvm.buffers import view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.tensors import writable
from vecdialect.backend.llvm.values import Parts
from vecdialect.lowering.tensor_buffers import BufferOp, KeepOp, WritableOp


@emits
def make_writable(e: Emitter, op: WritableOp) -> Parts:
    return writable(e, op, op.source).parts(e, op.source.type)


@emits
def buffer_of(e: Emitter, op: BufferOp) -> Parts:
    return view_of(e, op.source).parts(e, op.result.type)


@emits
def keep(e: Emitter, op: KeepOp) -> None:
    """Being a user is all that it does."""
