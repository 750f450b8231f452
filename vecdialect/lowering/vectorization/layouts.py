"""Gives a structured op operands whose rows suit vectors."""

from collections.abc import Sequence

from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from vecdialect.definition.reassociation import Groups
from vecdialect.dialects import linalg, memref, tensor
from vecdialect.dialects.linalg.structured import loop_shape
from vecdialect.ir.affine import substitute
from vecdialect.ir.diagnostics import inherit_locations
from vecdialect.ir.internals import walk
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import is_memref
from vecdialect.lowering.decomposition import empty_like
from vecdialect.lowering.linalg import loops_along
from vecdialect.lowering.vectorization.plan import Access, Nest
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.rule import Rewritten, rule


def _on(op: linalg.Structured, operands: Values, maps: Sequence[AffineMap]) -> Operation:
    """The same body on other operands. A loop that none of them follows is dropped."""
    kept = sorted({loop for map in maps for _, loop in loops_along(map)})
    counters = [AffineDimExpr(kept.index(loop)) if loop in kept else 0 for loop in range(maps[0].num_dims)]
    maps = [AffineMap(len(kept), 0, tuple(substitute(e, counters) for e in map.results)) for map in maps]
    kinds = [IteratorType.REDUCTION if op.reduces()[loop] else IteratorType.PARALLEL for loop in kept]
    generic = linalg.GenericOp(operands[:-1], operands[-1:], op.body.clone(), maps, kinds)
    inherit_locations(generic, op)
    return generic


def with_transposed_input(nest: Nest, access: Access) -> Rewritten:
    """The same op on a copy of an input, whose rows lie as those of the output do."""
    b, op, source, place = Builder(nest.op), nest.op, access.operand, nest.accesses.index(access)
    loops = access.loops or []
    order = sorted(range(len(loops)), key=lambda dim: loops[dim] == nest.parallel[-1])
    copy = empty_like(b, source, [b.size(source, dim) for dim in order])
    transpose, operands, maps = b.emit(linalg.TransposeOp(source, copy, order)), list(op.operands), op.maps
    operands[place] = (transpose.results or transpose.operands)[-1]
    maps[place] = AffineMap(len(nest.trips), 0, tuple(maps[place].results[dim] for dim in order))
    return b.replacement(*b.emit(_on(op, operands, maps)).results)


def _on_collapsed(
    b: Builder, op: linalg.Structured, operands: Values, maps: Sequence[AffineMap], groups: Sequence[Groups]
) -> Rewritten:
    """Only an operand's last group has several dimensions. It keeps the subscript of the first."""
    output = op.outputs[0]
    collapse = memref.CollapseShapeOp if is_memref(output.type) else tensor.CollapseShapeOp
    operands = [
        value if len(each) == len(loop_shape(value.type)) else b.placed(collapse(value, each))
        for value, each in zip(operands, groups)
    ]
    maps = [AffineMap(map.num_dims, 0, map.results[: len(each)]) for map, each in zip(maps, groups)]
    results = b.emit(_on(op, operands, maps)).results
    return b.replacement(*(tensor.ExpandShapeOp(result, groups[-1], b.sizes(output)) for result in results))


def with_merged_rows(nest: Nest) -> Rewritten:
    """The same op with one loop for the output's last two. An input that follows just one is broadcast."""
    b, op, loops = Builder(nest.op), nest.op, nest.parallel[-2:]
    operands, maps, groups = list(op.operands), op.maps, list[Groups]()
    for place, access in enumerate(nest.accesses):
        source, followed = access.operand, list(filter(access.follows, loops))
        outer = len(access.subscripts) - len(followed)
        groups.append([[dim] for dim in range(outer)] + [[outer, outer + 1]] * bool(followed))
        if len(followed) == 1:
            copy = empty_like(b, source, b.sizes(source)[:outer] + b.sizes(op.outputs[0])[-2:])
            broadcast = b.emit(linalg.BroadcastOp(source, copy, [outer + (followed[0] == loops[0])]))
            operands[place] = (broadcast.results or broadcast.operands)[-1]
            maps[place] = AffineMap(len(nest.trips), 0, maps[place].results[:outer] + maps[-1].results[-2:])
    return _on_collapsed(b, op, operands, maps, groups)


def _without_trailing_ones(value: SSAValue) -> list[list[int]]:
    """The dimensions, in groups to collapse."""
    shape = loop_shape(value.type)
    groups = [[dim] for dim in range(len(shape))]
    if not is_memref(value.type) or has_identity_layout(value.type):
        while len(groups) > 1 and shape[groups[-1][0]] == 1:
            groups[-2:] = [groups[-2] + groups[-1]]
    return groups


@rule
def drop_trailing_unit_dims(op: linalg.Structured) -> Rewritten:
    """op(x, out) = expand(op(collapse(x), collapse(out))), if the last size of out is 1"""
    groups = list(map(_without_trailing_ones, op.operands))
    if len(op.outputs) != 1 or all(len(group) == 1 for group in groups[-1]):
        return None
    if any(isinstance(inner, linalg.IndexOp) for inner in walk(op)):
        return None
    return _on_collapsed(Builder(op), op, op.operands, op.maps, groups)
