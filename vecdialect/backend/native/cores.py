"""The cores that threads may run on."""

import ctypes
import operator
import os
import sys

from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.values import Value, constant, index
from vecdialect.backend.llvm.writer import Writer

MAX_THREADS = 1024
MASK_BYTES = MAX_THREADS // 8

_MASK = f"i{MAX_THREADS}"
_HAS_MASKS = sys.platform == "linux" and hasattr(ctypes.CDLL(None), "pthread_setaffinity_np")


def thread_count(asked: int | None) -> int:
    """By default, one for each core that this process may use."""
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MAX_THREADS)
    if not 1 <= operator.index(asked) <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {asked}")
    return int(asked)


def keep_off_this_core(w: Writer, unit: Unit, thread: Value, mask: Value) -> None:
    """Let a thread that is about to be woken run where this one may, but for where it does. `mask` gets all.

    Unless a core is idle, Linux wakes a thread on the core of its waker, and is slow to part the two. And no
    core is idle for 0.1 s after NumPy has multiplied matrices, since its threads spin.
    """
    if not _HAS_MASKS:
        return
    unit.call(w, "i32", "sched_getaffinity", constant("i32", 0), index(MASK_BYTES), mask)
    others = w.binary("and", w.load(_MASK, mask), w.binary("xor", _this_core(w, unit), -1))
    set_cores(w, unit, thread, _stored(w, others))


def lend_core_if_stalled(w: Writer, unit: Unit, thread: Value) -> None:
    """This thread is about to wait for another. If that one is not running, it gets this core.

    It would else wait out the time slice of whatever has taken its own, which lasts for milliseconds.
    """
    if not _HAS_MASKS:
        return
    clock, before, after = w.slot(4), w.slot(16), w.slot(16)
    with w.when(w.compare("eq", unit.call(w, "i32", "pthread_getcpuclockid", thread, clock), 0)):
        for time in (before, after):
            unit.call(w, "i32", "clock_gettime", w.load("i32", clock), time)
        with w.when(w.compare("eq", w.load("i128", before), w.load("i128", after))):
            set_cores(w, unit, thread, _stored(w, _this_core(w, unit)))


def set_cores(w: Writer, unit: Unit, thread: Value, mask: Value) -> None:
    """An empty mask is refused, and changes nothing."""
    if _HAS_MASKS:
        unit.call(w, "i32", "pthread_setaffinity_np", thread, index(MASK_BYTES), mask)


def _this_core(w: Writer, unit: Unit) -> Value:
    """As a mask, which is empty if it has no bit for the core."""
    core = unit.call(w, "i32", "sched_getcpu")
    bit = w.binary("shl", constant(_MASK, 1), w.resize(core, _MASK))
    return w.select(w.compare("ult", core, MAX_THREADS), bit, 0)


def _stored(w: Writer, mask: Value) -> Value:
    w.store(mask, slot := w.slot(MASK_BYTES))
    return slot
