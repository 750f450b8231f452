"""The instructions that multiply the narrow integers in two 32-bit lanes, and add up the products."""

from collections.abc import Mapping
from typing import NamedTuple

from xdsl.dialects.builtin import i32
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import STRING
from vecdialect.ir.types import element_of
from vecdialect.ops.attributes import Kind
from vecdialect.semantics.core.combining import combine_lanes, pairwise
from vecdialect.semantics.core.scalars import signed, unsigned, wrap
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.vector.contract import contraction


class Factors(NamedTuple):
    bits: int
    lhs_unsigned: bool
    rhs_unsigned: bool


class Instruction(NamedTuple):
    factors: Factors
    intrinsics: Mapping[int, str]
    """LLVM's, by the number of sums."""
    accumulates: bool = True


INSTRUCTIONS = {
    "pmaddwd": Instruction(
        Factors(16, False, False),
        {4: "x86.sse2.pmadd.wd", 8: "x86.avx2.pmadd.wd", 16: "x86.avx512.pmaddw.d.512"},
        accumulates=False,
    ),
    "vpdpbusd": Instruction(
        Factors(8, True, False), {n: f"x86.avx512.vpdpbusd.{32 * n}" for n in (4, 8, 16)}
    ),
    "sdot": Instruction(Factors(8, False, False), {4: "aarch64.neon.sdot"}),
    "udot": Instruction(Factors(8, True, True), {4: "aarch64.neon.udot"}),
}


class DotOp(Op):
    """`acc[i] + Σₖ lhs[n * i + k] * rhs[n * i + k]` on one register. Only native code has this op."""

    name = "cpu.dot"
    traits = traits_def(Pure())

    lhs = operand()
    rhs = operand(like="lhs")
    acc = operand()
    mnemonic = prop(STRING)
    result = result(like="acc")

    @property
    def instruction(self) -> Instruction:
        return INSTRUCTIONS[self.mnemonic.data]


@semantics
def dot(op: DotOp, lhs: Lanes, rhs: Lanes, acc: Lanes) -> Lanes:
    def extended(lanes: Lanes, is_unsigned: bool) -> Lanes:
        numbers = (unsigned if is_unsigned else signed)(lanes.data, element_of(op.lhs.type))
        return Lanes(wrap(numbers, i32), lanes.poison).moved(lambda array: array.reshape(acc.data.size, -1))

    lhs, rhs = map(extended, (lhs, rhs), op.instruction.factors[1:])
    sums = contraction(Kind.ADD, i32, lhs, rhs, [(0, 1), (0, 1), (0,)])
    return combine_lanes(Kind.ADD, i32, pairwise, sums, acc)
