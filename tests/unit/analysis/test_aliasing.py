import pytest

from vecdialect import parse
from vecdialect.analysis.aliasing import are_distinct
from vecdialect.ir.internals import walk

VIEWS = [
    "memref.assume_alignment %a, 16 : memref<2x4xi8>",
    "memref.cast %a : memref<2x4xi8> to memref<?x4xi8>",
    "memref.collapse_shape %a [[0, 1]] : memref<2x4xi8> into memref<8xi8>",
    "memref.expand_shape %a [[0], [1, 2]] output_shape [2, 2, 2] : memref<2x4xi8> into memref<2x2x2xi8>",
    "memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [1] : memref<2x4xi8> to memref<8xi8>",
    "memref.subview %a[0, 0] [1, 4] [1, 1] : memref<2x4xi8> to memref<1x4xi8, strided<[4, 1]>>",
    "memref.transpose %a (i, j) -> (j, i) : memref<2x4xi8> to memref<4x2xi8, strided<[1, 4]>>",
]


def values(definition):
    """An argument, an allocation, and what `definition` makes of the allocation."""
    module = parse(f"""func.func @f(%x: memref<2x4xi8>, %c: i1) {{
      %a = memref.alloc() : memref<2x4xi8>
      %v = {definition}
      return
    }}""")
    allocation, derived = [op.results[0] for op in walk(module) if op.results]
    return allocation.owner.parent.args[0], allocation, derived


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_shares_memory_with_its_source_alone(view):
    argument, allocation, derived = values(view)
    assert are_distinct(argument, derived) and not are_distinct(allocation, derived)


def test_nothing_is_known_of_what_is_no_view():
    argument, allocation, derived = values("arith.select %c, %a, %x : memref<2x4xi8>")
    assert not are_distinct(argument, derived) and not are_distinct(allocation, derived)
