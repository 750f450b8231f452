"""Structured control flow as blocks and branches."""

from collections.abc import Sequence
from functools import partial

from xdsl.ir import Region

from vecdialect.backend.llvm.buffers import padded, unpadded
from vecdialect.backend.llvm.emitter import Emitter, emits, types_of_parts
from vecdialect.backend.llvm.heap import allocation_scope
from vecdialect.backend.llvm.tasks import run_task, run_tasks
from vecdialect.backend.llvm.tensors import owned_parts
from vecdialect.backend.llvm.values import Parts, Value, index
from vecdialect.backend.llvm.writer import Label
from vecdialect.dialects import scf
from vecdialect.ir.constants import ints


@emits
def counted_loop(e: Emitter, op: scf.ForOp) -> Parts:
    def iteration(counter: Value, carried: Parts) -> Parts:
        with allocation_scope(e, op):
            return e.block(op.body.block, [padded(e, counter, op.lb.type), *carried])

    below = "slt" if op.unsigned is None else "ult"
    first, end, step = (unpadded(e, e[bound], bound.type) for bound in (op.lb, op.ub, op.step))
    if (step.number or 0) <= 0:
        e.check(e.compare("sgt" if op.unsigned is None else "ne", step, 0), "the step is not positive")
    return e.loop([first, end, step], owned_parts(e, op, op.iter_args), iteration, below)


@emits
def tasks(e: Emitter, op: scf.TasksOp) -> None:
    if e.unit.threads > 1:
        run_tasks(e, op)
    else:
        e.for_each([e[op.count]], partial(run_task, e, op))


@emits
def while_loop(e: Emitter, op: scf.WhileOp) -> Parts:
    results = types_of_parts(op.result_types)
    before, after, done = e.label(types_of_parts(op.operand_types)), e.label(results), e.label(results)
    e.jump(before, owned_parts(e, op, op.arguments))
    condition, *forwarded = e.block(op.before_region.block, e.start(before))
    e.branch(condition, after, done, forwarded)
    e.jump(before, e.block(op.after_region.block, e.start(after)))
    return e.start(done)


def _alternatives(e: Emitter, types: list[str], labels: Sequence[Label], regions: Sequence[Region]) -> Parts:
    done = e.label(types)
    for label, region in zip(labels, regions):
        e.start(label)
        e.jump(done, e.block(region.block) if region.first_block else ())
    return e.start(done)


@emits
def conditional(e: Emitter, op: scf.IfOp) -> Parts:
    then, otherwise = e.label(), e.label()
    e.branch(e[op.cond], then, otherwise)
    return _alternatives(e, types_of_parts(op.result_types), [then, otherwise], op.regions)


@emits
def switch(e: Emitter, op: scf.IndexSwitchOp) -> Parts:
    default, *labels = (e.label() for _ in op.regions)
    cases = " ".join(f"{index(case)}, {e.edge(label)}" for case, label in zip(ints(op.cases), labels))
    e.do(f"switch {e[op.arg]}, {e.edge(default)} [{cases}]")
    return _alternatives(e, types_of_parts(op.result_types), [default, *labels], op.regions)


@emits
def execute_region(e: Emitter, op: scf.ExecuteRegionOp) -> Parts:
    done = e.label(types_of_parts(op.result_types))
    e.region(op.region, (), lambda results: e.jump(done, results))
    return e.start(done)
