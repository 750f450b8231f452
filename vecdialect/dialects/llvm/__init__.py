"""The llvm dialect, as far as MLIR lowers vector code to it. The rest is xDSL's.

The ops that are rows of a table have no name here: ask for the base class that they share.
"""

from vecdialect.dialects.llvm.arithmetic import BitcastOp, IntToPtrOp, PtrToIntOp, SelectOp
from vecdialect.dialects.llvm.control import CallOp, FuncOp, ReturnOp
from vecdialect.dialects.llvm.derived import Derived
from vecdialect.dialects.llvm.intrinsics import CallIntrinsicOp, FMAOp, FMulAddOp
from vecdialect.dialects.llvm.lanes import (
    DeinterleaveOp,
    ExtractElementOp,
    InsertElementOp,
    InterleaveOp,
    ShuffleVectorOp,
    StepVectorOp,
    VectorExtractOp,
    VectorInsertOp,
    VscaleOp,
)
from vecdialect.dialects.llvm.masked import (
    CompressStoreOp,
    ExpandLoadOp,
    GatherOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
)
from vecdialect.dialects.llvm.matrix import MatrixLoadOp, MatrixMultiplyOp, MatrixStoreOp, MatrixTransposeOp
from vecdialect.dialects.llvm.memory import AllocaOp, GEPOp, LoadOp, StoreOp
from vecdialect.dialects.llvm.symbols import AddressOfOp, GlobalOp
from vecdialect.dialects.llvm.values import (
    ConstantOp,
    ExtractValueOp,
    InsertValueOp,
    PoisonOp,
    UndefOp,
    ZeroOp,
)

__all__ = [
    "AddressOfOp",
    "AllocaOp",
    "BitcastOp",
    "CallIntrinsicOp",
    "CallOp",
    "CompressStoreOp",
    "ConstantOp",
    "DeinterleaveOp",
    "Derived",
    "ExpandLoadOp",
    "ExtractElementOp",
    "ExtractValueOp",
    "FMAOp",
    "FMulAddOp",
    "FuncOp",
    "GEPOp",
    "GatherOp",
    "GlobalOp",
    "InsertElementOp",
    "InsertValueOp",
    "IntToPtrOp",
    "InterleaveOp",
    "LoadOp",
    "MaskedLoadOp",
    "MaskedStoreOp",
    "MatrixLoadOp",
    "MatrixMultiplyOp",
    "MatrixStoreOp",
    "MatrixTransposeOp",
    "PoisonOp",
    "PtrToIntOp",
    "ReturnOp",
    "ScatterOp",
    "SelectOp",
    "ShuffleVectorOp",
    "StepVectorOp",
    "StoreOp",
    "UndefOp",
    "VectorExtractOp",
    "VectorInsertOp",
    "VscaleOp",
    "ZeroOp",
]
