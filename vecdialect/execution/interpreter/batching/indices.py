"""An index that differs between the iterations of a batch, in the place of an `int`."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes

_LIMIT = 1 << 31
"""Up to this size, no sum or product of two indices overflows."""


class CannotBatch(Unsupported):
    """The iterations have to run one at a time."""


def bounds_of(index: "Varying | int") -> tuple[int, int]:
    return index.bounds if isinstance(index, Varying) else (index, index)


def _less(lhs: "Varying | int", rhs: "Varying | int") -> bool:
    (lhs_low, lhs_high), (rhs_low, rhs_high) = bounds_of(lhs), bounds_of(rhs)
    if lhs_high >= rhs_low and lhs_low < rhs_high:
        raise CannotBatch("the iterations may go different ways")
    return lhs_high < rhs_low


def _arithmetic(name: str) -> tuple[Callable[..., "Varying"], ...]:
    """An operator, and its reflection."""
    apply: Callable[[Any, Any], Any] = getattr(operator, name)
    divides = name in ("floordiv", "mod")

    def method(lhs: "Varying | int", rhs: "Varying | int") -> "Varying":
        (low, high), (rhs_low, rhs_high) = bounds_of(lhs), bounds_of(rhs)
        if max(-low, high, -rhs_low, rhs_high) > _LIMIT or (divides and rhs_low <= 0):
            raise CannotBatch("an index is too large, or a divisor is not positive")
        data = apply(getattr(lhs, "data", lhs), getattr(rhs, "data", rhs))
        if rhs_low == rhs_high and name != "mod":  # monotonic, so the ends need no search
            low, high = sorted((apply(low, rhs_low), apply(high, rhs_low)))
            return Varying(data, (low, high))
        return Varying(data)

    def reflected(rhs: "Varying", lhs: int) -> "Varying":
        return method(lhs, rhs)

    return method, reflected


class Varying(Lanes):
    """Semantics compute with it and compare it as usual. A question whose answer varies ends the batch."""

    __slots__ = ("bounds",)

    def __init__(self, data: Array, bounds: tuple[int, int] | None = None) -> None:
        super().__init__(data)
        self.bounds = bounds or (int(data.min()), int(data.max()))

    @staticmethod
    def of(index: Lanes) -> Lanes:
        return Varying(defined(index, "an index")) if index.shape and type(index) is Lanes else index

    def number(self) -> Any:
        return self

    __add__, __radd__ = _arithmetic("add")
    __sub__, __rsub__ = _arithmetic("sub")
    __mul__, __rmul__ = _arithmetic("mul")
    __floordiv__, __rfloordiv__ = _arithmetic("floordiv")
    __mod__, __rmod__ = _arithmetic("mod")

    def __neg__(self) -> "Varying":
        return self * -1

    def __lt__(self, other: "Varying | int") -> bool:
        return _less(self, other)

    def __gt__(self, other: "Varying | int") -> bool:
        return _less(other, self)

    def __le__(self, other: "Varying | int") -> bool:
        return not _less(other, self)

    def __ge__(self, other: "Varying | int") -> bool:
        return not _less(self, other)

    def __index__(self, *_: object) -> NoReturn:
        raise CannotBatch("an index varies")

    __bool__ = __eq__ = __index__  # pyright: ignore[reportAssignmentType]
