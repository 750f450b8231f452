"""The ops that other dialects define, and aggregates."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.dialects import llvm as ops
from vecdialect.dialects.llvm.types import (
    LANES,
    is_aggregate,
    is_pointer,
    member_count,
    member_type,
)
from vecdialect.ir.constants import ints
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.buffers import Aggregate, Buffer, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.table import defined_as, semantics
from vecdialect.semantics.core.values import Lanes, checked_shape, lane_shape, poison_of

NOWHERE = Buffer(np.zeros(0, np.uint8))
"""What the null pointer points into."""


@defined_as
def derived(op: ops.Derived, operands: Sequence[SSAValue]) -> Operation:
    if (equivalent := op.equivalent(operands)) is None:
        raise Unsupported("it has no semantics for these types or attributes")
    return equivalent


def _unset(type: Attribute) -> RuntimeValue:
    if is_pointer(element_of(type)):
        return Pointer(NOWHERE)  # no access through it is defined
    return Aggregate({}) if is_aggregate(type) else poison_of(type)


@semantics
def poison(op: ops.PoisonOp | ops.UndefOp) -> RuntimeValue:
    return _unset(op.res.type)


def _zero(type: Attribute | None) -> RuntimeValue:
    if type is not None and is_aggregate(type):
        (count,) = checked_shape([member_count(type)])
        return Aggregate({i: _zero(member_type(type, [i])) for i in range(count)})
    if type is None or not LANES.holds(type):
        raise Unsupported("the type has no zero")
    if is_pointer(element_of(type)):
        return Pointer(NOWHERE)
    return Lanes(np.zeros(lane_shape(type), dtype_of(element_of(type))))


@semantics
def zero(op: ops.ZeroOp) -> RuntimeValue:
    return _zero(op.res.type)


def with_member(whole: RuntimeValue | None, position: Sequence[int], member: RuntimeValue) -> RuntimeValue:
    if not position:
        return member
    fields = whole.fields if isinstance(whole, Aggregate) else {}
    return Aggregate(fields | {position[0]: with_member(fields.get(position[0]), position[1:], member)})


def member_of(whole: RuntimeValue, position: Sequence[int], type: Attribute) -> RuntimeValue:
    return (whole.at(position) or _unset(type)) if position and isinstance(whole, Aggregate) else whole


@semantics
def insertvalue(op: ops.InsertValueOp, container: Aggregate, value: RuntimeValue) -> RuntimeValue:
    return with_member(container, ints(op.position), value)


@semantics
def extractvalue(op: ops.ExtractValueOp, container: Aggregate) -> RuntimeValue:
    return member_of(container, ints(op.position), op.res.type)
