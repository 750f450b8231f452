"""How compiled functions pass values to each other.

LLVM's calling conventions abort on some vectors, such as `<1 x i1>` with AVX-512 and a `<3 x float>` that
overflows onto the stack on AArch64, and take quadratic time on long lists. So only a few values of the types
that C has go in registers. The others lie in an area of the caller's frame, whose address is the last
argument. The results take the place of the arguments there.
"""

from collections.abc import Sequence
from itertools import accumulate

from vecdialect.backend.llvm.values import Parts, Value, element_in, lanes_in, retyped, size_of, struct
from vecdialect.backend.llvm.writer import Writer

_MAX_IN_REGISTERS = 32
_ELEMENTS = {"i8", "i16", "i32", "i64", "float", "double"}


def _fits_register(type: str) -> bool:
    if lanes_in(type):
        return element_in(type) in _ELEMENTS and size_of(type) in (16, 32, 64)
    return type in _ELEMENTS or type in ("i1", "ptr")


def _stored(type: str) -> str:
    return retyped(type, "i8") if element_in(type) == "i1" else type


class Places:
    """Where each of a function's arguments, or each of its results, goes."""

    def __init__(self, types: Sequence[str], registers: int = _MAX_IN_REGISTERS) -> None:
        self._types = types
        self._in_registers = [i for i, type in enumerate(types) if _fits_register(type)][:registers]
        self.register_types = [types[i] for i in self._in_registers]
        others = [i for i in range(len(types)) if i not in self._in_registers]
        *offsets, self.size = accumulate((size_of(types[i]) for i in others), initial=0)
        self._offsets = dict(zip(others, offsets))

    def send(self, w: Writer, area: Value, parts: Sequence[Value]) -> Parts:
        """Store what goes through memory, and return the rest."""
        for i, offset in self._offsets.items():
            w.store(w.cast("zext", parts[i], _stored(parts[i].type)), w.advance(area, offset))
        return [parts[i] for i in self._in_registers]

    def receive(self, w: Writer, area: Value, registers: Sequence[Value]) -> Parts:
        parts = dict(zip(self._in_registers, registers))
        for i, offset in self._offsets.items():
            stored = w.load(_stored(self._types[i]), w.advance(area, offset))
            parts[i] = w.cast("trunc", stored, self._types[i])
        return [parts[i] for i in range(len(parts))]


class Convention:
    """For a function that takes the call's context and then `inputs`."""

    def __init__(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self._arguments, self._results = Places(inputs), Places(outputs)
        self._area_bytes = max(self._arguments.size, self._results.size)
        self.inputs = self._arguments.register_types + ["ptr"] * bool(self._area_bytes)
        self.outputs = self._results.register_types

    def call(self, w: Writer, callee: str, context: Value, arguments: Sequence[Value]) -> Parts:
        """After a fault the results are garbage."""
        area = w.shared_slot(self._area_bytes) if self._area_bytes else context
        passed = self._arguments.send(w, area, arguments) + [area] * bool(self._area_bytes)
        returned = w.call(struct(self.outputs), callee, context, *passed)
        return self._results.receive(w, area, w.members(returned, self.outputs))

    def enter(self, callee: Writer) -> Parts:
        return self._arguments.receive(callee, callee.arguments[-1], callee.arguments[1:])

    def leave(self, callee: Writer, results: Sequence[Value]) -> None:
        callee.do(f"ret {callee.aggregate(self._results.send(callee, callee.arguments[-1], results))}")
