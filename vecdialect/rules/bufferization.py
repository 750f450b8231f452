"""What bufferization leaves at a function's tensor arguments."""

from vecdialect.dialects import memref, tensor
from vecdialect.dialects.bufferization import ToBufferOp
from vecdialect.rewriting import Rewritten, rule


@rule
def dim_of_to_buffer(op: memref.DimOp, source: ToBufferOp) -> Rewritten:
    """memref.dim(to_buffer(t), i) = tensor.dim(t, i)"""
    return tensor.DimOp(source.tensor, op.index)
