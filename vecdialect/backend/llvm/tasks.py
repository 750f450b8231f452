"""The body of a loop over tasks becomes a function, which any thread may call.

It takes a context, a closure and the number of a task. The closure lies in the caller's frame, and holds the
values that the body uses from outside. Each thread has its own context, and so its own buffers and fault.
"""

from xdsl.ir import SSAValue

from vecdialect.backend.llvm.convention import Places
from vecdialect.backend.llvm.emitter import FAULT, Emitter
from vecdialect.backend.llvm.heap import allocation_scope
from vecdialect.backend.llvm.tensors import TensorEmitter
from vecdialect.backend.llvm.values import Parts, Value, index, symbol
from vecdialect.dialects.scf import TasksOp
from vecdialect.ir.structure import captured_by

RUN = "vecdialect.run"
"""`void (ptr context, ptr task, ptr closure, i64 count, i64 threads)`. It leaves a fault in the context."""


def run_task(e: Emitter, op: TasksOp, number: Parts) -> None:
    with allocation_scope(e, op):
        e.block(op.body.block, number)


def run_tasks(e: Emitter, op: TasksOp) -> None:
    captured = {value: e.parts(value) for value in captured_by(op)}
    passed = list(dict.fromkeys(part for parts in captured.values() for part in parts if part.text[0] == "%"))
    places = Places([part.type for part in passed], registers=0)
    task, closure, count = _outlined(e, op, captured, passed, places), e.slot(places.size), e[op.count]
    places.send(e, closure, passed)
    one, many, done = e.label(), e.label(), e.label()
    e.branch(e.compare("eq", count, 1), one, many)
    e.start(one)
    e.make("{}", f"call {{}} {task.text}({e.context}, {closure}, i64 0) noinline")  # or it is compiled twice
    e.jump(done)
    e.start(many)
    e.call_c("void", RUN, e.context, task, closure, count, index(e.unit.threads))
    e.jump(done)
    e.start(done)
    e.pass_on_fault(e.load("i64", e.advance(e.context, FAULT)))


def _outlined(
    e: Emitter, op: TasksOp, captured: dict[SSAValue, Parts], passed: Parts, places: Places
) -> Value:
    inner = e.outlined(symbol(e.unit.name_of(op)), ["ptr", "i64"])
    _, closure, number = inner.arguments
    received = dict(zip(passed, places.receive(inner, closure, [])))
    for value, parts in captured.items():
        inner.borrow(value, [received.get(part, part) for part in parts])
    run_task(inner, op, [number])
    if isinstance(inner, TensorEmitter):
        inner.free_all()
    inner.do("ret {} poison")
    inner.finish()
    e.reserve(inner.frame_bytes)
    return Value("ptr", inner.name)
