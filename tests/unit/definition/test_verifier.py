"""What the verifier remembers must never hide a fault that a later edit makes."""

import pytest
from xdsl.dialects.builtin import f64
from xdsl.ir import Block

from vecdialect import LocatedError, parse
from vecdialect.definition.verifier import Verifier
from vecdialect.ir.constants import i64_array
from vecdialect.ir.internals import link, set_type

TEXT = """func.func @f(%v: vector<4xf32>, %i: index) {
  %0 = vector.extract %v[3] : f32 from vector<4xf32>
  %1 = arith.addf %0, %0 : f32
  scf.for %j = %i to %i step %i {
    %2 = arith.addf %1, %1 : f32
  }
  return
}"""

EDITS = {
    "non-negative integer": lambda extract, *_: extract.properties.update(static_position=i64_array([4])),
    "requires attribute": lambda extract, *_: extract.properties.clear(),
    "same element type": lambda extract, *_: set_type(extract.result, f64),
    "does not dominate": lambda extract, add, loop: link(extract, add.parent, loop),
    "operand #1 does not dominate": lambda _, add, loop: add.operands.__setitem__(
        1, loop.body.block.first_op.result
    ),
    "must be floating-point-like": lambda _, add, loop: add.operands.__setitem__(0, loop.lb),
    "region with 1 blocks": lambda _, add, loop: loop.body.add_block(Block()),
}


@pytest.mark.parametrize("message", EDITS)
def test_an_edit_is_found_by_a_verifier_that_has_seen_the_module(message):
    module, verifier = parse(TEXT), Verifier()
    verifier.verify(module)
    extract, add, loop, _ = module.body.block.first_op.body.block.ops
    EDITS[message](extract, add, loop)
    with pytest.raises(LocatedError, match=message):
        verifier.verify(module)
