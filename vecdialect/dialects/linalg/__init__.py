"""Structured ops: the products that are lowered to vector code, and the ops that stand beside them."""

from vecdialect.dialects.linalg.generic import GenericOp, IndexOp
from vecdialect.dialects.linalg.moves import BroadcastOp, TransposeOp
from vecdialect.dialects.linalg.named import CopyOp, FillOp
from vecdialect.dialects.linalg.products import (
    BatchMatmulOp,
    BatchMatvecOp,
    BatchReduceMatmulOp,
    BatchVecmatOp,
    ContractOp,
    DotOp,
    MatmulOp,
    MatvecOp,
    Mmt4DOp,
    Product,
    VecmatOp,
)
from vecdialect.dialects.linalg.structured import Structured, YieldOp

__all__ = [
    "BatchMatmulOp",
    "BatchMatvecOp",
    "BatchReduceMatmulOp",
    "BatchVecmatOp",
    "BroadcastOp",
    "ContractOp",
    "CopyOp",
    "DotOp",
    "FillOp",
    "GenericOp",
    "IndexOp",
    "MatmulOp",
    "MatvecOp",
    "Mmt4DOp",
    "Product",
    "Structured",
    "TransposeOp",
    "VecmatOp",
    "YieldOp",
]
