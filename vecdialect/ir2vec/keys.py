"""The keys under which a vocabulary lists types and kinds of operand. They are LLVM's."""

from xdsl.dialects.builtin import UnrankedMemRefType, UnrankedTensorType
from xdsl.ir import Attribute

from vecdialect.ir.types import is_float, is_index, is_integer, is_memref, is_tensor, is_vector, per_attribute

TYPES = (
    *("ArrayTy", "FloatTy", "FunctionTy", "IntegerTy", "PointerTy"),
    *("StructTy", "UnknownTy", "VectorTy", "VoidTy"),
)
ARGUMENTS = ("Constant", "Function", "Pointer", "Variable")

_BY_NAME = {
    "complex": "StructTy",
    "fun": "FunctionTy",
    "llvm.array": "ArrayTy",
    "llvm.ptr": "PointerTy",
    "llvm.struct": "StructTy",
    "ptr_xdsl.ptr": "PointerTy",
    "tuple": "StructTy",
}


@per_attribute
def type_key(type: Attribute) -> str:
    if is_vector(type):
        return "VectorTy"
    if is_float(type):
        return "FloatTy"
    if is_integer(type) or is_index(type):
        return "IntegerTy"
    if is_memref(type) or isinstance(type, UnrankedMemRefType):
        return "PointerTy"
    if is_tensor(type) or isinstance(type, UnrankedTensorType):
        return "ArrayTy"
    return _BY_NAME.get(type.name, "UnknownTy")


def argument_key(type: Attribute, *, constant: bool) -> str:
    """The kind of a value of this type, when it is used as an operand."""
    key = type_key(type)
    if key == "FunctionTy":
        return "Function"
    return "Pointer" if key == "PointerTy" else "Constant" if constant else "Variable"
