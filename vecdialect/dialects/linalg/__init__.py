"""Loop nests over tensors and memrefs. The named ops, such as `MatmulOp`, are the rows of `table`."""

from vecdialect.dialects.linalg.generic import GenericOp
from vecdialect.dialects.linalg.moves import BroadcastOp, TransposeOp
from vecdialect.dialects.linalg.named import Copy, Fill, Named
from vecdialect.dialects.linalg.packing import PackOp, Relayout, UnPackOp
from vecdialect.dialects.linalg.payloads import MapOp, ReduceOp
from vecdialect.dialects.linalg.products import Product
from vecdialect.dialects.linalg.softmax import SoftmaxOp
from vecdialect.dialects.linalg.structured import DestinationStyle, IndexOp, Structured, YieldOp
from vecdialect.dialects.linalg.table import NAMED_OPS

__all__ = [
    "BroadcastOp",
    "Copy",
    "DestinationStyle",
    "Fill",
    "GenericOp",
    "IndexOp",
    "MapOp",
    "Named",
    "PackOp",
    "Product",
    "ReduceOp",
    "Relayout",
    "SoftmaxOp",
    "Structured",
    "TransposeOp",
    "UnPackOp",
    "YieldOp",
]


def __getattr__(name: str) -> type[Named]:
    if name not in NAMED_OPS:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return NAMED_OPS[name]
