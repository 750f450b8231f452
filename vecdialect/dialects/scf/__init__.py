"""Structured control flow."""

from vecdialect.dialects.scf.branches import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from vecdialect.dialects.scf.loops import ConditionOp, ForOp, WhileOp
from vecdialect.dialects.scf.parallel import (
    ForallOp,
    InParallelOp,
    ParallelOp,
    ReduceOp,
    ReduceReturnOp,
    TasksOp,
)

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
    "TasksOp",
    "WhileOp",
    "YieldOp",
]
