"""`vector.print` goes through Python, where the interpreter's formatting is. Linkable code calls `printf`."""

from hashlib import sha256

from xdsl.ir import Attribute, SSAValue

from vecdialect import ops
from vecdialect.backend.llvm.buffers import View, store, view_of
from vecdialect.backend.llvm.emitter import Emitter, emits
from vecdialect.backend.llvm.floats import as_native, widen
from vecdialect.backend.llvm.services import call_python
from vecdialect.backend.llvm.types import keeps_sign, refuse, size_in_memory
from vecdialect.backend.llvm.values import Parts, Value, byte_string
from vecdialect.execution.interpreter.printing import PUNCTUATION, Console
from vecdialect.ir.storage import part_of
from vecdialect.ir.types import bit_width, element_of, is_float, is_tensor, is_vector, shape_of
from vecdialect.semantics.core.values import Lanes


@emits
def print_value(e: Emitter, op: ops.PrintOp) -> None:
    types = op.operand_types
    ending = PUNCTUATION[op.punctuation.data] if op.string is None else op.string.data

    def show(console: Console, *values: Lanes) -> None:
        for value, type in zip(values, types):
            console.value(value, type)
        console.text(ending)

    if not e.unit.is_linkable:
        call_python(e, show, op.operands)
        return
    for value in op.operands:
        _print_lanes(e, _in_memory(e, value), [])
    _printf(e, "%s", _string(e, ending))


def _in_memory(e: Emitter, value: SSAValue) -> View:
    """A large vector has become a tensor."""
    if is_tensor(type := value.type):
        return view_of(e, value)
    place = e.shared_slot(size_in_memory(type))
    store(e, type, place, e.parts(value))
    return View.dense(e, element_of(type), place, (shape_of(type) or [1]) if is_vector(type) else [])


def _print_lanes(e: Emitter, view: View, position: Parts) -> None:
    if len(position) == len(view.sizes):
        _print_number(e, view.read(e, position)[0], view.element)
        return

    def print_entry(counter: Parts) -> None:
        _printf(e, "%s", e.select(e.compare("eq", counter[0], 0), _string(e, "( "), _string(e, ", ")))
        _print_lanes(e, view, position + counter)

    e.for_each([view.sizes[len(position)]], print_entry)
    _printf(e, " )")


def _print_number(e: Emitter, number: Value, type: Attribute) -> None:
    if (part := part_of(type)) is not type:
        _printf(e, "(%g,%g)", *(as_native(e, widen(e, e.lane(number, i), part), "double") for i in (0, 1)))
    elif is_float(type):
        _printf(e, "%g", as_native(e, widen(e, number, type), "double"))
    elif bit_width(type) <= 64:
        signed = keeps_sign(type)
        _printf(e, "%lld" if signed else "%llu", e.resize(number, "i64", signed=signed))
    else:
        raise refuse(type, "is too wide for printf")


def _printf(e: Emitter, format: str, *arguments: Value) -> None:
    e.call(
        "i32", f"(ptr, ...) {e.unit.declare('i32', '@printf', 'ptr', '...')}", _string(e, format), *arguments
    )


def _string(e: Emitter, text: str) -> Value:
    data = text.encode(errors="surrogateescape") + b"\0"
    name = f"@string.{sha256(data).hexdigest()[:16]}"
    e.unit.definitions[name] = f"{name} = private constant {byte_string(data)}"
    return Value("ptr", name)
