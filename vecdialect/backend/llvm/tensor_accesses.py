"""The llvm dialect has no tensors. So an access to one becomes an access to the buffer that holds it."""

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import NoMemoryEffect

from vecdialect import ops
from vecdialect.backend.llvm.buffers import view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.tensors import writable
from vecdialect.backend.llvm.values import Parts
from vecdialect.definition.fields import Like, operand, result
from vecdialect.definition.op import Op
from vecdialect.ir.effects import MayStop
from vecdialect.ir.internals import operands_of, walk
from vecdialect.ir.types import element_of, is_tensor, shape_of
from vecdialect.rules.canonical import new_rewriter


class WritableOp(Op):
    """The same tensor, in a buffer that no other value has."""

    name = "buffer.writable"

    source = operand()
    result = result(like="source")


class BufferOp(Op):
    """The buffer of a tensor, as a memref."""

    name = "buffer.of"
    traits = traits_def(NoMemoryEffect())

    source = operand()
    result = result(like=Like("source", lambda type: MemRefType(element_of(type), shape_of(type))))


class KeepOp(Op):
    """The tensor's buffer is not freed before this."""

    name = "buffer.keep"
    traits = traits_def(MayStop())

    source = operand()


@emits
def make_writable(e: Emitter, op: WritableOp) -> Parts:
    return writable(e, op, op.source).parts(e, op.source.type)


@emits
def buffer_of(e: Emitter, op: BufferOp) -> Parts:
    return view_of(e, op.source).parts(e, op.result.type)


@emits
def keep(e: Emitter, op: KeepOp) -> None:
    """Being a user is all that it does."""


def access_buffers(module: Operation) -> None:
    rewriter = new_rewriter()
    for op in [op for op in walk(module) if isinstance(op, ops.TransferOp | ops.GatherOp | ops.ScatterOp)]:
        tensor: SSAValue = op.source if isinstance(op, ops.TransferOp) else op.base
        if not is_tensor(tensor.type):
            continue
        writes = is_tensor(op.results[0].type)
        held = WritableOp(source=tensor).result if writes else tensor
        buffer = BufferOp(source=held).result
        operands = [buffer if value is tensor else value for value in operands_of(op)]
        access = op.from_parts(operands, [] if writes else op.result_types, op.properties.copy(), {})
        rewriter.insert(access, op)
        rewriter.insert(KeepOp(source=held), op)
        rewriter.replace(op, held if writes else access)
