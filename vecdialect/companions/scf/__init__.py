"""Structured control flow."""

from vecdialect.companions.scf.branches import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from vecdialect.companions.scf.loops import ConditionOp, ForOp, WhileOp
from vecdialect.companions.scf.parallel import ForallOp, InParallelOp, ParallelOp, ReduceOp, ReduceReturnOp

__all__ = [
    "ConditionOp",
    "ExecuteRegionOp",
    "ForOp",
    "ForallOp",
    "IfOp",
    "InParallelOp",
    "IndexSwitchOp",
    "ParallelOp",
    "ReduceOp",
    "ReduceReturnOp",
    "WhileOp",
    "YieldOp",
]
