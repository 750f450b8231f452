"""LLVM's matrix and multiply-add intrinsics, and its load. The rest of the dialect is xDSL's."""

from vecdialect.dialects.llvm.intrinsics import CallIntrinsicOp, FMAOp, FMulAddOp
from vecdialect.dialects.llvm.load import LoadOp
from vecdialect.dialects.llvm.matrix import MatrixLoadOp, MatrixMultiplyOp, MatrixStoreOp, MatrixTransposeOp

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
