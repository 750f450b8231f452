"""An array of terms that acts as a NumPy array does, so that the semantics run on it."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from vecdialect.execution.checking.proving import primitives
from vecdialect.execution.checking.proving.floats import BOOL, OBJECT, Dtype, array_of, is_integer, numbers_in
from vecdialect.execution.checking.proving.integers import add
from vecdialect.execution.checking.proving.paths import current_path
from vecdialect.execution.checking.proving.terms import CannotProve, Term, Value, ite, spend
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.symbolic import Symbolic, ub_if


def terms_of(values: Any) -> Array:
    """The term of each lane, as an array of objects."""
    if isinstance(values, Terms):
        return values.terms
    array = np.asarray(values, object if type(values) is int else None)
    spend(array.size // 16)
    return np.array(numbers_in(array), object).reshape(array.shape)


def term_of(scalar: Any) -> Value:
    return scalar if type(scalar) is int else terms_of(scalar).item()


def from_terms(terms: Any, dtype: Dtype) -> Any:
    """A plain array if all lanes are constants."""
    array = np.asarray(terms, object)
    if Term in map(type, array.flat):
        return Terms(array, dtype)
    return array_of(array.ravel().tolist(), dtype).reshape(array.shape)[... if dtype == OBJECT else ()]


def as_index(value: Value) -> Any:
    """What the semantics take for an `int`."""
    return Terms(np.asarray(value, object), OBJECT) if isinstance(value, Term) else value


def lane_by_lane(build: Callable[..., Value], dtype: Dtype, *operands: Array) -> Any:
    if not any(terms.ndim for terms in operands):
        result = build(*[terms.item() for terms in operands])
        return as_index(result) if dtype == OBJECT else from_terms(result, dtype)
    count = np.broadcast(*operands).size
    spend(count // 2, ahead=6 * count)  # its bits and its poison, here and in the other function
    return from_terms(np.frompyfunc(build, len(operands), 1)(*operands), dtype)


def _dtype_or_type(operand: Any) -> Any:
    """As NumPy has it, a Python number takes the dtype of what it meets."""
    kind = cast(Any, type(operand))
    return BOOL if kind is bool else getattr(operand, "dtype", kind)


def _terms_as(operand: Any, dtype: Dtype) -> Array:
    if type(operand) is int and is_integer(dtype):
        return terms_of(operand)
    return terms_of(operand.astype(dtype) if isinstance(operand, Terms) else np.asarray(operand, dtype))


def _moved(name: str) -> Callable[..., Any]:
    def method(self: "Terms", *args: Any, **options: Any) -> Any:
        return from_terms(getattr(self.terms, name)(*args, **options), self.dtype)

    return method


def _reduced(ufunc: np.ufunc) -> Callable[..., Any]:
    def method(self: Any, axis: Any = None, **options: Any) -> Any:
        return ufunc.reduce(self, axis=axis, **options)

    return method


class Terms(Symbolic, NDArrayOperatorsMixin):
    """`dtype` is that of the array in a concrete run. It never changes in place."""

    __slots__ = ("dtype", "terms")

    def __init__(self, terms: Array, dtype: Dtype) -> None:
        self.terms, self.dtype = terms, dtype

    shape = property(operator.attrgetter("terms.shape"))
    ndim = property(operator.attrgetter("terms.ndim"))
    size = property(operator.attrgetter("terms.size"))
    itemsize = property(operator.attrgetter("dtype.itemsize"))
    T = property(operator.methodcaller("transpose"))

    __getitem__, reshape, ravel, transpose, squeeze, take = map(
        _moved, ("__getitem__", "reshape", "ravel", "transpose", "squeeze", "take")
    )
    any, all, min, max = map(_reduced, (np.logical_or, np.logical_and, np.minimum, np.maximum))

    def __len__(self) -> int:
        return len(self.terms)

    def __repr__(self) -> str:
        return "?"

    def __bool__(self) -> bool:
        return current_path.get().decide(term_of(self.astype(BOOL)))

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise CannotProve("it needs a number that depends on the inputs")

    __index__ = __int__ = __float__ = __hash__ = __array__  # pyright: ignore[reportAssignmentType]

    def tolist(self) -> Any:
        return np.frompyfunc(as_index, 1, 1)(self.astype(OBJECT).terms).tolist()

    def cumsum(self, axis: int) -> Any:
        return np.add.accumulate(self.astype(np.int64), axis=axis)

    def astype(self, dtype: Any, copy: bool = False) -> Any:
        target: Dtype = np.dtype(dtype)
        if target == self.dtype:
            return self
        return lane_by_lane(primitives.cast(self.dtype, target), target, self.terms)

    def view(self, dtype: Any) -> Any:
        target: Dtype = np.dtype(dtype)
        return lane_by_lane(primitives.view(self.dtype, target), target, self.terms)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if method in ("reduce", "accumulate"):
            return _fold(ufunc, self, method == "accumulate", **options)
        out = options.pop("out", (self,))  # `x += y` makes a new value, as it does for an `int`
        if method != "__call__" or options or out[0] is not self:
            raise CannotProve(f"it changes an array in place, by NumPy's '{ufunc.__name__}'")
        if ufunc is np.divmod:
            return inputs[0] // inputs[1], inputs[0] % inputs[1]
        *sources, target = primitives.signature(ufunc, tuple(map(_dtype_or_type, inputs)))
        if ufunc in (np.floor_divide, np.remainder) and target == OBJECT:
            ub_if(inputs[1] == 0, "division by zero")  # Python's integers raise an error
        build = primitives.of_ufunc(ufunc, tuple(sources), target)
        return lane_by_lane(build, target, *map(_terms_as, inputs, sources))

    def __array_function__(self, function: Any, _: object, args: Sequence[Any], options: Any) -> Any:
        if function not in _FUNCTIONS:
            raise CannotProve(f"there are no terms for NumPy's '{function.__name__}'")
        return _FUNCTIONS[function](*args, **options)


def _fold(
    ufunc: np.ufunc,
    array: Terms,
    running: bool,
    axis: Any = 0,
    dtype: Any = None,
    keepdims: bool = False,
    initial: Any = None,
) -> Any:
    """From first to last, where NumPy picks an order of its own."""
    dtype = BOOL if ufunc in (np.logical_or, np.logical_and) else np.dtype(dtype or array.dtype)
    axes = (
        tuple(range(array.ndim))
        if axis is None
        else np.lib.array_utils.normalize_axis_tuple(axis, array.ndim)
    )
    terms = np.moveaxis(_terms_as(array, dtype), axes, range(len(axes)))
    rows = terms.reshape(-1, *terms.shape[len(axes) :])
    if initial is not None:
        rows = np.concatenate([np.broadcast_to(_terms_as(initial, dtype), (1, *rows.shape[1:])), rows])
    spend(rows.size // 2)
    if running:
        step = np.frompyfunc(primitives.of_ufunc(ufunc, (dtype, dtype), dtype), 2, 1)
        return from_terms(np.moveaxis(step.accumulate(rows, axis=0), 0, axes[0]), dtype)
    total = primitives.of_reduction(ufunc, dtype)
    totals = np.array([total(*column) for column in rows.reshape(len(rows), -1).T.tolist()], object)
    totals = totals.reshape(rows.shape[1:])
    return from_terms(np.expand_dims(totals, axes) if keepdims else totals, dtype)


def _common_dtype(arrays: Sequence[Any]) -> Dtype:
    return np.result_type(*[x.dtype if isinstance(x, Terms) else x for x in arrays])


def _where(condition: Any, chosen: Any, other: Any) -> Any:
    dtype = _common_dtype((chosen, other))
    return lane_by_lane(
        ite, dtype, _terms_as(condition, BOOL), _terms_as(chosen, dtype), _terms_as(other, dtype)
    )


def _rearranged(move: Callable[..., Any], array: Terms, *args: Any, **options: Any) -> Any:
    moved = move(array.terms, *args, **options)
    spend(moved.size // 16)
    return from_terms(moved, array.dtype)


def _joined(join: Callable[..., Any], arrays: Sequence[Any], *args: Any, **options: Any) -> Any:
    dtype = _common_dtype(arrays)
    return from_terms(join([_terms_as(array, dtype) for array in arrays], *args, **options), dtype)


def _broadcast_arrays(*arrays: Any) -> list[Any]:
    shape = np.broadcast_shapes(*map(np.shape, arrays))
    return [np.broadcast_to(array, shape) for array in arrays]


def _count_nonzero(array: Terms) -> Any:
    return as_index(add(*_terms_as(array, BOOL).flat))


def _zeros_like(array: Terms) -> Array:
    return np.zeros(array.terms.shape, array.dtype)


_MOVES = (
    np.broadcast_to,
    np.moveaxis,
    np.ravel,
    np.repeat,
    np.reshape,
    np.transpose,
    np.flip,
    np.expand_dims,
)
_FUNCTIONS = cast(
    dict[Any, Callable[..., Any]],
    {
        **{move: partial(_rearranged, move) for move in _MOVES},
        **{join: partial(_joined, join) for join in (np.concatenate, np.stack)},
        **{ask: operator.attrgetter(ask.__name__) for ask in (np.shape, np.ndim, np.size)},
        **{ask: getattr(Terms, ask.__name__) for ask in (np.any, np.all, np.min, np.max)},
        np.where: _where,
        np.broadcast_arrays: _broadcast_arrays,
        np.count_nonzero: _count_nonzero,
        np.zeros_like: _zeros_like,
    },
)
