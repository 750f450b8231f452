"""The cores that threads run on. For the sake of speed, the pool chooses among them on Linux."""

import ctypes
import operator
import os
import sys

from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.values import Value, constant, index, vector, zero
from vecdialect.backend.llvm.writer import Writer

MAX_THREADS = 1024
MASK_BYTES = MAX_THREADS // 8

_MASK = vector(MASK_BYTES // 8, "i64")
_IS_LINUX = sys.platform == "linux" and hasattr(ctypes.CDLL(None), "pthread_setaffinity_np")


def thread_count(asked: int | None) -> int:
    """By default, one for each core that this process may use."""
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MAX_THREADS)
    if not 1 <= operator.index(asked) <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {asked}")
    return int(asked)


def keep_off_this_core(w: Writer, unit: Unit, thread: Value, mask: Value) -> None:
    """Let a thread run on the other cores that this one may use. `mask` is set to those and this one.

    Unless a core is idle, Linux wakes a thread on the core of its waker, and is slow to part the two. And
    none may be idle for 0.1 s after NumPy has multiplied matrices, since its threads spin.
    """
    if _IS_LINUX:
        unit.call(w, "i32", "sched_getaffinity", constant("i32", 0), index(MASK_BYTES), mask)
        w.store(w.load(_MASK, mask), others := w.slot(MASK_BYTES))
        byte, bit = _this_core(w, unit, others)
        w.store(w.binary("and", w.load("i8", byte), w.binary("xor", bit, -1)), byte)
        set_cores(w, unit, thread, others)


def lend_this_core(w: Writer, unit: Unit, thread: Value) -> None:
    if _IS_LINUX:
        w.store(zero(_MASK), mask := w.slot(MASK_BYTES))
        byte, bit = _this_core(w, unit, mask)
        w.store(bit, byte)
        set_cores(w, unit, thread, mask)


def set_cores(w: Writer, unit: Unit, thread: Value, mask: Value) -> None:
    """An empty mask is refused, and changes nothing."""
    if _IS_LINUX:
        unit.call(w, "i32", "pthread_setaffinity_np", thread, index(MASK_BYTES), mask)


def is_running(w: Writer, unit: Unit, thread: Value) -> Value:
    """Whether its CPU time goes on."""
    if not _IS_LINUX:
        return constant("i1", 1)
    clock, times = w.slot(4), (w.slot(16), w.slot(16))
    unit.call(w, "i32", "pthread_getcpuclockid", thread, clock)
    for time in times:
        unit.call(w, "i32", "clock_gettime", w.load("i32", clock), time)
    return w.compare("ne", w.load("i128", times[0]), w.load("i128", times[1]))


def _this_core(w: Writer, unit: Unit, mask: Value) -> tuple[Value, Value]:
    """The byte of the mask that has its bit, and that bit."""
    core = w.binary("urem", unit.call(w, "i32", "sched_getcpu"), MAX_THREADS)
    bit = w.binary("shl", constant("i8", 1), w.resize(w.binary("urem", core, 8), "i8"))
    return w.advance(mask, w.binary("udiv", core, 8)), bit
