"""Builds the bodies that named ops leave unwritten."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.companions import arith
from vecdialect.companions.linalg.structured import YieldOp, scalar_of
from vecdialect.definition.shaped import quoted
from vecdialect.ir.internals import add_arguments, link
from vecdialect.ir.types import bit_width, is_float, is_index, is_signless


class ScalarBody:
    """A block with an argument for each operand. Methods raise `ValueError` on types that arith lacks."""

    def __init__(self, operand_types: Sequence[Attribute], *, unsigned: bool = False) -> None:
        self._block, self._unsigned = Block(), unsigned
        self.arguments = add_arguments(self._block, list(map(scalar_of, operand_types)))
        self._type = self.arguments[-1].type

    def _add(self, op: Operation) -> SSAValue:
        link(op, self._block)
        return op.results[0]

    def cast(self, value: SSAValue) -> SSAValue:
        """`value` as an element of the output."""
        source, target, unsigned = value.type, self._type, self._unsigned
        if source == target:
            return value
        if is_signless(source) and is_float(target):
            kind = arith.UIToFPOp if unsigned else arith.SIToFPOp
        elif is_float(source) and is_signless(target):
            kind = arith.FPToUIOp if unsigned else arith.FPToSIOp
        elif (is_index(source) and is_signless(target)) or (is_signless(source) and is_index(target)):
            kind = arith.IndexCastOp
        elif is_signless(source) and is_signless(target):
            widen = arith.ExtUIOp if unsigned else arith.ExtSIOp
            kind = widen if bit_width(source) < bit_width(target) else arith.TruncIOp
        elif is_float(source) and is_float(target) and bit_width(source) != bit_width(target):
            kind = arith.ExtFOp if bit_width(source) < bit_width(target) else arith.TruncFOp
        else:
            raise ValueError(f"could not cast operand of type {quoted(source)} to {quoted(target)}")
        return self._add(kind(value, target))

    def multiply_add(self, lhs: SSAValue, rhs: SSAValue, acc: SSAValue) -> SSAValue:
        if is_float(self._type):
            times, plus = arith.MulfOp, arith.AddfOp
        elif self._type == i1:
            times, plus = arith.AndIOp, arith.OrIOp
        elif is_signless(self._type) or is_index(self._type):
            times, plus = arith.MuliOp, arith.AddiOp
        else:
            raise ValueError(f"cannot multiply elements of type {quoted(self._type)}")
        return self._add(plus(acc, self._add(times(lhs, rhs))))

    def yielding(self, value: SSAValue) -> Region:
        link(YieldOp(value), self._block)
        return Region(self._block)
