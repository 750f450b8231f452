"""Accesses to some lanes of a vector. Each is the vector dialect's, on the allocation that it points into."""

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import MemRefType, i64
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect

from vecdialect import ops
from vecdialect.definition.fields import operand, optional_operand, optional_prop, prop, result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import UNIT
from vecdialect.definition.state import State
from vecdialect.dialects import ub
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm.derived import DICTIONARIES, Derived
from vecdialect.dialects.llvm.memory import I32
from vecdialect.dialects.llvm.types import MASK_ROW, POINTER, POINTER_ROW, ROW
from vecdialect.ir.types import DYNAMIC, INDEX, dims_of, element_of, is_vector, with_element
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


def _place(pointer: SSAValue, moved: Attribute) -> list[Any]:
    """The pointer's allocation as a memref, its indices there, and the offsets of a vector of pointers."""
    types = [MemRefType(element_of(moved), [DYNAMIC]), INDEX]
    types += [with_element(moved, i64)] if is_vector(pointer.type) else []
    base, index, *offsets = UnrealizedConversionCastOp(inputs=[pointer], outputs=types).outputs
    return [base, [index], *offsets]


class MaskedAccess(Derived):
    twin: ClassVar[Any]

    def check(self) -> None:
        if len({dims_of(type) for type in (*self.operand_types, *self.result_types) if is_vector(type)}) > 1:
            raise self.error("expected all vectors to have the same shape")


class MaskedRead(MaskedAccess):
    traits = traits_def(MemoryReadEffect())

    data = operand(POINTER)
    mask = operand(MASK_ROW)
    pass_thru = optional_operand(ROW, like="res")
    res = result(ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        pointer, mask, *given = operands
        otherwise = given[0] if given else ub.PoisonOp(self.res.type)
        return self.twin(*_place(pointer, self.res.type), mask, otherwise)


class MaskedWrite(MaskedAccess):
    traits = traits_def(MemoryWriteEffect())

    value = operand(ROW)
    data = operand(POINTER)
    mask = operand(MASK_ROW)

    def equivalent(self, operands: Sequence[SSAValue]) -> Op:
        value, pointer, mask = operands
        return self.twin(*_place(pointer, value.type), mask, value)


class AlignedRead(MaskedRead):
    format = "$data, $mask(?, $pass_thru?) attr-dict : custom<types>"

    alignment = prop(I32)

    @staticmethod
    def read_types(reader: Reader, state: State) -> None:
        type = reader.function_type()
        inputs = type.inputs.data
        state.types |= {"data": inputs[:1], "mask": inputs[1:2], "pass_thru": inputs[2:]}
        state.types["res"] = type.outputs.data

    def write_types(self, printer: Printer) -> str:
        return printer.signature(self.operands, self.results)


class AlignedWrite(MaskedWrite):
    format = "$value, $data, $mask attr-dict : type($value), type($mask) into type($data)"

    alignment = prop(I32)


class MaskedLoadOp(AlignedRead):
    name = "llvm.intr.masked.load"
    twin = ops.MaskedLoadOp

    nontemporal = optional_prop(UNIT)


class MaskedStoreOp(AlignedWrite, stock.MaskedStoreOp):
    name = "llvm.intr.masked.store"
    twin = ops.MaskedStoreOp


class GatherOp(AlignedRead):
    name = "llvm.intr.masked.gather"
    twin = ops.GatherOp

    data = operand(POINTER_ROW)


class ScatterOp(AlignedWrite):
    name = "llvm.intr.masked.scatter"
    twin = ops.ScatterOp

    data = operand(POINTER_ROW)


class ExpandLoadOp(MaskedRead):
    name = "llvm.intr.masked.expandload"
    twin = ops.ExpandLoadOp

    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)


class CompressStoreOp(MaskedWrite):
    name = "llvm.intr.masked.compressstore"
    twin = ops.CompressStoreOp

    arg_attrs = optional_prop(DICTIONARIES)
    res_attrs = optional_prop(DICTIONARIES)
