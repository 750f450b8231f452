"""What bufferization leaves where tensors meet memrefs, and what its deallocation passes write."""

from collections.abc import Sequence

from xdsl.dialects import bufferization as stock
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import (
    EffectInstance,
    MemoryAllocEffect,
    MemoryEffect,
    MemoryEffectKind,
    MemoryFreeEffect,
    MemoryReadEffect,
)

from vecdialect.definition import fields
from vecdialect.definition.constraints import A_BOOL, AN_INDEX, TENSOR, TypeConstraint
from vecdialect.definition.op import Op, ValueLike
from vecdialect.definition.properties import ATTRIBUTE
from vecdialect.definition.shaped import (
    check_dynamic_sizes,
    is_any_memref,
    is_any_tensor,
    is_ranked,
    shapes_may_be_equal,
)
from vecdialect.definition.state import State
from vecdialect.dialects.arith.flags import KEYWORD
from vecdialect.dialects.memref.types import ANY_MEMREF
from vecdialect.dialects.tensor.types import ANY_TENSOR
from vecdialect.ir.types import element_of, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

_SHAPED = TypeConstraint[Attribute](
    "shaped of any type values", lambda type: is_any_tensor(type) or is_any_memref(type)
)
_PROMISES = "(? restrict$restrict?)(? writable$writable?)"


def _check_same_contents(op: Op, tensor: SSAValue, memref: SSAValue) -> None:
    if element_of(tensor.type) != element_of(memref.type):
        raise op.error("requires the same element type for all operands and results")
    if is_ranked(tensor.type) != is_ranked(memref.type) or shape_of(tensor.type) != shape_of(memref.type):
        raise op.error("requires the same shape for all operands and results")


class AllocTensorOp(Op, stock.AllocTensorOp):
    """A tensor that is to have a buffer of its own, so two that are alike are not merged."""

    name = "bufferization.alloc_tensor"
    format = "($dynamic_sizes)(? copy($copy)?)(? size_hint=$size_hint?) attr-dict : type($tensor)"
    traits = traits_def(MemoryAllocEffect())

    dynamic_sizes = fields.variadic_operand(AN_INDEX)
    copy = fields.optional_operand(TENSOR, like="tensor")
    size_hint = fields.optional_operand(AN_INDEX)
    memory_space = fields.optional_prop(ATTRIBUTE)
    tensor = fields.result(TENSOR)

    def __init__(
        self, type: Attribute, dynamic_sizes: Sequence[ValueLike] = (), copy: ValueLike | None = None
    ) -> None:
        super().__init__(tensor=type, dynamic_sizes=dynamic_sizes, copy=copy)

    def check(self) -> None:
        if self.copy is None:
            check_dynamic_sizes(self, self.dynamic_sizes, self.tensor.type)
        elif self.dynamic_sizes:
            raise self.error("dynamic sizes not needed when copying a tensor")


class DeallocTensorOp(Op):
    name = "bufferization.dealloc_tensor"
    format = "$tensor attr-dict : type($tensor)"

    tensor = fields.operand(ANY_TENSOR)


class ToTensorOp(Op, stock.ToTensorOp):
    name = "bufferization.to_tensor"
    format = f"$memref{_PROMISES} attr-dict : type($memref) to type($tensor)"
    traits = traits_def(MemoryReadEffect())

    memref = fields.operand(ANY_MEMREF)
    restrict = fields.optional_prop(KEYWORD)
    writable = fields.optional_prop(KEYWORD)
    tensor = fields.result(ANY_TENSOR)

    def __init__(self, memref: ValueLike, type: Attribute) -> None:
        super().__init__(memref=memref, tensor=type)

    def check(self) -> None:
        _check_same_contents(self, self.tensor, self.memref)


class ToBufferOp(Op, stock.ToBufferOp):
    """MLIR takes it to be pure. But each buffer may be written to, so two are not merged."""

    name = "bufferization.to_buffer"
    format = "$tensor(? read_only$read_only?) attr-dict : type($tensor) to type($memref)"
    traits = traits_def(MemoryAllocEffect())

    tensor = fields.operand(ANY_TENSOR)
    read_only = fields.optional_prop(KEYWORD)
    memref = fields.result(ANY_MEMREF)

    def __init__(self, tensor: ValueLike, type: Attribute) -> None:
        super().__init__(tensor=tensor, memref=type)

    def check(self) -> None:
        _check_same_contents(self, self.tensor, self.memref)


class CloneOp(Op, stock.CloneOp):
    name = "bufferization.clone"
    format = "$input attr-dict : type($input) to type($output)"
    traits = traits_def(MemoryReadEffect(), MemoryAllocEffect())

    input = fields.operand(ANY_MEMREF)
    output = fields.result(ANY_MEMREF)

    def __init__(self, input: ValueLike, type: Attribute) -> None:
        super().__init__(input=input, output=type)

    def check(self) -> None:
        source, result = self.input.type, self.output.type
        if element_of(source) != element_of(result) or not shapes_may_be_equal(source, result):
            raise self.error("requires the same shape and element type for all operands and results")


class _WritesDestination(MemoryEffect):
    @classmethod
    def get_effects(cls, op: Operation) -> set[EffectInstance]:
        return set() if op.results else {EffectInstance(MemoryEffectKind.WRITE, op.operands[1])}


class MaterializeInDestinationOp(Op, stock.MaterializeInDestinationOp):
    name = "bufferization.materialize_in_destination"
    format = f"$source in{_PROMISES} $dest attr-dict : custom<signature>"
    traits = traits_def(_WritesDestination())

    source = fields.operand(ANY_TENSOR)
    dest = fields.operand(_SHAPED)
    restrict = fields.optional_prop(KEYWORD)
    writable = fields.optional_prop(KEYWORD)
    result = fields.optional_result(ANY_TENSOR)

    @staticmethod
    def read_signature(reader: Reader, state: State) -> None:
        signature = reader.function_type()
        inputs = signature.inputs.data
        state.types |= {"source": inputs[:1], "dest": inputs[1:], "result": signature.outputs.data}

    def write_signature(self, printer: Printer) -> str:
        return printer.signature(self.operands, self.results)

    def check(self) -> None:
        source, dest = self.source.type, self.dest.type
        if element_of(source) != element_of(dest):
            raise self.error("failed to verify that all of {source, dest} have same element type")
        if list(self.result_types) != ([dest] if is_any_tensor(dest) else []):
            raise self.error("must return the type of a tensor 'dest', and nothing for a memref")
        if self.restrict is not None and is_any_tensor(dest):
            raise self.error("'restrict' is valid only for memref destinations")
        if (self.writable is None) != is_any_tensor(dest):
            raise self.error("'writable' must be specified if and only if the destination is of memref type")
        if not shapes_may_be_equal(source, dest):
            raise self.error("source/destination shapes are incompatible")


class DeallocOp(Op):
    """Frees, once, each of `memrefs` whose condition holds and that is not retained.

    Each result says whether one of `retained` was spared in this way.
    """

    name = "bufferization.dealloc"
    format = (
        "(? ($memrefs : type($memrefs)) if ($conditions)?)(? retain ($retained : type($retained))?) attr-dict"
    )
    traits = traits_def(MemoryFreeEffect())

    memrefs = fields.variadic_operand(ANY_MEMREF)
    conditions = fields.variadic_operand(A_BOOL)
    retained = fields.variadic_operand(ANY_MEMREF)
    updated_conditions = fields.variadic_result(A_BOOL)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        super().read_syntax(reader, state)
        state.types["updated_conditions"] = [i1] * len(state.operands.get("retained", ()))

    def check(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.updated_conditions):
            raise self.error("must have the same number of updated conditions (results) as retained operands")
