import math

import numpy as np
from xdsl.ir import Attribute

from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import bit_width, element_of, shape_of
from vecdialect.ops.bitcast import BitcastOp, TypeCastOp
from vecdialect.semantics.core.buffers import MemRef, row_major
from vecdialect.semantics.core.scalars import Array, dtype_of, from_bytes, to_bytes
from vecdialect.semantics.core.symbolic import as_array, primitive
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes, element_shape


def _is_whole_bytes(element: Attribute) -> bool:
    return bit_width(element) == 8 * storage_bytes(element) <= 64


@primitive
def recut(data: Array, source: Attribute, target: Attribute) -> Array:
    """The bits of all lanes, lowest first, as a flat array of another element type."""
    if _is_whole_bytes(source) and _is_whole_bytes(target):
        return data.ravel().view(dtype_of(target))
    raw = np.frombuffer(to_bytes(data, source), np.uint8).reshape(data.size, -1)
    bits = np.unpackbits(raw, axis=1, count=bit_width(source), bitorder="little")
    packed = np.packbits(bits.reshape(-1, bit_width(target)), axis=1, bitorder="little")
    padded = np.pad(packed, ((0, 0), (0, storage_bytes(target) - packed.shape[1])))
    return from_bytes(padded.tobytes(), target)


@semantics
def bitcast(op: BitcastOp, source: Lanes) -> Lanes:
    return recut_lanes(source, element_of(op.source.type), element_of(op.result.type))


def recut_lanes(source: Lanes, old: Attribute, new: Attribute) -> Lanes:
    """A lane is poison if any of its bits comes from one that is."""
    shape = (*source.data.shape[:-1], -1) if source.data.ndim else ()
    data = recut(source.data, old, new).reshape(shape)
    if source.poison is None:
        return Lanes(data)
    pieces = np.repeat(source.poison, bit_width(old) // math.gcd(bit_width(old), bit_width(new)))
    return Lanes(data, as_array(pieces.reshape((*data.shape, -1)).any(axis=-1)))


@semantics
def type_cast(op: TypeCastOp, memref: MemRef) -> MemRef:
    """Both memrefs are compact, so only the size of an element changes."""
    element, sizes = element_of(op.result.type), shape_of(op.result.type)
    start = memref.offset * math.prod(element_shape(memref.element))
    offset, rest = divmod(start, math.prod(element_shape(element)))
    buffer = memref.buffer.retyped(memref.buffer.dtype, rest * memref.buffer.dtype.itemsize)
    return MemRef(buffer, element, offset, sizes, row_major(sizes))
