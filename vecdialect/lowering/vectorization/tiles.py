"""Builds the loops of a `Plan`, and the body of the op on the vectors of each tile."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from vecdialect import ops
from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.shaped import is_ranked
from vecdialect.dialects import arith, linalg
from vecdialect.ir.affine_sums import ONE
from vecdialect.ir.diagnostics import inherit_location
from vecdialect.ir.internals import defining_op, users_of
from vecdialect.ir.types import element_of, is_tensor, lane_count, vector_type
from vecdialect.lowering.legality import is_emulated
from vecdialect.lowering.linalg import loops_along
from vecdialect.lowering.vectorization.plan import Access, Nest, Plan
from vecdialect.rewriting.builder import Builder, Index, Values
from vecdialect.rewriting.numbers import combined, neutral
from vecdialect.rewriting.rows import from_rows
from vecdialect.rewriting.rule import Rewritten
from vecdialect.rewriting.vectors import part_at, transposed

Point = Mapping[int, Index]
"""The counter of each loop."""

Step = Callable[[Point, Mapping[int, int], Values], Values]
"""From the first point of a tile, its length along each loop, and the carried values, to their next ones."""


class Tiles:
    def __init__(self, nest: Nest, plan: Plan) -> None:
        self.nest, self.plan, self.b = nest, plan, Builder(nest.op)
        self._sizes: dict[int, Index] = {}
        for operand, map in zip(nest.op.operands, nest.op.maps):
            for dim, loop in loops_along(map):
                self._sizes.setdefault(loop, self.b.size(operand, dim))
        self._loaded: dict[object, SSAValue] = {}

    def build(self) -> Rewritten:
        output, plan = self.nest.output.operand, self.plan
        tile = self._reduce if plan.along in self.nest.reductions else self._update
        carried = [output] if is_tensor(output.type) else []
        return self.b.replacement(*self._loops(self.nest.parallel, {}, {}, carried, tile))

    # Loops.

    def _spans(self, loop: int) -> Iterable[tuple[Index, Index, int]]:
        """The bounds of a loop over whole tiles, and of those over what is left. Nothing is masked."""
        b, size, start = self.b, self._sizes[loop], 0
        width = {self.plan.across: self.plan.rows, self.plan.along: self.plan.lanes}.get(loop, 1)
        if isinstance(size, int):
            widths = [width, size % width]
            if loop == self.plan.along and self.plan.rows > 1 and self.nest.reductions:
                # LLVM would carry the rows as scalars, if they were longer than a register and of odd length.
                widths[1:] = self.nest.lanes, size % self.nest.lanes
        else:
            widths = [width, width // 4 if loop == self.plan.along and self.plan.rows == 1 else 0, 1]
        for step in dict.fromkeys(filter(None, widths)):
            stop = b.add(start, b.round_down(b.sub(size, start), step))
            if stop != start:
                yield start, stop, step
            start = stop

    def _loops(
        self, loops: list[int], point: Point, lengths: Mapping[int, int], values: Values, step: Step
    ) -> Values:
        if not loops:
            self._loaded = {}
            return step(point, lengths, values)
        loop, *inner = loops

        def body(length: int, counter: Index, carried: Values) -> Values:
            return self._loops(inner, {**point, loop: counter}, {**lengths, loop: length}, carried, step)

        for start, stop, length in self._spans(loop):
            values = self.b.fold(start, stop, length, values, partial(body, length))
        return values

    def _rows(self, point: Point, lengths: Mapping[int, int]) -> list[Point]:
        """The first point of each row of a tile."""
        if (across := self.plan.across) is None:
            return [point]
        return [{**point, across: self.b.add(point[across], i)} for i in range(lengths[across])]

    # Tiles.

    def _update(self, point: Point, lengths: Mapping[int, int], carried: Values) -> Values:
        """The lanes are elements of the output. They stay in registers throughout the reductions."""
        nest, lanes, rows = self.nest, lengths[self.plan.along], self._rows(point, lengths)
        (output,) = carried or [nest.output.operand]

        def step(point: Point, lengths: Mapping[int, int], totals: Values) -> Values:
            pairs = zip(self._rows(point, lengths), totals or [None] * len(rows))
            return [self._body(row, self._inputs(row, point, lengths), lanes, total) for row, total in pairs]

        is_read = nest.reductions or users_of(nest.accumulator)
        old = [self._read(output, self._indices(nest.output, row), lanes) for row in rows if is_read]
        for row, new in zip(rows, self._loops(nest.reductions, point, lengths, old, step)):
            write = self.b.emit(
                ops.TransferWriteOp(new, output, self._indices(nest.output, row), inside=[True])
            )
            (output,) = write.results or [output]
        return [output] * len(carried)

    def _reduce(self, point: Point, _: Mapping[int, int], carried: Values) -> Values:
        """The lanes are partial results for one element of the output."""
        b, nest, along = self.b, self.nest, self.plan.along
        assert nest.update is not None
        (output,) = carried or [nest.output.operand]
        kind, at = nest.update[0], self._indices(nest.output, point)
        total = b.load_scalar(output, at)

        def step(start: Index, stop: Index, lanes: int, point: Point, _: object, partials: Values) -> Values:
            def trip(counter: Index, partials: Values) -> Values:
                self._loaded, here = {}, {**point, along: counter}
                return [self._body(here, self._inputs(here, here, {along: lanes}), lanes, *partials)]

            return b.fold(start, stop, lanes, partials, trip)

        others = [loop for loop in nest.reductions if loop != along]
        for span in self._spans(along):
            nothing = neutral(kind, vector_type(total.type, [span[2]]))
            (partials,) = self._loops(others, point, {}, [b.placed(nothing)], partial(step, *span))
            # `vector.reduction` would add the lanes one after the other.
            while (lanes := lane_count(partials.type)) % 2 == 0:
                low, high = (b.shuffle(partials, partials, range(i, i + lanes // 2)) for i in (0, lanes // 2))
                partials = b.pure(combined, kind, low, high)
            total = b.placed(ops.ReductionOp(kind, partials, total))
        return b.store_scalar(total, output, at)

    # Operands.

    def _indices(self, access: Access, point: Point) -> list[SSAValue]:
        def subscript(terms: Mapping[object, int]) -> Index:
            products = (self.b.mul(point[loop], terms.get(AffineDimExpr(loop), 0)) for loop in point)
            return reduce(self.b.add, products, terms.get(ONE, 0))

        return self.b.indices([subscript(dict(terms.items())) for terms in access.subscripts])

    def _read(self, source: SSAValue, at: Values, lanes: int) -> SSAValue:
        element = element_of(source.type)
        padding, type = self.b.constant(0, element), vector_type(element, [lanes])
        return self.b.placed(ops.TransferReadOp(source, at, padding, type, inside=[True]))

    def _inputs(self, row: Point, corner: Point, lengths: Mapping[int, int]) -> dict[SSAValue, SSAValue]:
        """The vector for each argument of the body, in one row of the tile that starts at `corner`."""
        b, along, across = self.b, self.plan.along, self.plan.across
        lanes = lengths[along]

        def load(access: Access, step: int | None, at: Values) -> SSAValue:
            source = access.operand
            if step is None:
                assert across is not None
                columns = (
                    self._indices(access, {**corner, along: b.add(corner[along], i)}) for i in range(lanes)
                )
                type = vector_type(element_of(source.type), [lanes, lengths[across]])
                block = from_rows(type, [self._read(source, each, lengths[across]) for each in columns])
                return b.placed(transposed(block, [1, 0]))
            if step == 0:
                return b.broadcast(b.load_scalar(source, at) if is_ranked(source.type) else source, lanes)
            span = self._read(source, at, (lanes - 1) * step + 1)
            return b.shuffle(span, span, range(0, lanes * step, step))

        vectors: dict[SSAValue, SSAValue] = {}
        for argument, access in self.nest.inputs.items():
            step = access.step(along)
            at = self._indices(access, corner if step is None else row)
            if (key := (access, *at)) not in self._loaded:
                self._loaded[key] = load(access, step, at)
            vectors[argument] = self._loaded[key]
            if step is None:
                vectors[argument] = part_at(vectors[argument], [self._rows(corner, lengths).index(row)])
        return vectors

    # The body.

    def _body(
        self, row: Point, inputs: dict[SSAValue, SSAValue], lanes: int, total: SSAValue | None
    ) -> SSAValue:
        b, nest = self.b, self.nest
        vectors = inputs if total is None else inputs | {nest.accumulator: total}

        def vector(value: SSAValue) -> SSAValue:
            return vectors.get(value) or b.broadcast(value, lanes)

        (result,), product = nest.terminator.operands, self._fused_product()
        update = defining_op(result) if nest.update else None
        for op in nest.body:
            if isinstance(op, linalg.IndexOp):
                vectors[op.result] = self._counters(row, op.dim.value.data, lanes)
            elif isinstance(op, Elementwise) and op not in (product, update):
                new = b.emit(op.applied_to(list(map(vector, op.operands))))
                inherit_location(new, op)
                vectors.update(zip(op.results, new.results))
        if product is not None:
            return b.placed(ops.FMAOp(*map(vector, (*product.operands, nest.accumulator))))
        if nest.update is None:
            return vector(result)
        # Without its flags: `nsw` may not hold in another order, nor `nnan` of the neutral element.
        kind, term = nest.update
        return b.placed(combined(kind, vector(nest.accumulator), vector(term)))

    def _counters(self, row: Point, loop: int, lanes: int) -> SSAValue:
        first = self.b.broadcast(self.b.index(row[loop]), lanes)
        return self.b.plus(first, self.b.pure(ops.StepOp, first.type)) if loop == self.plan.along else first

    def _fused_product(self) -> Operation | None:
        """The product that the body adds to the accumulator."""
        if self.nest.update is None or not self.nest.target.has_fma:
            return None
        kind, term = self.nest.update
        product = defining_op(term)
        is_product = isinstance(product, arith.MulfOp) and product in self.nest.body and term.has_one_use()
        return product if is_product and kind is ops.Kind.ADD and not is_emulated(term.type) else None
