"""Constants to and from arrays, exact to the bit."""

import numpy as np
from xdsl.dialects.builtin import FloatAttr, IntegerAttr
from xdsl.ir import Attribute

from vecdialect.ir.constants import DenseConstant, bits_of, scalar_from_bits
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import element_of, per_attribute
from vecdialect.ir.verbatim import resolved
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import Array, from_bytes, to_bytes
from vecdialect.semantics.core.values import Lanes, lane_shape, poison_of


@per_attribute
def stored_lanes(constant: Attribute) -> Array:
    """What a constant stores: all its lanes in their shape, or the one lane of a scalar or splat."""
    dense = resolved(constant)
    if isinstance(dense, DenseConstant):
        values = from_bytes(dense.raw, element_of(dense.type))
        return values.reshape(() if dense.is_splat_value else lane_shape(dense.type))
    if not isinstance(constant, IntegerAttr | FloatAttr):
        raise Unsupported("only integer, float and dense constants have a value here")
    type: Attribute = constant.type  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
    value = from_bytes(bits_of(constant).to_bytes(storage_bytes(type), "little"), type).reshape(())  # pyright: ignore[reportUnknownArgumentType]
    return value if value.dtype.hasobject else value[()]


def lanes_of(constant: Attribute, type: Attribute) -> Lanes:
    """The value of a constant or of `#ub.poison`. A splat takes no more room than one lane."""
    if constant.name == "ub.poison":
        return poison_of(type)
    stored, shape = stored_lanes(constant), lane_shape(type)
    return Lanes(stored if stored.shape == shape else np.broadcast_to(stored, shape))


def attribute_of(data: Array, type: Attribute) -> Attribute:
    """The constant of `type` with these lanes. One lane stands for all."""
    element = element_of(type)
    if element is type:
        return scalar_from_bits(int.from_bytes(to_bytes(data, element), "little"), type)
    if data.size > 1 and not any(data.strides):
        data = data[(0,) * data.ndim + (...,)]
    return DenseConstant.from_raw(type, to_bytes(data, element))
