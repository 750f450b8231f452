"""Tensors are freed as a loop goes on, whichever way they travel, and never too soon."""

import gc
import inspect
import subprocess
import sys

import numpy as np
import pytest

from vecdialect import LocatedError, interpret, jit

T = "tensor<?xi32>"
# Each makes %b of %a. %t is the function's argument, and %odd is true on every other trip.
STEPS = {
    "call": f"%b = func.call @next(%a) : ({T}) -> {T}",
    "call_that_returns_its_argument": f"""%x = func.call @same(%a) : ({T}) -> {T}
        %y = tensor.insert %one into %x[%c0] : {T}
        %b = arith.addi %y, %a : {T}""",
    "unused_results": f"""%x = func.call @next(%a) : ({T}) -> {T}
        %b = arith.addi %t, %t : {T}""",
    "reshape": f"""%size = tensor.dim %a, %c0 : {T}
        %x = tensor.expand_shape %a [[0, 1]] output_shape [1, %size] : {T} into tensor<1x?xi32>
        %y = tensor.insert %one into %x[%c0, %c1] : tensor<1x?xi32>
        %z = tensor.collapse_shape %y [[0, 1]] : tensor<1x?xi32> into {T}
        %b = arith.addi %z, %a : {T}""",
    "cast_to_unranked": f"""%x = tensor.cast %a : {T} to tensor<*xi32>
        %y = tensor.insert %one into %a[%c0] : {T}
        %z = tensor.cast %x : tensor<*xi32> to {T}
        %b = arith.addi %y, %z : {T}""",
    "select": f"""%x = arith.addi %a, %t : {T}
        %b = arith.select %odd, %x, %a : {T}""",
    "one_arm_takes_it": f"""%x = arith.addi %a, %t : {T}
        %b = scf.if %odd -> {T} {{ scf.yield %x : {T} }} else {{ scf.yield %t : {T} }}""",
    "switch": f"""%b = scf.index_switch %i -> {T}
        case 1 {{ scf.yield %t : {T} }}
        default {{ %x = arith.addi %a, %t : {T} scf.yield %x : {T} }}""",
    "while": f"""%b, %k = scf.while (%x = %a, %j = %c0) : ({T}, index) -> ({T}, index) {{
          %more = arith.cmpi ult, %j, %c1 : index
          scf.condition(%more) %x, %j : {T}, index
        }} do {{
        ^bb0(%y: {T}, %j: index):
          %z = arith.addi %y, %t : {T}
          scf.yield %z, %c1 : {T}, index
        }}""",
    "branches": f"""%b = scf.execute_region -> {T} {{
          cf.br ^head(%a, %t, %c0 : {T}, {T}, index)
        ^head(%x: {T}, %y: {T}, %j: index):
          %more = arith.cmpi ult, %j, %c1 : index
          %z = tensor.insert %one into %x[%j] : {T}
          cf.cond_br %more, ^head(%y, %z, %c1 : {T}, {T}, index), ^end
        ^end:
          %sum = arith.addi %z, %y : {T}
          scf.yield %sum : {T}
        }}""",
}
PROGRAM = f"""
func.func @same(%a: {T}) -> {T} {{ return %a : {T} }}
func.func @next(%a: {T}) -> {T} {{
  %b = arith.addi %a, %a : {T}
  return %b : {T}
}}""" + "".join(
    f"""
func.func @{name}(%n: index, %t: {T}) -> {T} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> {T} {{
    %odd = arith.index_cast %i : index to i1
    {step}
    scf.yield %b : {T}
  }}
  return %r : {T}
}}"""
    for name, step in STEPS.items()
)


@pytest.fixture(scope="module")
def compiled():
    return jit(PROGRAM)


@pytest.mark.parametrize("name", STEPS)
def test_values_are_those_of_the_interpreter(compiled, name):
    for trips in (0, 1, 4):
        given = np.arange(3, 9, dtype=np.int32)
        assert compiled[name](trips, given).tolist() == interpret(PROGRAM, name, trips, given).tolist()
        assert given.tolist() == list(range(3, 9))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
def test_memory_does_not_grow_with_the_trips():
    script = f"""
import re, sys, numpy, vecdialect
compiled, given = vecdialect.jit(sys.stdin.read()), numpy.ones(1 << 14, "i4")
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
for name in {list(STEPS)}:
    compiled[name](2, given)
    before = peak()
    compiled[name](1000, given)
    if peak() - before > 8000:
        print(name)
"""
    done = subprocess.run([sys.executable, "-c", script], input=PROGRAM, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("", "")


RESULTS = """
func.func @f(%t: tensor<?x2xi16>, %n: i32)
    -> (tensor<?x2xi16>, i32, tensor<?x2xi16>, tensor<f64>, tensor<2xi1>) {
  %x = arith.addi %t, %t : tensor<?x2xi16>
  %half = arith.constant dense<0.5> : tensor<f64>
  %flags = arith.constant dense<[true, false]> : tensor<2xi1>
  return %x, %n, %t, %half, %flags : tensor<?x2xi16>, i32, tensor<?x2xi16>, tensor<f64>, tensor<2xi1>
}"""


@pytest.mark.parametrize("rows", [0, 3])
def test_results_have_memory_of_their_own_that_outlives_the_code(rows):
    f, t = jit(RESULTS).f, np.arange(2 * rows, dtype=np.int16).reshape(rows, 2)
    assert inspect.isbuiltin(f)
    for result in f(t, 7):
        if isinstance(result, np.ndarray):
            result[...] = 0
    results, wanted = (
        f(t, 7),
        interpret(RESULTS, "f", np.arange(2 * rows, dtype=np.int16).reshape(rows, 2), 7),
    )
    del f
    gc.collect()
    for result, value in zip(results, wanted, strict=True):
        np.testing.assert_array_equal(result, value, strict=True)


def test_a_tensor_may_be_given_as_a_strided_array():
    t = np.arange(6, dtype=np.int16).reshape(2, 3).T
    np.testing.assert_array_equal(jit(RESULTS).f(t, 0)[0], 2 * t)


@pytest.mark.parametrize("start", [0, 1, 4, 7, 8])
@pytest.mark.parametrize(
    ("type", "store"),
    [
        ("memref<?xi32>", "vector.store %zeros, %out[%c0] : memref<?xi32>, vector<4xi32>"),
        ("!llvm.ptr", "llvm.store %zeros, %out {alignment = 4 : i64} : vector<4xi32>, !llvm.ptr"),
    ],
)
def test_a_write_to_an_overlapping_argument_does_not_change_a_tensor(type, store, start):
    f = jit(f"""func.func @f(%t: {T}, %out: {type}) -> {T} {{
      %c0 = arith.constant 0 : index %zeros = arith.constant dense<0> : vector<4xi32>
      %sum = arith.addi %t, %t : {T}
      {store}
      %r = arith.addi %sum, %t : {T}
      return %r : {T}
    }}""").f
    whole = np.arange(12, dtype=np.int32)
    assert f(whole[4:8], out := whole[start : start + 4]).tolist() == [12, 15, 18, 21]
    assert not out.any()


def test_arithmetic_on_a_tensor_without_a_rank_is_refused():
    with pytest.raises(LocatedError, match="has no native arithmetic"):
        jit("""func.func @f(%t: tensor<*xf32>) -> tensor<*xf32> {
          %r = math.exp %t : tensor<*xf32>
          return %r : tensor<*xf32>
        }""")
