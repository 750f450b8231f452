"""How NumPy holds each element type.

An `i1` is a bool. Other integers are extended to the next NumPy width, with zeros if the type is `ui`
and else with their sign; above 64 bits they are Python integers. Floats are NumPy's or ml_dtypes'.
A type that neither has is held as opaque bytes; `wide_floats` computes with some of those.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects.builtin import Signedness
from xdsl.ir import Attribute

from vecdialect.ir.storage import pack, part_of, signedness_of, storage_bytes, unpack
from vecdialect.ir.types import bit_width, is_float, is_index, is_integer, per_attribute
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.symbolic import as_array
from vecdialect.text.attribute_printer import printed

Array: TypeAlias = NDArray[Any]
"""An array, or a NumPy scalar in place of a 0-D one."""

_NUMPY_FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
_OPAQUE_FLOATS = ("tf32", "f80", "f128")


def is_integral(element: Attribute) -> bool:
    return is_integer(element) or is_index(element)


def is_unsigned(element: Attribute) -> bool:
    return signedness_of(element) is Signedness.UNSIGNED


@per_attribute
def dtype_of(element: Attribute) -> np.dtype[Any]:
    if is_integral(element):
        width = bit_width(element)
        if width == 1 or width > 64:
            return np.dtype(bool if width == 1 else object)
        return np.dtype(f"{'u' if is_unsigned(element) else 'i'}{storage_bytes(element)}")
    if element.name in _NUMPY_FLOATS:
        return np.dtype(_NUMPY_FLOATS[element.name])
    if part_of(element).name in ("f32", "f64"):
        return np.dtype(f"c{storage_bytes(element)}")
    if element.name in _OPAQUE_FLOATS or part_of(element) is not element:
        return np.dtype(f"V{storage_bytes(element)}")
    if not is_float(element):
        raise Unsupported(f"values of type '{printed(element)}' are not supported")
    import ml_dtypes  # slow to load, and few programs have these types

    name = "bfloat16" if element.name == "bf16" else f"float{element.name[1]}_{element.name[2:].lower()}"
    return np.dtype(getattr(ml_dtypes, name))


@per_attribute
def is_opaque(element: Attribute) -> bool:
    return dtype_of(element).type is np.void


def require_arithmetic(element: Attribute) -> None:
    if is_opaque(element):
        raise Unsupported(f"there is no arithmetic on '{printed(element)}'")


@per_attribute
def fills_dtype(element: Attribute) -> bool:
    """Whether every value of the dtype is a value of the type, so that no result needs cutting."""
    return not is_integral(element) or bit_width(element) in (1, 8, 16, 32, 64)


# Integers


def _extend(values: Array, width: int, sign: bool) -> Array:
    """The low `width` bits of any integers, extended with their sign or with zeros."""
    if width > 64 or values.dtype.hasobject:
        half = sign << width >> 1
        values = as_array(((values.astype(object) + half) & ((1 << width) - 1)) - half, object)
        if width > 64:
            return values
    size = max(8, 1 << (width - 1).bit_length())
    dtype = np.dtype(f"{'i' if sign else 'u'}{size // 8}")
    values = values.view(dtype) if values.dtype.itemsize * 8 == size and values.dtype.kind in "iu" else values
    values = values.astype(dtype, copy=False)
    return values if size == width else values << (size - width) >> (size - width)


def wrap(values: Array | int, element: Attribute) -> Array:
    """Any integers, cut to the width of `element` and held as it is."""
    values = np.asarray(values, object) if isinstance(values, int) else values
    if bit_width(element) == 1:
        return values if values.dtype.kind == "b" else np.not_equal(values & 1, 0)
    return _extend(values, bit_width(element), not is_unsigned(element))


def signed(values: Array, element: Attribute) -> Array:
    """The numbers that the bits stand for in two's complement: `true` is -1."""
    if values.dtype.kind == "i" or (values.dtype.hasobject and not is_unsigned(element)):
        return values
    return _extend(values, bit_width(element), sign=True)


def unsigned(values: Array, element: Attribute) -> Array:
    return _extend(values, bit_width(element), sign=False)


def widened(values: Array, width: int) -> Array:
    """The same numbers, in a dtype whose arithmetic is exact up to `width` signed bits."""
    return as_array(values).astype(np.int64 if width <= 64 else object)


# Bit patterns


def from_bytes(raw: bytes, element: Attribute) -> Array:
    """A flat array of the elements in `raw`, which is laid out as in a `DenseConstant`."""
    dtype = dtype_of(element)
    if dtype.hasobject:
        return wrap(np.array(unpack(raw, storage_bytes(element)), object), element)
    values = np.frombuffer(raw, dtype)
    return values if fills_dtype(element) else wrap(values, element)


def to_bytes(values: Array, element: Attribute) -> bytes:
    values = values if fills_dtype(element) else unsigned(values, element)
    if values.dtype.hasobject:
        return pack(values.ravel().tolist(), storage_bytes(element))
    return values.tobytes()


def to_bits(values: Array, element: Attribute) -> Array:
    """Unsigned bit patterns; Python integers if they are wider than 64 bits."""
    if is_integral(element):
        return unsigned(values, element)
    if (size := storage_bytes(element)) <= 8:
        return as_array(values).view(f"u{size}")
    return np.array(unpack(values.tobytes(), size), object).reshape(values.shape)


def from_bits(patterns: Array, element: Attribute) -> Array:
    if is_integral(element):
        return wrap(patterns, element)
    patterns, dtype = as_array(patterns), dtype_of(element)
    if (size := storage_bytes(element)) <= 8:
        return patterns.astype(f"u{size}", copy=False).view(dtype)
    return from_bytes(pack(patterns.ravel().tolist(), size), element).reshape(patterns.shape)
