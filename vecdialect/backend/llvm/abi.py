"""MLIR's calling convention, which linkable code has at its borders. Inside, `convention` holds.

A memref is a descriptor: the pointer to free, the pointer to the data, the offset, the sizes and the strides.
A function takes each of those as an argument, and returns several results as a struct. Its C interface takes
a pointer to each descriptor, and writes a struct result through a pointer that comes first.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Attribute, Operation

from vecdialect.backend.llvm import allocations, heap
from vecdialect.backend.llvm.buffers import View, view_in
from vecdialect.backend.llvm.emitter import Emitter
from vecdialect.backend.llvm.types import (
    MAX_UNRANKED_RANK,
    CannotCompile,
    is_unranked,
    keeps_sign,
    part_types,
    refuse,
    scalar_type,
)
from vecdialect.backend.llvm.values import NULL, Parts, Value, poison, size_of, struct, vector
from vecdialect.definition.shaped import is_any_memref, is_any_tensor, is_ranked
from vecdialect.ir.storage import part_of
from vecdialect.ir.types import bit_width, element_of, is_tensor, is_vector, rank_of, row_length, shape_of
from vecdialect.lowering.legality import is_number
from vecdialect.text.attribute_printer import printed

C_INTERFACE = "_mlir_ciface_"

# LLVM takes quadratic time on long lists of arguments, and splits a long row into such a list.
_MAX_VALUES, _MAX_LANES = 256, 256
_HEAD_BYTES = 24
_OTHER_CONVENTION = re.compile(r"#llvm\.cconv<(?!ccc>)\w+>|llvm\.(byval|inalloca|inreg|nest|sret)\b")


class _Form(NamedTuple):
    """An LLVM type, and each scalar or vector in it with its position, as `insertvalue` takes that."""

    type: str
    leaves: list[tuple[str, str]]

    def pack(self, e: Emitter, leaves: Sequence[Value]) -> Value:
        whole = poison(self.type)
        for (position, _), leaf in zip(self.leaves, leaves):
            whole = e.make(self.type, f"insertvalue {whole}, {leaf}{position}") if position else leaf
        return whole

    def unpack(self, e: Emitter, whole: Value) -> Parts:
        return [e.make(type, f"extractvalue {whole}{at}") if at else whole for at, type in self.leaves]


def _leaf(type: str) -> _Form:
    return _Form(type, [("", type)])


def _struct(members: Sequence[_Form]) -> _Form:
    leaves = [(f", {i}{at}", type) for i, member in enumerate(members) for at, type in member.leaves]
    return _Form(struct(member.type for member in members), leaves)


def _array(count: int, member: _Form) -> _Form:
    return _Form(f"[{count} x {member.type}]", _struct([member] * count).leaves)


def _form(type: Attribute) -> _Form:
    if _is_descriptor(type):
        _require_layout_of_mlir(element_of(type))
        if is_unranked(type):
            return _struct([_leaf("i64"), _leaf("ptr")])
        lists = [_array(rank_of(type), _leaf("i64"))] * 2 if rank_of(type) else []
        return _struct([_leaf("ptr"), _leaf("ptr"), _leaf("i64"), *lists])
    if is_vector(type):
        lanes, element = row_length(type), element_of(type)
        part_types(type)
        # LLVM's calling conventions abort on some others.
        if lanes.bit_count() != 1 or (lanes == 1 and _form(element).type == "i1") or not is_number(element):
            raise refuse(type, "has rows that LLVM cannot be relied on to pass")
        if math.prod(shape_of(type)) > _MAX_LANES:
            raise refuse(type, f"has more than {_MAX_LANES} lanes")
        form = _leaf(vector(lanes, _form(element).type))
        for count in reversed(shape_of(type)[:-1]):
            form = _array(count, form)
        return form
    if part_of(type) is not type:
        return _struct([_form(part_of(type))] * 2)
    if type.name != "llvm.ptr" and not (is_number(type) and bit_width(type) in (1, 8, 16, 32, 64)):
        raise refuse(type, "is not a pointer, or a number of 1, 8, 16, 32 or 64 bits")
    return _leaf("bfloat" if type.name == "bf16" else scalar_type(type))


def _require_layout_of_mlir(element: Attribute) -> None:
    """In memory, MLIR pads a row to a power of two and packs one of `i1`. We do neither."""
    if any(type.endswith(" i1>") for _, type in _form(element).leaves):
        raise refuse(element, "lies in memory otherwise than in MLIR")


def _is_descriptor(type: Attribute) -> bool:
    return is_any_tensor(type) or is_any_memref(type)


def _to_mlir(e: Emitter, type: Attribute, parts: Parts) -> Parts:
    """From a value's parts to the leaves of its form."""
    if is_unranked(type):
        base, offset, rank, sizes, strides, *allocation = parts
        descriptor = e.slot(_HEAD_BYTES + 16 * MAX_UNRANKED_RANK)
        allocated = allocations.Allocation(*allocation).allocated(e) if allocation else NULL
        for i, word in enumerate((allocated, base, offset, sizes)):
            e.store(word, e.advance(descriptor, 8 * i))
        e.store(strides, e.advance(e.advance(descriptor, _HEAD_BYTES), rank, "i64"))
        return [rank, descriptor]
    if is_ranked(type):
        view = view_in(e, type, parts)
        allocated = NULL if is_tensor(type) else view.allocation.allocated(e)
        return [allocated, view.base, view.offset, *view.sizes, *view.strides]
    if part_of(type) is not type:
        return [e.lane(parts[0], 0), e.lane(parts[0], 1)]
    return [e.cast("bitcast", part, leaf) for part, (_, leaf) in zip(parts, _form(type).leaves)]


def _from_mlir(e: Emitter, type: Attribute, leaves: Parts, *, is_argument: bool) -> Parts:
    def allocation(allocated: Value) -> allocations.Allocation:
        """The result of a call may outlive this function's frame."""
        size = allocations.RECORD_BYTES
        record = e.slot(size) if is_argument else heap.allocate_bytes(e, size, chain=heap.RECORDS)
        return allocations.from_outside(e, record, allocated)

    if is_unranked(type):
        rank, descriptor = leaves
        e.check(e.compare("ule", rank, MAX_UNRANKED_RANK), f"a memref has a rank above {MAX_UNRANKED_RANK}")

        def entries(first: Value) -> Value:
            present = [e.compare("ugt", rank, i) for i in range(MAX_UNRANKED_RANK)]
            places = [e.select(has, e.advance(first, 8 * i), descriptor) for i, has in enumerate(present)]
            return e.row_of([e.select(has, e.load("i64", at), 1) for has, at in zip(present, places)])

        allocated, base, offset = e.members(e.load("{ptr, ptr, i64}", descriptor), ["ptr", "ptr", "i64"])
        sizes = e.advance(descriptor, _HEAD_BYTES)
        lists = entries(sizes), entries(e.advance(sizes, rank, "i64"))
        return [base, offset, rank, *lists, *(allocation(allocated) if is_any_memref(type) else ())]
    if is_ranked(type):
        allocated, base, offset, *fields = leaves
        sizes, strides = fields[: rank_of(type)], fields[rank_of(type) :]
        if is_tensor(type):
            return View.dense(e, element_of(type), base, sizes).parts(e, type)
        return View(element_of(type), base, offset, sizes, strides, allocation(allocated)).parts(e, type)
    if part_of(type) is not type:
        return [e.row_of(leaves)]
    if type.name == "llvm.ptr":
        return [*leaves, *allocations.everywhere(e)]
    return [e.cast("bitcast", leaf, held) for leaf, held in zip(leaves, part_types(type))]


def _extension(type: Attribute) -> str:
    """C takes a short integer to fill its register. MLIR does not care."""
    is_short = is_number(type) and _form(type).type in ("i1", "i8", "i16")
    return "" if not is_short else "signext" if keeps_sign(type) else "zeroext"


def require_plain_convention(function: Operation) -> None:
    said = (function.properties[key] for key in ("CConv", "arg_attrs") if key in function.properties)
    if found := _OTHER_CONVENTION.search(" ".join(map(printed, said))):
        raise CannotCompile(f"'{found[0]}' asks for another calling convention")


class Abi:
    """For one function's type. Raises `CannotCompile` if that has no place in the convention."""

    def __init__(self, inputs: Sequence[Attribute], outputs: Sequence[Attribute], *, c_interface: bool):
        if any(map(is_unranked, outputs)):
            raise CannotCompile("a result has no rank")
        self.inputs, self.outputs, self._c_interface = inputs, outputs, c_interface
        results, arguments = list(map(_form, outputs)), list(map(_form, inputs))
        if sum(len(form.leaves) for form in results + arguments) > _MAX_VALUES:
            raise CannotCompile(f"its arguments and results come to more than {_MAX_VALUES} values")
        self._result = results[0] if len(results) == 1 else _struct(results)
        self.returns_struct = bool(outputs) and self._result.type.startswith("{")
        self._has_result_pointer = c_interface and self.returns_struct
        self.parameters = ["ptr"] * self._has_result_pointer
        for type, form in zip(inputs, arguments):
            spread = ["ptr"] if c_interface else [leaf for _, leaf in form.leaves]
            self.parameters += spread if _is_descriptor(type) else [form.type]
        self.returned = "void" if self._has_result_pointer or not outputs else self._result.type
        self.result_extension = _extension(outputs[0]) if len(outputs) == 1 else ""

    # As the callee.

    def enter(self, e: Emitter) -> Parts:
        given, parts = iter(e.arguments[self._has_result_pointer :]), Parts()
        for type, form in zip(self.inputs, map(_form, self.inputs)):
            if not _is_descriptor(type):
                leaves = form.unpack(e, next(given))
            elif self._c_interface:
                leaves = form.unpack(e, e.load(form.type, next(given)))
            else:
                leaves = [next(given) for _ in form.leaves]
            parts += _from_mlir(e, type, leaves, is_argument=True)
        return parts

    def hand_over(self, e: Emitter, parts: Parts) -> Value:
        """The results as one value. Their buffers become the caller's."""
        remaining, leaves, kept = iter(parts), Parts(), Parts()
        for type in self.outputs:
            own = [next(remaining) for _ in part_types(type)]
            converted = _to_mlir(e, type, own)
            if is_tensor(type):
                converted[0] = heap.allocated_for(e, own[0])
                kept.append(own[0])
            elif is_any_memref(type) or type.name == "llvm.ptr":
                allocation = allocations.Allocation(*own[-2:])
                e.check(allocation.is_live(e), allocations.FREED)
                kept.append(heap.buffer_of(e, allocation))
            leaves += converted
        for buffer in kept:
            heap.keep(e, buffer)
        return self._result.pack(e, leaves)

    def leave(self, e: Emitter, result: Value) -> None:
        if self._has_result_pointer:
            e.store(result, e.arguments[0])
        e.do("ret void" if self.returned == "void" else f"ret {result}")

    # As the caller.

    def call(self, e: Emitter, callee: str, values: Sequence[Parts], fixed: int | None = None) -> Parts:
        """A variadic callee has `fixed` parameters of its own."""
        passed: list[Value | str] = []
        for type, parts in zip(self.inputs, values):
            form, leaves = _form(type), _to_mlir(e, type, parts)
            if not _is_descriptor(type):
                passed.append(f"{form.type} {_extension(type)} {form.pack(e, leaves).text}")
            elif self._c_interface:
                passed.append(descriptor := e.slot(8 * len(leaves)))
                e.store(form.pack(e, leaves), descriptor)
            else:
                passed += leaves
        # The struct's alignment is that of its largest leaf, so no leaf with its padding takes more.
        sizes = [size_of(type) for _, type in self._result.leaves]
        place = e.slot(len(sizes) * max(sizes), max(sizes)) if self._has_result_pointer else None
        passed[:0] = [place] if place else []
        signature = "" if fixed is None else f" ({', '.join([*self.parameters[:fixed], '...'])})"
        e.unit.declare(self.returned, callee, *self.parameters[:fixed], *["..."] * (fixed is not None))
        result = e.call(self.returned, f"{signature} {callee}", *passed)
        if not self.outputs:
            return []
        leaves = iter(self._result.unpack(e, e.load(self._result.type, place) if place else result))
        groups = [(type, [next(leaves) for _ in _form(type).leaves]) for type in self.outputs]
        return [part for type, own in groups for part in _from_mlir(e, type, own, is_argument=False)]
