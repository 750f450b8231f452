"""Loops, conditions and memory accesses whose indices are affine maps of values."""

from vecdialect.companions.affine.accesses import (
    LoadOp,
    PrefetchOp,
    StoreOp,
    VectorLoadOp,
    VectorStoreOp,
)
from vecdialect.companions.affine.dma import DmaStartOp, DmaWaitOp
from vecdialect.companions.affine.indices import ApplyOp, DelinearizeIndexOp, LinearizeIndexOp, MaxOp, MinOp
from vecdialect.companions.affine.loops import ForOp, IfOp, YieldOp
from vecdialect.companions.affine.parallel import ParallelOp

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
