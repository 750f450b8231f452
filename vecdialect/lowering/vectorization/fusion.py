"""A chain of elementwise ops on tensors becomes one `linalg.generic`, which needs no tensors in between."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects.builtin import TensorType
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects import arith, cf, linalg, tensor
from vecdialect.dialects.linalg.structured import scalar_of
from vecdialect.ir.constants import splat_element
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import defining_op, link, ops_in, users_of
from vecdialect.ir.types import element_of, is_tensor, rank_of
from vecdialect.lowering.vectorization.plan import COMPUTED
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.guard import constant_of
from vecdialect.rewriting.rule import Rewritten, rule

_LONGEST_BODY = 64
"""Each fusion copies the body so far."""

Input = tuple[SSAValue, AffineMap]


def _generic(inputs: Sequence[Input], output: Input, body: Block) -> Operation:
    loops = output[1].num_dims
    maps = [map for _, map in (*inputs, output)]
    return linalg.GenericOp(
        [value for value, _ in inputs], [output[0]], body, maps, [IteratorType.PARALLEL] * loops
    )


@rule
def elementwise_to_generic(op: Elementwise) -> Rewritten:
    """f(tensors) = generic(tensors, empty) whose body is f"""
    types = (*op.operand_types, *op.result_types)
    if len(op.results) != 1 or not all(is_tensor(type) and element_of(type) in COMPUTED for type in types):
        return None
    b, rank = Builder(op), rank_of(types[-1])
    sizes, everywhere = b.sizes(op.operands[0]), AffineMap.identity(rank)
    inputs: list[Input] = []
    for operand in op.operands:
        for size, other in zip(sizes, b.sizes(operand)):
            if size != other:
                b.emit(cf.AssertOp(cast(SSAValue, b.equal(size, other)), "the operands differ in shape"))
        lane = splat_element(constant_of(operand))
        inputs.append(
            (operand, everywhere) if lane is None else (b.splat(lane, lane.type), AffineMap(rank, 0, ()))
        )
    body = Block(arg_types=list(map(element_of, types)))
    link(scalar := op.applied_to(body.args[:-1]), body)
    link(linalg.YieldOp(*scalar.results), body)
    empty = tensor.EmptyOp(cast(TensorType, types[-1]), [size for size in sizes if not isinstance(size, int)])
    return b.replacement(_generic(inputs, (b.placed(empty), everywhere), body))


def _is_pointwise(op: Operation | None) -> bool:
    """Whether it computes each element of one tensor, once, from elements of its inputs alone."""
    if not isinstance(op, linalg.Structured) or len(op.results) != 1 or op.axes is None:
        return False
    *body, _ = ops_in(op.body.block)
    return (
        op.maps[-1] == AffineMap.identity(op.maps[-1].num_dims)
        and not users_of(op.body.block.args[-1])
        and all(isinstance(inner, Elementwise | arith.ConstantOp) for inner in body)
        and len(body) < _LONGEST_BODY
    )


@rule(local=False)
def fuse_producer(op: linalg.Structured) -> Rewritten:
    """generic(f, generic(g, x), y) = generic(f ∘ g, x, y), if nothing else uses the tensor in between"""
    if not _is_pointwise(op):
        return None
    inputs: list[Input] = list(zip(op.inputs, op.maps))
    for value, _ in inputs:
        source = defining_op(value)
        is_read_once = all(map == op.maps[-1] for other, map in inputs if other is value)
        is_private = set(users_of(value)) == {op} and value not in op.outputs
        if is_read_once and is_private and _is_pointwise(source):
            assert isinstance(source, linalg.Structured)
            if source.parent is op.parent:
                return _fused(source, op)
    return None


def _fused(first: linalg.Structured, second: linalg.Structured) -> Operation:
    """The two have the same loops."""
    operands = [list(zip(op.inputs, op.maps)) for op in (first, second)]
    between, output = (first.results[0], second.maps[-1]), (second.outputs[0], second.maps[-1])
    inputs = [each for each in dict.fromkeys(operands[0] + operands[1]) if each != between]
    body = Block(arg_types=[scalar_of(value.type) for value, _ in (*inputs, output)])
    elements: dict[Input, SSAValue] = dict(zip(inputs, body.args))
    for op, taken in zip((first, second), operands):
        values: dict[SSAValue, SSAValue] = dict(zip(op.body.block.args, map(elements.__getitem__, taken)))
        *inner_ops, terminator = ops_in(op.body.block)
        for inner in inner_ops:
            link(copy := inner.clone(values), body)
            inherit_location(copy, inner)
        elements[between] = values.get(terminator.operands[0], terminator.operands[0])
    link(linalg.YieldOp(elements[between]), body)
    return _generic(inputs, output, body)
