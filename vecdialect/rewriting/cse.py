"""Common subexpression elimination, in one walk down the dominator tree."""

from collections.abc import Callable, Hashable
from functools import cache

from xdsl.ir import Block, Operation, Region, SSAValue

from vecdialect.definition.op import Op
from vecdialect.ir.dominance import dominator_tree
from vecdialect.ir.effects import Effect, effects_of, is_removable
from vecdialect.ir.internals import (
    blocks_in,
    discard,
    is_unused,
    operands_of,
    ops_in,
    replace_uses,
    type_of,
    walk,
)
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import structure_of
from vecdialect.text.attribute_printer import printed

_Known = dict[Hashable, Operation]


def eliminate_common_subexpressions(root: Operation) -> None:
    """Replace each op by an equal one that dominates it, and erase ops that nothing uses."""
    search = _Search()
    with bulk_work():
        for region in root.regions:
            search.visit_region(region, {})
        # Keys hold the ids of values, so no op may be freed until the walk is over.
        for inner in {inner: None for op in search.redundant for inner in walk(op)}:
            discard(inner)


class _Search:
    def __init__(self) -> None:
        self.redundant: list[Operation] = []
        self._effects: dict[Operation, Effect] = {}
        self._needed: set[Operation] = set()
        self._body_key = cache(_body_key)

    def visit_region(self, region: Region, known: _Known) -> None:
        tree = dominator_tree(region) if region.first_block is not region.last_block else {}
        pending: list[Block | int] = [*blocks_in(region)[:1]]
        while pending:
            if isinstance(step := pending.pop(), Block):
                pending += [len(known), *reversed(tree.get(step, ()))]
                self._visit_block(step, known)
            else:
                while len(known) > step:
                    known.popitem()

    def _visit_block(self, block: Block, known: _Known) -> None:
        # Two reads are equal only in one block, with no write between them.
        known_reads: _Known = {}
        pure, reading = Effect.NONE, Effect.READ
        for op in ops_in(block):
            for region in op.regions:
                self.visit_region(region, {} if _is_sealed(op) else known)
            if is_unused(op) and is_removable(op, self._needed):
                self.redundant.append(op)
                continue
            effects = effects_of(op, self._effects)
            if effects is pure or effects is reading:
                if (first := self._equal_op(op, known if effects is pure else known_reads)) is not op:
                    for old, new in zip(op.results, first.results):
                        replace_uses(old, new)
                    self.redundant.append(op)
            elif Effect.WRITE in effects or Effect.FREE in effects:
                known_reads.clear()

    def _equal_op(self, op: Operation, known: _Known) -> Operation:
        """The first of the `known` ops that equals `op`; else `op`, which becomes known."""
        if not op.results or structure_of(type(op)).terminator:
            return op
        head = _head(op, id)
        # An op that needs a certain parent may tell of that parent, as the index of a loop does.
        first = known.setdefault((head, id(op.parent)) if isinstance(op, Op) and op.parents else head, op)
        if first is op or not op.regions:
            return first
        # Only now are bodies looked at, or each would be once for every op around it.
        known.setdefault(self._body_key(first), first)
        return known.setdefault(self._body_key(op), op)


def _is_sealed(op: Operation) -> bool:
    """Whether an op inside `op` may differ from its twin outside, or may not use it."""
    structure = structure_of(type(op))
    return structure.sealed or structure.masking


def _body_key(op: Operation) -> Hashable:
    """Equal for ops that compute the same. One that has branches is not compared, and is its own key."""
    numbers: dict[int, int] = {}
    parts: list[Hashable] = []
    for inner in walk(op):
        parts.append(_head(inner, lambda value: numbers.get(id(value), id(value))))
        defined: list[SSAValue] = list(inner.results)
        for region in inner.regions:
            if region.first_block is not region.last_block:
                return op
            for block in blocks_in(region):
                defined += block.args
                parts.append((len(ops_in(block)), *map(printed, block.arg_types)))
            parts.append("end of region")
        for value in defined:
            numbers[id(value)] = -1 - len(numbers)
    return tuple(parts)


def _head(op: Operation, number: Callable[[SSAValue], int]) -> Hashable:
    """Attributes count by their text: unlike xDSL's equality, it tells every two floats apart."""
    operands = map(number, operands_of(op))
    parts: list[Hashable] = [
        type(op),
        *(sorted(operands) if structure_of(type(op)).commutative else operands),
    ]
    for result in op.results:
        parts.append(printed(type_of(result)))
    parts.append(len(op.regions))
    for named in (op.properties, op.attributes):
        parts.append(None)
        for name in sorted(named) if named else ():
            parts += name, printed(named[name])
    return tuple(parts)
