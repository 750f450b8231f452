"""Arbitrary inputs, as terms."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import MemRefType, StridedLayoutAttr
from xdsl.ir import Attribute

from vecdialect.execution.checking.assumptions import INDEX_LIMIT, Assumption
from vecdialect.execution.checking.inputs import Inputs
from vecdialect.execution.checking.proving.arrays import as_index, term_of
from vecdialect.execution.checking.proving.bitwise import maximum
from vecdialect.execution.checking.proving.floats import range_in
from vecdialect.execution.checking.proving.indexing import Index, Lane
from vecdialect.execution.checking.proving.integers import add, range_of
from vecdialect.execution.checking.proving.memory import Heap, Region
from vecdialect.execution.checking.proving.tensors import Lazy
from vecdialect.execution.checking.proving.terms import CannotProve, Value, element, variable
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    is_float,
    is_index,
    is_memref,
    is_tensor,
    shape_of,
)
from vecdialect.semantics.core.buffers import MemRef, Pointer, RuntimeValue, extremes, row_major
from vecdialect.semantics.core.scalars import dtype_of, is_integral, is_unsigned
from vecdialect.semantics.core.values import Lanes, element_shape, lane_shape, scalar_of
from vecdialect.text.attribute_printer import printed

ANY_INDEX = range_of(64, True)


def range_of_lanes(scalar: Attribute) -> tuple[int, int]:
    if is_integral(scalar):
        return range_of(bit_width(scalar), not is_unsigned(scalar) and bit_width(scalar) > 1)
    return range_of(bit_width(scalar), False) if is_float(scalar) else range_in(dtype_of(scalar))


class Unknowns:
    """Makes the inputs of one run. Those of another run with the same names are the same terms.

    Args:
        drawn: Knows the types of the arguments, and the globals that may hold anything.
    """

    def __init__(self, declared: Sequence[Attribute], drawn: Inputs, assumed: Assumption) -> None:
        self.types: dict[int | str, Attribute] = dict(enumerate(declared))
        """Of the arguments by position, and of the globals by name."""
        self.types |= {name: variable.type for name, variable in drawn.variables.items()}
        self.pointers = [number for number, type in enumerate(declared) if type.name == "llvm.ptr"]
        for number in self.pointers:  # each points into a memref of the elements that the program uses
            layout = StridedLayoutAttr([1], None)
            self.types[number] = MemRefType(element_of(drawn.types[number]), [DYNAMIC], layout)
        self._assumed = assumed
        self._counts = Counter(scalar_of(type) for type in self.types.values() if is_memref(type))
        self.heaps: dict[object, tuple[Heap, Attribute]] = {}
        """Each with the type of its scalars."""
        self.regions: list[Region] = []
        self.values = {name: self.value(name, type) for name, type in self.types.items()}
        self._assumed &= Assumption.NO_ALIAS  # the others say nothing of what a call gives

    def arguments(self, values: Mapping[int | str, Any]) -> list[RuntimeValue]:
        """From `self.values`, or from concrete ones in their place."""
        found = [value for name, value in values.items() if isinstance(name, int)]
        for number in self.pointers:
            found[number] = Pointer(
                found[number].buffer, found[number].offset * found[number].buffer.dtype.itemsize
            )
        return found

    def may_overlap_across_types(self) -> bool:
        """Whether it would matter if memrefs of different element types overlapped, which is not modelled."""
        is_written = any(heap.log for heap, _ in self.heaps.values())
        return is_written and len(self._counts) > 1 and Assumption.NO_ALIAS not in self._assumed

    def value(self, name: object, type: Attribute) -> Lanes | MemRef:
        scalar = scalar_of(type)
        if (
            not (is_integral(scalar) or is_float(scalar) or scalar.name == "complex")
            or "unranked" in type.name
        ):
            raise CannotProve(f"it has an input of type {printed(type)}")
        if is_memref(type):
            return self._memref(name, type)
        if is_tensor(type):
            return self.tensor(name, (*self._sizes(name, type), *element_shape(element_of(type))), scalar)
        in_range = is_index(type) and Assumption.IN_RANGE in self._assumed
        ends = (0, INDEX_LIMIT - 1) if in_range else range_of_lanes(scalar)
        made = Lazy(lane_shape(type), dtype_of(scalar), self._lanes(name, ends))
        return Lanes(made.data, made.poison)

    def tensor(self, name: object, sizes: Index, scalar: Attribute) -> Lanes:
        return Lazy(sizes, dtype_of(scalar), self._lanes(name, range_of_lanes(scalar)))

    def _lanes(self, name: object, ends: tuple[int, int]) -> Callable[[Index], Lane]:
        most = int(Assumption.NO_POISON not in self._assumed)
        return lambda index: (
            element((name, "bits"), *ends, *index),
            element((name, "poison"), 0, most, *index),
        )

    def _sizes(self, name: object, type: Attribute) -> Index:
        most = INDEX_LIMIT - 1 if Assumption.IN_RANGE in self._assumed else ANY_INDEX[1]
        sizes = enumerate(shape_of(type))
        return tuple(variable((name, axis, "size"), 0, most) if n == DYNAMIC else n for axis, n in sizes)

    def _memref(self, name: object, type: Attribute) -> MemRef:
        scalar, sizes = scalar_of(type), [as_index(size) for size in self._sizes(name, type)]
        layout = (row_major(sizes), 0) if has_identity_layout(type) else strides_and_offset(type)
        if layout is None:
            raise CannotProve(f"the layout of {printed(type)} is not strided")

        def given(number: Any, *what: object) -> int:
            is_dynamic = isinstance(number, int) and number == DYNAMIC
            return as_index(variable((name, *what), *ANY_INDEX)) if is_dynamic else number

        strides = [given(stride, axis, "stride") for axis, stride in enumerate(layout[0])]
        offset, lanes = given(layout[1], "offset"), math.prod(element_shape(element_of(type)))
        is_shared = Assumption.NO_ALIAS not in self._assumed and self._counts[scalar] > 1
        key = ("heap", scalar if is_shared else name)
        at = self._lanes(key, range_of_lanes(scalar))
        heap, _ = self.heaps.setdefault(key, (Heap(key, lambda address: at((address.value,))), scalar))
        start: Value = variable((name, "start"), *ANY_INDEX) if is_shared else 0
        # The allocation may go on past the memref.
        needed = maximum(term_of((extremes(offset, sizes, strides)[1] + 1) * lanes), 0)
        spare = variable((name, "spare"), 0, ANY_INDEX[1])
        region = Region(heap, dtype_of(scalar), start, add(needed, spare))
        region.spare = spare
        region.is_shared, region.whole = is_shared, MemRef(region, element_of(type), offset, sizes, strides)
        self.regions.append(region)
        return region.whole
