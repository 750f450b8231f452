"""Ops that work lane by lane, and the shapes that most of them share."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Self

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import IndexType, UnrankedTensorType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition import fields
from vecdialect.definition.constraints import TypeConstraint, is_bool
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import FASTMATH, NO_FASTMATH
from vecdialect.definition.traits import Arithmetic
from vecdialect.ir.types import (
    dims_of,
    element_of,
    is_float,
    is_signless,
    is_tensor,
    is_vector,
    with_element,
)


class Elementwise(Op):
    """Each lane of each result depends only on the same lane of the operands.

    The condition of `arith.select` may be one `i1` for all lanes. That op, `arith.bitcast` and the index
    casts also take memrefs, so look at the type before treating one as arithmetic.
    """

    traits = traits_def(Pure())
    folds: ClassVar[bool] = True
    """Whether canonicalization computes it on constants."""

    def applied_to(self, operands: Sequence[ValueLike]) -> Self:
        """A new op with the same flags and attributes on `operands`, whose shape its results take."""
        values = [value_of(operand) for operand in operands]
        types = [with_element(values[-1].type, element_of(result.type)) for result in self.results]
        return self.from_parts(values, types, self.properties.copy(), self.attributes.copy())

    def check_same_shape(self) -> None:
        """For an op whose operands and results differ in their element types."""
        types = (*self.operand_types, *self.result_types)
        kinds = {"tensor" if _is_any_tensor(type) else type.name for type in types if _has_lanes(type)}
        if kinds and not all(map(_has_lanes, types)):
            raise self.error("requires the same shape for all operands and results")
        if len(kinds) > 1:
            raise self.error("all non-scalar operands/results must have the same shape and base type")
        if len({dims_of(type) for type in types if not isinstance(type, UnrankedTensorType)}) > 1:
            raise self.error("requires the same shape for all operands and results")


def _is_any_tensor(type: Attribute) -> bool:
    return is_tensor(type) or isinstance(type, UnrankedTensorType)


def _has_lanes(type: Attribute) -> bool:
    return element_of(type) is not type


def lanes_of(summary: str, element: Callable[[Attribute], bool]) -> TypeConstraint[Attribute]:
    """A scalar for which `element` holds, or a vector or tensor of them."""
    return TypeConstraint(
        summary, lambda type: element(element_of(type) if is_vector(type) or _is_any_tensor(type) else type)
    )


INTEGER_LIKE = lanes_of("signless-integer-like", lambda t: is_signless(t) or isinstance(t, IndexType))
FLOAT_LIKE = lanes_of("floating-point-like", is_float)
BOOL_LIKE = lanes_of("bool-like", is_bool)

SAME_TYPE = "requires the same type for all operands and results"
SAME_SHAPE_MASK = "failed to verify that result type has i1 element type and same shape as operands"
FASTMATH_SYNTAX = "(? fastmath$fastmath?)"

LIKE_RESULT = fields.Like("result", message=SAME_TYPE)


class IntegerBinary(Elementwise):
    format = "$lhs, $rhs attr-dict : type($result)"

    lhs = fields.operand(INTEGER_LIKE, like=LIKE_RESULT)
    rhs = fields.operand(INTEGER_LIKE, like=LIKE_RESULT)
    result = fields.result(INTEGER_LIKE)

    def __init__(self, lhs: ValueLike, rhs: ValueLike) -> None:
        super().__init__(lhs=lhs, rhs=rhs, result=value_of(lhs).type)


class FloatArithmetic(Elementwise):
    traits = traits_def(Pure(), Arithmetic())

    fastmath = fields.prop(FASTMATH, default=NO_FASTMATH)


class FloatUnary(FloatArithmetic):
    format = f"$operand{FASTMATH_SYNTAX} attr-dict : type($result)"

    operand = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    result = fields.result(FLOAT_LIKE)

    def __init__(self, operand: ValueLike, fastmath: FastMathFlagsAttr | None = None) -> None:
        super().__init__(operand=operand, fastmath=fastmath, result=value_of(operand).type)


class FloatBinary(FloatArithmetic):
    format = f"$lhs, $rhs{FASTMATH_SYNTAX} attr-dict : type($result)"

    lhs = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    rhs = fields.operand(FLOAT_LIKE, like=LIKE_RESULT)
    result = fields.result(FLOAT_LIKE)

    def __init__(self, lhs: ValueLike, rhs: ValueLike, fastmath: FastMathFlagsAttr | None = None) -> None:
        super().__init__(lhs=lhs, rhs=rhs, fastmath=fastmath, result=value_of(lhs).type)
