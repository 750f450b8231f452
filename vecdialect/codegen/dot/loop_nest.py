"""Plain loops over scalars, for the strides and element types that no vector kernel takes."""

from collections.abc import Iterator, Sequence
from functools import partial

from vecdialect.codegen.dot.contraction import Contraction, Point
from vecdialect.codegen.tasks import ACCESS_WORK, product_of, shared_nest
from vecdialect.dialects.linalg.scalars import arithmetic_of
from vecdialect.rewriting.builder import Builder, Index, Values

_STEP_WORK = 2 * ACCESS_WORK + 2


def points(b: Builder, contraction: Contraction, loops: Sequence[int]) -> Iterator[Point]:
    """A nest of these loops."""
    for counters in b.nest([contraction.sizes[loop] for loop in loops]):
        yield dict(zip(loops, counters))


def shared_points(
    b: Builder, contraction: Contraction, loops: Sequence[int], work: Index, threads: int
) -> Iterator[Point]:
    """The same for parallel loops, which threads share. `work` is that at one point."""
    for counters in shared_nest(b, [contraction.sizes[loop] for loop in loops], work, threads):
        yield dict(zip(loops, counters))


def store_addend(b: Builder, contraction: Contraction) -> None:
    for point in points(b, contraction, contraction.parallel):
        contraction.output.store(b, contraction.start(b, point), point)


def multiply_in_loops(b: Builder, contraction: Contraction, threads: int) -> None:
    """Each sum runs in ascending order, and rounds after each multiply and each add."""
    arithmetic = arithmetic_of(contraction.output.conversion.types[-1])
    assert arithmetic is not None
    times, plus = arithmetic
    loops = [(0, contraction.sizes[loop], 1) for loop in contraction.reductions]

    def add_product(point: Point, steps: Sequence[Index], sums: Values) -> Values:
        at = {**point, **dict(zip(contraction.reductions, steps))}
        return [
            b.pure(plus, sums[0], b.pure(times, contraction.lhs.load(b, at), contraction.rhs.load(b, at)))
        ]

    work = product_of(b, _STEP_WORK, *(steps for _, steps, _ in loops))
    for point in shared_points(b, contraction, contraction.parallel, work, threads):
        (total,) = b.fold_nest(loops, [contraction.start(b, point)], partial(add_product, point))
        contraction.output.store(b, total, point)
