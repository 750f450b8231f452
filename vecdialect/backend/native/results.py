"""The results of a quick entry, as Python objects. A tensor is not copied: a new array takes its buffer."""

import ctypes
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import islice

import numpy as np
from xdsl.ir import Attribute

from vecdialect.backend.llvm import heap
from vecdialect.backend.llvm.buffers import store, view_in
from vecdialect.backend.llvm.emitter import Unit
from vecdialect.backend.llvm.types import part_types
from vecdialect.backend.llvm.values import NULL, Parts, Value, constant, index
from vecdialect.backend.llvm.writer import Writer
from vecdialect.backend.native.cpython import HEAD, WRITEABLE, call_api, pointer, reference
from vecdialect.backend.native.routines import link_for_good
from vecdialect.ir.types import element_of, is_tensor
from vecdialect.semantics.core.scalars import dtype_of

# Places in the table of NumPy's C interface, which is stable.
_NEW_FROM_DESCR, _SET_BASE_OBJECT = 94, 282
_DESTRUCTOR = "destructor"

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def boxed_results(w: Writer, types: Sequence[Attribute], parts: Parts) -> Value:
    """None, one object or a tuple. The call's buffers must not have been freed yet."""
    remaining, objects = iter(parts), list[Value]()
    for type in types:
        own = list(islice(remaining, len(part_types(type))))
        objects.append(_array(w, type, own) if is_tensor(type) else _scalar(w, type, *own))
    if len(objects) < 2:
        return objects[0] if objects else call_api(w, "ptr", "Py_NewRef", reference(None))
    whole = allocated(w, call_api(w, "ptr", "PyTuple_New", index(len(objects))))
    for i, item in enumerate(objects):
        call_api(w, "i32", "PyTuple_SetItem", whole, index(i), item)
    return whole


def allocated(w: Writer, made: Value) -> Value:
    """Python has set an exception if `made` is null, and the entry then returns."""
    present, missing = w.label(), w.label()
    w.branch(w.compare("ne", made, NULL), present, missing)
    w.start(missing)
    w.do(f"ret {NULL}")
    w.start(present)
    return made


def _scalar(w: Writer, type: Attribute, value: Value) -> Value:
    if value.type == "i1":
        return call_api(w, "ptr", "Py_NewRef", w.select(value, reference(np.True_), reference(np.False_)))
    boxed = allocated(w, call_api(w, "ptr", "PyType_GenericAlloc", reference(dtype_of(type).type), index(0)))
    store(w, type, w.advance(boxed, HEAD), [value])
    return boxed


def _array(w: Writer, type: Attribute, parts: Parts) -> Value:
    """Its base is a capsule that frees the buffer. A function returns each tensor in a buffer of its own."""
    view = view_in(w, type, parts)
    shape = w.slot(8 * len(view.sizes))
    for i, size in enumerate(view.sizes):
        w.store(size, w.advance(shape, 8 * i))
    # NumPy keeps the dtype of each scalar type alive, and the array takes over a reference to it.
    dtype = call_api(w, "ptr", "Py_NewRef", reference(np.dtype(dtype_of(element_of(type)).type)))
    layout = constant("i32", len(view.sizes)), shape, NULL, view.base, constant("i32", WRITEABLE)
    array = allocated(w, _call_numpy(w, "ptr", _NEW_FROM_DESCR, reference(np.ndarray), dtype, *layout, NULL))
    memory, destructor = heap.allocated_for(w, view.base), pointer(_destructor())
    capsule = allocated(w, call_api(w, "ptr", "PyCapsule_New", memory, NULL, destructor))
    _call_numpy(w, "i32", _SET_BASE_OBJECT, array, capsule)
    heap.keep(w, view.base)
    return array


def _call_numpy(w: Writer, type: str, place: int, *arguments: Value) -> Value:
    table = _capsule_pointer(import_module("numpy._core._multiarray_umath")._ARRAY_API, None)
    return w.call(type, pointer(ctypes.c_size_t.from_address(table + 8 * place).value).text, *arguments)


@cache
def _destructor() -> int:
    """The address of a `void (PyObject *capsule)`. An array may outlive the code that made it."""
    unit, w = Unit(), Writer(f"@{_DESTRUCTOR}", ["ptr"], "void")
    unit.declare("void", "@free", "ptr")
    w.call("void", "@free", call_api(w, "ptr", "PyCapsule_GetPointer", *w.arguments, NULL))
    w.do("ret void")
    unit.definitions[w.name] = w.render()
    return link_for_good(unit.text(), [_DESTRUCTOR])[_DESTRUCTOR]
