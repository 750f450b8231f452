"""The llvm dialect has no tensors. So an access to one becomes an access to the buffer that holds it."""

from collections.abc import Mapping

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect

from vecdialect import ops
from vecdialect.definition.fields import Like, operand, result
from vecdialect.definition.op import Op
from vecdialect.dialects import memref, tensor
from vecdialect.dialects.memref.slices import subview_type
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
    """The buffer of a tensor, as a memref. It counts as a read, so the checker takes it for any memref."""

    name = "buffer.of"
    traits = traits_def(MemoryReadEffect())

    source = operand()
    result = result(like=Like("source", lambda type: MemRefType(element_of(type), shape_of(type))))


class KeepOp(Op):
    """The tensor's buffer is not freed before this."""

    name = "buffer.keep"
    traits = traits_def(MayStop())

    source = operand()


Access = ops.TransferOp | ops.GatherOp | ops.ScatterOp


def _accessed(op: Access) -> SSAValue:
    return op.source if isinstance(op, ops.TransferOp) else op.base


def access_to(op: Access, buffer: SSAValue, replaced: Mapping[SSAValue, SSAValue] | None = None) -> Operation:
    """The same access on a memref, perhaps with other operands `replaced` too."""
    new = {_accessed(op): buffer, **(replaced or {})}
    operands = [new.get(value, value) for value in operands_of(op)]
    results = [type for type in op.result_types if not is_tensor(type)]
    return op.from_parts(operands, results, op.properties.copy(), {})


def view_of_slice(buffer: SSAValue, slice: tensor.ExtractSliceOp | tensor.InsertSliceOp | None) -> SSAValue:
    """The part of a tensor's buffer that a slice names, or else all of it."""
    if slice is None:
        return buffer
    return memref.SubviewOp(buffer, *slice.box, subview_type(buffer.type, slice.box, slice.kept)).result


def access_buffers(module: Operation) -> None:
    rewriter = new_rewriter()
    for op in [op for op in walk(module) if isinstance(op, Access)]:
        if not is_tensor((whole := _accessed(op)).type):
            continue
        writes = is_tensor(op.results[0].type)
        held = WritableOp(source=whole).result if writes else whole
        access = rewriter.insert(access_to(op, BufferOp(source=held).result), op)
        rewriter.insert(KeepOp(source=held), op)
        rewriter.replace(op, held if writes else access)
