from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.execution.interpreter.printing import PUNCTUATION
from vecdialect.ops.print import PrintOp
from vecdialect.semantics.core.table import refuse_pointers_as_lanes
from vecdialect.semantics.core.values import Lanes


@control
def show(op: PrintOp, machine: Machine) -> Control:
    """A string is printed as it is, without the punctuation."""
    refuse_pointers_as_lanes(op)
    ending = PUNCTUATION[op.punctuation.data] if op.string is None else op.string.data

    def run(_: Frame, *values: Lanes) -> None:
        for value, type in zip(values, op.operand_types):
            machine.console.value(value, type)
            if value.has_poison() and op not in machine.poison_printed:
                machine.poison_printed.append(op)
        machine.console.text(ending)

    return run
