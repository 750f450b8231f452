"""Transform scripts are carried along as text."""

import textwrap

import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect
import vecdialect.ir2vec

ANY = "!transform.any_op"
FUNCTION = """func.func @f(%i: index) -> index {
  %r = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  return %r : index
}
"""
SEQUENCE = """transform.named_sequence @main(%root: !any {transform.readonly}) {
  // Neither } nor " counts here.
  %0 = transform.structured.match ops{["a.b}", "//"]} attributes {map = #map} in %root
    : (!any) -> !any loc(#late)
  transform.print %0 {name = "\\"{%0", table = dense_resource<t> : tensor<1xi8>} : !any
  transform.yield
}"""
FILE = f"""#map = affine_map<(d0, d1) -> (d1)>
!any = {ANY}
{FUNCTION}
module attributes {{transform.with_named_sequence}} {{
{textwrap.indent(SEQUENCE, "  ")}
}}
#late = loc("x":1:2)
{{-# dialect_resources: {{builtin: {{t: "0x0100000007"}}}} #-}}
"""
AMONG_OTHER_OPS = f"""%c = arith.constant 1 : i32
%d = arith.addi %c, %c : i32
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence private @declared({ANY} {{transform.readonly}})
  transform.named_sequence private @too({ANY} {{transform.readonly}}) -> {ANY} func.func private @g()
}}
transform.sequence failures(propagate) {{
^bb0(%arg0: {ANY}):
  %0:2 = transform.split_handle %arg0 : ({ANY}) -> ({ANY}, {ANY})
  transform.print %0#1 : {ANY}
}}
"transform.sequence"() <{{failure_propagation_mode = 1 : i32, operandSegmentSizes = array<i32: 0, 0>}}> ({{
^bb0(%c1_i32: {ANY}):
  "transform.yield"() : () -> ()
}}) : () -> () loc("y":3:4)
func.func @h(%handle: {ANY}) -> {ANY} {{
  %a, %b = transform.split_handle %handle
    : ({ANY}) -> ({ANY}, {ANY})
  %p = transform.param.constant 1.5 : f32 -> !transform.any_param
  transform.print %a : {ANY}
  transform.print %a : {ANY}
  transform.print %b : {ANY}
  return %b : {ANY}
}}
"""


@pytest.mark.parametrize("generic", [False, True])
def test_a_script_is_printed_as_it_was_written(generic):
    text = vecdialect.to_text(vecdialect.canonicalize(vecdialect.parse(FILE)).clone(), generic=generic)
    assert textwrap.indent(SEQUENCE, "    ") in text
    assert "#map = affine_map<(d0, d1) -> (d1)>" in text
    assert vecdialect.to_text(vecdialect.parse(text), generic=generic) == text


@needs_mlir
@pytest.mark.parametrize("text", [FILE, AMONG_OTHER_OPS], ids=["aliases", "values"])
@pytest.mark.parametrize("option", ["generic", "debuginfo", "local_scope"])
def test_mlir_reads_the_same_script_back(text, option):
    ours = vecdialect.to_text(vecdialect.parse(text), **{option: True})
    wanted, got = (mlir_opt(each, "--mlir-print-local-scope") for each in (text, ours))
    assert (got.stderr, got.stdout) == ("", wanted.stdout)


def test_the_rest_of_the_file_runs_and_is_checked():
    assert vecdialect.interpret(FILE, "f", 1) == vecdialect.jit(FILE).f(1) == 2
    assert vecdialect.check_equivalent(FILE, FUNCTION) and vecdialect.check_equivalent(FUNCTION, FILE)
    assert not vecdialect.check_equivalent(FILE, FILE.replace("d0 + 1", "d0 + 2"))
    assert len(vecdialect.ir2vec.embed(FILE).functions) == 1


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("transform.sequence {\n  foo(", "2:6: error: unbalanced '\\('"),
        ("transform.sequence { ) }", "1:22: error: unbalanced '\\)'"),
        ('transform.print {name = "}\n', "1:25: error: expected '\"'"),
        ("%a:99999999999 = transform.x", "1:1: error: a transform op may have at most 1024 results"),
        ("iree_gpu.barrier %a", "1:1: error: custom op 'iree_gpu.barrier' is unknown.*print-op-generic"),
    ],
)
def test_bad_text_is_located(text, error):
    with pytest.raises(vecdialect.LocatedError, match=error):
        vecdialect.parse(text)
