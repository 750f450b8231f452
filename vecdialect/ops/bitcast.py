"""The same bits under another type."""

from xdsl.dialects import vector as stock
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.constraints import MEMREF, VECTOR, TypeConstraint
from vecdialect.definition.fields import operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.traits import ExposesBits
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import (
    DYNAMIC,
    UNIT,
    bit_width,
    dims_of,
    element_of,
    is_float,
    is_index,
    is_integer,
    is_memref,
    shape_of,
)
from vecdialect.ops.common import PURE

_STATIC_MEMREF = TypeConstraint[MemRefType](
    "statically shaped memref of any type values",
    lambda type: is_memref(type) and DYNAMIC not in shape_of(type),
)


def _row_bits(type: Attribute) -> tuple[int, bool]:
    element, (size, scalable) = element_of(type), (dims_of(type) or (UNIT,))[-1]
    is_number = is_integer(element) or is_float(element) or is_index(element)
    return size * (bit_width(element) if is_number else 64), scalable


class BitcastOp(Op, stock.BitcastOp):
    """Reads the bits of each innermost row as elements of another type, lowest bits first."""

    name = "vector.bitcast"
    format = "$source attr-dict : type($source) to type($result)"
    traits = traits_def(Pure(), ExposesBits())

    source = operand(VECTOR)
    result = result(VECTOR)

    def __init__(self, source: ValueLike, result_type: Attribute) -> None:
        super().__init__(source=source, result=result_type)

    def check(self) -> None:
        source, target = dims_of(self.source.type), dims_of(self.result.type)
        if len(source) != len(target):
            raise self.error("failed to verify that all of {source, result} have same rank")
        for index, (before, after) in enumerate(zip(source[:-1], target)):
            if before != after:
                raise self.error(f"dimension size mismatch at: {index}")
        if _row_bits(self.source.type) != _row_bits(self.result.type):
            what = "minor 1-D vectors" if source else "0-D vector element types"
            raise self.error(f"source/result bitwidth of the {what} must be equal")


class TypeCastOp(Op):
    """Views a memref's trailing dimensions as part of a vector element, or the reverse."""

    name = "vector.type_cast"
    format = "$memref attr-dict : type($memref) to type($result)"
    traits = PURE

    memref = operand(_STATIC_MEMREF)
    result = result(MEMREF)

    def __init__(self, memref: ValueLike, result_type: Attribute) -> None:
        super().__init__(memref=memref, result=result_type)

    def check(self) -> None:
        source, target = self.memref.type, self.result.type
        for role, type in (("operand", source), ("result", target)):
            if not has_identity_layout(type):
                raise self.error(f"expects {role} to be a memref with identity layout")
        if source.memory_space != target.memory_space:
            raise self.error("expects result in same memory space")
        if element_of(source.element_type) != element_of(target.element_type):
            raise self.error("expects result and operand with same underlying scalar type")
        if shape_of(source) + shape_of(source.element_type) != shape_of(target) + shape_of(
            target.element_type
        ):
            raise self.error("expects concatenated result and operand shapes to be equal")
