"""Which float results the IR leaves open, and so on which inputs they can be compared.

A sum whose order is open may overflow in one order and not in another, so it is compared on numbers of a
moderate size only. The freedom passes on to everything that is computed from it.
"""

from collections import defaultdict
from enum import Flag, auto

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from vecdialect.dialects.arith.flags import fastmath_of
from vecdialect.execution.checking.leave import granted_flags
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import blocks_in, operands_of, successors_of, walk
from vecdialect.ir.structure import Symbols, structure_of
from vecdialect.ir.types import element_of, is_float


class Hazard(Flag):
    """What the floats of one trial may bring about."""

    NONE = 0
    ZEROS = auto()
    NON_FINITE = auto()
    RANGE = auto()
    """Overflow and underflow."""


class Latitude(Flag):
    """What is open about a value."""

    NONE = 0
    NAN_BITS = auto()
    ZERO_SIGN = auto()
    ROUNDING = auto()
    ALGEBRA = auto()
    """Any law of the real numbers may have been used."""
    CONTRACTIBLE = auto()
    """Nothing yet: it takes the `contract` flag on two ops to fuse them."""
    NAN_BITS_SHOWN = auto()
    ZERO_SIGN_SHOWN = auto()

    def rules_out(self, hazards: Hazard) -> bool:
        """Whether a trial with these hazards says nothing about the value."""
        return any(self & open_ and hazards & hazard for open_, hazard in _SPOILED_BY)


_SPOILED_BY = (
    (Latitude.ROUNDING, Hazard.RANGE),
    (Latitude.ALGEBRA | Latitude.NAN_BITS_SHOWN, Hazard.NON_FINITE),
    (Latitude.ZERO_SIGN_SHOWN, Hazard.ZEROS),
)
_ANY_ORDER = Latitude.ROUNDING | Latitude.ZERO_SIGN
_OF_FLAG = {
    "contract": Latitude.CONTRACTIBLE,
    "reassoc": _ANY_ORDER | Latitude.ALGEBRA,
    "arcp": Latitude.ROUNDING,
    "afn": Latitude.ROUNDING,
    "nsz": Latitude.ZERO_SIGN,
    "flush": _ANY_ORDER,
}
_SUMS = ("vector.contract", "vector.multi_reduction", "llvm.intr.matrix.multiply", "linalg.")
_MAY_FUSE = ("vector.outerproduct", "llvm.intr.fmuladd")
_EXACT_MATH = {"absf", "ceil", "clampf", "copysign", "floor", "fma", "round", "roundeven", "sqrt", "trunc"}
_ARITHMETIC = ("arith.", "math.", "llvm.", "linalg.", "memref.atomic_rmw", "affine.parallel")
_VECTOR_ARITHMETIC = ("vector.fma", "vector.reduction", "vector.scan", *_SUMS, *_MAY_FUSE)
_KEEP_BITS = ("arith.constant", "arith.select", "arith.bitcast", "arith.negf", "math.absf", "math.copysign")
_SHOW_BITS = ("arith.bitcast", "vector.bitcast", "tensor.bitcast", "math.copysign")
_SHOW_SIGN = (*_SHOW_BITS, "arith.divf", "math.atan2", "math.powf", "math.fpowi", "math.rsqrt")


def _kind_of(op: Operation) -> str:
    return str(op.properties.get("kind", ""))


def flags_of(op: Operation) -> frozenset[str]:
    return granted_flags.get().union(flag.value for flag in fastmath_of(op))


def _own(op: Operation) -> Latitude:
    """What `op` leaves open, whatever its operands are."""
    name, kind = op.name, _kind_of(op)
    if not any(is_float(element_of(value.type)) for value in (*op.results, *operands_of(op))):
        return Latitude.NONE
    if name in _KEEP_BITS or not name.startswith(_ARITHMETIC + _VECTOR_ARITHMETIC) or name == "arith.cmpf":
        return Latitude.NONE
    found = Latitude.NAN_BITS
    for flag in flags_of(op):
        found |= _OF_FLAG.get(flag, Latitude.NONE)
    if "numf" in name or "numf" in kind:
        found |= Latitude.ZERO_SIGN
    if name.startswith(_SUMS + _MAY_FUSE) and "min" not in kind and "max" not in kind:
        found |= _ANY_ORDER
    if name.startswith("math.") and name[5:] not in _EXACT_MATH and not name.startswith("math.is"):
        found |= Latitude.ROUNDING
    return found


def _of_results(op: Operation, given: Latitude) -> Latitude:
    own = _own(op)
    if own & given & Latitude.CONTRACTIBLE:
        own |= _ANY_ORDER
    if given & Latitude.NAN_BITS and op.name in _SHOW_BITS:
        own |= Latitude.NAN_BITS_SHOWN
    if given & Latitude.ZERO_SIGN and op.name in _SHOW_SIGN:
        own |= Latitude.ZERO_SIGN_SHOWN
    return own | given


class Latitudes:
    """What is open about each result of a function, and about its effects."""

    def __init__(self, function: Operation) -> None:
        self._of = defaultdict[SSAValue | int | None, Latitude](lambda: Latitude.NONE)
        """By value; by the position of a result; under None, for memory and output."""
        self._function, self._grew = function, True
        self._callees = _callees(function)
        ops = reachable_ops(function)
        while self._grew:
            self._grew = False
            for op in ops:
                self._flow(op)

    def of(self, result: int | None) -> Latitude:
        """That of a result, or with None that of memory and output."""
        return self._of[result]

    def may_round(self, op: Operation) -> bool:
        """Whether `op` does arithmetic that a rewrite may round differently."""
        own = found = _own(op)
        for value in op.results:
            found |= self._of[value] & Latitude.ROUNDING
        return bool(own) and bool(found & (Latitude.ROUNDING | Latitude.CONTRACTIBLE))

    def _add(self, key: SSAValue | int | None, latitude: Latitude) -> None:
        if latitude not in self._of[key]:
            self._of[key] |= latitude
            self._grew = True

    def _flow(self, op: Operation) -> None:
        parent, given = op.parent_op(), Latitude.NONE
        if op.name == "func.return" and parent is self._function:
            for position, value in enumerate(operands_of(op)):
                self._add(position, self._of[value])
            return
        for value in operands_of(op):
            given |= self._of[value]
        # Calls and regions are not followed value by value: what goes in anywhere may come out anywhere.
        effects = effects_of(op)
        found = _of_results(op, given | self._of[None] if effects & Effect.READ else given)
        targets: list[SSAValue | None] = [*op.results]
        targets += [argument for block in successors_of(op) for argument in block.args]
        owner = parent if structure_of(type(op)).terminator and not successors_of(op) else op
        if owner is not None:
            targets += owner.results
            targets += [a for region in owner.regions for block in blocks_in(region) for a in block.args]
        if effects & Effect.WRITE or op.name == "func.return":
            targets.append(None)
        for callee in self._callees if op.name.startswith("func.call") else ():
            targets += [a for block in blocks_in(callee.regions[0]) for a in block.args]
        for target in targets:
            self._add(target, found)


def reachable_ops(function: Operation) -> list[Operation]:
    """The ops in `function` and in all that it may call."""
    return [op for root in (function, *_callees(function)) for op in walk(root) if op is not root]


def _callees(function: Operation) -> list[Operation]:
    """Every function that `function` may call, directly or not."""
    symbols, found = Symbols(), list[Operation]()
    pending = [function]
    while pending:
        for op in walk(pending.pop()):
            for attribute in op.properties.values():
                callee = symbols.lookup(op, attribute) if type(attribute) is SymbolRefAttr else None
                if callee is not None and callee.regions and callee not in found:
                    found.append(callee)
                    pending.append(callee)
    return found
