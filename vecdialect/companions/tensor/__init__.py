"""Tensors as values: making, slicing and reshaping them."""

from vecdialect.companions.tensor.creation import (
    ConcatOp,
    EmptyOp,
    FromElementsOp,
    GenerateOp,
    PadOp,
    SplatOp,
    YieldOp,
)
from vecdialect.companions.tensor.elements import ExtractOp, GatherOp, InsertOp, ScatterOp
from vecdialect.companions.tensor.shapes import (
    BitcastOp,
    CastOp,
    CollapseShapeOp,
    DimOp,
    ExpandShapeOp,
    RankOp,
    ReshapeOp,
)
from vecdialect.companions.tensor.slices import ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp

__all__ = [
    "BitcastOp",
    "CastOp",
    "CollapseShapeOp",
    "ConcatOp",
    "DimOp",
    "EmptyOp",
    "ExpandShapeOp",
    "ExtractOp",
    "ExtractSliceOp",
    "FromElementsOp",
    "GatherOp",
    "GenerateOp",
    "InsertOp",
    "InsertSliceOp",
    "PadOp",
    "ParallelInsertSliceOp",
    "RankOp",
    "ReshapeOp",
    "ScatterOp",
    "SplatOp",
    "YieldOp",
]
