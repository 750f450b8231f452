from typing import Any

import numpy as np

from vecdialect.dialects import bufferization as ops
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.memref import free


@control
def dealloc(op: ops.DeallocOp, machine: Machine) -> Control:
    """As in MLIR's lowering, two memrefs are aliases if their buffers start at one address."""
    count = len(op.memrefs)

    def run(_: Frame, *operands: Any) -> list[Lanes]:
        address_of = machine.console.addresses.address_of
        pairs = zip(operands[:count], operands[count:])
        owned = {address_of(each.buffer): each for each, holds in pairs if defined(holds, "a condition")}
        retained = [address_of(each.buffer) for each in operands[2 * count :]]
        for address in owned.keys() - retained:
            free(owned[address])
        return [Lanes(np.array(address in owned)) for address in retained]

    return run
