"""`--explain-lanes`: a grid of where each lane of a function's results came from."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from xdsl.ir import Operation, SSAValue

from vecdialect.analysis.provenance import MAX_LANES, MAX_RANK, Provenance, is_too_large, is_traceable
from vecdialect.dialects.func import FuncOp, ReturnOp
from vecdialect.ir.dominance import reachable_blocks
from vecdialect.ir.internals import defining_op, operands_of, walk
from vecdialect.ir.structure import name_of
from vecdialect.ir.types import is_scalable, is_vector, shape_of
from vecdialect.rules.canonical import new_rewriter
from vecdialect.rules.movement import delinearize
from vecdialect.text.attribute_printer import printed, printed_symbol, quote
from vecdialect.text.module_printer import ModulePrinter
from vecdialect.text.names import Names
from vecdialect.text.printer import Printer

_COLOURS = (36, 33, 35, 32, 34, 31)
_FAINT = 2


def explain_lanes(module: Operation, *, colour: bool) -> str:
    """Values have the names that they would in the printed module."""
    printer = ModulePrinter(Names(module, generic=False))
    sections: list[str] = []
    with new_rewriter(fold_0d=True).active():
        for function in walk(module):
            if isinstance(function, FuncOp):
                sections += _explain_function(function, printer, colour)
    return "\n".join(sections)


def _explain_function(function: FuncOp, printer: Printer, colour: bool) -> Iterator[str]:
    blocks = reachable_blocks(function.body)
    provenance = Provenance(is_traceable)
    returns = [block.last_op for block in blocks if isinstance(block.last_op, ReturnOp)]
    for op in returns:
        where = f" from {printer.successor(op.parent)}" if len(returns) > 1 and op.parent else ""
        for number, value in enumerate(operands_of(op)):
            title = f"{printed_symbol(function.sym_name.data)} result {number}{where}: {printed(value.type)}"
            yield "\n".join(
                [title, *(f"  {line}" for line in _lines(value, provenance, printer, colour)), ""]
            )


def _lines(value: SSAValue, provenance: Provenance, printer: Printer, colour: bool) -> Iterator[str]:
    type = value.type
    if is_scalable(type) or (shape_of(type) and not is_vector(type)):
        yield f"{printer.value(value)}: only the lanes of fixed-size vectors are followed"
        return
    if is_too_large(type):
        yield f"{printer.value(value)}: more than {MAX_LANES} lanes or {MAX_RANK} dimensions are not followed"
        return
    lanes = np.asarray(provenance.of(value))
    shown: list[int] = sorted({lane // MAX_LANES for lane in lanes.ravel().tolist() if lane >= 0})
    codes = {index: _COLOURS[rank % len(_COLOURS)] for rank, index in enumerate(shown)}

    def paint(text: str, index: int) -> str:
        return f"\033[{codes.get(index, _FAINT)}m{text}\033[0m" if colour else text

    def label(lane: int) -> str:
        if lane < 0:
            return "poison"
        source = provenance.sources[lane // MAX_LANES]
        position = delinearize(lane % MAX_LANES, shape_of(source.type))
        return printer.value(source) + (f"[{','.join(map(str, position))}]" if is_vector(source.type) else "")

    labels = {lane: label(lane) for lane in set(lanes.ravel().tolist())}
    width = max(map(len, labels.values()))
    for plane in product(*map(range, lanes.shape[:-2])):
        if plane:
            yield f"[{', '.join(map(str, plane))}]"
        for row in np.atleast_2d(lanes[plane]).tolist():
            cells = [paint(labels[n], n // MAX_LANES) + " " * (width - len(labels[n])) for n in row]
            yield ("  " * bool(plane) + "  ".join(cells)).rstrip()
    for index in shown:
        source = provenance.sources[index]
        origin = "an argument" if (op := defining_op(source)) is None else f"given by {quote(name_of(op))}"
        yield f"{paint(printer.value(source), index)} is {origin}, of type {printed(source.type)}"
