"""Gives a function on tensors and its bufferized form one signature, so that they can be compared.

The calling convention is One-Shot Bufferize's. A function may overwrite the buffer of a tensor argument,
unless that is marked `bufferization.writable = false`: the caller passes a copy if it still needs the
tensor. So such buffers do not overlap. Of a result, only the contents count.

Both sides come to take the memrefs, in any layout that their types allow, and to give the tensors.
"""

from typing import cast

from xdsl.dialects.builtin import BoolAttr, FunctionType, UnitAttr
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect.dialects.bufferization import MaterializeInDestinationOp, ToTensorOp
from vecdialect.dialects.func import FuncOp, ReturnOp
from vecdialect.execution.checking.context import copy_of
from vecdialect.ir.diagnostics import inherit_location, inherit_locations
from vecdialect.ir.internals import children_of, link, replace_uses, set_type
from vecdialect.ir.types import element_of, is_memref, is_tensor, shape_of


def is_bufferized(before: FunctionType, after: FunctionType) -> bool:
    """Whether the two differ, and only in that tensors have become memrefs."""
    if before == after or (len(before.inputs), len(before.outputs)) != (
        len(after.inputs),
        len(after.outputs),
    ):
        return False
    pairs = zip((*before.inputs, *before.outputs), (*after.inputs, *after.outputs))
    return all(old == new or _is_buffer_of(old, new) for old, new in pairs)


def _is_buffer_of(tensor: Attribute, memref: Attribute) -> bool:
    return (
        is_tensor(tensor)
        and is_memref(memref)
        and (shape_of(tensor), element_of(tensor)) == (shape_of(memref), element_of(memref))
    )


def with_one_signature(before: FuncOp, after: FuncOp) -> tuple[FuncOp, FuncOp]:
    """Copies of the two. The second puts back what it was free to overwrite, so that no check sees it."""
    signature = FunctionType.from_lists(after.function_type.inputs.data, before.function_type.outputs.data)
    old, new = _retyped(before, signature), _retyped(after, signature)
    returns = [op for op in children_of(new) if isinstance(op, ReturnOp)]
    for op in returns:
        for number, type in enumerate(signature.outputs):
            if op.operands[number].type != type:
                op.operands[number] = _read(op.operands[number], type, op)
    for tensor, buffer in zip(_entry(old).args, _entry(new).args):
        if (type := tensor.type) == buffer.type:
            continue
        set_type(tensor, buffer.type)
        contents = _read(buffer, type, cast(Operation, _entry(old).first_op))
        replace_uses(tensor, contents)
        cast(Operation, contents.owner).operands[0] = tensor
        if _is_writable(before, buffer.index):
            saved = _read(buffer, type, cast(Operation, _entry(new).first_op))
            for op in returns:
                _insert(MaterializeInDestinationOp(source=saved, dest=buffer, writable=UnitAttr()), op)
    return old, new


def _retyped(function: FuncOp, signature: FunctionType) -> FuncOp:
    copy = cast(FuncOp, copy_of(function, {}))
    inherit_locations(copy, function)
    copy.function_type = signature
    copy.parent = function.parent  # to see its symbols
    return copy


def _entry(function: FuncOp) -> Block:
    return cast(Block, function.body.first_block)


def _is_writable(function: FuncOp, argument: int) -> bool:
    marked = function.arg_attrs and function.arg_attrs.data[argument].data.get("bufferization.writable")
    return marked != BoolAttr.from_bool(False)


def _read(memref: SSAValue, type: Attribute, before: Operation) -> SSAValue:
    return _insert(ToTensorOp(memref, type), before).results[0]


def _insert(op: Operation, before: Operation) -> Operation:
    inherit_location(op, before)
    link(op, cast(Block, before.parent), before)
    return op
