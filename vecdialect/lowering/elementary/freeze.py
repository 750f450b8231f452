"""A branch on poison is undefined, though a math op on a poison lane is not. So conditions are frozen."""

import numpy as np
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.semantics.core.table import semantics
from vecdialect.semantics.core.values import Lanes


class FreezeOp(Op):
    """The same conditions, with some value for each that is poison. Only lowered code has this op."""

    name = "poison.freeze"
    traits = traits_def(Pure())

    source = operand()
    result = result(like="source")

    def __init__(self, source: ValueLike) -> None:
        super().__init__(source=source)


@semantics
def freeze(op: FreezeOp, source: Lanes) -> Lanes:
    return Lanes(np.where(source.poisoned(), np.zeros_like(source.data), source.data))
