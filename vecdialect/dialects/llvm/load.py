"""llvm.load, which in xDSL cannot be volatile and declares no effect."""

from xdsl.dialects import llvm as stock
from xdsl.dialects.builtin import UnitAttr, i64
from xdsl.ir import Attribute, Operation
from xdsl.irdl import traits_def
from xdsl.traits import EffectInstance, MemoryEffect, MemoryEffectKind

from vecdialect.definition.constraints import VECTOR_OR_SCALAR, TypeConstraint
from vecdialect.definition.fields import operand, optional_prop, prop, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import I64, UNIT
from vecdialect.definition.state import State
from vecdialect.ir.constants import int_attr
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

POINTER = TypeConstraint[stock.LLVMPointerType](
    "LLVM pointer type", lambda type: isinstance(type, stock.LLVMPointerType)
)

_ORDERINGS = {keyword: number for number, keyword in stock.ATOMIC_ORDERING_KEYWORDS.items()}


class ReadsPointer(MemoryEffect):
    """A load that is `ordered` may be neither dropped nor moved, which a write stands for."""

    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        read = {EffectInstance(MemoryEffectKind.READ)}
        return read | {EffectInstance(MemoryEffectKind.WRITE)} if getattr(op, "ordered", True) else read


class LoadOp(Op, stock.LoadOp):  # pyright: ignore[reportIncompatibleMethodOverride]
    name = "llvm.load"
    format = "custom<volatility>$ptrcustom<atomicity> attr-dict : type($ptr) -> type($result)"
    shown_by_hand = ("volatile_", "ordering")
    traits = traits_def(ReadsPointer())

    ptr = operand(POINTER)
    alignment = optional_prop(I64)
    ordering = prop(I64, default=int_attr(0, i64))
    volatile_ = optional_prop(UNIT)
    nontemporal = optional_prop(UNIT)
    result = result(VECTOR_OR_SCALAR)
    dereferenced_value = result

    def __init__(
        self, ptr: ValueLike, type: Attribute, alignment: int | None = None, volatile: bool = False
    ) -> None:
        super().__init__(
            ptr=ptr,
            result=type,
            alignment=None if alignment is None else int_attr(alignment, i64),
            volatile_=UnitAttr() if volatile else None,
        )

    @property
    def volatile(self) -> bool:
        return self.volatile_ is not None

    @property
    def ordered(self) -> bool:
        """Whether the load is volatile or atomic."""
        return self.volatile or self.ordering.value.data != 0

    @staticmethod
    def read_volatility(reader: Reader, state: State) -> None:
        if reader.accept_keyword("volatile"):
            state.properties["volatile_"] = UnitAttr()

    def write_volatility(self, printer: Printer) -> str:
        return " volatile " if self.volatile else " "

    @staticmethod
    def read_atomicity(reader: Reader, state: State) -> None:
        if reader.accept_keyword("atomic"):
            start, keyword = reader.pos, reader.optional_identifier()
            if keyword not in _ORDERINGS:
                reader.error(f"expected one of [{', '.join(_ORDERINGS)}]", start)
            state.properties["ordering"] = int_attr(_ORDERINGS[keyword], i64)

    def write_atomicity(self, printer: Printer) -> str:
        number = self.ordering.value.data
        return f" atomic {stock.ATOMIC_ORDERING_KEYWORDS[number]}" if number else ""

    def check(self) -> None:
        if self.ordering.value.data not in (0, *_ORDERINGS.values()):
            raise self.error(f"has no atomic ordering {self.ordering.value.data}")
