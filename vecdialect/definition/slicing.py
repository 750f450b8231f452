"""Ops that name a box of a memref or tensor by its offsets, sizes and strides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from xdsl.ir import Attribute, SSAValue

from vecdialect.definition.fields import prop
from vecdialect.definition.mixed import join_mixed, read_mixed, split_mixed, write_mixed
from vecdialect.definition.properties import I64_ARRAY
from vecdialect.definition.shaped import Named, plain_error
from vecdialect.definition.state import State
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import DYNAMIC, Shape, shape_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader

T = TypeVar("T")

Index = int | SSAValue

_LISTS = ("offsets", "sizes", "strides")


class Box(NamedTuple):
    offsets: Sequence[Index]
    sizes: Sequence[Index]
    strides: Sequence[Index]

    def static(self) -> tuple[Shape, ...]:
        """The three lists, with `DYNAMIC` for each value."""
        return tuple(tuple(item if isinstance(item, int) else DYNAMIC for item in listed) for listed in self)

    def fields(self) -> dict[str, object]:
        """The operands and properties of an op that names this box."""
        fields: dict[str, object] = {}
        for name, listed in zip(_LISTS, self):
            static, fields[name] = split_mixed(listed)
            fields[f"static_{name}"] = i64_array(static)
        return fields

    def overrun(self, shape: Shape) -> str | None:
        """How the box is known to leave `shape`, if it is."""
        for dim, (offset, size, stride, limit) in enumerate(zip(*self.static(), shape)):
            if DYNAMIC in (offset, limit):
                continue
            if offset >= limit:
                return f"offset {dim} is out-of-bounds: {offset} >= {limit}"
            if DYNAMIC not in (size, stride) and (last := offset + (size - 1) * stride) >= limit:
                return f"slice along dimension {dim} runs out-of-bounds: {last} >= {limit}"
        return None


def kept_dims(sizes: Shape, full: Sequence[T], reduced: Sequence[T]) -> list[int] | None:
    """The dimensions of `full` that make up `reduced`, if leaving out some of size 1 gives it."""
    kept: list[int] = []
    for dim, item in enumerate(full):
        if len(kept) < len(reduced) and item == reduced[len(kept)]:
            kept.append(dim)
        elif sizes[dim] != 1:
            return None
    return kept if len(kept) == len(reduced) else None


def read_list(reader: Reader, state: State, name: str) -> None:
    """`[%i, 4]`, into the operands `name` and the property `static_name`."""
    state.operands[name], static = read_mixed(reader)
    state.properties[f"static_{name}"] = i64_array(static)


class Slicing(Named):
    """Subclasses declare the operands `offsets`, `sizes` and `strides`, after those that come first."""

    shown_by_hand = tuple(f"static_{name}" for name in _LISTS)

    static_offsets = prop(I64_ARRAY)
    static_sizes = prop(I64_ARRAY)
    static_strides = prop(I64_ARRAY)

    def lists(self) -> Iterator[tuple[Shape, Sequence[SSAValue]]]:
        """The static entries and the operands of the offsets, then of the sizes, then of the strides."""
        return ((ints(self.properties[f"static_{name}"]), getattr(self, name)) for name in _LISTS)

    @property
    def box(self) -> Box:
        return Box(*(join_mixed(static, values) for static, values in self.lists()))

    @staticmethod
    def read_box(reader: Reader, state: State) -> None:
        for name in _LISTS:
            read_list(reader, state, name)

    def write_box(self, printer: Printer) -> str:
        return " ".join([write_mixed(printer, static, values) for static, values in self.lists()])

    def check_lists(self, ranks: Sequence[int]) -> None:
        """Each list is as long as its entry in `ranks`, and has an operand for each dynamic entry."""
        for name, rank, (static, values) in zip(_LISTS, ranks, self.lists()):
            if len(static) != rank:
                raise plain_error(self, f"expected {rank} {name[:-1]} values, got {len(static)}")
            if len(values) != static.count(DYNAMIC):
                raise plain_error(
                    self,
                    f"expected the number of '{name}' to match the number of dynamic entries in "
                    f"'static_{name}' ({len(values)} vs {static.count(DYNAMIC)})",
                )
            negative = [entry for entry in static if DYNAMIC < entry < 0]
            if negative and name != "strides":
                raise plain_error(self, f"expected {name} to be non-negative, but got {negative[0]}")

    def check_inside(self, whole: Attribute) -> None:
        self.check_lists([len(shape_of(whole))] * len(_LISTS))
        if (overrun := self.box.overrun(shape_of(whole))) is not None:
            raise plain_error(self, overrun)
