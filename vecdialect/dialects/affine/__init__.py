"""Loops, conditions and memory accesses whose indices are affine maps of values."""

from vecdialect.dialects.affine.accesses import (
    LoadOp,
    PrefetchOp,
    StoreOp,
    VectorLoadOp,
    VectorStoreOp,
)
from vecdialect.dialects.affine.dma import DmaStartOp, DmaWaitOp
from vecdialect.dialects.affine.indices import ApplyOp, DelinearizeIndexOp, LinearizeIndexOp, MaxOp, MinOp
from vecdialect.dialects.affine.loops import ForOp, IfOp, YieldOp
from vecdialect.dialects.affine.parallel import ParallelOp

__all__ = [
    "ApplyOp",
    "DelinearizeIndexOp",
    "DmaStartOp",
    "DmaWaitOp",
    "ForOp",
    "IfOp",
    "LinearizeIndexOp",
    "LoadOp",
    "MaxOp",
    "MinOp",
    "ParallelOp",
    "PrefetchOp",
    "StoreOp",
    "VectorLoadOp",
    "VectorStoreOp",
    "YieldOp",
]
