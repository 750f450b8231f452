"""What a program can ask of `check_equivalent`, and read from a finding."""

import numpy as np
import pytest

from vecdialect import check_equivalent, interpret
from vecdialect.execution.checking.proving.machine import SymbolicMachine


def binary(op, name="f"):
    return f"""func.func @{name}(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<2xi8> {{
      %r = arith.{op} %a, %b : vector<2xi8>
      return %r : vector<2xi8>
    }}
    """


def test_a_counterexample_can_be_run_again():
    texts = binary("addi"), binary("subi")
    found = check_equivalent(*texts).functions["f"].counterexample
    assert found.vscale == 1
    assert not np.array_equal(found.before["result 0"], found.after["result 0"])
    for text, outputs in zip(texts, (found.before, found.after)):
        assert np.array_equal(interpret(text, "f", *found.inputs), outputs["result 0"])


def test_undefined_behaviour_leaves_no_results():
    before = binary("addi")
    after = before.replace("%r =", "%q = arith.divui %a, %b : vector<2xi8>\n%r =")
    found = check_equivalent(before, after, assume="no-poison").functions["f"].counterexample
    assert found.after is None
    assert 0 in found.inputs[1]


def test_functions_can_be_chosen_and_have_their_place():
    before, after = (binary(op) + binary("addi", "g") for op in ("addi", "subi"))
    report = check_equivalent(before, after, functions=["@g"])
    assert report
    assert [str(finding.origin) for finding in report.functions.values()] == ["<before>:5:5"]
    with pytest.raises(ValueError, match="no function 'h'"):
        check_equivalent(before, after, functions=["h"])


def test_a_function_that_runs_out_of_time_is_inconclusive():
    endless = "func.func @f() { cf.br ^again\n^again: cf.br ^again }"
    assert (
        str(check_equivalent(endless, endless, timeout=1e-9)) == "@f: cannot tell: the time limit was reached"
    )


UNKNOWN_OPS = """func.func @f(%x: i32) {
  %device = "my.device"() : () -> !my.device
  %m = "my.buffer"(%device) {binding = 0} : (!my.device) -> memref<i32>
  memref.store %x, %m[] : memref<i32>
  return
}"""


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("%m", "%n", 0),
        ("binding = 0", "binding = 1", 1),
        ("my.buffer", "my.other", 1),
        ("memref.store", "//", 1),
    ],
)
def test_unknown_ops_are_opaque_calls(old, new, status):
    report = check_equivalent(UNKNOWN_OPS, UNKNOWN_OPS.replace(old, new))
    assert report.status == status
    assert "unknown ops were taken for opaque calls: my.buffer, my.device" in str(report)


@pytest.mark.parametrize(("mask", "status"), [(0, 0), (1, 1)])
def test_fresh_memory_holds_arbitrary_bits(mask, status):
    before = "func.func @f() -> i8 { %r = arith.constant 0 : i8\nreturn %r : i8 }"
    masked = f"""%m = memref.alloca() : memref<i8>
      %x = memref.load %m[] : memref<i8>
      %k = arith.constant {mask} : i8
      %r = arith.andi %x, %k : i8"""
    assert check_equivalent(before, before.replace("%r = arith.constant 0 : i8", masked)).status == status


def test_a_long_tensor_without_elements_is_proved_at_once():
    type = "tensor<1000000000000x0xf32>"
    text = f"func.func @f() -> {type} {{ %r = tensor.empty() : {type} return %r : {type} }}"
    assert "proved" in str(check_equivalent(text, text))


def test_a_callee_is_bound_once_for_all_its_callers(monkeypatch):
    bound, step = [], SymbolicMachine.step
    monkeypatch.setattr(SymbolicMachine, "step", lambda self, op: bound.append(op) or step(self, op))
    calls = (f"func.func @g{i + 1}() {{ call @g{i}() : () -> () return }}" for i in range(5))
    text = "func.func @g0() { return }" + "".join(calls)
    assert check_equivalent(text, text)
    assert len(bound) == len(set(bound)) > 0
