"""Addresses, the stack, loads and stores."""

from collections.abc import Iterator, Sequence

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, UnregisteredAttr, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue, TypeAttribute
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryAllocEffect, MemoryEffect, MemoryEffectKind, Pure

from vecdialect.definition.fields import operand, optional_prop, prop, result, variadic_operand
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import (
    ATTRIBUTE,
    I32_ARRAY,
    I64,
    STRING,
    UNIT,
    PropertyKind,
    is_integer_of,
)
from vecdialect.definition.state import State
from vecdialect.dialects.arith.flags import KEYWORD
from vecdialect.dialects.llvm.types import (
    COMPATIBLE,
    INTEGER,
    INTEGERS,
    POINTER,
    POINTERS,
    is_aggregate,
    member_type,
    offset_of,
    size_of,
)
from vecdialect.ir.constants import i32_array, int_attr, ints
from vecdialect.ir.types import dims_of, element_of, is_vector, with_element
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader
from vecdialect.text.scope import Reference

I32 = PropertyKind[IntegerAttr]("32-bit signless integer attribute", lambda a: is_integer_of(a, i32))
_TYPE = PropertyKind[Attribute]("any type attribute", lambda a: isinstance(a, TypeAttribute), Reader.type)

_ORDERINGS = {keyword: number for number, keyword in stock.ATOMIC_ORDERING_KEYWORDS.items()}
_NO_WRAP = {"inbounds": 3, "inbounds_flag": 1, "nusw": 2, "nuw": 4}
_DYNAMIC = stock.GEP_USE_SSA_VAL

MAX_STATIC_INDEX = 1 << 28
"""`llvm.getelementptr` holds a constant index in 29 bits."""


class GEPOp(Op, stock.GEPOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.getelementptr"
    format = "custom<flags> $ptr[custom<indices>] attr-dict : custom<types>, $elem_type"
    shown_by_hand = ("noWrapFlags", "rawConstantIndices")
    traits = traits_def(Pure())

    ptr = operand(POINTERS)
    ssa_indices = variadic_operand(INTEGERS)
    rawConstantIndices = prop(I32_ARRAY)
    elem_type = prop(_TYPE)
    noWrapFlags = prop(I32, default=int_attr(0, i32))
    result = result(POINTERS)

    def __init__(self, ptr: ValueLike, index: int | ValueLike, element: Attribute) -> None:
        """`index` elements on. A vector of indices gives a vector of pointers."""
        dynamic, type = [] if isinstance(index, int) else [value_of(index)], value_of(ptr).type
        super().__init__(
            ptr=ptr,
            ssa_indices=dynamic,
            rawConstantIndices=i32_array([index if isinstance(index, int) else _DYNAMIC]),
            elem_type=element,
            result=with_element(dynamic[0].type, type) if dynamic else type,
        )

    def normalize(self) -> None:
        if self.properties.pop("inbounds", None) is not None:
            self.noWrapFlags = int_attr(_NO_WRAP["inbounds"], i32)

    @property
    def inbounds(self) -> UnitAttr | None:  # pyright: ignore[reportIncompatibleVariableOverride]
        return UnitAttr() if self.noWrapFlags.value.data & 1 else None

    @property
    def indices(self) -> list[int | SSAValue]:
        dynamic = iter(self.ssa_indices)
        return [next(dynamic) if entry == _DYNAMIC else entry for entry in ints(self.rawConstantIndices)]

    def steps(self) -> Iterator[tuple[int | SSAValue, int]]:
        """For each index, a count and the bytes that each takes. The element type must have a size."""
        type = self.elem_type
        for depth, index in enumerate(self.indices):
            if depth and isinstance(type, stock.LLVMStructType) and isinstance(index, int):
                yield 1, offset_of(type, index)
                type = type.types.data[index]
            else:
                type = _element_inside(type) if depth else type
                yield index, size_of(type)

    @staticmethod
    def read_flags(reader: Reader, state: State) -> None:
        flags = 0
        while reader.peek_identifier() in _NO_WRAP:
            flags |= _NO_WRAP[reader.identifier()]
            reader.accept("|")
        state.properties["noWrapFlags"] = int_attr(flags, i32)

    def write_flags(self, printer: Printer) -> str:
        left, words = self.noWrapFlags.value.data, list[str]()
        for word, bits in _NO_WRAP.items():
            if left & bits == bits:
                left, words = left & ~bits, [*words, word]
        return f" {'|'.join(words)}" if words else ""

    @staticmethod
    def read_indices(reader: Reader, state: State) -> None:
        def index() -> int | Reference:
            start, entry = reader.pos, reader.optional_operand() or reader.integer()
            if isinstance(entry, int) and not -MAX_STATIC_INDEX <= entry < MAX_STATIC_INDEX:
                reader.error("a constant index must fit in 29 bits", start)
            return entry

        entries = [] if reader.at("]") else reader.separated(index)
        state.operands["ssa_indices"] = [entry for entry in entries if not isinstance(entry, int)]
        static = (entry if isinstance(entry, int) else _DYNAMIC for entry in entries)
        state.properties["rawConstantIndices"] = i32_array(static)

    def write_indices(self, printer: Printer) -> str:
        return ", ".join(str(i) if isinstance(i, int) else printer.value(i) for i in self.indices)

    @staticmethod
    def read_types(reader: Reader, state: State) -> None:
        type = reader.function_type()
        inputs = type.inputs.data
        state.types |= {"ptr": inputs[:1], "ssa_indices": inputs[1:], "result": type.outputs.data}

    def write_types(self, printer: Printer) -> str:
        return printer.signature(self.operands, self.results)

    def check(self) -> None:
        if ints(self.rawConstantIndices).count(_DYNAMIC) != len(self.ssa_indices):
            raise self.error("expected as many dynamic indices as specified in 'rawConstantIndices'")
        shapes = {dims_of(type) for type in self.operand_types if is_vector(type)} or {()}
        if shapes != {dims_of(self.result.type)}:
            raise self.error("expected the result to have the shape of each vector among the operands")
        type = self.elem_type
        for depth, index in enumerate(self.indices[1:], 1):
            if isinstance(type, stock.LLVMStructType):
                if not isinstance(index, int) or (member := member_type(type, [index])) is None:
                    raise self.error(f"expected index {depth} indexing a struct to be a constant in bounds")
                type = member
            elif is_aggregate(type) or is_vector(type):
                type = _element_inside(type)
            elif isinstance(type, UnregisteredAttr):
                return
            else:
                raise self.error(f"index {depth} steps into a type that has no members")


def _element_inside(type: Attribute) -> Attribute:
    return type.type if isinstance(type, stock.LLVMArrayType) else element_of(type)


class AllocaOp(Op, stock.AllocaOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.alloca"
    format = "(? inalloca$inalloca?) $size x $elem_type attr-dict : (type($size)) -> type($res)"
    traits = traits_def(MemoryAllocEffect())

    size = operand(INTEGER)
    alignment = optional_prop(I64)
    elem_type = prop(_TYPE)
    inalloca = optional_prop(KEYWORD)
    res = result(POINTER)


class AccessEffects(MemoryEffect):
    """An access that is `ordered` may be neither dropped nor moved, which a read and a write stand for."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        read, write = EffectInstance(MemoryEffectKind.READ), EffectInstance(MemoryEffectKind.WRITE)
        return {read, write} if getattr(op, "ordered", True) else {read if op.results else write}


class Access(Op):
    shown_by_hand = ("ordering", "syncscope")
    traits = traits_def(AccessEffects())

    alignment = optional_prop(I64)
    ordering = prop(I64, default=int_attr(0, i64))
    syncscope = optional_prop(STRING)
    volatile_ = optional_prop(KEYWORD)
    nontemporal = optional_prop(UNIT)
    invariantGroup = optional_prop(KEYWORD)
    access_groups = optional_prop(ATTRIBUTE)
    alias_scopes = optional_prop(ATTRIBUTE)
    noalias_scopes = optional_prop(ATTRIBUTE)
    tbaa = optional_prop(ATTRIBUTE)

    def __init__(self, alignment: int | None, volatile: bool, **fields: object) -> None:
        super().__init__(
            alignment=None if alignment is None else int_attr(alignment, i64),
            volatile_=UnitAttr() if volatile else None,
            **fields,
        )

    @property
    def volatile(self) -> bool:
        return self.volatile_ is not None

    @property
    def ordered(self) -> bool:
        """Whether the access is volatile or atomic."""
        return self.volatile or self.ordering.value.data != 0

    @staticmethod
    def read_atomicity(reader: Reader, state: State) -> None:
        if reader.accept_keyword("atomic"):
            if reader.accept_keyword("syncscope"):
                reader.expect("(")
                state.properties["syncscope"] = reader.attribute()
                reader.expect(")")
            start, keyword = reader.pos, reader.optional_identifier()
            if keyword not in _ORDERINGS:
                reader.error(f"expected one of [{', '.join(_ORDERINGS)}]", start)
            state.properties["ordering"] = int_attr(_ORDERINGS[keyword], i64)

    def write_atomicity(self, printer: Printer) -> str:
        number = self.ordering.value.data
        scope = "" if self.syncscope is None else f" syncscope({printer.attribute(self.syncscope)})"
        return f" atomic{scope} {stock.ATOMIC_ORDERING_KEYWORDS[number]}" if number else ""

    def check(self) -> None:
        if self.ordering.value.data not in (0, *_ORDERINGS.values()):
            raise self.error(f"has no atomic ordering {self.ordering.value.data}")
        if self.syncscope is not None and not self.ordering.value.data:
            raise self.error("expected syncscope to be null for non-atomic access")


class LoadOp(Access, stock.LoadOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.load"
    format = (
        "(? volatile$volatile_?) $ptrcustom<atomicity>(? invariant$invariant?)"
        "(? invariant_group$invariantGroup?) attr-dict : type($ptr) -> type($result)"
    )

    ptr = operand(POINTER)
    invariant = optional_prop(KEYWORD)
    result = result(COMPATIBLE)
    dereferenced_value = result

    def __init__(
        self, ptr: ValueLike, type: Attribute, alignment: int | None = None, volatile: bool = False
    ) -> None:
        super().__init__(alignment, volatile, ptr=ptr, result=type)


class StoreOp(Access, stock.StoreOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.store"
    format = (
        "(? volatile$volatile_?) $value, $ptrcustom<atomicity>(? invariant_group$invariantGroup?) "
        "attr-dict : type($value), type($ptr)"
    )

    value = operand(COMPATIBLE)
    ptr = operand(POINTER)

    def __init__(
        self, value: ValueLike, ptr: ValueLike, alignment: int | None = None, volatile: bool = False
    ) -> None:
        super().__init__(alignment, volatile, value=value, ptr=ptr)


def leaves(type: Attribute, start: int = 0) -> Iterator[tuple[Sequence[int], Attribute, int]]:
    """The position, type and offset in bytes of each scalar or vector in a value. It must have a size."""
    if not is_aggregate(type):
        yield (), type, start
        return
    index = 0
    while (member := member_type(type, [index])) is not None:
        for position, leaf, offset in leaves(member, start + offset_of(type, index)):
            yield (index, *position), leaf, offset
        index += 1
