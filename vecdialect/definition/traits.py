"""Facts about what an op computes. The checker asks for these, so a new op is in none of its lists.

They are declared like xDSL's own, in the op's `traits`. An op that declares none is held to the bit, so a
trait that is missing can cost a false alarm or a proof, but hides no fault.
"""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation, SSAValue
from xdsl.traits import OpTrait

from vecdialect.definition.op import Op


class Arithmetic(OpTrait):
    """Computes with floats: the sign and payload of a NaN are unspecified, and fast-math flags apply."""

    def applies_to(self, op: Operation) -> bool:
        """An op with a body may compute so with some bodies only."""
        return True


class Sum(Arithmetic):
    """Adds terms, which may be products. Its rounding error goes by their size, not by the result's."""


class UnorderedSum(Sum):
    """Even without flags, it may add its terms in any order and fuse their products."""


class Approximable(Arithmetic):
    """A math function, which the flag `afn` lets be approximated."""


class Approximate(Approximable):
    """Even without flags, it need not be correctly rounded."""


class HasDomain(OpTrait):
    """A root or a logarithm: as in MLIR, it is not folded for a number where it has no real value."""


class EitherZero(Arithmetic):
    """Given +0 and -0, it may return either."""


class Rational(OpTrait):
    """Before rounding, its result on finite operands is a ratio of integers, which is computed exactly."""


class ExposesZeroSign(OpTrait):
    """The sign of a zero operand can decide more than the sign of a zero result, as in `1 / -0`."""


class ExposesBits(ExposesZeroSign):
    """So can the bits of a NaN."""


@dataclass(frozen=True)
class MovesData(OpTrait):
    """Copies or views lanes without looking at them. Semantics declared as `@movement` imply this."""

    payload: tuple[str, ...]
    """The operands that hold the lanes. Any other, such as an index or a mask, controls where they go."""

    def split(self, op: Operation) -> tuple[list[SSAValue], list[SSAValue]]:
        """The payload and the other operands. One value may be among both."""
        payload, controls = list[SSAValue](), list[SSAValue]()
        for field in cast(Op, op).layout.operands.fields:
            held = getattr(op, field.name)
            values = held if field.count == "many" else () if held is None else (held,)
            (payload if field.name in self.payload else controls).extend(values)
        return payload, controls


def moves(*payload: str) -> MovesData:
    return MovesData(payload)


class View(OpTrait):
    """Its result is some or all of the memory of its first operand, a memref."""


class Copy(OpTrait):
    """Copies all of one memref into another, which may overlap it."""


class ElementAccess(OpTrait):
    """Writes one element of a memref or tensor, or reads one of a memref."""


class Call(OpTrait):
    """Runs code that is not in its regions."""


class RunsOnce(OpTrait):
    """Runs each of its regions at most once."""


class Loop(OpTrait):
    """Runs a region any number of times."""


class AllocationScope(OpTrait):
    """An `alloca` inside it lasts until its body ends."""


class PassesValuesOn(OpTrait):
    """It and the terminators of its regions only hand values over, and take values of any type."""


class Composite(OpTrait):
    """It is defined by its decomposition into simpler ops, in `lowering.decomposition`."""


class Tuned(OpTrait):
    """A generator in `codegen` writes its code, so tuned that it needs no more optimisation."""


class MatrixIntrinsic(Tuned):
    """Takes flat vectors for matrices."""


class Offset(OpTrait):
    """May give an index plus a constant."""

    def split(self, op: Operation) -> tuple[SSAValue, int] | None:
        raise NotImplementedError
