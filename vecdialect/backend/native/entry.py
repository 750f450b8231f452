"""The code through which Python enters a compiled function.

The quick entry is a CPython built-in that reads the fields of each ndarray itself. It knows only the usual
arguments, and hands any others to Python, which explains what is wrong or goes through the general entry.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import product

import numpy as np
from xdsl.ir import Attribute

from vecdialect.backend.llvm import allocations, heap
from vecdialect.backend.llvm.buffers import View, load, reach
from vecdialect.backend.llvm.convention import Convention
from vecdialect.backend.llvm.emitter import FAULT, Unit, new_context, types_of_parts
from vecdialect.backend.llvm.frame_size import SMALL_FRAME_BYTES
from vecdialect.backend.llvm.frames import Frame, is_plain
from vecdialect.backend.llvm.types import layout_of, scalar_type, size_in_memory
from vecdialect.backend.llvm.values import NULL, Parts, Value, index
from vecdialect.backend.llvm.writer import Writer
from vecdialect.backend.native import cpython
from vecdialect.backend.native.cpython import call_api, call_object, pointer, reference
from vecdialect.backend.native.results import allocated, boxed_results
from vecdialect.backend.native.signature import Parameter, Signature
from vecdialect.backend.native.stacks import StackNeed, guard_stack
from vecdialect.definition.shaped import is_ranked
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    is_float,
    is_memref,
    is_tensor,
    is_vector,
    shape_of,
)
from vecdialect.lowering.legality import FLOATS, is_number
from vecdialect.semantics.core.scalars import dtype_of

ENTRY = "entry"
_FAIL = "fail"

_Span = tuple[Value, Value]
"""An address and a number of bytes."""


def _is_numpy_scalar(type: Attribute) -> bool:
    return type.name in FLOATS or (
        is_number(type) and not is_float(type) and bit_width(type) in (1, 8, 16, 32, 64)
    )


def has_quick_entry(signature: Signature) -> bool:
    def is_quick(type: Attribute) -> bool:
        if is_memref(type):
            return not is_vector(element_of(type)) and not dtype_of(element_of(type)).hasobject
        return is_numpy_value(type) or type.name == "llvm.ptr"

    def is_numpy_value(type: Attribute) -> bool:
        return _is_numpy_scalar(element_of(type) if is_tensor(type) else type)

    types = [parameter.type for parameter in signature.parameters]
    return (
        all(map(is_quick, types)) and all(map(is_numpy_value, signature.results)) and cpython.offsets_hold()
    )


def _invoke(w: Writer, address: int, context: Value, arguments: Parts, results: Sequence[Attribute]) -> Parts:
    convention = Convention([part.type for part in arguments], types_of_parts(results))
    return convention.call(w, pointer(address).text, context, arguments)


def general_entry(address: int, arguments: Frame, results: Frame, need: StackNeed) -> str:
    """`i64 (ptr frame, PyObject *collect)` is called with the GIL, and returns the fault, if any.

    The results go where the arguments were. If one is a buffer, `collect()` copies it before it is freed.
    """
    # Large vectors make a large frame, which must not be entered before the stack has been checked.
    unit, inner = Unit(), Writer("@unpacked", ["ptr", "ptr"], "void")
    context, frame = inner.arguments
    results.write(inner, frame, _invoke(inner, address, context, arguments.read(inner, frame), results.types))
    inner.do("ret void")
    unit.definitions[inner.name] = inner.render("internal")
    if need.to_start or inner.frame_bytes > SMALL_FRAME_BYTES:
        need = need._replace(to_start=need.to_start + inner.frame_bytes)

    w = Writer(f"@{ENTRY}", ["ptr", "ptr"], "i64")
    (frame, collect), context, done = w.arguments, new_context(w), w.label(["i64"])
    guard_stack(w, context, need, done)
    thread = call_api(w, "ptr", "PyEval_SaveThread")
    w.call("void", inner.name, context, frame)
    call_api(w, "void", "PyEval_RestoreThread", thread)
    fault = w.load("i64", w.advance(context, FAULT))
    if not all(map(is_plain, results.types)):
        w.require(w.compare("eq", fault, 0), done, [fault])
        fault = call_object(w, collect)
    w.jump(done, [fault])
    (fault,) = w.start(done)
    heap.release_all(w, unit, context)
    w.do(f"ret {fault}")
    unit.definitions[w.name] = w.render()
    return unit.text()


def service_entry(server: object) -> str:
    """The way back: `services.SERVE`, as a call of `server(number, address of the frame)`."""
    w = Writer(f"@{ENTRY}", ["i64", "i64"], "i64")
    state, done = call_api(w, "i32", "PyGILState_Ensure"), w.label(["i64"])
    numbers = [call_api(w, "ptr", "PyLong_FromLongLong", argument) for argument in w.arguments]
    for number in numbers:
        w.require(w.compare("ne", number, NULL), done, [index(cpython.RAISED)])
    w.jump(done, [call_object(w, reference(server), *numbers)])
    (fault,) = w.start(done)
    for number in numbers:
        call_api(w, "void", "Py_DecRef", number)
    call_api(w, "void", "PyGILState_Release", state)
    w.do(f"ret {fault}")
    return w.render()


class QuickEntry(Writer):
    """`PyObject *(PyObject *self, PyObject **arguments, Py_ssize_t count)`. `self` is a `Function`."""

    def __init__(self, address: int, signature: Signature, need: StackNeed, *, uses_heap: bool) -> None:
        super().__init__(f"@{ENTRY}", ["ptr", "ptr", "i64"], "ptr")
        self._unit, self._unusual, failed = Unit(), self.label(), self.label(["i64"])
        self._dynamic_sizes: Parts = []
        self._tensors: list[View] = []
        self._written: list[_Span] = []
        function, objects, count = self.arguments
        self._expect(count, len(signature.parameters))
        arguments: Parts = []
        for i, parameter in enumerate(signature.parameters):
            arguments += self._argument(parameter, self._field("ptr", objects, 8 * i))
        for tensor, written in product(self._tensors, self._written):
            self._expect_apart(self._span(tensor), written)
        context = new_context(self)
        guard_stack(self, context, need, failed)
        thread = self._release_gil(signature.brief_below)
        results = _invoke(self, address, context, arguments, signature.results)
        with self.when(self.compare("ne", thread, NULL)):
            self._python("void", "PyEval_RestoreThread", thread)
        fault = self._field("i64", context, FAULT)
        self.require(self.compare("eq", fault, 0), failed, [fault])
        result = boxed_results(self, signature.results, results)
        if uses_heap:
            heap.release_all(self, self._unit, context)
        self.do(f"ret {result}")

        self.start(self._unusual)
        self.do(f"ret {self._python('ptr', 'PyObject_Vectorcall', function, objects, count, NULL)}")

        (fault,) = self.start(failed)
        if uses_heap:
            heap.release_all(self, self._unit, context)
        with self.when(self.compare("ne", fault, cpython.RAISED)):
            number = allocated(self, self._python("ptr", "PyLong_FromLongLong", fault))
            method = self._python("ptr", "PyObject_GetAttr", function, reference(_FAIL))
            call_object(self, method, number)
            for owned in (method, number):
                self._python("void", "Py_DecRef", owned)
        self.do(f"ret {NULL}")

    def text(self) -> str:
        self._unit.definitions[self.name] = self.render()
        return self._unit.text()

    def _release_gil(self, brief_below: float) -> Value:
        """The thread's state, or null if the GIL is kept."""
        if brief_below == math.inf:
            return NULL
        largest = reduce(partial(self.intrinsic, "umax"), self._dynamic_sizes, index(0))
        long, done = self.label(), self.label(["ptr"])
        self.branch(self.compare("ult", largest, int(brief_below)), done, long, [NULL])
        self.start(long)
        self.jump(done, [self._python("ptr", "PyEval_SaveThread")])
        return self.start(done)[0]

    def _python(self, type: str, name: str, *arguments: Value) -> Value:
        return call_api(self, type, name, *arguments)

    def _field(self, type: str, holder: Value, offset: int) -> Value:
        return self.load(type, self.advance(holder, offset))

    def _expect(self, value: Value, wanted: int | Value, relation: str = "eq") -> None:
        self.require(self.compare(relation, value, wanted), self._unusual)

    def _expect_apart(self, *spans: _Span) -> None:
        (first, first_end), (second, second_end) = ((low, self.advance(low, size)) for low, size in spans)
        before, after = self.compare("ule", first_end, second), self.compare("ule", second_end, first)
        self.require(self.binary("or", before, after), self._unusual)

    def _argument(self, parameter: Parameter, given: Value) -> Parts:
        type, kind = parameter.type, self._field("ptr", given, cpython.TYPE)
        if is_number(type):
            return [self._number(type, given, kind)]
        self._expect(kind, reference(np.ndarray))
        dense = not is_memref(type) or has_identity_layout(type)
        flags = cpython.ALIGNED | cpython.C_CONTIGUOUS * dense | cpython.WRITEABLE * parameter.written
        present = self._field("i32", given, cpython.FLAGS)
        self._expect(self.binary("and", present, flags), flags)
        writable = self.resize(self.binary("and", present, cpython.WRITEABLE), "i64")
        dtype = self._field("ptr", given, cpython.DTYPE)
        self._expect(self._field("i8", dtype, cpython.BYTE_ORDER), ord(">"), "ne")
        if element := element_of(type) if is_ranked(type) else parameter.pointee:
            # Unpickled arrays have a dtype object of their own, but the same scalar type.
            self._expect(self._field("ptr", dtype, cpython.SCALAR_TYPE), reference(dtype_of(element).type))
        if is_tensor(type):
            self._tensors.append(view := self._view(type, given, present))
            return view.parts(self, type)
        if is_memref(type):
            view = self._view(type, given, present)
            allocation = self._allocation(parameter, self._span(view), writable)
            return replace(view, allocation=allocation).parts(self, type)
        count, data = self._count(given), self._field("ptr", given, cpython.DATA)
        self._expect(count, parameter.extent, "sge")
        unit = size_in_memory(element) if element else self._item_size(dtype)
        return [data, *self._allocation(parameter, (data, self.mul(count, unit)), writable)]

    def _allocation(self, parameter: Parameter, span: _Span, writable: Value) -> allocations.Allocation:
        if parameter.written:
            self._written.append(span)
        return allocations.in_frame(self, *span, writable)

    def _span(self, view: View) -> _Span:
        """All that an array spans."""
        low, high = reach(self, view.sizes, view.strides)
        size = self.mul(self.add(high, self.mul(low, -1)), size_in_memory(view.element))
        for length in view.sizes:
            if not length.number:
                size = self.select(self.compare("eq", length, 0), index(0), size)
        return self.advance(view.address(self), low, view.unit), size

    def _item_size(self, dtype: Value) -> Value:
        """Of the usual dtypes. Where a dtype keeps its size differs between releases of NumPy."""
        scalar, size = self._field("ptr", dtype, cpython.SCALAR_TYPE), index(0)
        for usual in map(np.dtype, "?bBhHiIlLqQefd"):
            size = self.select(self.compare("eq", scalar, reference(usual.type)), index(usual.itemsize), size)
        self._expect(size, 0, "ne")
        return size

    def _count(self, array: Value) -> Value:
        rank, sizes = (
            self.resize(self._field("i32", array, cpython.RANK), "i64"),
            self._field("ptr", array, cpython.SIZES),
        )

        def times_size(i: Value, count: Parts) -> Parts:
            return [self.mul(count[0], self.load("i64", self.advance(sizes, i, "i64")))]

        return self.loop([index(0), rank, index(1)], [index(1)], times_size)[0]

    def _view(self, type: Attribute, array: Value, flags: Value) -> View:
        element, shape, (offset, *fields) = element_of(type), shape_of(type), layout_of(type)
        self._expect(self._field("i32", array, cpython.RANK), len(shape))
        data, listed = self._field("ptr", array, cpython.DATA), self._field("ptr", array, cpython.SIZES)
        sizes = [self._entry(self._field("i64", listed, 8 * i), size) for i, size in enumerate(shape)]
        self._dynamic_sizes += [size for size, declared in zip(sizes, shape) if declared == DYNAMIC]
        dense = View.dense(self, element, data, sizes)
        if has_identity_layout(type):
            return dense
        # As in the interpreter, a contiguous array is row-major even along a dimension of size 1.
        is_dense = self.compare("ne", self.binary("and", flags, cpython.C_CONTIGUOUS), 0)
        unit, listed = size_in_memory(element), self._field("ptr", array, cpython.STRIDES)
        strides: Parts = []
        for i, stride in enumerate(fields[len(shape) :]):
            in_bytes = self._field("i64", listed, 8 * i)
            self._expect(self.binary("srem", in_bytes, unit), 0)
            actual = self.select(is_dense, dense.strides[i], self.binary("sdiv", in_bytes, unit))
            strides.append(self._entry(actual, stride))
        offset = 0 if offset == DYNAMIC else offset
        return View(element, self.advance(data, -offset * unit), index(offset), sizes, strides)

    def _entry(self, actual: Value, declared: int) -> Value:
        if declared == DYNAMIC:
            return actual
        self._expect(actual, declared)
        return index(declared)

    def _number(self, type: Attribute, given: Value, kind: Value) -> Value:
        held = scalar_type(type)
        numpy, python, done = self.label(), self.label(), self.label([held])
        self.branch(self.compare("eq", kind, reference(dtype_of(type).type)), numpy, python)
        self.start(numpy)
        self.jump(done, load(self, type, self.advance(given, cpython.HEAD)))
        self.start(python)
        if is_float(type):
            self._expect(kind, reference(float))
            self.jump(done, [self.cast("fptrunc", self._field("double", given, cpython.HEAD), held)])
        else:
            self._expect(kind, reference(bool if held == "i1" else int))
            overflow, width = self.slot(4), bit_width(type)
            number = self._python("i64", "PyLong_AsLongLongAndOverflow", given, overflow)
            self._expect(self.load("i32", overflow), 0)
            self._expect(number, -1 << (width - 1), "sge")
            self._expect(number, (1 << min(width, 63)) - 1, "sle")
            self.jump(done, [self.resize(number, held)])
        return self.start(done)[0]
