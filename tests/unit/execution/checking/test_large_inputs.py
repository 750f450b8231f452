"""Testing reaches large sizes, indices and trip counts, in native code where the interpreter is too slow."""

from time import monotonic

import pytest

from vecdialect import parse
from vecdialect.execution.checking import native, testing
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.machines import OutOfTime
from vecdialect.execution.checking.programs import Program
from vecdialect.semantics.core.errors import Unsupported

pytestmark = pytest.mark.usefixtures("without_proofs")


def finding(before, after, steps=1_000_000):
    old, new = (parse(text).body.block.first_op for text in (before, after))
    effort = testing.Effort(64, steps, 1 << 24, goes_large=True, is_thorough=True)
    return testing.Tester(Program(), old, new, effort, ()).test(Assumption.ORDINARY)


def test_an_index_that_is_cut_to_16_bits():
    text = """func.func @f(%m: memref<?xi32>, %i: index) -> i32 {{
      %n = arith.index_castui %i : index to {0}
      %j = arith.index_castui %n : {0} to index
      %r = memref.load %m[%j] : memref<?xi32>
      return %r : i32
    }}"""
    found = finding(text.format("i64"), text.format("i16"))
    assert found.counterexample.inputs[1] >= 1 << 16


def counting(counter, type="index", stop="%n", fault=""):
    return f"""func.func @f(%n: {type}, %m: memref<4xi64>) -> i64 {{
      %c0 = arith.constant 0 : {type}
      %c1 = arith.constant 1 : {type}
      %long = arith.constant 3000 : {type}
      %zero = arith.constant 0 : {counter}
      %one = arith.constant 1 : {counter}
      %count = scf.for %i = %c0 to {stop} step %c1 iter_args(%a = %zero) -> {counter} : {type} {{
        %b = arith.addi %a, %one : {counter}
        scf.yield %b : {counter}
      }}
      {fault}
      %r = arith.extui %count : {counter} to i64
      return %r : i64
    }}"""


@pytest.mark.parametrize("type", ["index", "i32"])
def test_a_counter_that_wraps_after_65536_trips(type):
    assert finding(counting("i32", type), counting("i16", type)).counterexample.inputs[0] >= 1 << 16


class TestNativeCode:
    """With so few steps, a loop of 3,000 trips is too long for the interpreter."""

    STEPS = 3000
    BEFORE = counting("i32", stop="%long")

    @pytest.fixture(autouse=True)
    def _needs_llvmlite(self):
        pytest.importorskip("llvmlite")

    def test_an_agreement_says_so(self):
        assert "in native code" in finding(self.BEFORE, counting("i16", stop="%long"), self.STEPS).detail

    def test_a_difference_is_found(self):
        found = finding(self.BEFORE, counting("i8", stop="%long"), self.STEPS).counterexample
        assert (found.before["result 0"], found.after["result 0"]) == (3000, 3000 % 256)

    def test_a_difference_where_before_is_poison_is_none(self):
        wrapping = counting("i8", stop="%long").replace("%one : i8", "%one overflow<nuw> : i8")
        assert finding(wrapping, self.BEFORE, self.STEPS).verdict.agrees

    def test_a_difference_that_cannot_be_confirmed_is_inconclusive(self):
        with pytest.raises(Unsupported, match="in native code result 0 is 3000 before"):
            finding(self.BEFORE, counting("i8", stop="%long"), 500)

    def test_an_access_out_of_bounds_is_found(self):
        after = counting("i32", stop="%long", fault="%x = memref.load %m[%long] : memref<4xi64>")
        assert "only after has undefined behaviour" in finding(self.BEFORE, after, self.STEPS).detail

    def test_an_endless_loop_runs_out_of_fuel(self, monkeypatch):
        monkeypatch.setattr(native, "MAX_NATIVE_STEPS", 100_000)
        after = counting("i32", stop="%long", fault="cf.br ^again\n^again: cf.br ^again\n^never:")
        with pytest.raises(Unsupported, match="only after does not finish"):
            finding(self.BEFORE, after, self.STEPS)


def test_a_huge_allocation_is_not_made():
    text = """func.func @f(%n: index) {
      %huge = arith.constant 1000000000 : index
      %m = memref.alloc(%huge) : memref<?xi8>
      return
    }"""
    assert "its dynamic sizes come to more than 16,777,216" in finding(text, text).detail


def test_native_code_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(native, "MAX_NATIVE_STEPS", 1 << 62)
    function = parse("func.func @f() { cf.br ^again\n ^again: cf.br ^again }").body.block.first_op
    machine = native.NativeMachine(Program(), function)
    machine.deadline = monotonic() + 0.05
    with pytest.raises(OutOfTime):
        machine.call(function, [])
