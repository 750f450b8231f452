"""The 39 ops of MLIR 22's vector dialect."""

from vecdialect.ops.attributes import Kind, Punctuation
from vecdialect.ops.bitcast import BitcastOp, TypeCastOp
from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.ops.contract import ContractOp, FMAOp, OuterProductOp
from vecdialect.ops.elements import FromElementsOp, ToElementsOp
from vecdialect.ops.extract import ExtractOp
from vecdialect.ops.insert import InsertOp
from vecdialect.ops.masks import ConstantMaskOp, CreateMaskOp, MaskableOp, MaskOp, YieldOp
from vecdialect.ops.memory import (
    CompressStoreOp,
    ExpandLoadOp,
    GatherOp,
    LoadOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
    StoreOp,
)
from vecdialect.ops.print import PrintOp
from vecdialect.ops.reduction import MultiReductionOp, ReductionOp, ScanOp
from vecdialect.ops.shape_cast import ShapeCastOp
from vecdialect.ops.shuffle import DeinterleaveOp, InterleaveOp, ShuffleOp
from vecdialect.ops.slices import (
    ExtractStridedSliceOp,
    InsertStridedSliceOp,
    ScalableExtractOp,
    ScalableInsertOp,
)
from vecdialect.ops.step import StepOp, VscaleOp
from vecdialect.ops.transfer import TransferOp, TransferReadOp, TransferWriteOp
from vecdialect.ops.transpose import TransposeOp

__all__ = [
    "BitcastOp",
    "BroadcastOp",
    "CompressStoreOp",
    "ConstantMaskOp",
    "ContractOp",
    "CreateMaskOp",
    "DeinterleaveOp",
    "ExpandLoadOp",
    "ExtractOp",
    "ExtractStridedSliceOp",
    "FMAOp",
    "FromElementsOp",
    "GatherOp",
    "InsertOp",
    "InsertStridedSliceOp",
    "InterleaveOp",
    "Kind",
    "LoadOp",
    "MaskOp",
    "MaskableOp",
    "MaskedLoadOp",
    "MaskedStoreOp",
    "MultiReductionOp",
    "OuterProductOp",
    "PrintOp",
    "Punctuation",
    "ReductionOp",
    "ScalableExtractOp",
    "ScalableInsertOp",
    "ScanOp",
    "ScatterOp",
    "ShapeCastOp",
    "ShuffleOp",
    "StepOp",
    "StoreOp",
    "ToElementsOp",
    "TransferOp",
    "TransferReadOp",
    "TransferWriteOp",
    "TransposeOp",
    "TypeCastOp",
    "VscaleOp",
    "YieldOp",
]
