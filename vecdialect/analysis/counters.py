"""The counters of the loops of `scf`, with constants as numbers."""

from xdsl.ir import Operation

from vecdialect.definition.slicing import Index
from vecdialect.dialects import scf
from vecdialect.ir.structure import integer_of


def bounds_of(loop: Operation) -> list[tuple[Index, Index, Index]]:
    """The start, stop and step of each counter. Other ops have none."""
    if isinstance(loop, scf.ForOp):
        counters = [(loop.lb, loop.ub, loop.step)]
    elif isinstance(loop, scf.ParallelOp):
        counters = zip(loop.lowerBound, loop.upperBound, loop.step)
    elif isinstance(loop, scf.ForallOp):
        counters = zip(loop.lower_bounds, loop.upper_bounds, loop.steps)
    else:
        return []
    return [(folded(start), folded(stop), folded(step)) for start, stop, step in counters]


def folded(index: Index) -> Index:
    number = None if isinstance(index, int) else integer_of(index)
    return index if number is None else number
