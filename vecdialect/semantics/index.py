from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from vecdialect.dialects.index import IndexOp
from vecdialect.semantics.core.table import defined_as


@defined_as
def arithmetic(op: IndexOp, operands: Sequence[SSAValue]) -> Operation:
    return op.as_arith(operands)
