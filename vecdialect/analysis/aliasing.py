"""Which memrefs are known, before the program runs, to share no memory."""

from xdsl.ir import Block, SSAValue

from vecdialect.definition.traits import View
from vecdialect.dialects import func, memref
from vecdialect.ir.internals import defining_op
from vecdialect.ir.structure import trait_of


def underlying(view: SSAValue) -> SSAValue:
    """The memref at the start of a chain of views."""
    seen: set[SSAValue] = set()
    while (op := defining_op(view)) is not None and trait_of(type(op), View) and view not in seen:
        seen.add(view)
        view = op.operands[0]
    return view


def _is_argument(value: SSAValue) -> bool:
    block = value.owner
    return (
        isinstance(block, Block) and block.prev_block is None and isinstance(block.parent_op(), func.FuncOp)
    )


def are_distinct(first: SSAValue, second: SSAValue) -> bool:
    """Whether two memrefs come from different allocations, whatever the function is called with."""
    sources = underlying(first), underlying(second)
    one, other = makers = defining_op(sources[0]), defining_op(sources[1])
    if sources[0] is sources[1]:
        return False
    if isinstance(one, memref.GetGlobalOp) and isinstance(other, memref.GetGlobalOp):
        return one.properties["name"] != other.properties["name"]
    if isinstance(one, memref.DistinctObjectsOp) and one is other:
        return True
    fresh = [isinstance(op, memref.AllocOp | memref.AllocaOp) for op in makers]
    older = [isinstance(op, memref.GetGlobalOp) or _is_argument(x) for op, x in zip(makers, sources)]
    return any(fresh) and all(new or old for new, old in zip(fresh, older))
