"""The ops that go between tensors and memrefs. Each makes a copy."""

from vecdialect.dialects import bufferization as ops
from vecdialect.ir.types import shape_of
from vecdialect.semantics.core.buffers import MemRef, Shaped
from vecdialect.semantics.core.operands import Subscripts
from vecdialect.semantics.core.shaped import extents, require_same_sizes, require_sizes
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, fill_in, poison_of


@semantics
def alloc_tensor(op: ops.AllocTensorOp, dynamic_sizes: Subscripts, copy: Lanes | None) -> Lanes:
    return copy or poison_of(op.tensor.type, require_sizes(fill_in(shape_of(op.tensor.type), dynamic_sizes)))


@semantics
def dealloc_tensor(op: ops.DeallocTensorOp) -> None:
    """A tensor is a value, so there is nothing to free."""


@semantics
def to_tensor(op: ops.ToTensorOp, memref: MemRef) -> Lanes:
    return memref.read()


@semantics
def to_buffer(op: ops.ToBufferOp, tensor: Lanes) -> MemRef:
    return MemRef.holding(tensor, op.memref.type)


@semantics
def clone(op: ops.CloneOp, input: MemRef) -> MemRef:
    return MemRef.holding(input.read(), op.output.type)


@semantics
def materialize_in_destination(
    op: ops.MaterializeInDestinationOp, source: Lanes, dest: Shaped
) -> Lanes | None:
    require_same_sizes(extents(source, op.source.type), extents(dest, op.dest.type))
    return dest.write((...,), source) if isinstance(dest, MemRef) else source
