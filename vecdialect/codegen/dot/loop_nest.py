"""Plain loops over scalars, for the strides and element types that no vector kernel takes."""

from collections.abc import Iterator, Sequence

from xdsl.ir import SSAValue

from vecdialect.codegen.dot.contraction import Contraction, Point
from vecdialect.dialects.linalg.scalars import arithmetic_of
from vecdialect.rewriting.builder import Builder


def points(b: Builder, contraction: Contraction, loops: Sequence[int]) -> Iterator[Point]:
    """A nest of these loops."""
    for counters in b.nest([contraction.sizes[loop] for loop in loops]):
        yield dict(zip(loops, counters))


def store_addend(b: Builder, contraction: Contraction) -> None:
    for point in points(b, contraction, contraction.parallel):
        contraction.output.store(b, contraction.start(b, point), point)


def multiply_in_loops(b: Builder, contraction: Contraction) -> None:
    """Each sum runs in ascending order, and rounds after each multiply and each add."""
    arithmetic = arithmetic_of(contraction.output.conversion.types[-1])
    assert arithmetic is not None
    times, plus = arithmetic

    def summed(total: SSAValue, point: Point, loops: Sequence[int]) -> SSAValue:
        if not loops:
            return b.pure(
                plus, total, b.pure(times, contraction.lhs.load(b, point), contraction.rhs.load(b, point))
            )
        loop, *inner = loops
        size = contraction.sizes[loop]
        return b.fold(0, size, 1, [total], lambda at, sums: [summed(sums[0], {**point, loop: at}, inner)])[0]

    for point in points(b, contraction, contraction.parallel):
        contraction.output.store(b, summed(contraction.start(b, point), point, contraction.reductions), point)
