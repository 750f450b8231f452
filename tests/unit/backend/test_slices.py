"""Transfers on a slice of a tensor copy nothing, and still see the values that the slice had."""

import numpy as np
import pytest
from both_engines import assert_agrees

from vecdialect import jit, parse
from vecdialect.backend.slices import view_slices
from vecdialect.dialects import tensor
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import walk

T, V = "tensor<?x?xi32>", "vector<2x4xi32>"
SLICE = f"%s = tensor.extract_slice %t[%i, 1] [%n, %n] [1, 2] : {T} to {T}"
READ = f"%v = vector.transfer_read %s[%c0, %c0], %pad : {T}, {V}"
WRITE = f"%w = vector.transfer_write %x, %s[%c0, %c0] : {V}, {T}"
INSERT = f"%u = tensor.insert_slice %w into %t[%i, 1] [%n, %n] [1, 2] : {T} into {T}"


def program(*lines):
    return parse(f"""func.func @f(%given: {T}, %i: index, %n: index, %x: {V}) -> ({T}, {V}) {{
      %c0 = arith.constant 0 : index
      %pad = arith.constant -1 : i32
      %t = arith.addi %given, %given : {T}
      {" ".join(lines)}
      return %u, %v : {T}, {V}
    }}""")


def arguments(size):
    return [np.arange(48, dtype="i4").reshape(6, 8), np.int64(2), np.int64(size), np.full((2, 4), 7, "i4")]


@pytest.mark.parametrize(
    ("lines", "copies"),
    [
        ([SLICE, READ, WRITE, INSERT], 0),
        ([SLICE, WRITE, INSERT, READ], 1),
        ([SLICE, WRITE, INSERT, READ.replace("%s", "%t")], 0),
        ([SLICE, WRITE, READ.replace("%s", "%w"), INSERT], 2),
        ([SLICE, READ, WRITE, INSERT.replace("[%i, 1]", "[%i, 0]")], 2),
        ([SLICE, READ, WRITE, INSERT.replace("into %t", "into %given")], 2),
    ],
)
def test_only_the_slices_that_are_needed_are_copied(lines, copies):
    module = program(*lines)
    compiled = jit(module)
    for size in (0, 1, 3):
        assert_agrees(module, compiled, "f", arguments(size))
    view_slices(module)
    assert sum(isinstance(op, tensor.ExtractSliceOp | tensor.InsertSliceOp) for op in walk(module)) == copies


def test_a_row_of_a_slice_does_not_run_on_into_the_next():
    promised = READ.replace("%pad", "%pad {in_bounds = [true, true]}")
    with pytest.raises(LocatedError, match="out of bounds"):
        jit(program(SLICE, promised, WRITE, INSERT)).f(*arguments(3))
