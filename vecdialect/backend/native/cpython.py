"""What native code knows of CPython's C interface, and of the fields of its objects and NumPy's."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vecdialect.backend.llvm.values import NULL, Value, index
from vecdialect.backend.llvm.writer import Writer

RAISED = -1
"""The fault of a call in which Python has raised an exception. The thread's state holds that."""

# NumPy's offsets are part of its stable C interface. A number's value lies at `HEAD`.
HEAD = object.__basicsize__
TYPE = HEAD - 8
DATA, RANK, SIZES, STRIDES, _, DTYPE, FLAGS = range(HEAD, HEAD + 56, 8)
SCALAR_TYPE, BYTE_ORDER = HEAD, HEAD + 10
C_CONTIGUOUS, ALIGNED, WRITEABLE = 0x1, 0x100, 0x400

_METH_FASTCALL = 0x80


@cache
def offsets_hold() -> bool:
    """Whether sample objects have their fields at the offsets above. Only then may native code read any."""

    def field(holder: object, offset: int, kind: Any = ctypes.c_size_t) -> Any:
        return kind.from_address(id(holder) + offset).value

    array = np.zeros((3, 5), ">i2")
    sample = array.ctypes
    found_and_wanted = [
        (ctypes.sizeof(ctypes.c_void_p), 8),
        (field(array, TYPE), id(np.ndarray)),
        (field(array, DATA), sample.data),
        (field(array, RANK, ctypes.c_int), 2),
        (field(array, DTYPE), id(array.dtype)),
        (field(array, FLAGS, ctypes.c_int), array.flags.num),
        (array.flags.num & (C_CONTIGUOUS | ALIGNED | WRITEABLE), C_CONTIGUOUS | ALIGNED | WRITEABLE),
        (field(array.dtype, SCALAR_TYPE), id(np.int16)),
        (field(array.dtype, BYTE_ORDER, ctypes.c_char), b">"),
        (field(1.5, HEAD, ctypes.c_double), 1.5),
        (field(np.float32(1.5), HEAD, ctypes.c_float), 1.5),
        (field(np.int16(-7), HEAD, ctypes.c_int16), -7),
    ]
    # These two are followed only once the fields around them have been found.
    return all(found == wanted for found, wanted in found_and_wanted) and all(
        tuple((ctypes.c_int64 * 2).from_address(field(array, offset))) == wanted
        for offset, wanted in ((SIZES, array.shape), (STRIDES, array.strides))
    )


def pointer(address: int) -> Value:
    return Value("ptr", f"inttoptr (i64 {address} to ptr)")


def reference(kept: object) -> Value:
    """Of an object that outlives the code."""
    return pointer(id(kept))


def call_api(w: Writer, type: str, name: str, *arguments: Value) -> Value:
    address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0
    return w.call(type, pointer(address).text, *arguments)


def call_object(w: Writer, function: Value, *arguments: Value) -> Value:
    """Call a Python function while holding the GIL, and drop its result. Gives `RAISED` or 0.

    A ctypes callback would not do: it swallows what a signal handler raises as the callback starts.
    """
    listed = w.slot(8 * len(arguments))
    for i, argument in enumerate(arguments):
        w.store(argument, w.advance(listed, 8 * i))
    result = call_api(w, "ptr", "PyObject_Vectorcall", function, listed, index(len(arguments)), NULL)
    call_api(w, "void", "Py_DecRef", result)
    return w.select(w.compare("eq", result, NULL), index(RAISED), 0)


class _MethodDef(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("entry", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    ]


_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)

# CPython reads a built-in's definition while freeing it, after the collector may have cleared its `self`.
_DEFINITIONS: dict[tuple[str, int], _MethodDef] = {}


def new_builtin(name: str, entry: int, self: object) -> Callable[..., Any]:
    """`entry` is the address of a `PyObject *(PyObject *self, PyObject **arguments, Py_ssize_t count)`."""
    definition = _MethodDef(name.encode(errors="replace"), entry, _METH_FASTCALL, None)
    return _new_function(ctypes.addressof(_DEFINITIONS.setdefault((name, entry), definition)), self, None)
