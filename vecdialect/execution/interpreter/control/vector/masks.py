from collections.abc import Sequence
from typing import Any

from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.internals import operands_of
from vecdialect.ops.masks import MaskOp
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import EvaluationError, Unsupported
from vecdialect.semantics.core.table import as_tuple, bind
from vecdialect.semantics.core.values import Lanes, choose, poison_where


@control
def mask(op: MaskOp, machine: Machine) -> Control:
    masked = op.masked
    if masked is None:
        return _empty_mask(op)
    run_masked, inputs = bind(masked), [id(value) for value in operands_of(masked)]

    def run(frame: Frame, active: Lanes, passthru: Lanes | None = None) -> Sequence[Any]:
        extra = {"active": active} if passthru is None else {"active": active, "passthru": passthru}
        try:
            return as_tuple(run_masked(*[frame[key] for key in inputs], **extra))
        except EvaluationError as error:
            raise error.at(masked) from None

    return run


def _empty_mask(op: MaskOp) -> Control:
    """With no op inside, the mask only chooses between what is yielded and `passthru`."""

    def run(frame: Frame, active: Lanes, passthru: RuntimeValue | None = None) -> Sequence[Any]:
        yielded = [frame[id(value)] for value in op.yielded]
        if passthru is None:
            return yielded
        if not isinstance(passthru, Lanes) or active.data.shape != passthru.data.shape:
            raise Unsupported("the mask and the result differ in shape")
        chosen = choose(active.data, yielded[0], passthru)
        return [poison_where(chosen.data, chosen.poison, active.poison)]

    return run
