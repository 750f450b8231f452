"""Finds contractions of narrow integers that are written as an extension, a product and a reduction."""

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from vecdialect import ops
from vecdialect.dialects import arith
from vecdialect.ir.types import bit_width, dims_of, element_of, rank_of, with_element
from vecdialect.ops.attributes import Kind
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import inverse

_Extension = arith.ExtSIOp | arith.ExtUIOp


def _unmoved(vector: SSAValue, axes: list[int]) -> tuple[SSAValue, list[int]]:
    """What `vector` is a transpose or a repetition of, and the iterator of each dimension of that."""
    while (op := producer(vector, (ops.TransposeOp, ops.BroadcastOp))) is not None:
        source = op.operands[0]
        if isinstance(op, ops.TransposeOp):
            axes = [axes[dim] for dim in inverse(op.perm)]
        elif (rank := rank_of(source.type)) and dims_of(source.type) == dims_of(vector.type)[-rank:]:
            axes = axes[-rank:]
        else:
            break
        vector = source
    return vector, axes


def _factor(vector: SSAValue) -> tuple[_Extension, SSAValue, list[int]] | None:
    vector, axes = _unmoved(vector, list(range(rank_of(vector.type))))
    extension = producer(vector, (arith.ExtSIOp, arith.ExtUIOp))
    if extension is None or bit_width(element_of(extension.input.type)) not in (8, 16):
        return None
    return extension, *_unmoved(extension.input, axes)


@rule
def sum_of_products_to_contract(op: ops.MultiReductionOp, source: arith.MuliOp) -> Rewritten:
    """multi_reduction<add>(ext(x) * ext(y), acc) = contract(ext(x), ext(y), acc), without broadcasts"""
    if op.kind.data is not Kind.ADD or element_of(op.result.type) != i32 or not op.axes:
        return None
    if (lhs := _factor(source.lhs)) is None or (rhs := _factor(source.rhs)) is None:
        return None
    loops, lhs_axes, rhs_axes = range(rank_of(op.source.type)), set(lhs[2]), set(rhs[2])
    if not (lhs_axes & rhs_axes).issuperset(op.axes) or len(lhs_axes | rhs_axes) < len(loops):
        return None
    x, y = (type(extension)(narrow, with_element(narrow.type, i32)) for extension, narrow, _ in (lhs, rhs))
    return ops.ContractOp(x, y, op.acc, [lhs[2], rhs[2], [axis for axis in loops if axis not in op.axes]])
