"""Terminators that pass control, with values, to other blocks."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Block, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.op import Op


class Edge(NamedTuple):
    """Where a branch may go, and the values that it passes."""

    block: Block
    arguments: Sequence[SSAValue] = ()


class Branch(Op):
    """A terminator that passes control, with values, to one of several blocks."""

    traits = traits_def(Pure())

    @property
    def edges(self) -> list[Edge]:
        """One for each successor. Their arguments, in this order, are the op's last operands."""
        raise NotImplementedError

    def with_edges(self, edges: Sequence[Edge]) -> "Branch":
        """A new op that chooses as this one does, among as many other edges."""
        raise NotImplementedError

    def check(self) -> None:
        for number, (block, values) in enumerate(self.edges):
            if len(values) != len(block.args):
                counts = (
                    f"{len(values)} operands for successor #{number}, but target block has {len(block.args)}"
                )
                raise self.error(f"branch has {counts}")
            for value, argument in zip(values, block.args):
                if value.type != argument.type:
                    raise self.error(
                        f"type mismatch for bb argument #{argument.index} of successor #{number}"
                    )
