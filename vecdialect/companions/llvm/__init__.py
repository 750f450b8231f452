"""LLVM's matrix and multiply-add intrinsics. The rest of the dialect is xDSL's."""

from vecdialect.companions.llvm.intrinsics import CallIntrinsicOp, FMAOp, FMulAddOp
from vecdialect.companions.llvm.matrix import MatrixLoadOp, MatrixMultiplyOp, MatrixStoreOp, MatrixTransposeOp

__all__ = [
    "CallIntrinsicOp",
    "FMAOp",
    "FMulAddOp",
    "MatrixLoadOp",
    "MatrixMultiplyOp",
    "MatrixStoreOp",
    "MatrixTransposeOp",
]
