"""A property that MLIR 22 lacks is never dropped, and its op is never taken for the plain one."""

import pytest

import vecdialect

DOWNWARD = "<{fastmath = #arith.fastmath<none>, roundingmode = 1 : i32}>"
SUM = f"""func.func @f() -> f32 {{
  %a = arith.constant 1.0 : f32
  %b = arith.constant -1.0e-20 : f32
  %r = "arith.addf"(%a, %b) {DOWNWARD} : (f32, f32) -> f32
  return %r : f32
}}"""
LOOP = """func.func @f(%i: index, %m: memref<index>) {
  "scf.parallel"(%i, %i, %i) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>, unsignedCmp}> ({
  ^bb0(%j: index):
    memref.store %j, %m[] : memref<index>
    "scf.reduce"() : () -> ()
  }) : (index, index, index) -> ()
  return
}"""


@pytest.mark.parametrize(("text", "kept"), [(SUM, DOWNWARD), (LOOP, "1, 1, 1, 0>, unsignedCmp}>")])
def test_the_op_is_not_rewritten(text, kept):
    assert kept in vecdialect.to_text(vecdialect.canonicalize(vecdialect.parse(text).clone()))


def test_the_op_does_not_run_as_the_plain_one():
    for run in (lambda: vecdialect.interpret(SUM, "f"), lambda: vecdialect.jit(SUM)):
        with pytest.raises(vecdialect.LocatedError, match=r":4:8: error: .*'arith\.addf'"):
            run()
    for other in ("", DOWNWARD.replace("= 1", "= 2")):
        assert not vecdialect.check_equivalent(SUM, SUM.replace(DOWNWARD, other))


def test_a_function_with_an_unknown_property_is_refused():
    with pytest.raises(vecdialect.LocatedError, match="has no property 'new'"):
        vecdialect.parse('"func.func"() <{function_type = () -> (), sym_name = "f", new}> ({}) : () -> ()')
