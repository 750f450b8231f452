"""LLVM's matrix and multiply-add intrinsics, and its load. The rest of the dialect is xDSL's."""

from vecdialect.companions.llvm.intrinsics import CallIntrinsicOp, FMAOp, FMulAddOp
from vecdialect.companions.llvm.load import LoadOp
from vecdialect.companions.llvm.matrix import MatrixLoadOp, MatrixMultiplyOp, MatrixStoreOp, MatrixTransposeOp

__all__ = [
    "CallIntrinsicOp",
    "FMAOp",
    "FMulAddOp",
    "LoadOp",
    "MatrixLoadOp",
    "MatrixMultiplyOp",
    "MatrixStoreOp",
    "MatrixTransposeOp",
]
