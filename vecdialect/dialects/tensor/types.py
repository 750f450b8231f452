"""The tensor types that ops take and give."""

from collections.abc import Sequence

from xdsl.dialects.builtin import NoneAttr, TensorType
from xdsl.ir import Attribute

from vecdialect.definition.constraints import TypeConstraint
from vecdialect.definition.shaped import is_any_tensor
from vecdialect.ir.types import element_of, is_tensor

ANY_TENSOR = TypeConstraint[Attribute]("tensor of any type values", is_any_tensor)


def tensor_like(model: Attribute, shape: Sequence[int]) -> TensorType:
    """A tensor with the element type and encoding of `model`."""
    return TensorType(element_of(model), shape, model.encoding if is_tensor(model) else NoneAttr())
