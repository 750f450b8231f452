"""Shows without running them that two fragments are the same code, however long their loops take."""

from collections.abc import Iterable, Iterator
from itertools import count

from xdsl.ir import Operation, SSAValue

from vecdialect.definition.bodies import terminator_of
from vecdialect.dialects.scf import ForOp
from vecdialect.execution.checking.context import Fragment
from vecdialect.ir.internals import blocks_in, operands_of, ops_in, successors_of, walk
from vecdialect.text.attribute_printer import printed, printed_dictionary


def is_same_code(old: Fragment, new: Fragment) -> bool:
    """Whether they differ at most in values that a loop hands on as it got them.

    By induction, such a value is the initial one on every trip, and after the last.
    """
    return list(_lines(old)) == list(_lines(new))


def _lines(fragment: Fragment) -> Iterator[object]:
    names, numbers = dict[SSAValue, object](fragment.stand_ins), count()
    handed_on: set[tuple[Operation, int]] = set()

    def name(value: SSAValue) -> object:
        return names.get(value, object())  # one that is defined further down equals no other

    def define(values: Iterable[SSAValue]) -> list[str]:
        fresh = [value for value in values if value not in names]
        names.update(zip(fresh, numbers))
        return [printed(value.type) for value in fresh]

    for op in (inner for top in fragment.ops for inner in walk(top)):
        if isinstance(op, ForOp):
            end, bounds = terminator_of(op.body), len(op.operands) - len(op.results)
            for index, (first, argument, result) in enumerate(zip(op.iter_args, op.carried, op.results)):
                if operands_of(end)[index] is argument:
                    names[argument] = names[result] = name(first)
                    handed_on |= {(op, bounds + index), (end, index)}
        yield type(op), printed_dictionary(op.properties), printed_dictionary(op.attributes)
        yield [name(value) for index, value in enumerate(operands_of(op)) if (op, index) not in handed_on]
        yield define(op.results), successors_of(op)
        yield [[(define(block.args), len(ops_in(block))) for block in blocks_in(r)] for r in op.regions]
    yield list(map(name, fragment.outputs))
