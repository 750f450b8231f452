"""Builds the bodies that named ops leave unwritten."""

from collections.abc import Callable, Sequence

from xdsl.dialects import complex
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.definition.shaped import quoted
from vecdialect.dialects import arith
from vecdialect.dialects.arith.casts import cast_between
from vecdialect.dialects.linalg.structured import YieldOp, scalar_of
from vecdialect.ir.internals import add_arguments, link
from vecdialect.ir.storage import part_of
from vecdialect.ir.types import is_float, is_index, is_signless

Binary = Callable[[SSAValue, SSAValue], Operation]


def arithmetic_of(element: Attribute) -> tuple[Binary, Binary] | None:
    """The ops that multiply and that add values of this type, if there are any."""
    if is_float(element):
        return arith.MulfOp, arith.AddfOp
    if element == i1:
        return arith.AndIOp, arith.OrIOp
    if is_signless(element) or is_index(element):
        return arith.MuliOp, arith.AddiOp
    if is_float(part_of(element)):
        return complex.MulOp, complex.AddOp
    return None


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
        if value.type == self._type:
            return value
        if (kind := cast_between(value.type, self._type, unsigned=self._unsigned)) is None:
            raise ValueError(f"could not cast operand of type {quoted(value.type)} to {quoted(self._type)}")
        return self._add(kind(value, self._type))

    def multiply_add(self, lhs: SSAValue, rhs: SSAValue, acc: SSAValue) -> SSAValue:
        if (arithmetic := arithmetic_of(self._type)) is None:
            raise ValueError(f"cannot multiply elements of type {quoted(self._type)}")
        times, plus = arithmetic
        return self._add(plus(acc, self._add(times(lhs, rhs))))

    def yielding(self, value: SSAValue) -> Region:
        link(YieldOp(value), self._block)
        return Region(self._block)
