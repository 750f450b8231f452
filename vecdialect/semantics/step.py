import numpy as np

from vecdialect.ops.step import StepOp, VscaleOp
from vecdialect.semantics.table import meaning
from vecdialect.semantics.values import Lanes, current_vscale, index_value, lane_shape


@meaning
def step(op: StepOp) -> Lanes:
    return Lanes(np.arange(lane_shape(op.result.type)[0], dtype=np.int64))


@meaning
def vscale(op: VscaleOp) -> Lanes:
    return index_value(current_vscale.get())
