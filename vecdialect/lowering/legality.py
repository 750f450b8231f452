"""The types that lowered code may have, because LLVM computes with them."""

import math

from xdsl.ir import Attribute, Operation

from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_index,
    is_integer,
    is_scalable,
    is_vector,
    lane_count,
    per_attribute,
    row_length,
    shape_of,
)

# Past these, LLVM takes minutes to compile a single op on rows.
MAX_LANES = 1 << 14
MAX_ROWS = 1 << 10
MAX_INTEGER_BITS = 1024

# A vector past one of these would not stay in registers anyway, and one op on it may take LLVM seconds.
_SMALL_LANES, _SMALL_ROW_LANES, _SMALL_WIDE_LANES = 1024, 512, 32

FLOATS = {"f16": "half", "f32": "float", "f64": "double"}


@per_attribute
def is_number(type: Attribute) -> bool:
    return is_float(type) or is_integer(type) or is_index(type)


def is_emulated(scalar: Attribute) -> bool:
    """Whether this is a short float that LLVM cannot compute with, but `floats` can widen and round to."""
    return is_float(scalar) and scalar.name not in FLOATS and bit_width(scalar) < 32


@per_attribute
def is_padded(scalar: Attribute) -> bool:
    """Whether it is held as it lies in memory, in whole bytes. LLVM miscompiles vectors of, say, `i7`."""
    return is_number(scalar) and bit_width(scalar) not in (1, 8 * storage_bytes(scalar))


@per_attribute
def vector_fault(type: Attribute) -> str | None:
    """Why a vector cannot be held as rows, if it cannot."""
    if is_scalable(type):
        return "is scalable"
    if lane_count(type) > MAX_LANES or math.prod(shape_of(type)[:-1]) > MAX_ROWS:
        return f"has more than {MAX_LANES} lanes or {MAX_ROWS} rows"
    return None if is_number(element_of(type)) else "has no native form"


@per_attribute
def is_large(type: Attribute) -> bool:
    """Whether this is a vector that is better kept in memory."""
    if not is_vector(type) or vector_fault(type) is not None:
        return False
    most = _SMALL_WIDE_LANES if bit_width(element_of(type)) > 64 else _SMALL_LANES
    return lane_count(type) > most or row_length(type) > _SMALL_ROW_LANES


def has_large_vector(op: Operation) -> bool:
    return any(map(is_large, op.operand_types)) or any(map(is_large, op.result_types))


@per_attribute
def _is_compilable(type: Attribute) -> bool:
    return not is_vector(type) or (
        vector_fault(type) is None and 0 < bit_width(element_of(type)) <= MAX_INTEGER_BITS
    )


def is_compilable(op: Operation) -> bool:
    """If not, the op stays as it is, for the emitter to report."""
    return all(map(_is_compilable, map(type_of, operands_of(op) + op.results)))
