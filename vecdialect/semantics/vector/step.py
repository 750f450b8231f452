import numpy as np

from vecdialect.ops.step import StepOp, VscaleOp
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, current_vscale, index_value, lane_shape


@semantics
def step(op: StepOp) -> Lanes:
    return Lanes(np.arange(lane_shape(op.result.type)[0], dtype=np.int64))


@semantics
def vscale(op: VscaleOp) -> Lanes:
    return index_value(current_vscale.get())
