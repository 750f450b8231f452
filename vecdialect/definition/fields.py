"""The fields of an op: operands, results, properties, regions and successors.

As in xDSL, each function's return type is what the field gives on an op, not what it returns here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast

from xdsl.ir import Attribute, Block, OpResult, Region, SSAValue, SSAValues

from vecdialect.definition.constraints import ANY, TypeConstraint
from vecdialect.definition.properties import PropertyKind

A = TypeVar("A", bound=Attribute)

Role = Literal["operand", "result", "property", "region", "successor"]
Count = Literal["one", "optional", "many"]


@dataclass(eq=False, repr=False)
class Like:
    """A type that follows from another field's. The reader infers it and the verifier holds it."""

    field: str
    transform: Callable[[Any], Attribute] | None = None
    message: str | None = None
    """The whole error, in place of MLIR's usual one for types that must be equal."""


@dataclass(eq=False, repr=False, slots=True)
class Field:
    role: Role
    count: Count = "one"
    constraint: TypeConstraint[Attribute] = ANY
    like: Like | None = None
    kind: PropertyKind[Attribute] | None = None
    default: Attribute | None = None
    key: str = ""
    """A property's name in the text."""
    single_block: bool = False
    name: str = ""


def _values(role: Role, count: Count, constraint: TypeConstraint[Attribute], like: Like | str | None) -> Any:
    return Field(role, count, constraint, Like(like) if isinstance(like, str) else like)


def operand(constraint: TypeConstraint[A] = ANY, *, like: Like | str | None = None) -> SSAValue[A]:
    return _values("operand", "one", constraint, like)


def optional_operand(
    constraint: TypeConstraint[A] = ANY, *, like: Like | str | None = None
) -> SSAValue[A] | None:
    return _values("operand", "optional", constraint, like)


def variadic_operand(
    constraint: TypeConstraint[A] = ANY, *, like: Like | str | None = None
) -> SSAValues[SSAValue[A]]:
    return _values("operand", "many", constraint, like)


def result(constraint: TypeConstraint[A] = ANY, *, like: Like | str | None = None) -> OpResult[A]:
    return _values("result", "one", constraint, like)


def optional_result(constraint: TypeConstraint[A] = ANY) -> OpResult[A] | None:
    return _values("result", "optional", constraint, None)


def variadic_result(constraint: TypeConstraint[A] = ANY) -> SSAValues[OpResult[A]]:
    """Several of these on one op share its results equally."""
    return _values("result", "many", constraint, None)


def prop(kind: PropertyKind[A], *, default: A | None = None, key: str = "") -> A:
    """A property that is always there. The custom form leaves out its `default`."""
    return cast(A, Field("property", kind=kind, default=default, key=key))


def optional_prop(kind: PropertyKind[A], *, key: str = "") -> A | None:
    return cast(A, Field("property", "optional", kind=kind, key=key))


def region(*, single_block: bool = False) -> Region:
    return cast(Region, Field("region", single_block=single_block))


def variadic_region(*, single_block: bool = False) -> tuple[Region, ...]:
    return cast(tuple[Region, ...], Field("region", "many", single_block=single_block))


def successor() -> Block:
    return cast(Block, Field("successor"))


def variadic_successor() -> tuple[Block, ...]:
    return cast(tuple[Block, ...], Field("successor", "many"))
