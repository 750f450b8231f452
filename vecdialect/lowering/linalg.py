"""The structured ops that are not products of memrefs, as plain loop nests."""

from collections.abc import Sequence

from xdsl.ir.affine import AffineDimExpr, AffineMap

from vecdialect.definition.shaped import is_ranked
from vecdialect.dialects import linalg
from vecdialect.ir.internals import children_of
from vecdialect.ir.types import is_tensor
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.rule import Rewritten, rule


def loops_along(map: AffineMap) -> list[tuple[int, int]]:
    """Each dimension that simply follows a loop, and that loop."""
    return [(dim, expr.position) for dim, expr in enumerate(map.results) if isinstance(expr, AffineDimExpr)]


@rule
def structured_to_loops(op: linalg.Structured) -> Rewritten:
    """a structured op = a nest of scf.for that loads an element of each operand, runs the body and stores"""
    maps = op.maps
    spans = {
        loop: (operand, dim) for operand, map in zip(op.operands, maps) for dim, loop in loops_along(map)
    }
    b = Builder(op)

    def body(indices: Sequence[Index], tensors: Values) -> Values:
        latest = iter(tensors)
        outputs = [next(latest) if is_tensor(output.type) else output for output in op.outputs]
        places = [(operand, b.apply(map, indices)) for operand, map in zip((*op.inputs, *outputs), maps)]
        elements = [
            b.load_scalar(operand, at) if is_ranked(operand.type) else operand for operand, at in places
        ]
        asking = [child for child in children_of(op) if isinstance(child, linalg.IndexOp)]
        queries = {query.results[0]: indices[query.dim.value.data] for query in asking}
        results = zip(b.inline(op.body.block, elements, queries), places[len(op.inputs) :])
        return [updated for value, place in results for updated in b.store_scalar(value, *place)]

    loops = [(0, b.index(b.size(*spans[loop])), 1) for loop in range(len(spans))]
    return b.replacement(
        *b.fold_nest(loops, [output for output in op.outputs if is_tensor(output.type)], body)
    )
