"""`vector.print` goes through Python, where the interpreter's formatting is."""

from vecdialect import ops
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.services import call_python
from vecdialect.execution.interpreter.printing import PUNCTUATION, Console
from vecdialect.semantics.core.values import Lanes


@emits
def print_value(e: Emitter, op: ops.PrintOp) -> None:
    types = op.operand_types
    ending = PUNCTUATION[op.punctuation.data] if op.string is None else op.string.data

    def show(console: Console, *values: Lanes) -> None:
        for value, type in zip(values, types):
            console.value(value, type)
        console.text(ending)

    call_python(e, show, op.operands)
