"""How far float results may differ between right versions, and so on which inputs they can be compared.

Tolerance passes on to everything that is computed from a value.
"""

from collections import defaultdict
from collections.abc import Collection
from enum import Flag, auto

from xdsl.dialects.vector import CombiningKindAttr
from xdsl.ir import Operation, SSAValue

from vecdialect.definition.traits import (
    Approximate,
    Arithmetic,
    EitherZero,
    ExposesBits,
    ExposesZeroSign,
    Rational,
    Sum,
    UnorderedSum,
)
from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.dialects.func import CallIndirectOp, CallOp, ReturnOp
from vecdialect.execution.checking.programs import Program
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import blocks_in, operands_of, successors_of, users_of
from vecdialect.ir.structure import structure_of, trait_of
from vecdialect.ir.types import element_of, is_float
from vecdialect.ops.attributes import Kind
from vecdialect.semantics.core.scalars import is_opaque


class Hazard(Flag):
    """What the floats of one trial may bring about."""

    NONE = 0
    ZEROS = auto()
    NON_FINITE = auto()
    RANGE = auto()
    """Overflow and underflow."""


class Tolerance(Flag):
    """The ways in which a value may differ."""

    NONE = 0
    NAN_BITS = auto()
    ZERO_SIGN = auto()
    EITHER_ZERO = auto()
    """The sign of a zero is open for another reason than rounding, so that no perturbed run shows it."""
    ROUNDING = auto()
    RANGE = auto()
    """It may overflow or underflow in a step that the first function does not have."""
    ALGEBRA = auto()
    """Any law of the real numbers may have been used."""
    CONTRACTIBLE = auto()
    """Nothing yet: it takes the `contract` flag on two ops to fuse them."""
    NAN_BITS_EXPOSED = auto()
    ZERO_SIGN_EXPOSED = auto()

    def rules_out(self, hazards: Hazard) -> bool:
        """Whether a trial with these hazards says nothing about the value."""
        return any(self & ways and hazards & hazard for ways, hazard in _SPOILED_BY)


_SPOILED_BY = (
    (Tolerance.RANGE, Hazard.RANGE),
    (Tolerance.ALGEBRA | Tolerance.NAN_BITS_EXPOSED, Hazard.NON_FINITE),
    (Tolerance.ZERO_SIGN_EXPOSED, Hazard.ZEROS),
)
_ANY_ORDER = Tolerance.ROUNDING | Tolerance.ZERO_SIGN
_ANY_ZERO = Tolerance.ZERO_SIGN | Tolerance.EITHER_ZERO
_OF_FLAG = {
    "contract": Tolerance.CONTRACTIBLE,
    "reassoc": _ANY_ORDER | Tolerance.RANGE | Tolerance.ALGEBRA,
    "arcp": Tolerance.ROUNDING | Tolerance.RANGE,
    "afn": Tolerance.ROUNDING | Tolerance.RANGE,
    "nsz": _ANY_ZERO,
    "flush": _ANY_ORDER | Tolerance.RANGE,
}
_OF_TRAIT = {UnorderedSum: _ANY_ORDER, Approximate: Tolerance.ROUNDING, EitherZero: _ANY_ZERO}
_OF_KIND = {
    Kind.MINNUMF: _ANY_ZERO,
    Kind.MAXNUMF: _ANY_ZERO,
    Kind.MINIMUMF: Tolerance.NONE,
    Kind.MAXIMUMF: Tolerance.NONE,
}
"""A minimum or maximum is exact in any order."""


def _inherent(op: Operation) -> Tolerance:
    """That of an arithmetic op without flags."""
    if isinstance(kind := op.properties.get("kind"), CombiningKindAttr) and kind.data in _OF_KIND:
        return _OF_KIND[kind.data]
    found = next((found for trait, found in _OF_TRAIT.items() if op.has_trait(trait)), Tolerance.NONE)
    return found | Tolerance.RANGE if op.has_trait(UnorderedSum) and _is_product(op) else found


def _is_product(op: Operation) -> bool:
    """Whether a reduction multiplies. A perturbed run can bound the partial results of a sum only."""
    if isinstance(kind := op.properties.get("kind"), CombiningKindAttr):
        return kind.data is Kind.MUL
    totals = [block.args[-1] for region in op.regions for block in blocks_in(region) if block.args]
    return any(user.has_trait(Rational) and not user.has_trait(Sum) for x in totals for user in users_of(x))


class Tolerances:
    """That of each result of a function, and of its effects, if every op also had the `allowed` flags."""

    def __init__(self, program: Program, function: Operation, allowed: Collection[str]) -> None:
        self._of = defaultdict[SSAValue | int | None, Tolerance](lambda: Tolerance.NONE)
        """By value; by the position of a result; under None, for memory and output."""
        self._function, self._allowed, self._grew = function, allowed, True
        self._callees = program.callees(function)
        ops = program.reachable_ops(function)
        while self._grew:
            self._grew = False
            for op in ops:
                self._flow(op)

    def of(self, result: int | None) -> Tolerance:
        """That of a result, or with None that of memory and output."""
        return self._of[result]

    def may_round(self, op: Operation) -> bool:
        """Whether `op` does arithmetic that a rewrite may round differently."""
        own = found = self._own(op)
        for value in op.results:
            found |= self._of[value] & Tolerance.ROUNDING
        return bool(own) and bool(found & (Tolerance.ROUNDING | Tolerance.CONTRACTIBLE))

    def may_leave_range(self, op: Operation) -> bool:
        return any(self._of[value] & Tolerance.RANGE for value in op.results)

    def flags_of(self, op: Operation) -> set[str]:
        return {*self._allowed, *(flag.value for flag in fastmath_of(op))}

    def _own(self, op: Operation) -> Tolerance:
        """What `op` adds, whatever its operands are."""
        values = (*op.results, *operands_of(op))
        arithmetic = trait_of(type(op), Arithmetic)
        on_floats = any(is_float(element_of(value.type)) for value in values)
        if not (arithmetic and on_floats and arithmetic.applies_to(op)):
            return Tolerance.NONE
        found = Tolerance.NAN_BITS | _inherent(op)
        for flag in self.flags_of(op):
            found |= _OF_FLAG.get(flag, Tolerance.NONE)
        return found

    def _of_results(self, op: Operation, given: Tolerance) -> Tolerance:
        own = self._own(op)
        if own & given & Tolerance.CONTRACTIBLE:
            own |= _ANY_ORDER
        if own & Tolerance.ROUNDING and any(is_opaque(element_of(value.type)) for value in op.results):
            own |= Tolerance.RANGE | _ANY_ZERO  # floats of these types are not perturbed
        if given & Tolerance.NAN_BITS and op.has_trait(ExposesBits):
            own |= Tolerance.NAN_BITS_EXPOSED
        if given & Tolerance.EITHER_ZERO and op.has_trait(ExposesZeroSign):
            own |= Tolerance.ZERO_SIGN_EXPOSED
        return own | given

    def _add(self, key: SSAValue | int | None, tolerance: Tolerance) -> None:
        if tolerance not in self._of[key]:
            self._of[key] |= tolerance
            self._grew = True

    def _flow(self, op: Operation) -> None:
        parent, given = op.parent_op(), Tolerance.NONE
        if isinstance(op, ReturnOp) and parent is self._function:
            for position, value in enumerate(operands_of(op)):
                self._add(position, self._of[value])
            return
        for value in operands_of(op):
            given |= self._of[value]
        # Calls and regions are not followed value by value: what goes in anywhere may come out anywhere.
        effects = effects_of(op)
        found = self._of_results(op, given | self._of[None] if effects & Effect.READ else given)
        targets: list[SSAValue | None] = [*op.results]
        targets += [argument for block in successors_of(op) for argument in block.args]
        owner = parent if structure_of(type(op)).terminator and not successors_of(op) else op
        if owner is not None:
            targets += owner.results
            targets += [a for region in owner.regions for block in blocks_in(region) for a in block.args]
        if owner is not None and structure_of(type(owner)).structured:  # it stores what its body yields
            effects = effects_of(owner)
        if effects & Effect.WRITE or isinstance(op, ReturnOp):
            targets.append(None)
        for callee in self._callees if isinstance(op, CallOp | CallIndirectOp) else ():
            targets += [a for block in blocks_in(callee.regions[0]) for a in block.args]
        for target in targets:
            self._add(target, found)
