"""Plans for lanes of one source that cast it first, or the result last, so that the dimensions line up."""

from itertools import dropwhile
from math import gcd, prod

from vecdialect.ir.layouts import row_major_strides
from vecdialect.ir.types import Shape
from vecdialect.simplify import plans
from vecdialect.simplify.axes import along_axes, steps_of
from vecdialect.simplify.plans import CHEAPEST_LIST, OP, Plan

_Mode = tuple[int, int]
"""A size and a stride: one digit of the lane number."""


def from_one_source(source: Plan, shape: Shape, lanes: list[int], budget: int) -> Plan | None:
    """A structured plan for the row-major `lanes` of `source`. Those that exceed `budget` are not sought."""
    total, first = prod(source.shape), lanes[0]
    if len(lanes) == total and first == 0 and lanes == list(range(total)):
        return plans.cast(source, shape)
    if budget <= OP:
        return None
    steps = steps_of(shape, lanes)
    best = None if steps is None else along_axes(source, first, steps)
    if budget <= 2 * OP or (best is not None and best.cost < 2 * OP) or not source.shape:
        return best
    if steps is not None and not _is_good(best):
        best = plans.cheapest(best, _cast_first(source, first, steps))
    if _is_good(best) or (modes := _modes(lanes)) is None:
        return best
    for grouped in _result_shapes(source.shape, modes):
        if grouped != shape and (grouped_steps := steps_of(grouped, lanes)) is not None:
            plan = along_axes(source, first, grouped_steps, thorough=False)
            best = plans.cheapest(best, plan and plans.cast(plan, shape))
    if budget > 3 * OP and (best is None or best.op_count > 2):
        digits = steps_of(tuple([size for size, _ in modes]), lanes)
        plan = _cast_first(source, first, digits) if digits else None
        best = plans.cheapest(best, plans.cast(plan, shape) if plan else None)
    return best


def _is_good(plan: Plan | None) -> bool:
    """Whether it has at most two ops and no shuffle. A plan with a cast could not have fewer."""
    return plan is not None and plan.cost < OP + CHEAPEST_LIST


def _cast_first(source: Plan, first: int, steps: list[list[int]]) -> Plan | None:
    total = prod(source.shape)
    shapes = {_shape_with_strides(total, [gcd(*added) for added in steps])}
    core = tuple(dropwhile((1).__eq__, [len(added) if any(added) else 1 for added in steps]))
    if total % prod(core) == 0:
        shapes.add((total // prod(core), *core))
        if prod(shape := tuple(map(len, steps))) == prod(core):
            shapes.add((total // prod(core), *shape))
    shapes -= {(), source.shape}
    casts = [plans.cast(source, shape) for shape in shapes]
    return plans.cheapest(*(along_axes(cast, first, steps, thorough=False) for cast in casts))


def _shape_with_strides(total: int, strides: list[int]) -> Shape:
    """A shape of `total` lanes whose dimensions have these strides in descending order; `()` if none has.

    A stride of 0 stands for a dimension that may have any.
    """
    descending = iter(sorted(filter(None, strides), reverse=True))
    shape: list[int] = []
    outer = total
    for dim, stride in enumerate(strides):
        inner = next(descending) if stride else outer if dim < len(strides) - 1 else 1
        if outer % inner:
            return ()
        shape.append(outer // inner)
        outer = inner
    return (*shape, outer) if outer > 1 else tuple(shape)


def _modes(lanes: list[int]) -> list[_Mode] | None:
    """The fewest digits, outermost first, that the lanes have if they are evenly spaced in each."""
    modes: list[_Mode] = []
    while len(lanes) > 1:
        first, stride = lanes[0], lanes[1] - lanes[0]
        size = next((n for n, lane in enumerate(lanes) if lane != first + n * stride), len(lanes))
        if stride < 0 or len(lanes) % size:
            return None
        modes.append((size, stride))
        lanes = lanes[::size]
    return modes[::-1]


def _result_shapes(shape: Shape, modes: list[_Mode]) -> set[Shape]:
    """Shapes for the result that give each dimension of a source of `shape` one of its own."""
    strides = row_major_strides(shape)
    digits: list[tuple[int, int | None]] = []
    for size, stride in reversed(modes):
        while size > 1:
            dim = next((dim for dim in range(len(shape)) if strides[dim] <= stride and shape[dim] > 1), None)
            room = size if dim is None else -(-shape[dim] * strides[dim] // stride)
            part = room if room > 1 and size % room == 0 else size
            digits.append((part, dim))
            size, stride = size // part, stride * part
    used = {dim for _, dim in digits}
    sizes: list[int] = []
    for dim in reversed(range(len(shape))):
        takes = digits and (dim in used or digits[0][1] is None)
        sizes.append(digits.pop(0)[0] if takes else 1)
    full = (*[size for size, _ in reversed(digits)], *reversed(sizes))
    shapes = {full, tuple(dropwhile((1).__eq__, full))} - {()}
    if modes[1:] and modes[-1] == (2, 0):  # an interleave keeps each pair in the last dimension
        shapes |= {(*half[:-1], 2 * half[-1]) for half in _result_shapes(shape, modes[:-1])}
    return shapes
