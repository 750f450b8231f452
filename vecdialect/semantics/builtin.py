from collections.abc import Sequence

from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.ir.types import bit_width, dims_of, element_of, is_memref, rank_of
from vecdialect.semantics.core.buffers import Aggregate, MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.scalars import is_integral, wrap
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.memref import require_type


@semantics
def unrealized_conversion_cast(
    op: UnrealizedConversionCastOp, inputs: Sequence[RuntimeValue]
) -> Sequence[RuntimeValue]:
    """Known conversions: none at all, between integers of one width, and from a descriptor to its memref."""
    if tuple(op.operand_types) == tuple(op.result_types):
        return inputs
    if len(inputs) == len(op.results) == 1:
        (value,), source, target = inputs, op.operands[0].type, op.results[0].type
        if isinstance(value, Aggregate) and is_memref(target):
            return [require_type(_described(value, op), target)]
        old, new = element_of(source), element_of(target)
        alike = is_integral(old) and is_integral(new) and bit_width(old) == bit_width(new)
        if (
            isinstance(value, Lanes)
            and alike
            and dims_of(source) == dims_of(target)
            and not is_memref(target)
        ):
            return [Lanes(wrap(value.data, new), value.poison)]
    raise Unsupported("this conversion is not supported")


def _described(descriptor: Aggregate, op: UnrealizedConversionCastOp) -> MemRef:
    """A descriptor holds the allocation, the aligned pointer, the offset, the sizes and the strides."""

    def number(*path: int) -> int:
        if not isinstance(field := descriptor.at(path), Lanes):
            raise UndefinedBehaviour(f"field {list(path)} of the descriptor is not set")
        return field.number()

    type, pointer = op.results[0].type, descriptor.at([1])
    if not isinstance(pointer, Pointer):
        raise UndefinedBehaviour("the descriptor has no pointer")
    sizes, strides = ([number(field, axis) for axis in range(rank_of(type))] for field in (3, 4))
    return MemRef(pointer.rebased(element_of(element_of(type))), element_of(type), number(2), sizes, strides)
