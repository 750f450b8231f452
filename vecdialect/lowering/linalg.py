"""The structured ops that are not products of memrefs, as plain loop nests."""

from collections.abc import Sequence

from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.definition.shaped import is_ranked
from vecdialect.dialects import linalg, memref, tensor
from vecdialect.ir.internals import walk
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import is_memref, is_tensor
from vecdialect.lowering.loops import replace_by_loops
from vecdialect.lowering.maps import applied
from vecdialect.lowering.numbers import size_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Rewritten, rule


def maps_of(op: LinalgStructuredOperation) -> list[AffineMap]:
    """No maps for an op whose definition is not relied on, which is then not lowered."""
    return [] if structure_of(type(op)).opaque else [map.data for map in op.get_indexing_maps()]


def loops_along(map: AffineMap) -> list[tuple[int, int]]:
    """Each dimension that simply follows a loop, and that loop."""
    return [(dim, expr.position) for dim, expr in enumerate(map.results) if isinstance(expr, AffineDimExpr)]


def _element(operand: SSAValue, indices: Sequence[SSAValue]) -> Operation:
    return (memref.LoadOp if is_memref(operand.type) else tensor.ExtractOp)(operand, indices)


@rule
def structured_to_loops(op: LinalgStructuredOperation) -> Rewritten:
    """a structured op = a nest of scf.for that loads an element of each operand, runs the body and stores"""
    maps = maps_of(op)
    spans = {
        loop: (operand, dim) for operand, map in zip(op.operands, maps) for dim, loop in loops_along(map)
    }
    if (
        not maps
        or op.body.first_block is None
        or len(spans) != maps[0].num_dims
        or any(map.num_symbols for map in maps)
    ):
        return None

    def lower(rewriter: Rewriter) -> None:
        def body(
            before: Operation, indices: Sequence[SSAValue], carried: Sequence[SSAValue]
        ) -> list[ValueLike]:
            latest = iter(carried)
            outputs = [next(latest) if is_tensor(output.type) else output for output in op.outputs]
            places = [(operand, applied(map, indices)) for operand, map in zip((*op.inputs, *outputs), maps)]
            elements = [
                value_of(rewriter.insert(_element(operand, at), before))
                if is_ranked(operand.type)
                else operand
                for operand, at in places
            ]
            for query in [inner for inner in walk(op) if isinstance(inner, linalg.IndexOp)]:
                rewriter.replace(query, indices[query.dim.value.data])
            updated: list[ValueLike] = []
            for value, (output, at) in zip(
                rewriter.inline(op.body.block, before, elements), places[len(op.inputs) :]
            ):
                if is_tensor(output.type):
                    updated.append(tensor.InsertOp(value, output, at))
                else:
                    rewriter.insert(memref.StoreOp(value, output, at), before)
            return updated

        loops = [(0, size_of(*spans[loop]), 1) for loop in range(len(spans))]
        replace_by_loops(
            rewriter, op, loops, [output for output in op.outputs if is_tensor(output.type)], body
        )

    return lower
