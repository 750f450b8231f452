import numpy as np

from vecdialect.ops.elements import FromElementsOp, ToElementsOp
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.table import movement
from vecdialect.semantics.core.values import lane_shape


@movement
def from_elements(op: FromElementsOp, *elements: Array) -> Array:
    return np.array([element[()] for element in elements], elements[0].dtype).reshape(
        lane_shape(op.result.type)
    )


@movement
def to_elements(op: ToElementsOp, source: Array) -> list[Array] | Array:
    flat = source.ravel()
    return [flat[lane, ...] for lane in range(len(op.results))] if flat.size > 1 else flat[0, ...]
