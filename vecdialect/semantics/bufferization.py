"""The ops that go between tensors and memrefs. Each makes a copy."""

from xdsl.dialects import bufferization as ops

from vecdialect.ir.types import shape_of
from vecdialect.semantics.buffers import MemRef, Shaped
from vecdialect.semantics.operands import Indices
from vecdialect.semantics.shaped import extents, require_same_sizes, require_sizes
from vecdialect.semantics.table import meaning
from vecdialect.semantics.values import Lanes, fill_in, poison_of


@meaning
def alloc_tensor(op: ops.AllocTensorOp, dynamic_sizes: Indices, copy: Lanes | None) -> Lanes:
    return copy or poison_of(op.tensor.type, require_sizes(fill_in(shape_of(op.tensor.type), dynamic_sizes)))


@meaning
def to_tensor(op: ops.ToTensorOp, memref: MemRef) -> Lanes:
    return memref.read()


@meaning
def to_buffer(op: ops.ToBufferOp, tensor: Lanes) -> MemRef:
    return MemRef.holding(tensor, op.memref.type)


@meaning
def clone(op: ops.CloneOp, input: MemRef) -> MemRef:
    return MemRef.holding(input.read(), op.output.type)


@meaning
def materialize_in_destination(
    op: ops.MaterializeInDestinationOp, source: Lanes, dest: Shaped
) -> Lanes | None:
    require_same_sizes(extents(source, op.source.type), extents(dest, op.dest.type))
    return dest.write((...,), source) if isinstance(dest, MemRef) else source
