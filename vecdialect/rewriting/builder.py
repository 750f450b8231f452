"""How new IR is built.

An expression is a tree of new ops, made by their constructors and by `numbers`, `vectors` and `rows`:

    return combined(kind, spread(part_at(lhs, [i]), type), acc)

A rule returns it as it is. What needs an order, a loop, memory or index arithmetic goes through a `Builder`,
which takes expressions wherever it takes values:

    b = Builder(op)
    for row in b.range(0, rows):
        b.store(b.load(source, [row, 0], 8), target, [b.add(row, 1), 0])
    return b.replacement()

An index is an `int` when it is known and a value when it is not, and one piece of Python serves both. What is
known is folded. An op without effects is built once, outside the loops that it does not depend on.
"""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from vecdialect import ops
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import arith, memref, tensor
from vecdialect.ir import affine
from vecdialect.ir.constants import Scalar, splat_element
from vecdialect.ir.types import DYNAMIC, element_of, is_memref, lane_count, rank_of, shape_of, vector_type
from vecdialect.rewriting.guard import constant_of, integer_of
from vecdialect.rewriting.numbers import as_scalar, combined
from vecdialect.rewriting.scopes import Bounds, Condition, Index, Scopes, Values
from vecdialect.rewriting.vectors import part_at, spread

__all__ = ["Bounds", "Builder", "Condition", "Index", "Values"]

_AFFINE_OPS: dict[affine.Kind, Callable[[SSAValue, SSAValue], ValueLike]] = {
    affine.Kind.Add: arith.AddiOp,
    affine.Kind.Mul: arith.MuliOp,
    affine.Kind.FloorDiv: arith.FloorDivSIOp,
    affine.Kind.CeilDiv: arith.CeilDivSIOp,
}


class Builder(Scopes):
    """Builds what takes the place of `anchor`, or goes ahead of it."""

    def __init__(self, anchor: Operation) -> None:
        super().__init__(anchor)
        self._sums: dict[SSAValue, tuple[SSAValue, int]] = {}

    # Indices.

    def indices(self, indices: Sequence[Index]) -> list[SSAValue]:
        return [self.index(index) for index in indices]

    def _split(self, index: Index) -> tuple[SSAValue | None, int]:
        return (None, index) if isinstance(index, int) else self._sums.get(index, (index, 0))

    def add(self, lhs: Index, rhs: Index) -> Index:
        """Constant terms are added last, where they become the displacement of an address."""
        (left, first), (right, second) = self._split(lhs), self._split(rhs)
        base = right if left is None else left if right is None else self.pure(arith.AddiOp, left, right)
        if base is None or first + second == 0:
            return first + second if base is None else base
        total = self.pure(arith.AddiOp, base, self.index(first + second))
        self._sums[total] = base, first + second
        return total

    def sub(self, lhs: Index, rhs: Index) -> Index:
        (left, first), (right, second) = self._split(lhs), self._split(rhs)
        if right is None or left is right:
            return self.add(left if right is None and left is not None else 0, first - second)
        return self.pure(arith.SubiOp, self.index(lhs), self.index(rhs))

    def mul(self, lhs: Index, rhs: Index) -> Index:
        if isinstance(lhs, int):
            lhs, rhs = rhs, lhs
        if isinstance(rhs, int) and rhs in (0, 1):
            return lhs if rhs == 1 else 0
        return self._binary(arith.MuliOp, int.__mul__, lhs, rhs)

    def div(self, size: Index, divisor: Index) -> Index:
        """Rounded down. The size is not negative and the divisor is positive."""
        return size if divisor == 1 else self._binary(arith.DivUIOp, int.__floordiv__, size, divisor)

    def rem(self, size: Index, divisor: Index) -> Index:
        return 0 if divisor == 1 else self._binary(arith.RemUIOp, int.__mod__, size, divisor)

    def ceil_div(self, size: Index, divisor: Index) -> Index:
        return self.div(self.add(size, self.sub(divisor, 1)), divisor)

    def round_down(self, size: Index, multiple: Index) -> Index:
        return self.mul(self.div(size, multiple), multiple)

    def min(self, lhs: Index, rhs: Index) -> Index:
        return self._binary(arith.MinSIOp, min, lhs, rhs)

    def max(self, lhs: Index, rhs: Index) -> Index:
        return self._binary(arith.MaxSIOp, max, lhs, rhs)

    def _binary(
        self, kind: Callable[..., Operation], fold: Callable[[int, int], int], lhs: Index, rhs: Index
    ) -> Index:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return fold(lhs, rhs)
        return self.pure(kind, self.index(lhs), self.index(rhs))

    def select(self, condition: Condition, chosen: Index, otherwise: Index) -> Index:
        if isinstance(condition, bool):
            return chosen if condition else otherwise
        return self.pure(arith.SelectOp, condition, self.index(chosen), self.index(otherwise))

    def size(self, shaped: SSAValue, axis: int) -> Index:
        """Of a memref or tensor."""
        size, query = shape_of(shaped.type)[axis], memref.DimOp if is_memref(shaped.type) else tensor.DimOp
        return self.pure(query, shaped, self.index(axis)) if size == DYNAMIC else size

    def sizes(self, shaped: SSAValue) -> list[Index]:
        return [self.size(shaped, axis) for axis in range(rank_of(shaped.type))]

    def offset(self, index: SSAValue, distance: Index) -> SSAValue:
        """An index of the old IR, which may be a constant, moved by `distance`."""
        known = integer_of(index)
        return index if distance == 0 else self.index(self.add(index if known is None else known, distance))

    def modulo(self, lhs: ValueLike, rhs: ValueLike) -> SSAValue:
        """The remainder of a division that rounds down."""
        return self.placed(arith.SubiOp(lhs, arith.MuliOp(arith.FloorDivSIOp(lhs, rhs), rhs)))

    def evaluate(self, expr: AffineExpr, inputs: Sequence[Index], dims: int) -> SSAValue:
        """The first `dims` inputs are the dimensions, and the others the symbols."""
        if isinstance(expr, AffineDimExpr | AffineSymExpr):
            return self.index(inputs[expr.position + dims * isinstance(expr, AffineSymExpr)])
        if not isinstance(expr, AffineBinaryOpExpr):
            return self.index(affine.constant_of(expr) or 0)
        lhs, rhs = (self.evaluate(side, inputs, dims) for side in (expr.lhs, expr.rhs))
        return self.placed(_AFFINE_OPS.get(expr.kind, self.modulo)(lhs, rhs))

    def apply(self, map: AffineMap, inputs: Sequence[Index]) -> list[SSAValue]:
        return [self.evaluate(expr, inputs, map.num_dims) for expr in map.results]

    # Conditions.

    def equal(self, lhs: Index, rhs: Index) -> Condition:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs == rhs
        return self.pure(arith.CmpiOp, self.index(lhs), self.index(rhs), "eq")

    def less(self, lhs: Index, rhs: Index) -> Condition:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return lhs < rhs
        return self.pure(arith.CmpiOp, self.index(lhs), self.index(rhs), "slt")

    def both(self, lhs: Condition, rhs: Condition) -> Condition:
        if isinstance(lhs, bool):
            return lhs and rhs
        return (rhs and lhs) if isinstance(rhs, bool) else self.pure(arith.AndIOp, lhs, rhs)

    def either(self, lhs: Condition, rhs: Condition) -> Condition:
        if isinstance(lhs, bool):
            return lhs or rhs
        return (rhs or lhs) if isinstance(rhs, bool) else self.pure(arith.OrIOp, lhs, rhs)

    # Numbers and vectors.

    def constant(self, number: float, type: Attribute) -> SSAValue:
        return self.splat(as_scalar(number, element_of(type)), type)

    def broadcast(self, scalar: SSAValue | Scalar, lanes: int) -> SSAValue:
        type = vector_type(scalar.type, [lanes])
        number = splat_element(constant_of(scalar)) if isinstance(scalar, SSAValue) else scalar
        return self.pure(spread, scalar, type) if number is None else self.splat(number, type)

    def plus(self, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.pure(combined, ops.Kind.ADD, lhs, rhs)

    def times(self, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.pure(combined, ops.Kind.MUL, lhs, rhs)

    def multiply_add(self, lhs: SSAValue, rhs: SSAValue, addend: SSAValue, *, fused: bool) -> SSAValue:
        return self.pure(ops.FMAOp, lhs, rhs, addend) if fused else self.plus(addend, self.times(lhs, rhs))

    def shuffle(self, first: SSAValue, second: SSAValue, picks: Sequence[int]) -> SSAValue:
        if list(picks) == list(range(lane_count(first.type))):
            return first
        return self.pure(ops.ShuffleOp, first, second, tuple(picks))

    def extract(self, vector: SSAValue, lane: int) -> SSAValue:
        return self.pure(part_at, vector, (lane,))

    def from_elements(self, scalars: Values) -> SSAValue:
        return self.emit(ops.FromElementsOp(scalars, vector_type(scalars[0].type, [len(scalars)]))).results[0]

    def mask(self, count: Index, lanes: int) -> SSAValue:
        """The first `count` lanes. The count may be negative, or more than there are."""
        return self.pure(_mask, max(0, min(count, lanes)) if isinstance(count, int) else count, lanes)

    def mask_between(self, start: Index, stop: Index, lanes: int) -> SSAValue:
        """The lanes from `start` to `stop`, which is no less."""
        return self.pure(arith.XOrIOp, self.mask(start, lanes), self.mask(stop, lanes))

    # Memory.

    def load(
        self, buffer: SSAValue, at: Sequence[Index], lanes: int, mask: SSAValue | None = None
    ) -> SSAValue:
        """Lanes that the mask turns off are zero."""
        element = element_of(buffer.type)
        if mask is None:
            return self.emit(ops.LoadOp(buffer, self.indices(at), vector_type(element, [lanes]))).results[0]
        zeros = self.broadcast(self.constant(0, element), lanes)
        return self.emit(ops.MaskedLoadOp(buffer, self.indices(at), mask, zeros)).results[0]

    def store(
        self, vector: SSAValue, buffer: SSAValue, at: Sequence[Index], mask: SSAValue | None = None
    ) -> None:
        if mask is None:
            self.emit(ops.StoreOp(vector, buffer, self.indices(at)))
        else:
            self.emit(ops.MaskedStoreOp(buffer, self.indices(at), mask, vector))

    def load_scalar(self, shaped: SSAValue, at: Sequence[Index]) -> SSAValue:
        """An element of a memref or tensor."""
        load = memref.LoadOp if is_memref(shaped.type) else tensor.ExtractOp
        return self.emit(load(shaped, self.indices(at))).results[0]

    def store_scalar(self, scalar: SSAValue, shaped: SSAValue, at: Sequence[Index]) -> Values:
        """Gives the new tensor, or nothing for a memref."""
        store = memref.StoreOp if is_memref(shaped.type) else tensor.InsertOp
        return self.emit(store(scalar, shaped, self.indices(at))).results


def _mask(count: Index, lanes: int) -> Operation:
    type = vector_type(i1, [lanes])
    return ops.ConstantMaskOp([count], type) if isinstance(count, int) else ops.CreateMaskOp([count], type)
