"""What lets the same semantics run on numbers and on the prover's terms.

In a symbolic run an array, an index or a size may be a `Symbolic`. NumPy's operators and most of its
functions work on one. An `if` on one splits the proof in two, so semantics state their conditions with the
functions here. All else, such as `int(x)` or `np.asarray(x)`, makes the prover give up.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from xdsl.ir import Attribute

from vecdialect.semantics.core.errors import UndefinedBehaviour

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

Condition: TypeAlias = Any
"""A bool, or an array of them, which may be symbolic."""

_FALSE = np.False_
"""Scalars are the commonest conditions, and NumPy is slow to count one."""


class Symbolic:
    """An array with lanes that depend on the inputs. Without dimensions, and of objects, it is an `int`."""

    __slots__ = ()

    def astype(self, dtype: Any) -> Any:
        raise NotImplementedError


class SymbolicRun(Protocol):
    """Takes over what cannot be said in NumPy's terms: undefined behaviour, memory and dynamic shapes."""

    def undefined_if(self, condition: Condition) -> None: ...

    def primitive(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Any: ...

    def movement(self, move: Callable[..., Any], sources: int) -> Callable[..., Any]:
        """`move`, for lanes that are terms. Its operands after the first `sources` are positions."""
        ...

    def allocate(self, element: Attribute, count: int) -> Any:
        """A fresh `Buffer` of `count` scalars."""

    def splat(self, lanes: Any, sizes: Sequence[int]) -> Any:
        """A tensor of which each element is `lanes`."""

    def read(self, source: Any, where: Any, enabled: Condition = True) -> Any:
        """The `Lanes` at a NumPy index. Those that are not enabled may be out of bounds, and are anything."""

    def write(self, dest: Any, where: Any, lanes: Any, enabled: Condition = True) -> Any:
        """Change the enabled lanes of a memref, or give the changed copy of a tensor."""


symbolic_run = ContextVar[SymbolicRun | None]("symbolic_run", default=None)


def possibly(condition: Condition) -> bool:
    """Whether it may hold in some lane. What is done if so must be right even if it does not."""
    return condition is not _FALSE and (isinstance(condition, Symbolic) or bool(np.count_nonzero(condition)))


def certainly(condition: Condition) -> bool:
    """Whether a scalar is known to hold. What is done if not must be right even if it does."""
    return condition is True or (not isinstance(condition, Symbolic) and bool(condition))


def ub_if(condition: Condition, message: str, *details: object) -> None:
    """The behaviour is undefined if `condition` holds in any lane. `details` fill the message's `{}`."""
    if condition is False or condition is _FALSE:
        return
    if isinstance(condition, Symbolic):
        cast(SymbolicRun, symbolic_run.get()).undefined_if(condition)
    elif np.count_nonzero(condition):
        shown: list[object] = [list(cast(Any, x)) if isinstance(x, tuple) else x for x in details]
        raise UndefinedBehaviour(message.format(*shown))


def ub_unless(condition: Condition, message: str, *details: object) -> None:
    if condition is not True:
        ub_if(np.logical_not(condition), message, *details)


def as_array(values: Any, dtype: Any = None) -> Any:
    """`np.asarray`."""
    if isinstance(values, Symbolic):
        return values if dtype is None else values.astype(dtype)
    return np.asarray(values, dtype)


def as_int(scalar: Any) -> int:
    """`int`."""
    return scalar.astype(object) if isinstance(scalar, Symbolic) else int(scalar)


def pick(condition: Condition, chosen: int, other: int) -> int:
    """`chosen if condition else other`."""
    if isinstance(condition, Symbolic):
        return cast(int, np.where(cast(Any, condition), as_array(chosen, object), as_array(other, object)))
    return chosen if condition else other


def case_of(key: int, cases: Mapping[int, T], default: T) -> T:
    """`cases.get`. A symbolic key splits the proof."""
    if isinstance(key, Symbolic):
        return next((case for number, case in cases.items() if key == number), default)
    return cases.get(key, default)


def primitive(function: F) -> F:
    """Marks a function that NumPy lacks, and that the prover knows as it does NumPy's own."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        run = symbolic_run.get()
        return function(*arguments) if run is None else run.primitive(function, arguments)

    return cast(F, call)
