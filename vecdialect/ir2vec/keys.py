"""The keys under which a vocabulary lists what an op is made of. They are LLVM's, where it has one."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import UnrankedMemRefType, UnrankedTensorType
from xdsl.dialects.vector import CombiningKindAttr
from xdsl.ir import Attribute, Operation

from vecdialect.ir.internals import children_of, defining_op, operands_of, successors_of, type_of
from vecdialect.ir.structure import name_of, structure_of, symbol_name
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_index,
    is_integer,
    is_memref,
    is_tensor,
    is_vector,
    lane_count,
    per_attribute,
)
from vecdialect.text.attribute_printer import printed

TYPES = (
    *("ArrayTy", "FloatTy", "FunctionTy", "IntegerTy", "PointerTy"),
    *("StructTy", "UnknownTy", "VectorTy", "VoidTy"),
)
ARGUMENTS = ("Constant", "Function", "Pointer", "Variable")

_LARGEST_BUCKET = 4096
_ARGUMENT_BY_TYPE = {"FunctionTy": "Function", "PointerTy": "Pointer"}

_BY_NAME = {
    "complex": "StructTy",
    "fun": "FunctionTy",
    "llvm.array": "ArrayTy",
    "llvm.ptr": "PointerTy",
    "llvm.struct": "StructTy",
    "ptr_xdsl.ptr": "PointerTy",
    "tuple": "StructTy",
}


class Keys(NamedTuple):
    """Those of one op. A vocabulary need not have the last two kinds."""

    opcode: str
    types: tuple[str, ...]
    arguments: tuple[str, ...]
    """One for each operand, then for each successor and for a callee."""
    sizes: tuple[str, ...]
    """The element type and, of a vector, the lane count and the two together. They are listed as types."""
    attributes: tuple[str, ...]
    """A predicate or a combining kind. They are listed as arguments."""


def functions_in(op: Operation) -> Iterator[Operation]:
    if symbol_name(op) is not None and op.get_attr_or_prop("function_type") is not None:
        yield op
    else:
        for child in children_of(op):
            yield from functions_in(child)


def keys_of(op: Operation, without: Container[int] = ()) -> Keys:
    """`without` has the `id` of each value that is not to count as an argument."""
    types: list[str] = []
    arguments: list[str] = []
    # The work of a store or a reduction shows in an operand, so the widest vector stands for the op.
    widest, sizes = -1, ()
    for result in op.results:
        key, bits, size_keys = _describe(type_of(result))
        types.append(key)
        if bits > widest:
            widest, sizes = bits, size_keys
    for value in operands_of(op):
        key, bits, size_keys = _describe(type_of(value))
        if bits > widest:
            widest, sizes = bits, size_keys
        if id(value) not in without:
            producer = defining_op(value)
            constant = producer is not None and structure_of(type(producer)).constant
            arguments.append(_ARGUMENT_BY_TYPE.get(key, "Constant" if constant else "Variable"))
    if successors := successors_of(op):
        arguments += ["Variable"] * len(successors)
    if "callee" in (properties := op.properties):
        arguments.append("Function")
    attributes = _attribute_keys(op) if "kind" in properties or "predicate" in properties else ()
    return Keys(name_of(op), tuple(types) or ("VoidTy",), tuple(arguments), sizes, attributes)


@per_attribute
def _describe(type: Attribute) -> tuple[str, int, tuple[str, ...]]:
    """A type's key, its bits if it is a vector, and its keys of `Keys.sizes`."""
    key, element = _type_key(type), element_of(type)
    if _type_key(element) not in ("FloatTy", "IntegerTy"):
        return key, 0, ()
    name = printed(element)
    if not is_vector(type):
        return key, 0, (name,)
    lanes = f"Lanes_{min(1 << (lane_count(type) - 1).bit_length(), _LARGEST_BUCKET)}"
    return key, lane_count(type) * bit_width(element), (name, lanes, f"{lanes}_{name}")


def _type_key(type: Attribute) -> str:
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


def _attribute_keys(op: Operation) -> tuple[str, ...]:
    if isinstance(kind := getattr(op, "kind", None), CombiningKindAttr):
        return (f"KIND_{kind.data.value}",)
    if relation := getattr(op, "relation", None):
        return (f"{'FCMP' if is_float(element_of(op.operands[0].type)) else 'ICMP'}_{relation}",)
    return ()
