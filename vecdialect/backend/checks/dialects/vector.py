from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.backend.checks.insertion import Site, checks
from vecdialect.backend.checks.ops import GatherCheck, LanesCheck, PackedCheck, TransferCheck
from vecdialect.dialects import arith
from vecdialect.ir.types import element_of, is_memref, is_vector, shape_of


def check_vector(site: Site, op: Operation, base: SSAValue, indices: Sequence[SSAValue]) -> None:
    """`op` loads a vector, or stores its first operand."""
    if is_vector(element_of(base.type)):
        site.element(base, indices, writes=not op.results)
    else:
        site.access(base, writes=not op.results)
        site.require(LanesCheck.of(base, *indices, shape=shape_of((*op.results, *op.operands)[0].type)))


def _lanes_on(site: Site, op: Operation, own: SSAValue | None) -> SSAValue | None:
    """The op's own mask, and that of a `vector.mask` around it."""
    if not isinstance(around := op.parent_op(), ops.MaskOp):
        return own
    return around.mask if own is None else site.add(arith.AndIOp(around.mask, own)).result


@checks
def plain(site: Site, op: ops.LoadOp | ops.StoreOp) -> None:
    check_vector(site, op, op.base, op.indices)


@checks
def masked(
    site: Site, op: ops.MaskedLoadOp | ops.MaskedStoreOp | ops.ExpandLoadOp | ops.CompressStoreOp
) -> None:
    kind = PackedCheck if isinstance(op, ops.ExpandLoadOp | ops.CompressStoreOp) else LanesCheck
    site.access(op.base, writes=not op.results)
    site.require(kind.of(op.base, *op.indices, op.mask, shape=shape_of(op.mask.type)))


@checks
def indexed(site: Site, op: ops.GatherOp | ops.ScatterOp) -> None:
    site.access(op.base, writes=not op.results)
    site.require(GatherCheck.of(op.base, *op.indices, _lanes_on(site, op, op.mask), op.index_vec))


@checks
def transfer(site: Site, op: ops.TransferReadOp | ops.TransferWriteOp) -> None:
    lanes, clipped = [0] * len(op.indices), [False] * len(op.indices)
    for axis, length, inside in zip(op.axes, shape_of(op.vector.type), op.inside):
        if axis is not None:
            lanes[axis], clipped[axis] = length, not inside
    mask = _lanes_on(site, op, op.mask)
    site.access(op.source, writes=not op.results, mask=mask)
    runs_on = [is_memref(op.source.type)]
    site.require(
        TransferCheck.of(op.source, *op.indices, mask, lanes=lanes, clipped=clipped, runs_on=runs_on)
    )
