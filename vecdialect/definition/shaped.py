"""What the ops on memrefs and on tensors share: unranked types, dynamic sizes, casts and access hints."""

from collections.abc import Callable, Sequence, Sized

from xdsl.dialects.builtin import MemRefType, TensorType, UnrankedMemRefType, UnrankedTensorType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import NoMemoryEffect, Pure

from vecdialect.definition.constraints import AN_INDEX, TypeConstraint
from vecdialect.definition.fields import operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.traits import moves
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.types import (
    DYNAMIC,
    element_of,
    is_index,
    is_memref,
    is_signless,
    is_tensor,
    per_attribute,
    shape_of,
)
from vecdialect.text.attribute_printer import printed


def is_any_memref(type: Attribute) -> bool:
    return isinstance(type, MemRefType | UnrankedMemRefType)


@per_attribute
def is_any_tensor(type: Attribute) -> bool:
    return isinstance(type, TensorType | UnrankedTensorType)


def is_ranked(type: Attribute) -> bool:
    return is_memref(type) or is_tensor(type)


def is_static(type: Attribute) -> bool:
    """Whether `type` is a memref or tensor whose every size is known."""
    return is_ranked(type) and DYNAMIC not in shape_of(type)


def holds_integers(type: Attribute) -> bool:
    return is_signless(element_of(type)) or is_index(element_of(type))


def may_be_equal(lhs: Sequence[int], rhs: Sequence[int]) -> bool:
    """Whether two lists of sizes or strides agree wherever both are known."""
    return len(lhs) == len(rhs) and all(a == b or DYNAMIC in (a, b) for a, b in zip(lhs, rhs))


def shapes_may_be_equal(lhs: Attribute, rhs: Attribute) -> bool:
    return not (is_ranked(lhs) and is_ranked(rhs)) or may_be_equal(shape_of(lhs), shape_of(rhs))


def quoted(type: Attribute) -> str:
    """A type as errors name it."""
    return f"'{printed(type)}'"


def check_dynamic_sizes(op: Op, sizes: Sized, type: Attribute) -> None:
    if len(sizes) != (wanted := shape_of(type).count(DYNAMIC)):
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {wanted}")


def with_dimensions(summary: str, holds: Callable[[Attribute], bool]) -> TypeConstraint[Attribute]:
    """The types that `holds` accepts, less those of rank 0."""
    return TypeConstraint(summary, lambda type: holds(type) and bool(shape_of(type) or not is_ranked(type)))


class Named(Op):
    """An op whose result prints under a name of its own, such as `%subview`."""

    result_name = ""

    def result_names(self) -> dict[int, str]:
        return {0: self.result_name}


class Cast(Named):
    """The same memory or values, seen as another type."""

    format = "$source attr-dict : type($source) to type($dest)"
    traits = traits_def(Pure(), moves("source"))

    source = operand()
    dest = result()

    def __init__(self, source: ValueLike, type: Attribute) -> None:
        super().__init__(source=source, dest=type)

    @staticmethod
    def converts(source: Attribute, dest: Attribute) -> bool:
        """Whether the op may go from one of these types to the other."""
        raise NotImplementedError

    def check(self) -> None:
        source, dest = self.source.type, self.dest.type
        if not self.converts(source, dest):
            raise self.error(
                f"operand type {quoted(source)} and result type {quoted(dest)} are cast incompatible"
            )


class Dim(Named):
    """The size of one dimension."""

    format = "attr-dict $source, $index : type($source)"
    result_name = "dim"
    traits = traits_def(NoMemoryEffect())

    source = operand()
    index = operand(AN_INDEX)
    result = result(AN_INDEX)

    def __init__(self, source: ValueLike, index: ValueLike) -> None:
        super().__init__(source=source, index=index)


class Reshape(Named):
    """The same elements in row-major order, in the shape that an operand lists."""

    format = "$source($shape) attr-dict : (type($source), type($shape)) -> type($result)"
    result_name = "reshape"

    source = operand()
    shape = operand()
    result = result()

    def __init__(self, source: ValueLike, shape: ValueLike, type: Attribute) -> None:
        super().__init__(source=source, shape=shape, result=type)

    def check(self) -> None:
        kind, reshaped, (length,) = self.dialect_name(), self.result.type, shape_of(self.shape.type)
        if element_of(self.source.type) != element_of(reshaped):
            raise self.error(f"element types of source and destination {kind} types should be the same")
        if is_ranked(reshaped) and length == DYNAMIC:
            raise self.error(
                f"cannot use shape operand with dynamic length to reshape to statically-ranked {kind} type"
            )
        if is_ranked(reshaped) and length != len(shape_of(reshaped)):
            raise self.error(f"length of shape operand differs from the result's {kind} rank")


def plain_error(op: Op, message: str) -> LocatedError:
    """An error that MLIR words without the op's name."""
    return LocatedError(message, op)
