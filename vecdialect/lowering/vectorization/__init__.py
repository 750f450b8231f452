"""Structured ops, and arithmetic on whole tensors, as loops over vectors.

LLVM vectorizes only an innermost loop, and neither a float sum nor a branch. Here any loop can supply the
lanes. An op that fits no plan stays, for `lowering.linalg` to turn into loops over single elements.
"""

from collections.abc import Iterable
from typing import cast

from xdsl.dialects.builtin import TensorType
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects import cf, linalg, tensor
from vecdialect.dialects.linalg.structured import maps_of
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import link, walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import element_of, is_tensor, rank_of
from vecdialect.lowering.decomposition import empty_like
from vecdialect.lowering.vectorization.plan import STORED, Access, Nest
from vecdialect.lowering.vectorization.tiles import Tiles
from vecdialect.rewriting.builder import Builder
from vecdialect.rewriting.ordered import rewrite_in_order
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.rule_set import RuleSet
from vecdialect.rules.canonical import new_rewriter


def vectorize(module: Operation, target: Target, listeners: Iterable[Listener] = ()) -> None:
    """No output may overlap an input, unless it is that input, element for element."""

    @rule
    def structured_to_vectors(op: linalg.Structured) -> Rewritten:
        """a structured op = loops that run its body on vectors, with a sum in any order"""
        nest = Nest(op, target)
        if not nest.is_regular():
            return None
        if (access := nest.worth_transposing()) is not None:
            return _with_transposed_input(nest, access)
        plan = nest.plan()
        return None if plan is None else Tiles(nest, plan).build()

    rules = RuleSet([elementwise_to_generic, structured_to_vectors])
    rewrite_in_order(module, rules, new_rewriter(fold_0d=True, listeners=listeners), keep_dead=True)


@rule
def elementwise_to_generic(op: Elementwise) -> Rewritten:
    """f(tensors) = generic(tensors, empty) whose body is f"""
    types = (*op.operand_types, *op.result_types)
    if len(op.results) != 1 or not all(is_tensor(type) and element_of(type) in STORED for type in types):
        return None
    b, result = Builder(op), cast(TensorType, types[-1])
    sizes, rank = b.sizes(op.operands[0]), rank_of(result)
    if not rank:
        return None
    for operand in op.operands[1:]:
        for size, other in zip(sizes, b.sizes(operand)):
            if size != other:
                b.emit(cf.AssertOp(cast(SSAValue, b.equal(size, other)), "the operands differ in shape"))
    block = Block(arg_types=list(map(element_of, types)))
    link(scalar := op.applied_to(block.args[:-1]), block)
    link(linalg.YieldOp(*scalar.results), block)
    empty = tensor.EmptyOp(result, [size for size in sizes if not isinstance(size, int)])
    maps = [AffineMap.identity(rank)] * len(types)
    return b.replacement(linalg.GenericOp(op.operands, [empty], block, maps, [IteratorType.PARALLEL] * rank))


def _with_transposed_input(nest: Nest, access: Access) -> Rewritten:
    """The same op on a copy of an input, whose rows lie as those of the output do."""
    b, op, source, loops = Builder(nest.op), nest.op, access.operand, access.loops or []
    order = sorted(range(len(loops)), key=lambda dim: loops[dim] == nest.parallel[-1])
    copy = empty_like(b, source, [b.size(source, dim) for dim in order])
    transpose, place = b.emit(linalg.TransposeOp(source, copy, order)), nest.accesses.index(access)
    inputs, maps = list(op.inputs), op.maps
    inputs[place] = (transpose.results or transpose.operands)[-1]
    (maps[place],) = (map.data for map in maps_of([[loops[dim] for dim in order]], len(nest.trips)))
    kinds = [
        IteratorType.PARALLEL if loop in nest.parallel else IteratorType.REDUCTION
        for loop in sorted(nest.trips)
    ]
    generic = linalg.GenericOp(inputs, op.outputs, op.body.clone(), maps, kinds)
    for new, old in zip(walk(generic), walk(op)):
        inherit_location(new, old)
    return b.replacement(*b.emit(generic).results)
