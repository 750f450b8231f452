"""Contractions of 8-bit and 16-bit integers into i32, with the processor's dot-product instructions.

Four or two neighbours along a reduced dimension are packed into one 32-bit lane. What is left is a
contraction of those lanes, whose multiply-add is the instruction.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import IntegerType, StringAttr, i32
from xdsl.ir import Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith
from vecdialect.ir.internals import discard
from vecdialect.ir.target import Target
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_integer,
    is_scalable,
    shape_of,
    vector_type,
)
from vecdialect.lowering.legality import is_compilable, is_large
from vecdialect.lowering.vector import stages
from vecdialect.lowering.vector.contract import Contraction
from vecdialect.lowering.vector.dot_instructions import INSTRUCTIONS, DotOp, Factors
from vecdialect.lowering.vector.options import Options
from vecdialect.lowering.vector.pieces import Pieces, cuts
from vecdialect.lowering.vector.sums_of_products import sum_of_products_to_contract
from vecdialect.ops.attributes import Kind
from vecdialect.ops.contract import Promotion
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.guard import producer
from vecdialect.rewriting.numbers import converted
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import interleaved, part_at, recut, reshaped, transposed

_LEAST_LANES = 4


class _Factor(NamedTuple):
    """An operand of a contraction, as it was before any extension."""

    vector: SSAValue
    unsigned: bool

    @staticmethod
    def of(vector: SSAValue) -> "_Factor":
        extension = producer(vector, (arith.ExtSIOp, arith.ExtUIOp))
        if extension is not None and element_of(vector.type) == i32:
            return _Factor(extension.input, isinstance(extension, arith.ExtUIOp))
        return _Factor(vector, Promotion.between(element_of(vector.type), i32) is Promotion.UNSIGNED)

    @property
    def bits(self) -> int:
        element = element_of(self.vector.type)
        return bit_width(element) if is_integer(element) else 64

    def widened(self, bits: int) -> "_Factor":
        wide = converted(self.vector, IntegerType(bits), unsigned=self.unsigned)
        return _Factor(wide, self.unsigned and self.bits == bits)


def _packed(vector: SSAValue, axes: Sequence[int], along: int) -> tuple[SSAValue, Sequence[int]]:
    """With neighbours along an iterator in one 32-bit lane, and the iterator of each dimension of that."""
    element, shape, dim = element_of(vector.type), shape_of(vector.type), axes.index(along)
    group = 32 // bit_width(element)
    if dim < len(shape) - 1:
        split = reshaped(
            vector, vector_type(element, [*shape[:dim], shape[dim] // group, group, *shape[dim + 1 :]])
        )
        slices = transposed(split, sorted(range(len(shape) + 1), key=lambda other: other != dim + 1))
        return recut(interleaved(*(part_at(slices, [k]) for k in range(group))), 32), axes
    if dim == 0 or shape[dim] > group:
        return recut(vector, 32), axes
    # Rows of one lane would be taken apart and put together again.
    cast = producer(vector, ops.ShapeCastOp)
    rows = reshaped(cast.source if cast else vector, vector_type(element, [*shape[:-2], shape[-2] * group]))
    return reshaped(recut(rows, 32), vector_type(i32, [1, *shape[:-1]])), [along, *axes[:-1]]


def _instruction_for(factors: Factors, options: Options) -> str | None:
    return next((name for name in options.dot_products if INSTRUCTIONS[name].factors == factors), None)


class _PackedContraction(Contraction):
    def __init__(self, b: Builder, op: ops.ContractOp, factors: Factors, options: Options) -> None:
        super().__init__(b, op, None, options)
        self._factors, self._options = factors, options

    def plus_product(self, sums: Values, lhs: SSAValue, rhs: SSAValue, *active: SSAValue) -> ValueLike:
        return self._plus_dots(sums[0] if sums else self.b.constant(0, lhs.type), lhs, rhs, self._factors)

    def _plus_dots(self, acc: SSAValue, lhs: SSAValue, rhs: SSAValue, factors: Factors) -> SSAValue:
        b, (bits, lhs_unsigned, rhs_unsigned) = self.b, factors
        if bits == 32:
            return b.plus(acc, b.times(lhs, rhs))
        if name := _instruction_for(factors, self._options):
            return self._on_registers(name, acc, lhs, rhs)
        if name := _instruction_for(Factors(bits, rhs_unsigned, lhs_unsigned), self._options):
            return self._on_registers(name, acc, rhs, lhs)
        zero = b.constant(0, acc.type)
        if factors == (8, False, False) and (
            name := _instruction_for(Factors(8, True, False), self._options)
        ):
            bias = b.constant(0x80808080, acc.type)  # x * y = (x + 128) * y - 128 * y
            biased = self._on_registers(name, zero, b.pure(arith.XOrIOp, lhs, bias), rhs)
            return b.plus(acc, b.pure(arith.SubiOp, biased, self._on_registers(name, zero, bias, rhs)))
        # `acc` comes last, so that a loop which carries it waits for one addition only.
        halves = zip(self._halves(lhs, bits, lhs_unsigned), self._halves(rhs, bits, rhs_unsigned))
        even, odd = (self._plus_dots(zero, x, y, Factors(2 * bits, False, False)) for x, y in halves)
        return b.plus(acc, b.plus(even, odd))

    def _halves(self, row: SSAValue, bits: int, unsigned: bool) -> list[SSAValue]:
        """The even and the odd integers in each lane, extended to twice their bits."""
        b, shift_down = self.b, arith.ShRUIOp if unsigned else arith.ShRSIOp
        pairs = b.pure(recut, row, 2 * bits)
        distance = b.constant(bits, pairs.type)
        tops = (b.pure(arith.ShLIOp, pairs, distance), pairs)
        return [b.pure(recut, b.pure(shift_down, top, distance), 32) for top in tops]

    def _on_registers(self, name: str, acc: SSAValue, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        b, bits = self.b, INSTRUCTIONS[name].factors.bits

        def piece(start: int, count: int) -> SSAValue:
            lanes = max(1 << (count - 1).bit_length(), _LEAST_LANES)
            picks = [start + min(lane, count - 1) for lane in range(lanes)]
            x, y, z = (b.shuffle(row, row, picks) for row in (lhs, rhs, acc))
            sums = b.placed(DotOp(lhs=recut(x, bits), rhs=recut(y, bits), acc=z, mnemonic=StringAttr(name)))
            return b.shuffle(sums, sums, range(count))

        places = cuts(acc.type, self._options.lanes(acc.type))
        return b.placed(Pieces.joined(acc.type, {at: piece(at[0], count) for at, count in places}))


@rule
def contract_to_dot_products(op: ops.ContractOp, *, options: Options) -> Rewritten:
    """contract(x, y, acc) of narrow integers = acc + the dot products of each four bytes of x and of y"""
    lhs, rhs, (lhs_axes, rhs_axes, kept) = _Factor.of(op.lhs), _Factor.of(op.rhs), op.axes
    if op.kind.data is not Kind.ADD or element_of(op.result.type) != i32 or {lhs.bits, rhs.bits} - {8, 16}:
        return None
    if any(map(is_scalable, op.operand_types)):
        return None
    sizes = [size for size, _ in op.iteration_dims]
    along = next((axis for axis in lhs_axes[::-1] if axis not in kept and sizes[axis] % 2 == 0), None)
    if along is None or any(is_large(vector_type(i32, [size // 4])) for size in sizes if size >= 4):
        return None
    has_bytes = any(INSTRUCTIONS[name].factors.bits == 8 for name in options.dot_products)
    # Without an instruction for bytes they are best extended at once, unless each sum has just four.
    stay_bytes = lhs.bits == rhs.bits == 8 and (sizes[along] % 4 == 0 if has_bytes else sizes[along] == 4)
    bits = 8 if stay_bytes else 16
    b, lhs, rhs = Builder(op), lhs.widened(bits), rhs.widened(bits)
    (x, x_axes), (y, y_axes) = _packed(lhs.vector, lhs_axes, along), _packed(rhs.vector, rhs_axes, along)
    packed = ops.ContractOp(b.placed(x), b.placed(y), op.acc, [x_axes, y_axes, kept])
    contraction = _PackedContraction(b, packed, Factors(bits, lhs.unsigned, rhs.unsigned), options)
    result = b.placed(contraction.in_memory() if contraction.needs_loops else contraction.in_registers())
    discard(packed)
    return b.replacement(result)


def use_dot_products(root: Operation, target: Target, listeners: Iterable[Listener]) -> None:
    options = Options(
        admits=is_compilable,
        register_bits=target.vector_bits,
        max_unrolled_steps=stages.NATIVE.max_unrolled_steps,
        dot_products=target.dot_products,
    )
    stages.sweep(root, options.given_to([sum_of_products_to_contract, contract_to_dot_products]), listeners)
