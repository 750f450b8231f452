from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block

from vecdialect.definition.branching import Edge
from vecdialect.dialects import cf
from vecdialect.execution.interpreter.machine import Control, Frame, Machine, control
from vecdialect.ir.storage import wrap
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import defined
from vecdialect.semantics.core.symbolic import as_int, case_of
from vecdialect.semantics.core.values import Lanes

Jump = tuple[Block, Sequence[Any]]


def _take(edge: Edge, frame: Frame) -> Jump:
    block, arguments = edge
    return block, [frame[id(value)] for value in arguments]


@control
def branch(op: cf.Jump, machine: Machine) -> Control:
    def run(_: Frame, *arguments: Any) -> Jump:
        return op.successor, arguments

    return run


@control
def conditional_branch(op: cf.ConditionalBranch, machine: Machine) -> Control:
    then, otherwise = op.edges

    def run(frame: Frame, condition: Lanes, *_: Any) -> Jump:
        return _take(then if defined(condition, "the condition") else otherwise, frame)

    return run


@control
def switch(op: cf.Switch, machine: Machine) -> Control:
    default, *edges = op.edges
    cases = dict(reversed(list(zip(op.cases, edges))))

    def run(frame: Frame, flag: Lanes, *_: Any) -> Jump:
        return _take(case_of(wrap(as_int(defined(flag, "the flag")), op.flag.type), cases, default), frame)

    return run


class FailedAssertion(UndefinedBehaviour):
    verdict = "failed"


@control
def assertion(op: cf.AssertOp, machine: Machine) -> Control:
    def run(_: Frame, condition: Lanes) -> None:
        if not defined(condition, "the condition"):
            raise FailedAssertion(repr(op.msg.data))

    return run
