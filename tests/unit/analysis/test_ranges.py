import pytest

from vecdialect import parse
from vecdialect.analysis.ranges import Ranges
from vecdialect.dialects import memref, scf
from vecdialect.ir.internals import walk


def margins_of(loops, index):
    """The analysis, the outermost loop, and what keeps `%m[%at]` inside."""
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 4, 8))
    module = parse(f"""func.func @f(%m: memref<?xf32>, %n: index, %all: memref<?xindex>) {{
      {constants}
      %size = memref.dim %m, %c0 : memref<?xf32>
      %less = arith.subi %size, %c1 : index
      %more = arith.addi %size, %c2 : index
      {loops}
      {index}
      %x = memref.load %m[%at] : memref<?xf32>
      {"}" * loops.count("{")}
      return
    }}""")
    ops, ranges = list(walk(module)), Ranges()
    load = [op for op in ops if isinstance(op, memref.LoadOp)][-1]
    loop = next(op for op in ops if isinstance(op, scf.ForOp))
    return ranges, loop, ranges.inside(load.memref, 0, load.indices[0], 1)


def verdict(loops, index="%at = arith.addi %i, %c0 : index"):
    ranges, loop, margins = margins_of(loops, index)
    if all(map(ranges.is_never_negative, margins)):
        return "inside"
    return "unknown" if any(ranges.ahead_of(loop, margin) is False for margin in margins) else "tested ahead"


def over(first, end, step="%c1"):
    return f" scf.for %i = {first} to {end} step {step} {{"


TILES = """scf.for %t = %c0 to %size step %c8 {
  %next = arith.addi %t, %c8 : index
  %end = arith.minsi %next, %size : index"""


@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        (over("%c0", "%size"), "inside"),
        (over("%c0", "%size", "%c4"), "inside"),
        (TILES + over("%t", "%end"), "inside"),
        (TILES + over("%t", "%next"), "tested ahead"),
        (over("%c0", "%n"), "tested ahead"),
        (over("%n", "%size"), "tested ahead"),
        (over("%c0", "%more"), "unknown"),
        ("scf.for unsigned %i = %c0 to %size step %c1 {", "unknown"),
    ],
)
def test_a_counter_lies_between_its_bounds(loops, expected):
    assert verdict(loops) == expected


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("%at = arith.addi %i, %c1 : index", "inside"),
        ("%at = arith.subi %less, %i : index", "inside"),
        ("%at = arith.addi %i, %c2 : index", "unknown"),
        ("%at = arith.muli %i, %c2 : index", "tested ahead"),
        ("%at = arith.remui %i, %c4 : index", "inside"),
        ("%j = arith.addi %i, %c4 : index  %at = arith.remui %j, %c4 : index", "tested ahead"),
        ("%at = affine.apply affine_map<(i) -> (i + 1)>(%i)", "inside"),
        ("%at = affine.min affine_map<(i) -> (i + 9, i * 2, i)>(%i)", "tested ahead"),
        ("%row = arith.muli %n, %n : index %at = arith.addi %row, %i : index", "tested ahead"),
        ("%at = arith.muli %i, %n : index", "unknown"),
        ("%at = memref.load %all[%i] : memref<?xindex>", "unknown"),
    ],
)
def test_sums_of_a_counter(index, expected):
    assert verdict(over("%c0", "%less"), index) == expected


def test_a_bound_that_may_wrap_decides_nothing():
    """For the least `%n`, `%n - 1` is the greatest index, and so is not below `%n`."""
    bounded = "%low = arith.minsi %n, %size : index"
    assert verdict(bounded + over("%c0", "%low")) == "inside"
    assert verdict(f"{bounded} %end = arith.subi %low, %c1 : index" + over("%c0", "%end")) == "tested ahead"
