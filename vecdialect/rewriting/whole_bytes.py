"""An element of a memref or matrix takes whole bytes, whereas LLVM packs the lanes of a `vector<8xi1>`."""

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects import arith
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.types import bit_width, element_of, is_float, with_element
from vecdialect.rewriting.numbers import converted


def stored_element(element: Attribute) -> Attribute:
    """The type to load and store it as."""
    return element if bit_width(element) == (bits := 8 * storage_bytes(element)) else IntegerType(bits)


def to_stored(row: SSAValue, *, signed: bool) -> SSAValue:
    if (stored := stored_element(lane := element_of(row.type))) == lane:
        return row
    bits = (
        arith.BitcastOp(row, with_element(row.type, IntegerType(bit_width(lane)))) if is_float(lane) else row
    )
    return converted(bits, stored, unsigned=not signed)


def from_stored(row: ValueLike, lane: Attribute) -> SSAValue:
    if stored_element(lane) == lane:
        return value_of(row)
    bits = converted(row, IntegerType(bit_width(lane)))
    return arith.BitcastOp(bits, with_element(bits.type, lane)).result if is_float(lane) else bits
