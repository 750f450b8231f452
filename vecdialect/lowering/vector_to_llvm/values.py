"""Values on their way into the llvm dialect, and back."""

from collections.abc import Callable, Hashable

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.mixed import Mixed
from vecdialect.definition.op import ValueLike, value_of
from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.dialects.llvm.types import converted_type
from vecdialect.ir.internals import defining_op, operands_of
from vecdialect.ir.types import rank_of
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.numbers import number
from vecdialect.rewriting.rewriter import Listener, Rewriter


class _Shared(Listener):
    """What was built for earlier ops. Ops must be converted in order."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.earlier: dict[Hashable, SSAValue] = {}
        self.recent: dict[Hashable, SSAValue] = {}
        """Built since the last op that was there from the start. These may come after a new op."""
        self.new_ops: set[Operation] = set()
        rewriter.listeners.append(self)

    def inserted(self, op: Operation) -> None:
        self.new_ops.add(op)


def shared(op: Operation, key: Hashable, make: Callable[[], ValueLike]) -> SSAValue:
    """`make()`, unless it was built for an earlier op of the block."""
    known = Rewriter.current().service(_Shared)
    if known.recent and op not in known.new_ops:
        known.earlier |= known.recent
        known.recent.clear()
    value = known.earlier.get(key)
    if value is None or (maker := defining_op(value)) is None or maker.parent is not op.parent:
        value = known.recent[key] = value_of(make())
    return value


def llvm_type(type: Attribute) -> Attribute:
    return converted_type(type) or type


def cast(value: ValueLike, type: Attribute) -> SSAValue:
    """What came from `type` is not cast back, so ops that were converted use each other's results."""
    value = value_of(value)
    if value.type is type or value.type == type:
        return value
    if isinstance(earlier := defining_op(value), UnrealizedConversionCastOp) and earlier.parent is not None:
        sources = operands_of(earlier)
        if len(sources) == len(earlier.results) == 1 and sources[0].type == type:
            return sources[0]
    return UnrealizedConversionCastOp.from_parts([value], [type], {}, {}).results[0]


def as_llvm(value: ValueLike) -> SSAValue:
    return cast(value, llvm_type(value_of(value).type))


def as_i64(op: Operation, index: Mixed) -> SSAValue:
    if isinstance(index, int):
        return shared(op, index, lambda: number(index, i64))
    known = integer_of(index)
    return shared(op, index, lambda: cast(index, i64)) if known is None else as_i64(op, known)


def is_row(type: Attribute) -> bool:
    return rank_of(type) <= 1
