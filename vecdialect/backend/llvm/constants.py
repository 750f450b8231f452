"""Constants in registers and in memory."""

from xdsl.ir import Attribute

from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.heap import ALIGNMENT
from vecdialect.backend.llvm.types import CannotCompile, literal, part_types, size_in_memory
from vecdialect.backend.llvm.values import Parts, Value, byte_string, constant, constant_vector, element_in
from vecdialect.ir.constants import DenseConstant, bits_of, splat_element
from vecdialect.ir.storage import pack, storage_bytes, wrap
from vecdialect.ir.types import bit_width, element_of, is_integer, lane_count, row_length
from vecdialect.ir.verbatim import resolved

MAX_GLOBAL_BYTES = 1 << 30


def dense_of(attribute: Attribute) -> DenseConstant:
    dense = resolved(attribute)
    if not isinstance(dense, DenseConstant):
        raise CannotCompile("its value is not a number or a dense list of them")
    return dense


def constant_parts(attribute: Attribute, type: Attribute) -> Parts:
    """A scalar or vector."""
    rows, scalar = part_types(type), element_of(type)
    if (splat := splat_element(attribute)) is not None:
        return [constant(rows[0], literal(bits_of(splat), scalar))] * len(rows)
    literals, length = [literal(bits, scalar) for bits in dense_of(attribute).bits()], row_length(type)
    return [
        constant_vector(element_in(rows[0]), literals[i : i + length])
        for i in range(0, len(literals), length)
    ]


def stored_bytes(dense: DenseConstant) -> bytes:
    """`dense.raw`, with the sign of a narrow integer extended as `buffers.to_memory` does."""
    scalar = element_of(dense.type)
    size = storage_bytes(scalar)
    if not is_integer(scalar) or bit_width(scalar) in (1, 8 * size):
        return dense.raw
    return pack([wrap(bits, scalar) % (1 << 8 * size) for bits in dense.stored_parts()], size)


def define_buffer(
    unit: Unit, name: str, type: Attribute, contents: Attribute | None, alignment: int = 0
) -> Value:
    """A global that has room for a memref or tensor of static shape. Without `contents` it is zero."""
    if name not in unit.definitions:
        size = size_in_memory(element_of(type)) * lane_count(type)
        if size > MAX_GLOBAL_BYTES:
            raise CannotCompile(f"it takes more than {MAX_GLOBAL_BYTES} bytes")
        data = b"" if contents is None else stored_bytes(dense_of(contents))
        value = byte_string(data * (size // len(data))) if any(data) else f"[{size} x i8] zeroinitializer"
        unit.definitions[name] = f"{name} = internal global {value}, align {max(alignment, ALIGNMENT)}"
    return Value("ptr", name)
