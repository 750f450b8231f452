from collections.abc import Sequence

from vecdialect.dialects.builtin import UnrealizedConversionCastOp
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.table import semantics


@semantics
def unrealized_conversion_cast(
    op: UnrealizedConversionCastOp, inputs: Sequence[RuntimeValue]
) -> Sequence[RuntimeValue]:
    """The known conversions are none at all, and those that lowering to the llvm dialect leaves."""
    if tuple(op.operand_types) == tuple(op.result_types):
        return inputs
    from vecdialect.semantics.llvm.casts import converted  # that dialect is slow to load

    return converted(op, inputs)
