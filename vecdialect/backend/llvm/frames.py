"""Values laid out in bytes, which is how they pass between Python and native code.

A scalar or vector lies as it does in a memref. Any other value lies as its parts, which are whole words.
"""

from collections.abc import Sequence
from itertools import accumulate

from xdsl.ir import Attribute

from vecdialect.backend.llvm.buffers import load, store
from vecdialect.backend.llvm.types import part_types, refuse, size_in_memory
from vecdialect.backend.llvm.values import Parts, Value, lanes_in
from vecdialect.backend.llvm.writer import Writer
from vecdialect.definition.shaped import is_any_memref, is_any_tensor
from vecdialect.ir.storage import part_of
from vecdialect.ir.types import element_of, is_vector
from vecdialect.lowering.legality import is_number


def is_plain(type: Attribute) -> bool:
    return is_number(part_of(element_of(type) if is_vector(type) else type))


def _word_offsets(type: Attribute) -> list[int]:
    """Of each part, and then of the end."""
    if not (is_any_memref(type) or is_any_tensor(type) or type.name == "llvm.ptr"):
        raise refuse(type, "cannot pass between Python and native code")
    return list(accumulate((8 * (lanes_in(part) or 1) for part in part_types(type)), initial=0))


class Frame:
    def __init__(self, types: Sequence[Attribute]) -> None:
        self.types = types
        self.sizes = [size_in_memory(type) if is_plain(type) else _word_offsets(type)[-1] for type in types]
        *self.offsets, self.size = accumulate((size + -size % 8 for size in self.sizes), initial=0)

    def write(self, w: Writer, start: Value, parts: Sequence[Value]) -> None:
        remaining = iter(parts)
        for type, offset in zip(self.types, self.offsets):
            own = [next(remaining) for _ in part_types(type)]
            if is_plain(type):
                store(w, type, w.advance(start, offset), own)
            else:
                for part, word in zip(own, _word_offsets(type)):
                    w.store(part, w.advance(start, offset + word))

    def read(self, w: Writer, start: Value) -> Parts:
        parts: Parts = []
        for type, offset in zip(self.types, self.offsets):
            if is_plain(type):
                parts += load(w, type, w.advance(start, offset))
            else:
                words = zip(part_types(type), _word_offsets(type))
                parts += [w.load(part, w.advance(start, offset + word)) for part, word in words]
        return parts
