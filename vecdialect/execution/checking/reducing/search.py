"""Greedy search: take the first smaller candidate that still fails, until there is none."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from xdsl.ir import Operation

from vecdialect.dialects.registry import as_ir
from vecdialect.execution.checking.equivalence import functions_of
from vecdialect.execution.checking.reducing.ops import with_fewer_ops, with_fewer_symbols
from vecdialect.execution.checking.reducing.shapes import with_smaller_shapes
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import blocks_in, walk
from vecdialect.ir.types import shape_of
from vecdialect.text.module_printer import to_text

_BATCH = 12


def reduce(text: str, function: str, first_failing: Callable[[Sequence[str]], int | None]) -> str:
    """The smallest valid module found that has `function` and still fails: fewer ops, then smaller shapes.

    Args:
        first_failing: Gives the position of the first of some modules that fails, if one does.
    """
    tried = set[str]()
    while True:
        candidates = (new for new in _smaller(text, function) if new not in tried)
        while batch := list(dict.fromkeys(islice(candidates, _BATCH))):
            found = first_failing(batch)
            tried.update(batch[:found])
            if found is not None:
                text = batch[found]
                break
        else:
            return text


def _smaller(text: str, function: str) -> Iterator[str]:
    module = as_ir(text, allow_unregistered=True)
    size = _size(module)
    edited = chain(with_fewer_symbols(module), with_fewer_ops(module, function))
    for candidate in chain(map(to_text, edited), with_smaller_shapes(to_text(module))):
        try:
            new = as_ir(candidate, allow_unregistered=True)
        except LocatedError:
            continue
        if _size(new) < size and function in dict(functions_of(new)):
            yield to_text(new)


def _size(module: Operation) -> tuple[int, int, int]:
    """Ops; then arguments and operands; then the sizes of all dimensions."""
    ops = list(walk(module))
    arguments = [a for op in ops for region in op.regions for block in blocks_in(region) for a in block.args]
    values = [*arguments, *(result for op in ops for result in op.results)]
    dimensions = sum(max(size, 1) for value in values for size in shape_of(value.type))
    return len(ops), len(arguments) + sum(len(op.operands) for op in ops), dimensions
