"""Decides which products are computed in tiles, and how much around them joins in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from vecdialect.codegen.dot.elements import fills_lanes
from vecdialect.codegen.matrix.accesses import Access
from vecdialect.codegen.matrix.options import MatrixOptions
from vecdialect.codegen.matrix.shapes import Shaped, Shapes, is_store
from vecdialect.definition.elementwise import Elementwise
from vecdialect.dialects.llvm import MatrixMultiplyOp, MatrixTransposeOp
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import defining_op, ops_in, users_of
from vecdialect.ir.types import element_of
from vecdialect.rewriting.vectors import splat_of

# Each tile repeats the tail for each of its vectors.
_MAX_TAIL = 32
# A product that takes more multiply-adds of whole registers repays a trip through memory.
_MAX_IN_REGISTERS = 512


class Leaf(NamedTuple):
    """A matrix that the tiles read."""

    matrix: Shaped
    access: Access | None
    """Where it is read in place. If None, its lines are first put in scratch memory."""
    transposed: bool


@dataclass
class Tiling:
    """One product in tiles, emitted in place of a store or else of the product itself."""

    product: MatrixMultiplyOp
    factors: list[Leaf]
    store: Access | None = None
    stored: SSAValue | None = None
    transposed: bool = False
    """Whether the product reaches the store through an odd number of transposes."""
    tail: list[Operation] = field(default_factory=list[Operation])
    """The ops from the product to the store, in order."""
    leaves: dict[tuple[Operation, SSAValue], Leaf] = field(
        default_factory=dict[tuple[Operation, SSAValue], Leaf]
    )
    """For each op of the tail, its operands that neither come from the product nor are splats."""

    def spilled(self) -> list[Shaped]:
        return [leaf.matrix for leaf in (*self.factors, *self.leaves.values()) if leaf.access is None]


class Planner:
    def __init__(self, shapes: Shapes, options: MatrixOptions) -> None:
        self._shapes, self._options = shapes, options
        self._numbers: dict[Operation, int] = {}
        self._epochs: dict[Operation, int] = {}
        """How many ops that may write stand ahead of each op in its block."""

    def plan(self, ops: Sequence[Operation]) -> dict[Operation, Tiling]:
        """The tilings, by the op in whose place each is emitted."""
        tilings: dict[Operation, Tiling] = {}
        for product in ops:
            if not isinstance(product, MatrixMultiplyOp) or not fills_lanes(element_of(product.res.type)):
                continue
            self._number(product.parent)
            registers, multiply_adds = self._work(product)
            is_long = multiply_adds > _MAX_IN_REGISTERS
            # Each line of the result needs all of the second factor, which must leave room for the sums.
            pays = is_long or registers > self._options.processor.registers // 2
            if (pays or self._options.force_fusion) and (fused := self._fuse(product, tilings)):
                tilings[fused[0]] = fused[1]
            elif is_long:
                tilings[product] = Tiling(
                    product, [self._leaf(x, product) for x in self._shapes.inputs(product)]
                )
        return tilings

    def _number(self, block: Block | None) -> None:
        if block is None or block.first_op in self._numbers:
            return
        epoch = 0
        for number, op in enumerate(ops_in(block)):
            self._numbers[op], self._epochs[op] = number, epoch
            epoch += bool(effects_of(op) & (Effect.WRITE | Effect.FREE))

    def _work(self, product: MatrixMultiplyOp) -> tuple[int, int]:
        """The registers that hold the second factor, and the multiply-adds of whole registers."""
        first, second = (matrix.grid for matrix in self._shapes.inputs(product))
        lanes = self._options.processor.lanes(element_of(product.res.type))
        registers = second.lines * -(-second.length // lanes)
        return registers, first.lines * registers

    def _leaf(self, matrix: Shaped, reader: Operation, *, transposed: bool = False) -> Leaf:
        source = self._shapes.source_of(matrix)
        for _ in range(_MAX_TAIL):
            if not isinstance(source, MatrixTransposeOp):
                break
            (matrix,), transposed = self._shapes.inputs(source), not transposed
            source = self._shapes.source_of(matrix)
        access = None if source is None else Access.of(source, matrix.grid)
        if source is None or access is None or not access.is_viewable or source.parent is not reader.parent:
            return Leaf(matrix, None, transposed)
        return Leaf(matrix, access if self._epochs[source] == self._epochs[reader] else None, transposed)

    def _is_blocked(self, leaf: Leaf) -> bool:
        """Whether `leaf` is a load that cannot wait until the store."""
        source = self._shapes.source_of(leaf.matrix)
        return leaf.access is None and source is not None and Access.of(source, leaf.matrix.grid) is not None

    def _tail_of(self, product: MatrixMultiplyOp) -> dict[Operation, bool] | None:
        """All that depends on `product`, in order, with whether each sees it transposed."""
        flips: dict[Operation, bool] = {product: False}
        reached: list[Operation] = [product]
        for op in reached:  # which grows meanwhile
            for result in op.results:
                for user in users_of(result):
                    turns = isinstance(user, MatrixTransposeOp)
                    if not (turns or isinstance(user, Elementwise) or is_store(user)):
                        return None
                    if user.parent is not product.parent or user not in self._shapes.grids:
                        return None
                    if Shaped(result, self._shapes.grids[op]) not in self._shapes.inputs(user):
                        return None
                    if user not in flips:
                        reached.append(user)
                    if (
                        flips.setdefault(user, flips[op] ^ turns) != flips[op] ^ turns
                        or len(flips) > _MAX_TAIL
                    ):
                        return None
                    if self._numbers[user] <= self._numbers[op]:  # in a graph region, or unreachable
                        return None
        return {op: flips[op] for op in sorted(reached[1:], key=self._numbers.__getitem__)}

    def _fuse(
        self, product: MatrixMultiplyOp, taken: dict[Operation, Tiling]
    ) -> tuple[Operation, Tiling] | None:
        flips = self._tail_of(product)
        if not flips:
            return None
        *tail, store = flips
        if store in taken or not is_store(store) or any(map(is_store, tail)):
            return None
        access = Access.of(store, self._shapes.grids[store])
        if access is None or not access.is_viewable or access.element != element_of(product.res.type):
            return None
        factors = [self._leaf(factor, store) for factor in self._shapes.inputs(product)]
        if any(map(self._is_blocked, factors)):
            return None
        tiling = Tiling(product, factors, access, self._shapes.inputs(store)[0].value, flips[store], tail)
        for op in tail:
            for matrix in self._shapes.inputs(op):
                source = defining_op(matrix.value)
                if source is not product and source not in flips and splat_of(matrix.value) is None:
                    if not fills_lanes(element_of(matrix.value.type)):
                        return None
                    tiling.leaves[op, matrix.value] = self._leaf(matrix, store, transposed=flips[op])
        return store, tiling
