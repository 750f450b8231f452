"""What the rules for loops and conditionals of every dialect share."""

from collections.abc import Sequence

from xdsl.ir import Operation, Region, SSAValue

from vecdialect.definition.bodies import terminator_of, types_of, yielded
from vecdialect.definition.op import Op
from vecdialect.rewriting import ERASE, Rewriter, Rewritten


def inlined(op: Operation, region: Region, arguments: Sequence[SSAValue] = ()) -> Rewritten:
    """Put one run of `region` in the place of `op`. A region that has no block does nothing."""
    if (block := region.first_block) is None:
        return ERASE
    return lambda rewriter: rewriter.replace(op, list(rewriter.inline(block, op, arguments)))


def is_outside(value: SSAValue, region: Region) -> bool:
    """Whether `value`, which the terminator of `region` uses, is defined outside it."""
    owner = value.owner
    return (owner.parent if isinstance(owner, Operation) else owner) is not region.first_block


def is_empty(region: Region) -> bool:
    """Whether `region` has a block that holds only its terminator."""
    return (block := region.first_block) is not None and block.first_op is block.last_op


def rebuilt(op: Op, operands: Sequence[SSAValue], rewriter: Rewriter) -> Operation:
    """An op ahead of `op` that takes over its regions, with a result for each value that they yield."""
    new = op.from_parts(operands, types_of(yielded(op.regions[0])), dict(op.properties), dict(op.attributes))
    rewriter.insert(new, op)
    for region in op.regions:
        new.add_region(op.detach_region(region))
    return new


def keep_results(op: Op, kept: Sequence[int], operands: Sequence[SSAValue], rewriter: Rewriter) -> None:
    """Replace `op` by one with these operands, whose regions yield only the results in `kept`."""
    for region in op.regions:
        values = yielded(region)
        rewriter.set_operands(terminator_of(region), [values[index] for index in kept])
    for index, result in zip(kept, rebuilt(op, operands, rewriter).results):
        rewriter.replace_uses(op.results[index], result)
    rewriter.erase(op)


def only_yielded(body: Region, initial: Sequence[SSAValue], *, runs: bool) -> Rewritten:
    """The results of a counted loop that does nothing but yield, if they are known."""
    if not is_empty(body):
        return None
    results: list[SSAValue] = []
    for value, argument, first in zip(yielded(body), body.block.args[1:], initial):
        if value is argument:
            results.append(first)
        elif runs and is_outside(value, body):
            results.append(value)
        else:
            return None
    return results
