"""The context of a rewrite: a few ops, with some of what feeds them, copied into a function that can run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.definition.op import Op
from vecdialect.dialects.func import FuncOp, ReturnOp
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import (
    add_arguments,
    blocks_in,
    defining_op,
    initialize,
    link,
    operands_of,
    ops_in,
    successors_of,
    type_of,
    walk,
)
from vecdialect.ir.structure import structure_of

Mapping = dict[SSAValue, SSAValue]


def copy_of(op: Operation, values: Mapping) -> Operation:
    """A detached copy that uses the mapped values. The mapping gains the results."""
    blocks: dict[Block, Block] = {}
    forward: list[tuple[Operation, Operation]] = []

    def copied(op: Operation) -> Operation:
        operands, types = operands_of(op), list(map(type_of, op.results))
        is_ready = all(value in values for value in operands)
        mapped = [values[value] for value in operands] if is_ready else []
        if isinstance(op, Op):
            copy = initialize(object.__new__(type(op)), mapped, types, {**op.properties}, {**op.attributes})
        else:
            copy = op.create(
                operands=mapped,
                result_types=types,
                properties={**op.properties},
                attributes={**op.attributes},
            )
        if not is_ready:
            forward.append((op, copy))
        values.update(zip(op.results, copy.results))
        if successors_of(op):
            copy.successors = [blocks[block] for block in successors_of(op)]
        for region in op.regions:
            copy.add_region(copied_region(region))
        return copy

    def copied_region(region: Region) -> Region:
        for block in blocks_in(region):
            blocks[block] = Block()
            values.update(zip(block.args, add_arguments(blocks[block], list(map(type_of, block.args)))))
        copy = Region([blocks[block] for block in blocks_in(region)])
        for block in blocks_in(region):
            for inner in ops_in(block):
                link(copied(inner), blocks[block])
        return copy

    top = copied(op)  # xDSL's `clone` takes time that grows with the square of the depth
    for original, copy in forward:
        copy.operands = [values[value] for value in operands_of(original)]
    return top


def free_values(ops: Iterable[Operation], also: Iterable[SSAValue] = ()) -> list[SSAValue]:
    """The values that `ops` use, and those in `also`, unless the ops define them."""
    inner = [op for top in ops for op in (walk(top) if top.regions else (top,))]
    defined: set[SSAValue] = {result for op in inner for result in op.results}
    defined.update(a for op in inner for region in op.regions for block in region.blocks for a in block.args)
    used = dict.fromkeys([*(value for op in inner for value in operands_of(op)), *also])
    return [value for value in used if value not in defined]


@dataclass
class Fragment:
    """Ops in their order, and the values that they offer to the rest of the program."""

    ops: Sequence[Operation]
    outputs: Sequence[SSAValue]
    stand_ins: Mapping
    """For each free value that the ops use, the program's value that it stands for."""

    @staticmethod
    def live(ops: Sequence[Operation], outputs: Sequence[SSAValue]) -> "Fragment":
        return Fragment(ops, outputs, {value: value for value in free_values(ops, outputs)})

    @staticmethod
    def snapshot(op: Operation) -> "Fragment":
        """A copy that outlives `op`. It adds no use to the program's values: that would hold rules back."""
        free = list(dict.fromkeys([*free_values([op]), *op.results]))  # if unreachable, it may use itself
        stand_ins = add_arguments(Block(), list(map(type_of, free)))
        copy = copy_of(op, dict(zip(free, stand_ins)))
        used: Mapping = {
            stand_in: value for stand_in, value in zip(stand_ins, free) if stand_in.first_use is not None
        }
        return Fragment([copy], copy.results, used)

    def paste(self, values: Mapping, block: Block, before: Operation | None = None) -> list[SSAValue]:
        """Copy the ops into `block`, where `values` maps the program's values. Returns the outputs there."""
        own = {stand_in: values[value] for stand_in, value in self.stand_ins.items()}
        for op in self.ops:
            if not all(value in own for value in operands_of(op)):
                raise CyclicError
            link(copy_of(op, own), block, before)
        return [own[value] for value in self.outputs]


@dataclass
class RewriteContext:
    """What feeds some fragments: `ops` are run, and `leaves` are taken to be arbitrary."""

    ops: dict[Operation, list[SSAValue]]
    """In order, each with the values that it uses."""
    leaves: list[SSAValue]
    is_widest: bool

    @staticmethod
    def around(fragments: Iterable[Fragment], depth: int, shown: Iterable[Operation]) -> "RewriteContext":
        """The `shown` ops, all constants, and the ops up to `depth` uses away that do not touch memory."""
        inside, reached, leaves = set(shown), dict[Operation, list[SSAValue]](), dict[SSAValue, None]()
        level = tops = [value for fragment in fragments for value in fragment.stand_ins.values()]
        is_widest = True
        while level:
            following: list[SSAValue] = []
            for value in level:
                op = defining_op(value)
                if op in reached:
                    continue
                tells_of_parent = isinstance(op, Op) and op.parents  # as the index of a loop does
                if op is None or tells_of_parent or effects_of(op) not in (Effect.NONE, Effect.ALLOC):
                    leaves[value] = None
                elif depth > 0 or op in inside or structure_of(type(op)).constant:
                    reached[op] = free_values([op])
                    following += reached[op]
                else:
                    leaves[value], is_widest = None, False
            level, depth = following, depth - 1
        return RewriteContext(
            _in_order(tops, reached), [v for v in leaves if defining_op(v) not in reached], is_widest
        )

    def function(self, name: str, fragment: Fragment, *, lean: bool = False) -> FuncOp:
        """With `lean`, the ops that this fragment does not need are left out."""
        block, inputs = Block(), list(map(type_of, self.leaves))
        values: Mapping = dict(zip(self.leaves, add_arguments(block, inputs)))
        for op in _in_order(list(fragment.stand_ins.values()), self.ops) if lean else self.ops:
            link(copy_of(op, values), block)
        outputs = fragment.paste(values, block)
        link(ReturnOp(*outputs), block)
        return FuncOp(name, inputs, list(map(type_of, outputs)), Region(block))


class CyclicError(Exception):
    """Ops in a graph region or an unreachable block feed each other, so there is no order to run them in."""


def _in_order(
    tops: Sequence[SSAValue], feeds: dict[Operation, list[SSAValue]]
) -> dict[Operation, list[SSAValue]]:
    done: dict[Operation, list[SSAValue]] = {}
    started: set[Operation] = set()
    pending = [(defining_op(value), False) for value in reversed(tops)]
    while pending:
        op, fed = pending.pop()
        if op is None or op not in feeds or op in done:
            continue
        if fed:
            done[op] = feeds[op]
        elif op in started:
            raise CyclicError
        else:
            started.add(op)
            pending += [(op, True), *((defining_op(value), False) for value in reversed(feeds[op]))]
    return done
