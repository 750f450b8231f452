"""The interface for unrolling: an op that has an iteration space can be cut along it.

@iteration_space
def of_my_op(op: MyOp) -> Space: ...
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from xdsl.ir import Operation

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.op_table import OpTable
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import Dim, dims_of, element_of, is_tensor, is_vector, rank_of, shape_of
from vecdialect.lowering.vector.options import vector_types
from vecdialect.ops.memory import has_adjacent_elements
from vecdialect.rewriting.vectors import inverse

Loops = Sequence[int | None]
"""For each dimension of a vector, the loop that runs along it, or None if every tile takes all of it."""


class Space(NamedTuple):
    """An op as a nest of loops. Operands go by their number; those not named are the same for every tile."""

    dims: Sequence[Dim]
    operands: Mapping[int, Loops]
    results: Loops = ()
    mask: Loops | None = None
    """Of a `vector.mask` around the op, unless that runs along all loops."""
    indices: Sequence[tuple[int, int]] = ()
    """Each operand to which the start of a tile is added, and in which loop."""
    bounds: Sequence[tuple[int, int]] = ()
    """Likewise those from which it is taken."""
    carried: int | None = None
    """The operand that takes the result so far: an accumulator, or a tensor that is written."""
    uncut: Sequence[int] = ()
    is_ordered: bool = False
    """Whether lanes must be visited in row-major order, as when two may write to one place."""


Access = (
    ops.LoadOp | ops.StoreOp | ops.MaskedLoadOp | ops.MaskedStoreOp | ops.ExpandLoadOp | ops.CompressStoreOp
)
Describe = TypeVar("Describe", bound=Callable[[Any], Space | None])

_SPACES = OpTable[Callable[[Any], Space | None]](__package__ or "")


def iteration_space(describe: Describe) -> Describe:
    _SPACES.add_for(describe, describe)
    return describe


def space_of(op: Operation) -> Space | None:
    describe = _SPACES.find(type(op))
    return describe and describe(op)


def _lane_by_lane(op: Operation, **more: Any) -> Space:
    dims = dims_of(vector_types(op)[0])
    loops = range(len(dims))
    return Space(
        dims, {i: loops for i, type in enumerate(op.operand_types) if is_vector(type)}, loops, **more
    )


def _base_number(op: Operation) -> int:
    """Of the memref or tensor, which its indices follow."""
    return next(i for i, type in enumerate(op.operand_types) if not is_vector(type))


@iteration_space
def of_elementwise(op: Elementwise) -> Space | None:
    return _lane_by_lane(op) if is_vector(op.results[0].type) else None


@iteration_space
def of_access(op: Access) -> Space | None:
    rank, end = rank_of(vector_types(op)[0]), _base_number(op) + 1 + len(op.indices)
    extra = shape_of(vector_types(op)[0])[: max(rank - len(op.indices), 0)]
    steps_by_one = bool(op.indices) and has_adjacent_elements(op.base.type)
    if is_vector(element_of(op.base.type)) or (math.prod(extra) > 1 and not steps_by_one):
        return None
    # Where a packed lane lies depends on the mask of those before it.
    uncut = [rank - 1] if isinstance(op, ops.ExpandLoadOp | ops.CompressStoreOp) else []
    # A dimension that the memref lacks steps by one element.
    indices = [(end - 1 if loop < len(extra) else end - rank + loop, loop) for loop in range(rank)]
    return _lane_by_lane(op, indices=indices, uncut=uncut, is_ordered=not op.results)


@iteration_space
def of_indexed_access(op: ops.GatherOp | ops.ScatterOp) -> Space:
    writes = isinstance(op, ops.ScatterOp)
    return _lane_by_lane(op, carried=0 if writes and op.results else None, is_ordered=writes)


@iteration_space
def of_transfer(op: ops.TransferOp) -> Space | None:
    if is_vector(element_of(op.source.type)) or element_of(op.source.type) != element_of(op.vector.type):
        return None
    base, loops = int(isinstance(op, ops.TransferWriteOp)), range(len(op.axes))
    along = sorted((axis, loop) for loop, axis in enumerate(op.axes) if axis is not None)
    mask = [loop for _, loop in along] or [None]
    operands: dict[int, Loops] = {0: loops} if base else {}
    if op.mask is not None:
        operands[len(operands_of(op)) - 1] = mask
    indices = [(base + 1 + axis, loop) for axis, loop in along]
    carried = base if base and is_tensor(op.source.type) else None
    return Space(dims_of(op.vector.type), operands, loops, mask, indices, carried=carried)


@iteration_space
def of_contract(op: ops.ContractOp) -> Space:
    return Space(op.iteration_dims, dict(enumerate(op.axes)), op.axes[2], carried=2)


@iteration_space
def of_outerproduct(op: ops.OuterProductOp) -> Space:
    loops = range(rank_of(op.result.type))
    return Space(dims_of(op.result.type), dict(enumerate([loops[:1], loops[1:], loops])), loops)


@iteration_space
def of_reduction(op: ops.ReductionOp) -> Space:
    dims = dims_of(op.vector.type)
    return Space(dims, {0: range(len(dims))}, carried=1)


@iteration_space
def of_multi_reduction(op: ops.MultiReductionOp) -> Space:
    loops = range(rank_of(op.source.type))
    kept = [loop for loop in loops if loop not in op.axes]
    return Space(dims_of(op.source.type), {0: loops, 1: kept}, kept, carried=1)


@iteration_space
def of_transpose(op: ops.TransposeOp) -> Space:
    return Space(dims_of(op.result.type), {0: inverse(op.perm)}, range(len(op.perm)))


@iteration_space
def of_broadcast(op: ops.BroadcastOp) -> Space:
    dims, given = dims_of(op.result.type), dims_of(op.source.type)
    loops = [loop if dim == dims[loop] else None for loop, dim in enumerate(given, len(dims) - len(given))]
    return Space(dims, {0: loops}, range(len(dims)))


@iteration_space
def of_create_mask(op: ops.CreateMaskOp) -> Space:
    return _lane_by_lane(op, bounds=[(loop, loop) for loop in range(rank_of(op.result.type))])
