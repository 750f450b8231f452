"""Moves products from tensors to their buffers, where they get the kernels of `codegen.dot`.

A start that is the same in all elements becomes a fill, which the kernel takes in. Slices become subviews, so
a tiled product reads its operands and updates its result in place.
"""

from collections.abc import Callable, Sequence
from typing import cast

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, Operation, SSAValue

from vecdialect import ops
from vecdialect.codegen.dot import Tuning
from vecdialect.codegen.dot.from_contract import write_of_large_contract
from vecdialect.dialects import arith, func, linalg, memref, tensor
from vecdialect.ir.constants import Scalar, splat_element
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import defining_op, is_unused, users_of, walk
from vecdialect.ir.types import is_tensor
from vecdialect.lowering.tensor_buffers import BufferOp, KeepOp, WritableOp, access_to, view_of_slice
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rules.canonical import new_rewriter

# What a product may leave unused.
_SOURCES = (
    arith.ConstantOp,
    linalg.Fill,
    ops.TransferReadOp,
    tensor.EmptyOp,
    tensor.ExtractSliceOp,
    tensor.SplatOp,
)


def bufferize_products(module: Operation, tuning: Tuning) -> None:
    """No listener is told: only native code has the buffers."""
    for op in [op for op in walk(module) if isinstance(op, linalg.Product | ops.ContractOp)]:
        if isinstance(op, ops.ContractOp):
            write = write_of_large_contract(op, tuning)
            if write is not None and (is_tensor(write.source.type) or any(map(_reads_tensor, op.operands))):
                _bufferize_contract(op, write)
        elif all(map(is_tensor, op.operand_types)) and op.has_implied_body:
            _bufferize_product(op)


def _bufferize_product(op: linalg.Product) -> None:
    start = _uniform_element(op.output)

    def multiply(b: Builder, inputs: Values, output: SSAValue) -> None:
        if start is not None:
            value = start if isinstance(start, SSAValue) else b.splat(start, start.type)
            b.emit(linalg.FillOp(value, output))
        given = {key: op.properties[key] for key in ("indexing_maps", "cast") if key in op.properties}
        inherit_location(b.emit(type(op)(*inputs, output, **given)), op)

    _on_buffers([op], op.inputs, op.output, multiply, overwrites=start is not None)


def _bufferize_contract(op: ops.ContractOp, write: ops.TransferWriteOp) -> None:
    """The reads move down to the write, which is safe since a tensor does not change."""
    reads = [read for value in op.operands if (read := _reads_tensor(value))]
    of_output = [read for read in reads if read.source is write.source]
    others = [read for read in reads if read not in of_output and _may_be_held(read.source, write)]

    def contract(b: Builder, inputs: Values, output: SSAValue) -> None:
        buffers = dict.fromkeys(of_output, output) | dict(zip(others, inputs))
        moved = ((read.result, b.placed(access_to(read, buffer))) for read, buffer in buffers.items())
        total = b.placed(op.clone(dict(moved)))
        b.emit(access_to(write, output, {op.result: total}))

    _on_buffers([op, write], [read.source for read in others], write.source, contract)


def _on_buffers(
    old: Sequence[Operation],
    inputs: Values,
    output: SSAValue,
    build: Callable[[Builder, Values, SSAValue], None],
    *,
    overwrites: bool = False,
) -> None:
    """Replace ops, the last of which writes `output`, by what `build` makes of the buffers of these tensors.

    The output may be a memref already. With `overwrites`, what it holds is not needed.
    """
    insertion = _insertion_in_place(old[-1], output, overwrites=overwrites)
    old = [*old, insertion] if insertion else old
    b, rewriter = Builder(old[-1]), new_rewriter()
    parts = [_whole_and_slice(value, old[-1]) for value in inputs]
    written: list[SSAValue] = []
    if is_tensor(output.type):
        whole = insertion.dest if insertion else output
        is_new = overwrites and insertion is None
        written = [b.placed(_empty_like(b, whole) if is_new else WritableOp(source=whole))]
    held = [*dict.fromkeys(whole for whole, _ in parts), *written]
    # Two inputs may share a buffer, but it is only read.
    buffers = [BufferOp(source=value) for value in held]
    buffer_of = dict(zip(held, b.emit(memref.DistinctObjectsOp(buffers)).results if held else ()))
    views = [b.placed(view_of_slice(buffer_of[whole], slice)) for whole, slice in parts]
    build(b, views, b.placed(view_of_slice(buffer_of[written[0]], insertion)) if written else output)
    for value in held:
        b.emit(KeepOp(source=value))
    b.finish(rewriter)
    for result, value in zip(old[-1].results, written):
        rewriter.replace_uses(result, value)
    for op in reversed(old):
        _erase_with_sources(op, rewriter)


def _reads_tensor(vector: SSAValue) -> ops.TransferReadOp | None:
    read = defining_op(vector)
    return read if isinstance(read, ops.TransferReadOp) and is_tensor(read.source.type) else None


def _uniform_element(value: SSAValue) -> SSAValue | Scalar | None:
    """What is in each element of a tensor."""
    op = defining_op(value)
    if isinstance(op, linalg.Fill) and op.has_implied_body:
        return op.value
    return op.input if isinstance(op, tensor.SplatOp) else splat_element(constant_of(value))


def _empty_like(b: Builder, value: SSAValue) -> Operation:
    """It asks nothing of the ops that would otherwise be left unused."""
    while isinstance(op := defining_op(value), linalg.Fill):
        value = op.output
    if isinstance(op, tensor.EmptyOp):
        sizes = op.dynamic_sizes
    elif isinstance(op, tensor.SplatOp):
        sizes = op.dynamicSizes
    else:
        sizes = [size for size in b.sizes(value) if not isinstance(size, int)]
    return tensor.EmptyOp(cast(TensorType, value.type), sizes)


def _may_be_held(value: SSAValue, until: Operation) -> bool:
    """Whether a tensor can be kept for longer, without making an op that updates it take a copy."""
    home = value.owner if isinstance(value.owner, Block) else value.owner.parent
    if home is not until.parent or (value.owner is home and isinstance(until.parent_op(), func.FuncOp)):
        return True
    users = [user for user in users_of(value) if not isinstance(user, tensor.ExtractSliceOp)]
    return not any(is_tensor(type) for user in users for type in user.result_types)


def _has_plain_rows(slice: tensor.ExtractSliceOp | tensor.InsertSliceOp) -> bool:
    """Whether vectors can run along the slice, where it lies."""
    steps = slice.box.strides
    return all(step == 1 for step in steps) and len(steps) - 1 in slice.kept


def _whole_and_slice(value: SSAValue, user: Operation) -> tuple[SSAValue, tensor.ExtractSliceOp | None]:
    op = defining_op(value)
    if isinstance(op, tensor.ExtractSliceOp) and _has_plain_rows(op) and _may_be_held(op.source, user):
        return op.source, op
    return value, None


def _insertion_in_place(op: Operation, output: SSAValue, *, overwrites: bool) -> tensor.InsertSliceOp | None:
    """The only user of the result, if it puts that where the output's contents come from."""
    users = [user for result in op.results for user in users_of(result)]
    if len(users) != 1 or not isinstance(insertion := users[0], tensor.InsertSliceOp):
        return None
    if insertion.parent is not op.parent or insertion.source is not op.results[0]:
        return None
    slice = defining_op(output)
    is_put_back = (
        isinstance(slice, tensor.ExtractSliceOp)
        and slice.source is insertion.dest
        and slice.box == insertion.box
    )
    return insertion if (overwrites or is_put_back) and _has_plain_rows(insertion) else None


def _erase_with_sources(op: Operation, rewriter: Rewriter) -> None:
    sources = dict.fromkeys(map(defining_op, op.operands))
    rewriter.erase(op)
    for source in sources:
        if isinstance(source, _SOURCES) and source.parent is not None and is_unused(source):
            _erase_with_sources(source, rewriter)
