"""Keeps vectors in registers rather than in memrefs. Two memrefs may overlap unless they are known not to."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from xdsl.ir import Attribute, Block, Operation, SSAValue

from vecdialect import ops
from vecdialect.analysis.footprints import Footprint, footprint_of, may_touch
from vecdialect.analysis.ranges import Ranges, is_defined_in
from vecdialect.dialects import arith, scf
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import defining_op, operands_of, ops_in, walk
from vecdialect.ir.types import element_of, shape_of, vector_type
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import ERASE, Rewritten, rule
from vecdialect.rewriting.vectors import inverse, spread, transposed

# No search looks at more ops than this, which keeps the pass linear.
_WINDOW = 512
_MAX_ACCESSES = 32
_MAX_ADDRESS_DEPTH = 16

_CHANGES = Effect.WRITE | Effect.FREE
_ANY_USE = Effect.READ | Effect.WRITE | Effect.FREE | Effect.STOP


def _size(op: Operation, limit: int) -> int:
    return sum(1 for _ in islice(walk(op), limit)) if op.regions else 1


def _neighbours(op: Operation, *, forwards: bool) -> Iterator[Operation]:
    """The nearest ops with effects that follow `op` in its block, or that precede it."""
    budget, accesses, other = _WINDOW, _MAX_ACCESSES, op
    while accesses and (other := other.next_op if forwards else other.prev_op) is not None:
        budget -= _size(other, budget)
        if budget <= 0:
            return
        if effects_of(other) is not Effect.NONE:
            accesses -= 1
            yield other


def _covering(write: ops.TransferWriteOp, box: Footprint, ranges: Ranges) -> Footprint | None:
    written = footprint_of(write, ranges)
    return written if written is not None and written.covers(box) else None


def _part_written(
    write: ops.TransferWriteOp, written: Footprint, read: ops.TransferReadOp, box: Footprint
) -> SSAValue | None:
    """The lanes of `write` in the `box` that it covers, laid out as `read` gives them."""
    shape, wanted = shape_of(read.result.type), box.axes
    if not all(axis in wanted for axis in written.axes):
        return None
    vector: SSAValue = write.vector
    sizes = [box.extent[cast(int, axis)] for axis in written.axes]
    if tuple(sizes) != shape_of(vector.type):
        vector = ops.ExtractStridedSliceOp(vector, written.offset_of(box), sizes).result
    added = [dim for dim, axis in enumerate(wanted) if axis not in written.axes]
    order = [*added, *map(wanted.index, written.axes)]
    repeated = spread(vector, vector_type(element_of(vector.type), [shape[dim] for dim in order]))
    return transposed(repeated, inverse(order))


@rule
def forward_write_to_read(op: ops.TransferReadOp) -> Rewritten:
    """write(v, m[i]); …; read(m[i]) = v, or a part of v, if nothing between may write there"""
    ranges = Ranges()
    if (box := footprint_of(op, ranges)) is None or not box.is_exact:
        return None
    for other in _neighbours(op, forwards=False):
        if isinstance(other, ops.TransferWriteOp) and (written := _covering(other, box, ranges)):
            return _part_written(other, written, op, box)
        if may_touch(other, box, _CHANGES, ranges):
            break
    return None


@rule
def drop_overwritten_write(op: ops.TransferWriteOp) -> Rewritten:
    """write(v, m[i]); …; write(w, m[i]) = …; write(w, m[i]), if nothing between may read there or stop"""
    ranges = Ranges()
    if (box := footprint_of(op, ranges)) is None:
        return None
    for other in _neighbours(op, forwards=True):
        if isinstance(other, ops.TransferWriteOp) and _covering(other, box, ranges):
            return ERASE
        if may_touch(other, box, Effect.READ | Effect.FREE | Effect.STOP, ranges):
            break
    return None


def _address_ops(value: SSAValue, loop: scf.ForOp, found: dict[Operation, None], depth: int = 0) -> bool:
    """Whether `value` is the same in each iteration. `found` gains the ops of the loop that compute it."""
    op = defining_op(value)
    if op in found or not is_defined_in(value, loop):
        return True
    if op is None or op.regions or effects_of(op) is not Effect.NONE or depth > _MAX_ADDRESS_DEPTH:
        return False
    if not all(_address_ops(operand, loop, found, depth + 1) for operand in operands_of(op)):
        return False
    found[op] = None
    return True


def _pair_in(loop: scf.ForOp) -> tuple[ops.TransferReadOp, ops.TransferWriteOp, list[Operation]] | None:
    """A read and a later write of one place that nothing else touches, and the ops that they need."""
    ranges, body = Ranges(), ops_in(loop.body.block)
    reads: dict[tuple[Footprint, Attribute], ops.TransferReadOp] = {}
    for op in body if _size(loop, _WINDOW) < _WINDOW else ():
        if (
            not isinstance(op, ops.TransferOp)
            or (box := footprint_of(op, ranges)) is None
            or not box.is_exact
        ):
            continue
        if isinstance(op, ops.TransferReadOp):
            reads.setdefault((box, op.vector.type), op)
        elif isinstance(op, ops.TransferWriteOp) and (read := reads.get((box, op.vector.type))) is not None:
            needed: dict[Operation, None] = {}
            if all(_address_ops(x, loop, needed) for x in (*operands_of(read), op.source, *op.indices)):
                others = (other for other in body if other is not read and other is not op)
                if not any(may_touch(other, box, _ANY_USE, ranges) for other in others):
                    return read, op, list(needed)
    return None


def _always_runs(loop: scf.ForOp) -> bool:
    start, end = integer_of(loop.lb), integer_of(loop.ub)
    return start is not None and end is not None and 0 <= start < end


@rule
def hoist_read_and_write(op: scf.ForOp) -> Rewritten:
    """for { write(f(read(m[i])), m[i]) } = write(for (x = read(m[i])) { yield f(x) }, m[i]), if the loop runs

    Nothing else in the loop may touch those elements, and no lane may be padded or masked off.
    """
    if (found := _pair_in(op)) is None:
        return None
    read, write, needed = found

    def edit(rewriter: Rewriter) -> None:
        if not _always_runs(op):
            _guard(op, rewriter)
        for ahead in (*needed, read):
            rewriter.move(ahead, op)
        loop = scf.ForOp(op.lb, op.ub, op.step, [*op.iter_args, read], unsigned=op.unsigned is not None)
        loop.attributes = op.attributes.copy()
        loop.body.block.add_op(end := scf.YieldOp())
        rewriter.replace_uses(read.result, loop.carried[-1])
        loop.operands = [*operands_of(loop)[:-1], read.result]  # which is the one use that stays
        rewriter.insert(loop, op)
        yielded = rewriter.inline(op.body.block, end, loop.body.block.args[:-1])
        rewriter.set_operands(end, [*yielded, write.vector])
        rewriter.move(write, op)
        rewriter.set_operands(write, [loop.results[-1], *operands_of(write)[1:]])
        rewriter.replace(op, loop.results[:-1])

    return edit


def _guard(loop: scf.ForOp, rewriter: Rewriter) -> None:
    """Put `loop` under the condition that it runs at all: if it does not, the address may be any."""
    runs = arith.CmpiOp(loop.lb, loop.ub, "slt" if loop.unsigned is None else "ult")
    then, otherwise = Block([end := scf.YieldOp()]), Block([scf.YieldOp(*loop.iter_args)])
    branch = rewriter.insert(scf.IfOp(runs, loop.result_types, then, otherwise), loop)
    for old, new in zip(loop.results, branch.results):
        rewriter.replace_uses(old, new)
    rewriter.move(loop, end)
    rewriter.set_operands(end, loop.results)
