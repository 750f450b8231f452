"""The check ops, which exist only on the way to native code. The first operand is what is accessed."""

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect

from vecdialect.analysis.linear import Linear
from vecdialect.analysis.ranges import RangeCheck, Ranges
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.effects import MayStop
from vecdialect.ir.types import Shape, rank_of
from vecdialect.rewriting.guard import integer_of
from vecdialect.semantics.core.table import semantics


class _OnSource(Operation):
    @classmethod
    def of(
        cls, *operands: SSAValue | None, results: Sequence[Attribute] = (), **numbers: Sequence[int]
    ) -> Self:
        """Operands that are None are left out."""
        properties = {key: i64_array(map(int, entries)) for key, entries in numbers.items()}
        present = [operand for operand in operands if operand is not None]
        return cls.create(operands=present, result_types=results, properties=properties)

    @property
    def source(self) -> SSAValue:
        return self.operands[0]

    def numbers(self, key: str) -> Shape:
        return ints(self.properties[key])  # pyright: ignore[reportArgumentType]

    @property
    def writes(self) -> bool:
        return self.numbers("writes") == (1,)


class Check(_OnSource):
    traits = traits_def(MayStop())

    @property
    def mask(self) -> SSAValue | None:
        return None


@semantics
def check(op: Check) -> None:
    """The interpreter stops at the access itself."""


class AllocationCheck(Check):
    """The memref lies in an allocation that is live, and writable if need be; or no lane of a mask is on."""

    name = "check.allocation"

    @property
    def mask(self) -> SSAValue | None:
        return self.operands[1] if len(self.operands) > 1 else None


class IsAccessibleOp(_OnSource):
    """Whether an `AllocationCheck` would pass."""

    name = "check.is_accessible"
    traits = traits_def(MemoryReadEffect())

    @classmethod
    def on(cls, source: SSAValue, *, writes: bool) -> Self:
        return cls.of(source, results=[i1], writes=[writes])


class PointerCheck(Check):
    """The same, for a `shape` of lines × elements × bytes. A second operand is the stride of the lines."""

    name = "check.pointer"


class IndexCheck(Check, RangeCheck):
    """One index for each dimension follows the memref or tensor."""

    @property
    def indices(self) -> Sequence[SSAValue]:
        return self.operands[1 : 1 + rank_of(self.source.type)]

    @property
    def others(self) -> Sequence[SSAValue]:
        return self.operands[1 + rank_of(self.source.type) :]

    @property
    def box(self) -> Shape | None:
        """The check passes if, in each dimension, this many elements from the index on exist."""
        return None

    def margins(self, ranges: Ranges) -> list[Linear] | None:
        if (box := self.box) is None:
            return None
        places = [(dim, start, count) for dim, (start, count) in enumerate(zip(self.indices, box)) if count]
        return [margin for place in places for margin in ranges.inside(self.source, *place)]

    def is_decided(self, ranges: Ranges) -> bool:
        margins = self.margins(ranges)
        return margins is not None and all(map(ranges.is_never_negative, margins))


class ElementCheck(IndexCheck):
    name = "check.element"

    @property
    def box(self) -> Shape:
        return (1,) * len(self.indices)


class SliceCheck(IndexCheck):
    """The indices are its offsets. Its sizes and then its strides follow."""

    name = "check.slice"

    @property
    def dims(self) -> list[tuple[SSAValue, SSAValue, SSAValue]]:
        return list(zip(self.indices, self.others, self.others[len(self.indices) :]))

    def margins(self, ranges: Ranges) -> list[Linear] | None:
        margins: list[Linear] = []
        for dim, (offset, size, stride) in enumerate(self.dims):
            if (step := integer_of(stride) or 0) <= 0:
                return None
            margins += ranges.inside(self.source, dim, offset, size, step)
        return margins


class _MaskedCheck(IndexCheck):
    """A mask may follow the indices."""

    @property
    def mask(self) -> SSAValue | None:
        return self.others[0] if self.others else None


class LanesCheck(_MaskedCheck):
    """A vector of `shape` may run on from row to row, but no lane that is on may leave the memref."""

    name = "check.lanes"

    @property
    def box(self) -> Shape | None:
        shape, rank = self.numbers("shape"), len(self.indices)
        return (1,) * (rank - len(shape)) + shape if len(shape) <= rank else None


class PackedCheck(LanesCheck):
    """In memory, the lanes of a row that are on are adjacent."""

    name = "check.packed"

    @property
    def box(self) -> None:
        """With a stride below 1, adjacent elements may lie outside even the box."""


class GatherCheck(_MaskedCheck):
    """The offsets of the lanes follow the mask."""

    name = "check.gather"


class TransferCheck(_MaskedCheck):
    """For each dimension of the source: the `lanes` along it or 0, and whether they are `clipped` to it."""

    name = "check.transfer"

    @property
    def runs_on(self) -> bool:
        """Whether a row may run on into the next, as in a memref, and not in a tensor or its buffer."""
        return self.numbers("runs_on") == (1,)

    @property
    def box(self) -> Shape:
        dims = zip(self.numbers("lanes"), self.numbers("clipped"))
        return tuple(0 if clipped else max(lanes, 1) for lanes, clipped in dims)
