"""The ranges of indices, from constants, sizes, loop bounds, sums, minima and maxima.

An index is a sum of variables, and a variable may be bounded by sums of earlier ones. To show that a sum is
never negative, its latest variable is replaced by a bound until a number is left. Stopping at the variables
that a loop does not change gives a condition to test ahead of that loop instead.

Index arithmetic wraps, so an index equals its sum only modulo 2⁶⁴. They are equal if the sum fits 64 bits,
as it does when it lies between 0 and a size.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import length_hint

from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineDimExpr, AffineExpr, AffineSymExpr

from vecdialect.analysis.linear import (
    GREATEST,
    LEAST,
    Bound,
    Condition,
    Linear,
    Variable,
    all_of,
    any_of,
)
from vecdialect.definition.bodies import terminator_of
from vecdialect.definition.shaped import Cast, Dim, is_ranked
from vecdialect.dialects import arith, memref, scf, tensor
from vecdialect.ir.affine import Kind, constant_of
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.structure import integer_of
from vecdialect.ir.types import DYNAMIC, is_index, shape_of
from vecdialect.ops import TransferWriteOp

# These keep each question cheap, and each sum of a condition within 128 bits. Past them the answer is no.
_MAX_DEPTH = 32
_MAX_STEPS = 200
_MAX_FACTOR = 1 << 40

_CANNOT_FAIL = (arith.ConstantOp, arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.MinSIOp, arith.MaxSIOp, Dim)


@dataclass(eq=False)
class Index(Variable):
    value: SSAValue


@dataclass(eq=False)
class Size(Variable):
    shaped: SSAValue
    dim: int


@dataclass(eq=False)
class LastTrip(Variable):
    """The last value of a loop's counter, if the loop runs at all."""

    loop: scf.ForOp


def is_defined_in(value: SSAValue, op: Operation) -> bool:
    return op.is_ancestor(value.owner)


def is_tail(op: Operation | None) -> bool:
    """Whether it is a loop that starts at an index which was rounded down, and so is likely to be short."""
    start = defining_op(op.lb) if isinstance(op, scf.ForOp) else None
    return isinstance(start, arith.SubiOp) and isinstance(defining_op(start.rhs), arith.RemUIOp)


def _cannot_fail(op: Operation) -> bool:
    is_division = isinstance(op, arith.DivUIOp | arith.RemUIOp)
    return bool(integer_of(op.operands[1])) if is_division else isinstance(op, _CANNOT_FAIL)


def _at_most(index: Linear, plus: int = 0) -> Bound:
    """An index is below its sum, unless that has wrapped from below."""
    return Bound(index + plus, [index - LEAST])


def _at_least(index: Linear) -> Bound:
    return Bound(index, [Linear(GREATEST) - index])


def _minimum(value: SSAValue, sums: Sequence[Linear]) -> Linear:
    return Linear.of(Index(value, lower=[list(map(_at_least, sums))], upper=[[_at_most(x)] for x in sums]))


def _maximum(value: SSAValue, sums: Sequence[Linear]) -> Linear:
    return Linear.of(Index(value, lower=[[_at_least(x)] for x in sums], upper=[list(map(_at_most, sums))]))


class Ranges:
    """Remembers its answers, so ops may be added meanwhile, but no index may change."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """For when a value has been replaced, since an answer may name it."""
        self._sums: dict[SSAValue, Linear] = {}
        self._sizes: dict[tuple[SSAValue, int], Linear] = {}
        self._invariant: dict[tuple[SSAValue, Operation], bool] = {}
        self._verdicts: dict[Linear, Condition] = {}
        self._depth = 0

    def index(self, value: int | SSAValue) -> Linear:
        if isinstance(value, int):
            return Linear(value)
        if value not in self._sums:
            self._depth += 1
            found = self._derived(value) if self._depth < _MAX_DEPTH and is_index(value.type) else None
            self._depth -= 1
            self._sums[value] = found or Linear.of(Index(value))
        return self._sums[value]

    def exactly(self, value: int | SSAValue) -> Linear:
        """A sum that equals the index, and not only modulo 2⁶⁴."""
        sum = self.index(value)
        return sum if isinstance(value, int) or self.fits(sum) else Linear.of(Index(value))

    def fits(self, sum: Linear) -> bool:
        return self.is_never_negative(sum - LEAST) and self.is_never_negative(Linear(GREATEST) - sum)

    def size(self, shaped: SSAValue, dim: int) -> Linear:
        """Of a ranked memref or tensor. Unlike an index, it equals its sum."""
        if (shaped, dim) not in self._sizes:
            self._depth += 1
            self._sizes[shaped, dim] = self._derived_size(shaped, dim)
            self._depth -= 1
        return self._sizes[shaped, dim]

    def inside(
        self, shaped: SSAValue, dim: int, start: SSAValue, count: int | SSAValue, step: int = 1
    ) -> list[Linear]:
        """If none of these is negative, `count` elements from `start`, a positive `step` apart, exist."""
        first, length = self.index(start), self.index(count)
        return [first, length, self.size(shaped, dim) - first - (length - 1) * step - 1]

    def is_never_negative(self, sum: Linear) -> bool:
        return self._eliminated(sum, None, iter(range(_MAX_STEPS))) is True

    def ahead_of(self, loop: Operation, sum: Linear) -> Condition:
        """A condition, on variables that `loop` does not change, under which `sum` is never negative."""
        return self._without(sum, lambda x: self.changes_in(x, loop))

    def in_trip_of(self, loop: scf.ForOp, sum: Linear) -> Condition:
        """The same for one trip, so the condition may also name the loop's counter."""
        counter = self.index(loop.induction_variable).terms
        return self._without(sum, lambda x: x not in counter and self.changes_in(x, loop))

    def is_invariant(self, value: SSAValue, loop: Operation, depth: int = 0) -> bool:
        """Whether it is defined ahead of `loop`, or by ops that may be repeated there."""
        if (value, loop) not in self._invariant:
            op = defining_op(value)
            self._invariant[value, loop] = not is_defined_in(value, loop) or (
                op is not None
                and _cannot_fail(op)
                and depth < _MAX_DEPTH
                and all(self.is_invariant(operand, loop, depth + 1) for operand in operands_of(op))
            )
        return self._invariant[value, loop]

    # Sums and their variables.

    def _derived(self, value: SSAValue) -> Linear | None:
        if (number := integer_of(value)) is not None:
            return Linear(number)
        op = value.owner
        if isinstance(op, Block):
            loop = op.parent_op()
            counts = (
                isinstance(loop, scf.ForOp) and value is loop.induction_variable and loop.unsigned is None
            )
            return self._counter(loop) if counts and isinstance(loop, scf.ForOp) else None
        if isinstance(op, Dim):
            dim = integer_of(op.index)
            exists = (
                dim is not None and is_ranked(op.source.type) and 0 <= dim < len(shape_of(op.source.type))
            )
            return self.size(op.source, dim or 0) if exists else None
        if op.dialect_name() == "affine":
            return self._mapped(op)
        if len(op.operands) != 2 or not is_index(op.operands[0].type):
            return None
        lhs, rhs = map(self.index, operands_of(op))
        match op:
            case arith.AddiOp():
                return lhs + rhs
            case arith.SubiOp():
                return lhs - rhs
            case arith.MuliOp():
                return _product(lhs, rhs)
            case arith.MinSIOp():
                return _minimum(value, [lhs, rhs])
            case arith.MaxSIOp():
                return _maximum(value, [lhs, rhs])
            case arith.RemUIOp() | arith.MinUIOp() | arith.AndIOp() if (
                not rhs.terms and 0 < rhs.constant <= GREATEST
            ):
                upper = [[Bound(rhs - int(isinstance(op, arith.RemUIOp)))], [Bound(lhs, [lhs])]]
                return Linear.of(Index(value, lower=[[Bound(Linear(0))]], upper=upper))
            case _:
                return None

    def _mapped(self, op: Operation) -> Linear | None:
        from vecdialect.dialects import affine  # which takes a while to load

        if not isinstance(op, affine.ApplyOp | affine.MinOp | affine.MaxOp):
            return None
        inputs, map = [self.index(x) for x in op.arguments], op.map.data
        sums = [sum for expr in map.results if (sum := _substituted(expr, inputs, map.num_dims)) is not None]
        if len(sums) < len(map.results):
            return None
        extreme = _maximum if isinstance(op, affine.MaxOp) else _minimum
        return sums[0] if len(sums) == 1 else extreme(op.results[0], sums)

    def _counter(self, loop: scf.ForOp) -> Linear:
        first, end, step = self.index(loop.lb), self.index(loop.ub), integer_of(loop.step) or 0
        last, length = _at_most(end, -1), end - first
        if step > 1 and not length.terms:
            fits = [*last.provided, first - LEAST, Linear(GREATEST) - first]
            last = Bound(first + (length.constant - 1) // step * step, fits)
        elif step != 1:
            last = Bound(Linear.of(LastTrip(loop, upper=[[last]])))
        return Linear.of(Index(loop.induction_variable, lower=[[_at_least(first)]], upper=[[last]]))

    def _derived_size(self, shaped: SSAValue, dim: int) -> Linear:
        if (size := shape_of(shaped.type)[dim]) != DYNAMIC:
            return Linear(size)
        if self._depth < _MAX_DEPTH:
            if (earlier := _same_shape(shaped)) is not None:
                return self.size(earlier, dim)
            if (given := _given_size(shaped, dim)) is not None:
                sum = self.index(given)
                return Linear.of(
                    Size(shaped, dim, lower=[[_at_least(sum)]], upper=[[_at_most(sum)]], least=0)
                )
        return Linear.of(Size(shaped, dim, least=0))

    # Elimination.

    def changes_in(self, variable: Variable, loop: Operation) -> bool:
        if isinstance(variable, Size):
            return is_defined_in(variable.shaped, loop)
        if isinstance(variable, LastTrip):
            return not all(self.is_invariant(bound, loop) for bound in operands_of(variable.loop)[:3])
        return not (isinstance(variable, Index) and self.is_invariant(variable.value, loop))

    def _without(self, sum: Linear, changes: Callable[[Variable], bool]) -> Condition:
        return self.is_never_negative(sum) or self._eliminated(sum, changes, iter(range(_MAX_STEPS)))

    def _eliminated(
        self, sum: Linear, changes: Callable[[Variable], bool] | None, steps: Iterator[int]
    ) -> Condition:
        """Of the variables that change, or with None, of all."""
        if sum.least() >= 0:
            return True
        if changes is None and sum in self._verdicts:
            return self._verdicts[sum]
        if not sum.terms or next(steps, None) is None:
            return False
        changing = [x for x in sum.terms if changes is None or changes(x)]
        if not changing:
            is_small = max(abs(sum.constant) >> 64, *map(abs, sum.terms.values())) < _MAX_FACTOR
            return self.is_never_negative(sum) or (is_small and sum)
        latest = max(changing, key=lambda x: x.rank)
        rises = sum.terms[latest] > 0
        bounds = latest.lower if rises else latest.upper
        if changes is None:
            bounds = [*bounds, [Bound(Linear(latest.least if rises else GREATEST))]]
        elif isinstance(latest, LastTrip):  # its bound is so loose that the condition would seldom hold
            return False

        def holds_at(bound: Bound) -> Condition:
            sums = (sum.replaced(latest, bound.limit), *bound.provided)
            return all_of(self._eliminated(each, changes, steps) for each in sums)

        found = any_of(all_of(map(holds_at, group)) for group in bounds)
        if changes is None and (found is True or length_hint(steps)):  # with more steps it might have held
            self._verdicts[sum] = found
        return found


class RangeCheck(Operation):
    """An op that does nothing but stop the program where an index is out of range."""

    def margins(self, ranges: Ranges) -> list[Linear] | None:
        """The check passes if none of these is negative."""


def _product(lhs: Linear, rhs: Linear) -> Linear | None:
    if lhs.terms and rhs.terms:
        return None
    return rhs * lhs.constant if rhs.terms else lhs * rhs.constant


def _substituted(expr: AffineExpr, inputs: Sequence[Linear], dims: int) -> Linear | None:
    """None if it divides."""
    if isinstance(expr, AffineDimExpr | AffineSymExpr):
        return inputs[expr.position + dims * isinstance(expr, AffineSymExpr)]
    if not isinstance(expr, AffineBinaryOpExpr):
        return Linear(constant_of(expr) or 0)
    lhs, rhs = (_substituted(side, inputs, dims) for side in (expr.lhs, expr.rhs))
    if lhs is None or rhs is None or expr.kind not in (Kind.Add, Kind.Mul):
        return None
    return lhs + rhs if expr.kind is Kind.Add else _product(lhs, rhs)


def _given_size(shaped: SSAValue, dim: int) -> int | SSAValue | None:
    """The operand that a dynamic size was made from."""
    op = defining_op(shaped)
    if isinstance(op, memref.AllocOp | memref.AllocaOp | tensor.EmptyOp):
        return op.dynamic_sizes[shape_of(shaped.type)[:dim].count(DYNAMIC)]
    if isinstance(op, memref.SubviewOp | tensor.ExtractSliceOp):
        return op.box.sizes[op.kept[dim]]
    return None


def _same_shape(shaped: SSAValue, depth: int = 0) -> SSAValue | None:
    """An earlier value that has the shape of `shaped`."""
    op = shaped.owner
    if isinstance(op, tensor.InsertOp | tensor.InsertSliceOp):
        return op.dest
    if isinstance(op, TransferWriteOp) or (isinstance(op, Cast) and is_ranked(op.source.type)):
        return op.source
    loop = op.parent_op() if isinstance(op, Block) else op
    if not isinstance(loop, scf.ForOp) or depth > _MAX_DEPTH:
        return None
    place = shaped.index if isinstance(shaped, OpResult) else list[SSAValue](loop.carried).index(shaped)
    # A loop keeps the shape of what it carries if it yields an update of that.
    yielded: SSAValue | None = terminator_of(loop.body).operands[place]
    while yielded is not None and yielded is not loop.carried[place]:
        is_inner = is_defined_in(yielded, loop) and not isinstance(yielded.owner, Block)
        yielded = _same_shape(yielded, depth + 1) if is_inner else None
    return None if yielded is None else loop.iter_args[place]
