"""Keeps one op for each constant, at the top of its function, in the order that MLIR gives them."""

from xdsl.ir import Block, Operation

from vecdialect.ir.internals import link, unlink
from vecdialect.ir.structure import structure_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.text.attribute_printer import printed, printed_dictionary


class ConstantPool:
    def __init__(self, root: Operation, rewriter: Rewriter) -> None:
        self._root = root
        self._rewriter = rewriter
        self._known: dict[tuple[object, ...], Operation] = {}
        self._kept: set[Operation] = set()
        self._homes: dict[Block, Block] = {}

    def keep(self, op: Operation) -> bool:
        """Hoist the constant `op`, or if an equal one is known, use that instead and return False."""
        assert op.parent is not None
        home, (result,) = self._home_of(op.parent), op.results
        # The text tells apart what == does not: 0.0 from -0.0, and one NaN from another.
        key = (id(home), type(op), printed(result.type), *map(printed, op.properties.values()))
        first = self._known.setdefault(
            (*key, printed_dictionary(op.attributes)) if op.attributes else key, op
        )
        if first is not op:
            self._rewriter.replace_uses(result, *first.results)
            self._rewriter.erase(op)
            return False
        if op.parent is not home or (op.prev_op is not None and op.prev_op not in self._kept):
            unlink(op)
            link(op, home, home.first_op)
        self._kept.add(op)
        return True

    def _home_of(self, block: Block) -> Block:
        """The entry block of the nearest region that cannot see outside itself."""
        if (home := self._homes.get(block)) is None:
            region, owner = block.parent, block.parent_op()
            assert region is not None and region.first_block is not None and owner is not None
            closed = structure_of(type(owner)).sealed or owner is self._root
            home = region.first_block if closed or owner.parent is None else self._home_of(owner.parent)
            self._homes[block] = home
        return home
