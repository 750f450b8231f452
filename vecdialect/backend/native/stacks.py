"""Keeps native code inside the stack of the thread that calls it."""

import ctypes
import sys
import threading
from typing import NamedTuple

from vecdialect.backend.llvm.emitter import STACK_LIMIT, Unit
from vecdialect.backend.llvm.frame_size import SMALL_FRAME_BYTES
from vecdialect.backend.llvm.values import Value, index, symbol
from vecdialect.backend.llvm.writer import Label, Writer
from vecdialect.backend.native.cpython import call_api, call_object, pointer, reference
from vecdialect.ir.diagnostics import LocatedError

STACK_TOO_SMALL = -2
"""The fault of a function whose own frame does not fit."""

# What is kept free below the last frame: for the C library and signal handlers, and for Python if it prints.
_C_BYTES, _PYTHON_BYTES = 16 << 10, 32 << 10
_LLVM_BYTES = 64 << 10
# A stack without a limit would let endless recursion take all memory.
MAX_NESTING_BYTES = 64 << 20


def _bounds() -> tuple[int, int]:
    """The lowest address of this thread's stack, and its size."""
    low, size = ctypes.c_size_t(), ctypes.c_size_t()
    if sys.platform == "win32":
        high = ctypes.c_size_t()
        ctypes.windll.kernel32.GetCurrentThreadStackLimits(ctypes.byref(low), ctypes.byref(high))
        return low.value, high.value - low.value
    libc = ctypes.CDLL(None)
    libc.pthread_self.restype = ctypes.c_size_t
    thread = ctypes.c_size_t(libc.pthread_self())
    if sys.platform == "darwin":
        libc.pthread_get_stackaddr_np.restype = libc.pthread_get_stacksize_np.restype = ctypes.c_size_t
        length = libc.pthread_get_stacksize_np(thread)
        return libc.pthread_get_stackaddr_np(thread) - length, length
    attributes = (ctypes.c_size_t * 32)()  # more than any `pthread_attr_t`
    if libc.pthread_getattr_np(thread, attributes):
        raise OSError("cannot find the bounds of this thread's stack")
    libc.pthread_attr_getstack(attributes, ctypes.byref(low), ctypes.byref(size))
    libc.pthread_attr_destroy(attributes)
    return low.value, size.value


def require_stack_for_llvm() -> None:
    if threading.current_thread() is not threading.main_thread() and _bounds()[1] < _LLVM_BYTES:
        raise LocatedError(f"this thread's stack is too small to compile on (below {_LLVM_BYTES >> 10} KiB)")


# Each thread keeps its lowest address in C's thread-local storage, where an entry finds it at once.
_KEY = ctypes.c_void_p(ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))())
ctypes.pythonapi.PyThread_tss_create(_KEY)


def _note_lowest_address() -> None:
    ctypes.pythonapi.PyThread_tss_set(_KEY, ctypes.c_void_p(_bounds()[0]))


class StackNeed(NamedTuple):
    """The bytes that must be free for a function to start, and for it or any other to make a call."""

    to_start: int
    to_call: int


class StackNeeds:
    def __init__(self, unit: Unit) -> None:
        self._frames, self._runs_python = unit.frame_bytes, bool(unit.services)
        self._reserve = _C_BYTES + _PYTHON_BYTES * self._runs_python
        self._to_call = max(self._frames.values()) + self._reserve if unit.has_calls else 0

    def of(self, name: str) -> StackNeed:
        """A function that takes no more than one in C would is not checked."""
        own = self._frames[symbol(name)]
        is_checked = own > SMALL_FRAME_BYTES or self._runs_python
        return StackNeed(own + self._reserve if is_checked else 0, self._to_call)


def guard_stack(w: Writer, context: Value, need: StackNeed, failed: Label) -> None:
    """Set the context's limit for calls, or go to `failed` with a fault. The GIL must be held."""
    if not any(need):
        return
    key = pointer(_KEY.value or 0)
    noted, first, known = call_api(w, "i64", "PyThread_tss_get", key), w.label(), w.label(["i64"])
    w.branch(w.compare("ne", noted, 0), known, first, [noted])
    w.start(first)
    fault = call_object(w, reference(_note_lowest_address))
    w.require(w.compare("eq", fault, 0), failed, [fault])
    w.jump(known, [call_api(w, "i64", "PyThread_tss_get", key)])
    (lowest,) = w.start(known)
    room = w.binary("sub", w.cast("ptrtoint", context, "i64"), lowest)
    w.require(w.compare("uge", room, need.to_start), failed, [index(STACK_TOO_SMALL)])
    usable = w.intrinsic("umin", room, index(MAX_NESTING_BYTES + need.to_call))
    limit = w.advance(context, w.binary("sub", index(need.to_call), usable))
    w.store(limit, w.advance(context, STACK_LIMIT))
