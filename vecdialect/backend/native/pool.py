"""The threads that run the tasks of parallel loops. A process has one pool, which has one loop at a time.

The caller deals the tasks into a share for each thread, and offers the loop to the workers. Each thread takes
the tasks of its own share first, whose data it may still have in its cache, and then what is left of the
others. At the end the caller withdraws the offers that were not taken up, and waits for the other workers. So
no loop waits for a worker to start or wake. One that finds the pool busy, as a nested one does, runs alone.

Workers are native threads that never run Python. They are started when a loop first has tasks for them, and
last as long as the process. Threads and locks are those of CPython's C interface, which every platform has.
"""

import ctypes
import os
import platform
from collections.abc import Callable
from functools import cache

from vecdialect.backend.llvm import heap
from vecdialect.backend.llvm.emitter import FAULT, STACK_LIMIT, Unit, new_context
from vecdialect.backend.llvm.values import NULL, IntOrValue, Parts, Value, constant, index
from vecdialect.backend.llvm.writer import Label, Writer
from vecdialect.backend.native.cores import (
    MASK_BYTES,
    MAX_THREADS,
    is_running,
    keep_off_this_core,
    lend_this_core,
    set_cores,
)
from vecdialect.backend.native.cpython import call_api, pointer
from vecdialect.backend.native.engine import Code
from vecdialect.backend.native.routines import link
from vecdialect.backend.native.stacks import MAX_NESTING_BYTES

# A worker can nest calls as deeply as any caller, and has room for the last frame.
_STACK_BYTES = MAX_NESTING_BYTES + (8 << 20)
# A spin takes some 25 ns, and to sleep and wake takes up to 0.1 ms.
_WORKER_SPINS, _CALLER_SPINS = 1 << 12, 1 << 15
# How often a caller that waits for a worker makes sure that it runs.
_WATCH_SPINS, _WATCH_MICROSECONDS = 1 << 10, 500
_PAUSES = {
    **dict.fromkeys(("x86_64", "amd64"), "x86.sse2.pause()"),
    **dict.fromkeys(("aarch64", "arm64"), "aarch64.isb(i32 15)"),
}

# The words of the pool. `_ROOM` is the stack that the caller has left for calls. `_FAULT` is the least of
# `task << 32 | fault`, which is the fault that one thread would meet first.
_BUSY, _STARTED, _TASK, _CLOSURE, _SHARES, _ROOM, _FAULT = range(0, 56, 8)
_NO_FAULT = -1

# The words of each worker follow, in a cache line of their own. Each side has a lock to sleep on. `_NEXT`
# and `_END` are those of the share of the same number, though share 0 is the caller's.
_STATE, _WORKER_LOCK, _CALLER_LOCK, _THREAD, _NEXT, _END = range(0, 48, 8)
_LINE = _CORES = 128
_WORKER_BYTES = _CORES + MASK_BYTES
_IDLE, _OFFERED, _WORKING = range(3)
_AWAITED = 4
"""Is added to a state by the thread that sleeps until that changes, so that it is woken."""


@cache
def pool_entry() -> int:
    """The address of `tasks.RUN`."""
    memory = ctypes.create_string_buffer(_WORKER_BYTES * (MAX_THREADS + 1))
    address = ctypes.addressof(memory) + -ctypes.addressof(memory) % _LINE
    linked = link(Code(_Pool(address).unit.text(), "host"), ["run"])
    # Workers use both until the process is gone, which is after Python has cleared its modules.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((memory, linked)))
    if hasattr(os, "register_at_fork"):  # a child has neither the workers nor a caller that was busy
        os.register_at_fork(after_in_child=lambda: ctypes.memset(memory, 0, len(memory)))
    return linked["run"]


def _current(w: Writer, word: Value) -> Value:
    return w.make("i64", f"load atomic i64, {word} acquire, align 8")


def _atomic(w: Writer, operation: str, word: Value, value: IntOrValue) -> Value:
    """Gives what the word held."""
    return w.make("i64", f"atomicrmw {operation} {word}, {index(value)} acq_rel")


def _changes(w: Writer, word: Value, old: IntOrValue, new: IntOrValue) -> Value:
    """Whether the word held `old`. If so, it holds `new`."""
    outcome = w.make("{i64, i1}", f"cmpxchg {word}, {index(old)}, {index(new)} acq_rel acquire")
    return w.members(outcome, ["i64", "i1"])[1]


def _spin_while(w: Writer, word: Value, state: int, spins: int, changed: Label) -> None:
    def spin(_: Parts) -> None:
        w.require(w.compare("eq", _current(w, word), state), changed)
        if pause := _PAUSES.get(platform.machine().lower()):
            w.do(f"call void @llvm.{pause}")

    w.for_each([spins], spin)


def _sleep(w: Writer, worker: Value, lock: int, microseconds: int = -1) -> Value:
    """Whether `_wake` has ended the sleep. A signal does not."""
    held = w.load("ptr", w.advance(worker, lock))
    outcome = call_api(w, "i32", "PyThread_acquire_lock_timed", held, index(microseconds), constant("i32", 0))
    return w.compare("eq", outcome, 1)


def _wake(w: Writer, worker: Value, lock: int) -> None:
    call_api(w, "void", "PyThread_release_lock", w.load("ptr", w.advance(worker, lock)))


def _thread_and_cores(w: Writer, worker: Value) -> tuple[Value, Value]:
    return w.load("i64", w.advance(worker, _THREAD)), w.advance(worker, _CORES)


class _Pool:
    """Writes the code of a pool whose words lie at `address`."""

    def __init__(self, address: int) -> None:
        self.unit, self._address = Unit(), address
        self._define("@run", ["ptr", "ptr", "ptr", "i64", "i64"], self._run)
        self._define("@work", ["ptr"], self._work)

    def _define(self, name: str, inputs: list[str], write: Callable[..., None]) -> None:
        w = Writer(name, inputs, "void")
        write(w, *w.arguments)
        # This code mostly waits, and LLVM compiles it in half the time without optimising it.
        self.unit.definitions[name] = w.render().replace("#0", "noinline optnone #0", 1)

    def _word(self, offset: int) -> Value:
        return pointer(self._address + offset)

    def _worker(self, w: Writer, number: Value) -> Value:
        return w.advance(self._word(_LINE), w.mul(number, _WORKER_BYTES))

    def _run(
        self, w: Writer, context: Value, task: Value, closure: Value, count: Value, threads: Value
    ) -> None:
        alone, done, fault = w.label(), w.label(), w.advance(context, FAULT)
        w.require(_changes(w, self._word(_BUSY), 0, 1), alone)
        helpers = self._start_workers(w, w.add(w.intrinsic("umin", count, threads), -1))
        shares = w.add(helpers, 1)
        here = w.cast("ptrtoint", w.call("ptr", "@llvm.stacksave"), "i64")
        room = w.binary("sub", here, w.load("i64", w.advance(context, STACK_LIMIT)))
        loop = {_TASK: task, _CLOSURE: closure, _SHARES: shares, _ROOM: room, _FAULT: _NO_FAULT}
        for offset, value in loop.items():
            w.store(index(value), self._word(offset))
        w.for_each([shares], lambda at: self._deal(w, at[0], shares, count))
        w.for_each([helpers], lambda at: self._offer(w, self._worker(w, *at)))
        self._take_tasks(w, context, index(0))
        w.for_each([helpers], lambda at: self._dismiss(w, self._worker(w, *at)))
        first = w.load("i64", self._word(_FAULT))
        with w.when(w.compare("ne", first, _NO_FAULT)):
            w.store(w.binary("and", first, 2**32 - 1), fault)
        _atomic(w, "xchg", self._word(_BUSY), 0)
        w.jump(done)

        def run_task(number: Parts) -> None:
            w.call("{}", task.text, context, closure, *number)
            w.require(w.compare("eq", w.load("i64", fault), 0), done)

        w.start(alone)
        w.for_each([count], run_task)
        w.jump(done)
        w.start(done)
        w.do("ret void")

    def _deal(self, w: Writer, number: Value, shares: Value, count: Value) -> None:
        for offset, earlier in ((_NEXT, number), (_END, w.add(number, 1))):
            bound = w.binary("udiv", w.mul(count, earlier), shares)
            w.store(bound, w.advance(self._worker(w, number), offset))

    def _offer(self, w: Writer, worker: Value) -> None:
        with w.when(w.compare("ne", _atomic(w, "xchg", w.advance(worker, _STATE), _OFFERED), _IDLE)):
            keep_off_this_core(w, self.unit, *_thread_and_cores(w, worker))
            _wake(w, worker, _WORKER_LOCK)

    def _dismiss(self, w: Writer, worker: Value) -> None:
        """Withdraw the offer, or wait for the worker. It is likely to end soon, if it has a core."""
        state, thread = w.advance(worker, _STATE), w.load("i64", w.advance(worker, _THREAD))
        spun, asleep, done = w.label(), w.label(), w.label()
        _changes(w, state, _OFFERED, _IDLE)

        def watch(_: Parts) -> None:
            _spin_while(w, state, _WORKING, _WATCH_SPINS, done)
            w.require(is_running(w, self.unit, thread), spun)

        w.for_each([_CALLER_SPINS // _WATCH_SPINS], watch)
        w.jump(spun)
        w.start(spun)
        w.branch(_changes(w, state, _WORKING, _WORKING + _AWAITED), asleep, done)
        w.start(asleep)
        # It would else wait out the time slice of whatever has taken its core, which lasts for milliseconds.
        with w.when(w.binary("xor", is_running(w, self.unit, thread), 1)):
            lend_this_core(w, self.unit, thread)
        w.branch(_sleep(w, worker, _CALLER_LOCK, _WATCH_MICROSECONDS), done, asleep)
        w.start(done)

    def _work(self, w: Writer, argument: Value) -> None:
        worker = self._worker(w, number := w.cast("ptrtoint", argument, "i64"))
        state, (idle, asleep, offered) = w.advance(worker, _STATE), (w.label() for _ in range(3))
        w.jump(idle)
        w.start(idle)
        _spin_while(w, state, _IDLE, _WORKER_SPINS, offered)
        w.branch(_changes(w, state, _IDLE, _IDLE + _AWAITED), asleep, offered)

        w.start(asleep)
        _sleep(w, worker, _WORKER_LOCK)
        set_cores(w, self.unit, *_thread_and_cores(w, worker))
        w.jump(offered)

        w.start(offered)
        w.require(_changes(w, state, _OFFERED, _WORKING), idle)
        context = new_context(w)
        limit = w.advance(context, w.mul(w.load("i64", self._word(_ROOM)), -1))
        w.store(limit, w.advance(context, STACK_LIMIT))
        self._take_tasks(w, context, w.add(number, 1))
        heap.release_all(w, self.unit, context)
        # If the caller sleeps, the worker may have its core, and gives that back.
        w.require(w.binary("xor", _changes(w, state, _WORKING, _IDLE), 1), idle)
        _atomic(w, "xchg", state, _IDLE + _AWAITED)
        _wake(w, worker, _CALLER_LOCK)
        w.jump(asleep)

    def _take_tasks(self, w: Writer, context: Value, own: Value) -> None:
        """Those of its own share, and then of each other. None after a task that has failed is begun."""
        task, closure = (w.load("ptr", self._word(offset)) for offset in (_TASK, _CLOSURE))
        shares, fault = w.load("i64", self._word(_SHARES)), w.advance(context, FAULT)

        def take_share(turn: Parts) -> None:
            share = self._worker(w, w.binary("urem", w.add(own, *turn), shares))
            following, done = w.label(), w.label()
            w.jump(following)
            w.start(following)
            number = _atomic(w, "add", w.advance(share, _NEXT), 1)
            rank = w.binary("shl", number, 32)
            w.require(w.compare("ult", number, w.load("i64", w.advance(share, _END))), done)
            w.require(w.compare("ult", rank, _current(w, self._word(_FAULT))), done)
            w.call("{}", task.text, context, closure, number)
            w.require(w.compare("ne", failure := w.load("i64", fault), 0), following)
            _atomic(w, "umin", self._word(_FAULT), w.add(rank, failure))
            w.store(index(0), fault)
            w.jump(done)
            w.start(done)

        w.for_each([shares], take_share)

    def _start_workers(self, w: Writer, wanted: Value) -> Value:
        """How many of them there are. The system may refuse some."""
        started = self._word(_STARTED)
        with w.when(w.compare("ult", w.load("i64", started), wanted)):
            # The size of new stacks is a setting of the interpreter, which the GIL guards.
            gil, done = call_api(w, "i32", "PyGILState_Ensure"), w.label()
            usual = call_api(w, "i64", "PyThread_get_stacksize")
            call_api(w, "i32", "PyThread_set_stacksize", index(_STACK_BYTES))

            def start(number: Value, _: Parts) -> Parts:
                w.require(self._start_worker(w, number), done)
                w.store(w.add(number, 1), started)
                return []

            w.loop([w.load("i64", started), wanted, index(1)], [], start)
            w.jump(done)
            w.start(done)
            call_api(w, "i32", "PyThread_set_stacksize", usual)
            call_api(w, "void", "PyGILState_Release", gil)
        return w.intrinsic("umin", w.load("i64", started), wanted)

    def _start_worker(self, w: Writer, number: Value) -> Value:
        """Whether it has started. Its locks are held, so whoever takes one sleeps until it is released."""
        worker, done = self._worker(w, number), w.label(["i1"])
        for place in (w.advance(worker, offset) for offset in (_WORKER_LOCK, _CALLER_LOCK)):
            with w.when(w.compare("eq", w.load("ptr", place), NULL)):  # a failed start has left one
                lock = call_api(w, "ptr", "PyThread_allocate_lock")
                w.require(w.compare("ne", lock, NULL), done, [constant("i1", 0)])
                call_api(w, "i32", "PyThread_acquire_lock", lock, constant("i32", 0))
                w.store(lock, place)
        type = f"i{8 * ctypes.sizeof(ctypes.c_ulong)}"
        argument = w.cast("inttoptr", number, "ptr")
        thread = call_api(w, type, "PyThread_start_new_thread", Value("ptr", "@work"), argument)
        w.store(thread, w.advance(worker, _THREAD))
        w.jump(done, [w.compare("ne", thread, -1)])
        return w.start(done)[0]
