"""Python values to and from the bytes of a `Frame`. All that can be wrong with an argument is told here."""

import ctypes
import sys
from collections.abc import Sequence
from numbers import Complex, Integral, Real
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import byte_bounds
from xdsl.ir import Attribute

from vecdialect.backend.llvm.allocations import FREED, OUTSIDE, RECORD_BYTES
from vecdialect.backend.llvm.frames import is_plain
from vecdialect.backend.llvm.types import (
    MAX_UNRANKED_RANK,
    allocation_types,
    is_unranked,
    layout_of,
    size_in_memory,
)
from vecdialect.backend.native.signature import Parameter
from vecdialect.definition.shaped import is_any_tensor
from vecdialect.execution.interpreter.arguments import contents, to_value
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import DYNAMIC, element_of, is_float, is_tensor, shape_of
from vecdialect.semantics.core.buffers import Buffer, MemRef, Pointer, RuntimeValue, row_major, span
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import (
    Array,
    dtype_of,
    fills_dtype,
    from_bytes,
    is_integral,
    to_bytes,
    wrap,
)
from vecdialect.semantics.core.values import Lanes, element_shape, fill_in, scalar_of
from vecdialect.text.attribute_printer import printed


def _lanes(type: Attribute, given: object) -> Array:
    """Numbers and lists are converted. An array must have the right dtype already."""
    scalar = scalar_of(type)
    if isinstance(given, np.ndarray) and cast(Array, given).ndim and not dtype_of(scalar).hasobject:
        array = _checked_dtype(cast(Array, given), scalar)
        return array if fills_dtype(scalar) else wrap(array, scalar)
    kind = Integral if is_integral(scalar) else Real if is_float(scalar) else Complex
    for number in np.asarray(given, object).flat:
        as_python = cast(object, number.item() if isinstance(number, np.generic) else number)
        if not isinstance(as_python, (kind, list, tuple, np.ndarray)):
            raise TypeError(f"expected {printed(type)}, got {as_python.__class__.__name__}")
    with np.errstate(all="ignore"):
        return np.asarray(contents(to_value(given, type, shared=False)).data)


def _checked_dtype(array: Array, scalar: Attribute) -> Array:
    dtype = dtype_of(scalar)
    if dtype.hasobject:
        raise TypeError(f"no NumPy array holds {printed(scalar)}")
    # A signless integer is just bits, so either signedness will do.
    same_bits = (
        dtype.kind == "i" and printed(scalar)[0] == "i" and array.dtype == np.dtype(f"u{dtype.itemsize}")
    )
    if array.dtype != dtype and not same_bits:
        raise TypeError(f"expected dtype {dtype}, got {array.dtype}")
    return array.view(dtype)


def _check_shape(array: Array, shape: Sequence[int]) -> None:
    if len(shape) != array.ndim or any(size not in (DYNAMIC, had) for size, had in zip(shape, array.shape)):
        raise ValueError(f"expected shape {_listed(shape)}, got {_listed(array.shape)}")


def _listed(numbers: Sequence[int]) -> str:
    return "(" + ", ".join("?" if number == DYNAMIC else str(number) for number in numbers) + ")"


def _in_place(parameter: Parameter, given: object, scalar: Attribute | None) -> Array:
    if not isinstance(given, np.ndarray):
        raise TypeError(f"expected a NumPy array, got {type(given).__name__}")
    array = np.asarray(cast(Array, given))
    array = array if scalar is None else _checked_dtype(array, scalar)
    if array.dtype.hasobject or not array.dtype.isnative:
        raise TypeError(f"native code cannot use dtype {array.dtype}")
    if not array.flags.aligned:
        raise ValueError("the array's elements are not aligned")
    if parameter.written and not array.flags.writeable:
        raise ValueError("the array is read-only, and the function may write to it")
    return array


def _strides(array: Array, element: Attribute, declared: Sequence[int]) -> list[int]:
    """In elements. A dimension that is never stepped along may have any stride."""
    unit, rank = size_in_memory(element), len(declared)
    wanted = [*declared, *row_major(array.shape[rank:])]
    units = [unit] * rank + [array.itemsize] * (array.ndim - rank)
    strides: list[int] = []
    for size, step, stride, unit, dense in zip(
        array.shape, array.strides, wanted, units, row_major(array.shape)
    ):
        if size == 1 or not array.size:
            own = dense if array.flags.c_contiguous else step // unit  # as in the interpreter
            strides.append(own if stride == DYNAMIC else stride)
        elif step % unit or stride not in (DYNAMIC, step // unit):
            in_bytes = [stride if stride == DYNAMIC else stride * unit for stride, unit in zip(wanted, units)]
            raise ValueError(f"expected strides {_listed(in_bytes)} in bytes, got {_listed(array.strides)}")
        else:
            strides.append(step // unit)
    return strides[:rank]


def _descriptor(type: Attribute, array: Array) -> list[int]:
    element, address = element_of(type), array.ctypes.data
    inner = element_shape(element)
    if is_unranked(type):
        rank = max(0, min(array.ndim - len(inner), MAX_UNRANKED_RANK))
        _check_shape(array, (DYNAMIC,) * rank + inner)
        rest = [1] * (MAX_UNRANKED_RANK - rank)
        return [
            address,
            0,
            rank,
            *array.shape[:rank],
            *rest,
            *_strides(array, element, [DYNAMIC] * rank),
            *rest,
        ]
    _check_shape(array, shape_of(type) + inner)
    layout, sizes = layout_of(type), array.shape[: array.ndim - len(inner)]
    strides = _strides(
        array, element, row_major(sizes) if has_identity_layout(type) else layout[1 + len(sizes) :]
    )
    offset = 0 if layout[0] == DYNAMIC else layout[0]
    dynamic = (field for field, known in zip((offset, *sizes, *strides), layout) if known == DYNAMIC)
    return [address - offset * size_in_memory(element), *dynamic]


def _pointing_into(array: Array, type: Attribute, words: list[int]) -> tuple[bytes, object]:
    low, high = byte_bounds(array) if array.size else (0, 0)
    record = np.array([0, low, high, array.flags.writeable, 0], np.int64)
    allocation = [record.ctypes.data, 0] if allocation_types(type) else []
    return np.array(words + allocation, np.int64).tobytes(), (array, record)


def _live_bytes(record: int, key: int) -> range:
    raw = ctypes.string_at(record, RECORD_BYTES) if record else bytes(RECORD_BYTES)
    valid, low, high, *_ = np.frombuffer(raw, np.int64).tolist()
    if key != valid:
        raise UndefinedBehaviour(FREED)
    return range(low, high)


def _is_wide_tensor(type: Attribute) -> bool:
    """Of a static shape, and of integers that no dtype holds. A large vector of those is passed as one."""
    is_static = is_tensor(type) and DYNAMIC not in shape_of(type)
    return is_static and dtype_of(scalar_of(type)).hasobject and not element_shape(element_of(type))


def encode(parameter: Parameter, given: object, written: Sequence[object]) -> tuple[bytes, object]:
    """The bytes of an argument, and what they may point into.

    A tensor does not change, so one that overlaps a `written` argument is copied.
    """
    type = parameter.type
    if is_plain(type):
        array = _lanes(type, given)
        _check_shape(array, shape_of(type))
        # A narrow integer keeps its sign in its padding, as it must if it is stored in an array.
        return to_bytes(array, element_of(type)) if array.dtype.hasobject else array.tobytes(), array
    if type.name == "llvm.ptr":
        array = _in_place(parameter, given, parameter.pointee)
        if not (array.flags.c_contiguous or array.flags.f_contiguous):
            raise ValueError("the array is not contiguous")
        if array.size < parameter.extent:
            raise ValueError(f"expected at least {parameter.extent} elements, got {array.size}")
        return _pointing_into(array, type, [array.ctypes.data])
    if _is_wide_tensor(type):
        _check_shape(array := _lanes(type, given), shape_of(type))
        packed = np.frombuffer(to_bytes(array, element_of(type)), np.uint8).copy()
        return _pointing_into(packed, type, [packed.ctypes.data])
    if is_any_tensor(type):
        given = np.require(_lanes(type, given), requirements=["C", "A"])
        if any(isinstance(x, np.ndarray) and np.may_share_memory(given, cast(Array, x)) for x in written):
            given = given.copy()
    array = _in_place(parameter, given, scalar_of(type))
    return _pointing_into(array, type, _descriptor(type, array))


def decode(type: Attribute, raw: bytes) -> RuntimeValue:
    """A value as the interpreter holds it. A memref or tensor still lies in native memory."""
    element = element_of(type)
    if is_plain(type):
        return Lanes(from_bytes(raw, element).reshape(shape_of(type)))
    base, *words = np.frombuffer(raw, np.int64).tolist()
    live = range(sys.maxsize)
    if allocation_types(type):
        *words, record, key = words
        live = _live_bytes(record, key)
    if type.name == "llvm.ptr":  # the runtime takes pointers to strings only
        room = live.stop - base if base and base in live else 0
        text: bytes = (ctypes.c_char * room).from_address(base).value
        return Pointer(Buffer(np.frombuffer((text + b"\0")[:room], np.int8)))
    if is_unranked(type):
        offset, rank, *lists = words
        sizes, strides = lists[:rank], lists[MAX_UNRANKED_RANK:][:rank]
    else:
        offset, *fields = fill_in(layout_of(type), words)
        sizes, strides = fields[: len(fields) // 2], fields[len(fields) // 2 :]
    used, unit, scalar = span(offset, sizes, strides), size_in_memory(element), scalar_of(type)
    if used and not (base + used.start * unit in live and base + used.stop * unit - 1 in live):
        raise UndefinedBehaviour(OUTSIDE)
    dtype = dtype_of(scalar)
    # The runtime prints the offset, so it is kept unless the bytes are to be copied.
    first = used.start if dtype.hasobject else min(used.start, 0)
    memory: Any = (ctypes.c_char * ((used.stop - first) * unit)).from_address(base + first * unit)
    flat = from_bytes(bytes(memory), scalar) if dtype.hasobject else np.frombuffer(memory, dtype)
    memref = MemRef(Buffer(flat), element, offset - first, sizes, strides)
    return Lanes(memref.data) if is_any_tensor(type) else memref
