"""Python values to and from the interpreter's."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from xdsl.ir import Attribute

from vecdialect.definition.shaped import is_any_memref, is_any_tensor, is_ranked, may_be_equal
from vecdialect.ir.floats import format_of
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import bit_width, element_of, is_float, shape_of
from vecdialect.semantics.core.buffers import Buffer, MemRef, Pointer, RuntimeValue, row_major, span
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.rounding import integer_to_float, round_to
from vecdialect.semantics.core.scalars import (
    Array,
    dtype_of,
    fills_dtype,
    from_bits,
    is_integral,
    is_opaque,
    wrap,
)
from vecdialect.semantics.core.values import Lanes, element_shape, lane_shape, poison_where, scalar_of
from vecdialect.semantics.memref import require_type
from vecdialect.text.attribute_printer import printed


def _array_of(given: Any) -> Array:
    """Python's integers keep their value, however large."""
    if isinstance(given, np.ndarray | np.generic):
        array: Array = np.asarray(np.ma.getdata(given))  # pyright: ignore
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
    objects = np.array(given, object)
    return objects if all(isinstance(x, int) for x in objects.flat) else np.asarray(given)


def _converted(array: Array, element: Attribute) -> Array:
    dtype = dtype_of(element)
    integers = array.dtype.kind in "biu" or (
        array.dtype.hasobject and all(isinstance(x, int) for x in array.flat)
    )
    if is_integral(element) and integers:
        half = 1 << (bit_width(element) - 1)
        if array.size and not -half <= int(array.min()) <= int(array.max()) < 2 * half:
            raise ValueError(f"a number does not fit '{printed(element)}'")
        return wrap(array, element)
    if array.dtype == dtype and not dtype.hasobject:
        return array
    if is_float(element) and is_opaque(element) and (integers or array.dtype.kind == "f"):
        patterns = [format_of(element).from_float(float(number)) for number in array.flat]
        return from_bits(np.array(patterns, object).reshape(array.shape), element)
    if is_float(element) and integers:
        return integer_to_float(array, element)
    if not is_integral(element) and np.can_cast(
        array.dtype, dtype if dtype.kind == "c" else float, "same_kind"
    ):
        return round_to(array, element)
    raise ValueError(f"expected '{printed(element)}', but got {array.dtype}")


def _require_shape(array: Array, type: Attribute) -> None:
    shaped = is_any_memref(type) or is_any_tensor(type)
    wanted = (*shape_of(type), *element_shape(element_of(type))) if shaped else lane_shape(type)
    if not may_be_equal(array.shape, wanted) and (not shaped or is_ranked(type)):
        raise ValueError(f"shape {array.shape} does not fit '{printed(type)}'")


def _shared(array: Array) -> tuple[Buffer, int, list[int]]:
    """The memory that an array spans, without a copy, and the array's offset and strides in it."""
    strides = [stride // array.itemsize for stride in array.strides]
    used = span(0, array.shape, strides)
    ascending = array[(*[slice(None, None, -1 if stride < 0 else 1) for stride in strides], ...)]
    buffer = Buffer(as_strided(ascending, (len(used),), (array.itemsize,)))
    buffer.constant = not array.flags.writeable
    return buffer, -used.start, strides


def _in_place(array: Array, type: Attribute) -> MemRef | None:
    """The memref that is `array` itself, if `type` allows its layout."""
    rank = array.ndim - len(element_shape(element_of(type)))
    if rank < array.ndim and not array.flags.c_contiguous:
        return None
    if not fills_dtype(scalar_of(type)) or any(stride % array.itemsize for stride in array.strides):
        return None
    buffer, offset, strides = _shared(array)
    sizes = array.shape[:rank]
    if array.flags.c_contiguous:
        strides = row_major(sizes)
    elif is_ranked(type) and has_identity_layout(type):
        return None
    try:
        return require_type(MemRef(buffer, element_of(type), offset, sizes, strides), type)
    except UndefinedBehaviour:
        return None


def to_value(given: Any, type: Attribute, *, shared: bool) -> RuntimeValue:
    """Raises ValueError if `given` is not of `type`. The masked lanes of a masked array are poison.

    Args:
        shared: Whether the caller is to see what is written to a memref, which rules out converting it.
    """
    if type.name == "llvm.ptr":
        if not isinstance(given, np.ndarray) or not (given.flags.c_contiguous or given.flags.f_contiguous):
            raise ValueError("a pointer needs a contiguous array")
        if not given.dtype.isnative:  # pyright: ignore[reportUnknownMemberType]
            raise ValueError("a pointer needs an array in this machine's byte order")
        return Pointer(_shared(given)[0])  # pyright: ignore[reportUnknownArgumentType]
    array = _array_of(given)
    _require_shape(array, type)
    poison = np.ma.getmaskarray(given) if np.ma.is_masked(given) else None
    lanes = poison_where(_converted(array, scalar_of(type)), poison)
    if not is_any_memref(type):
        return lanes.moved(np.array)
    if not shared or not isinstance(given, np.ndarray):
        return MemRef.holding(lanes, type)
    if array.dtype != lanes.data.dtype:
        raise ValueError(
            f"expected an array of {lanes.data.dtype} for '{printed(type)}', but got {array.dtype}"
        )
    if poison is None and (memref := _in_place(array, type)) is not None:
        return memref
    memref = MemRef.holding(lanes, type)
    memref.buffer.constant = not array.flags.writeable
    return memref


def lost_overlap(values: Sequence[RuntimeValue], given: Sequence[Any]) -> tuple[int, int] | None:
    """An array that had to be copied and another that shares memory with it, by their positions."""
    memory: list[tuple[int, Array, MemRef | Pointer]] = [
        (number, array, value)
        for number, (array, value) in enumerate(zip(given, values))
        if isinstance(value, MemRef | Pointer) and isinstance(array, np.ndarray)
    ]
    for (number, array, value), (other, second, _) in permutations(memory, 2):
        if not np.may_share_memory(array, value.buffer.data) and np.shares_memory(array, second):
            return number, other
    return None


def write_back(value: RuntimeValue, given: Any) -> None:
    """Bring an array up to date with the memref that was made of a copy of it."""
    if isinstance(value, MemRef) and isinstance(given, np.ndarray) and value.buffer.live:
        array: Array = given  # pyright: ignore[reportUnknownVariableType]
        if array.flags.writeable and not np.may_share_memory(array, value.buffer.data):
            array[...] = value.data


def contents(value: RuntimeValue) -> Lanes:
    if isinstance(value, Lanes | MemRef):
        return value if isinstance(value, Lanes) else value.read()
    raise Unsupported("only numbers, vectors, tensors and memrefs can be returned")


def from_value(value: RuntimeValue, type: Attribute) -> Any:
    """A NumPy scalar or a new array; a masked array if some lane is poison."""
    lanes = contents(value)
    data = np.array(lanes.data)
    if lanes.has_poison():
        return np.ma.MaskedArray(data, np.array(lanes.poison))
    return data[()] if element_of(type) is type else data
