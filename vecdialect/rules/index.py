"""The index dialect leaves the width of `index` open, so each rule holds at 32 bits and at 64."""

from typing import TypeAlias

from xdsl.dialects.builtin import IntegerType, i1
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect.dialects import index
from vecdialect.dialects.arith import ConstantOp
from vecdialect.ir.constants import bits_of, int_attr
from vecdialect.ir.types import bit_width, is_index, is_signless
from vecdialect.rewriting import Rewritten, constant_of, rule
from vecdialect.rewriting.guard import integer_of
from vecdialect.rules.arith.splats import integers

Extreme: TypeAlias = index.MaxSOp | index.MaxUOp | index.MinSOp | index.MinUOp
Associative: TypeAlias = index.AddOp | index.MulOp | index.AndOp | index.OrOp | index.XOrOp | Extreme

_WIDTHS = (32, 64)


def _constant(number: int, type: Attribute) -> Operation:
    kind = index.ConstantOp if is_index(type) else index.BoolConstantOp if type == i1 else ConstantOp
    return kind.from_parts([], [type], {"value": int_attr(number, type)}, {})


def _like(op: index.IndexOp, lhs: SSAValue, rhs: SSAValue) -> Operation:
    return op.from_parts([lhs, rhs], op.result_types, op.properties.copy(), {})


def _computed(op: index.Binary | index.CmpOp, lhs: int, rhs: int, width: int) -> int | None:
    """The bits that `op` gives where `index` has `width` bits, if they are defined."""
    from vecdialect.semantics.core.folding import fold_computation  # NumPy is slow to load

    type = IntegerType(width)
    twin = op.as_arith(Block(arg_types=[type, type]).args)
    folded = fold_computation(twin, [int_attr(lhs, type), int_attr(rhs, type)], one_lane=True)
    return None if folded is None else bits_of(folded[0])


def _agreed(narrow: int | None, wide: int | None, type: Attribute) -> Operation | None:
    """The constant `wide`, if a target with 32-bit indices would take it for `narrow`."""
    if narrow is None or wide is None or (wide - narrow) % (1 << (32 if is_index(type) else bit_width(type))):
        return None
    return _constant(wide, type)


@rule(priority=1)
def index_constants_computed(op: index.Binary | index.CmpOp) -> Rewritten:
    """f(c, d) = the constant that f gives, if it gives the same at 32 bits and at 64"""
    lhs, rhs = integer_of(op.lhs), integer_of(op.rhs)
    if lhs is None or rhs is None:
        return None
    narrow, wide = (_computed(op, lhs, rhs, width) for width in _WIDTHS)
    return _agreed(narrow, wide, op.result.type)


@rule
def index_constant_cast(op: index.Cast) -> Rewritten:
    """casts(c) and castu(c) are constants, if they are the same at 32 bits and at 64"""
    number, type = integer_of(op.input), op.result.type
    if number is None or not (is_index(type) or is_signless(type)):  # no op makes a constant `ui8`
        return None

    def extended(index_width: int) -> int:
        width = index_width if is_index(op.input.type) else bit_width(op.input.type)
        lowest = integers(width, signed=isinstance(op, index.CastSOp)).start
        return (number - lowest) % (1 << width) + lowest

    return _agreed(extended(32), extended(64), type)


@rule
def index_constant_to_the_right(op: Associative) -> Rewritten:
    """c ∘ x = x ∘ c, for an op that commutes"""
    swap = constant_of(op.lhs) is not None and constant_of(op.rhs) is None
    return _like(op, op.rhs, op.lhs) if swap else None


@rule
def index_identity(op: index.AddOp | index.SubOp | index.MulOp) -> Rewritten:
    """x + 0 = x - 0 = x * 1 = x and x * 0 = 0"""
    number = integer_of(op.rhs)
    if isinstance(op, index.MulOp):
        return op.lhs if number == 1 else op.rhs if number == 0 else None
    return op.lhs if number == 0 else None


@rule
def merge_index_constants(op: Associative, lhs: Associative) -> Rewritten:
    """(x ∘ c) ∘ d = x ∘ (c ∘ d)"""
    if type(lhs) is not type(op) or integer_of(lhs.rhs) is None or integer_of(op.rhs) is None:
        return None
    if constant_of(lhs.lhs) is not None:  # constants that do not fold would go round for ever
        return None
    return _like(op, lhs.lhs, _like(op, lhs.rhs, op.rhs).results[0])


@rule
def compare_index_with_itself(op: index.CmpOp) -> Rewritten:
    """x == x, x <= x and x >= x hold; the other comparisons do not"""
    return _constant(op.relation[-2:] in ("eq", "le", "ge"), i1) if op.lhs is op.rhs else None


@rule(needs_producer=True)
def compare_index_difference(op: index.CmpOp, lhs: index.SubOp | None, rhs: index.SubOp | None) -> Rewritten:
    """(x - y == 0) = (0 == x - y) = (x == y); likewise !=

    MLIR does this for the orders too, which is wrong where the difference wraps.
    """
    for difference, other in ((lhs, op.rhs), (rhs, op.lhs)):
        if difference is not None and integer_of(other) == 0 and op.relation in ("eq", "ne"):
            return _like(op, difference.lhs, difference.rhs)
    return None


@rule
def compare_bounded_index(op: index.CmpOp, lhs: Extreme) -> Rewritten:
    """max(x, c) < d is a constant, if c decides it; likewise min and the other comparisons"""
    limit, other = integer_of(lhs.rhs), integer_of(op.rhs)
    if limit is None or other is None:
        return None
    answers: set[int | None] = set()
    for width in _WIDTHS:
        # The answer can change only at a constant, or where the signed or the unsigned numbers wrap.
        for x in {edge + step for edge in (limit, other, 0, 1 << width >> 1) for step in (-1, 0, 1)}:
            bounded = _computed(lhs, x, limit, width)
            answers.add(None if bounded is None else _computed(op, bounded, other, width))
            if len(answers) > 1:
                return None
    (answer,) = answers
    return _agreed(answer, answer, i1)
