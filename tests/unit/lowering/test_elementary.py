"""Compiled math functions are within 3 ulp. `tools/math_errors.py` tries every f32."""

import ml_dtypes
import numpy as np
import pytest
from both_engines import assert_agrees
from math_accuracy import BINARY, NAMES, ULPS, errors, exact, kernel, samples

from vecdialect import interpret, jit, parse
from vecdialect.backend.jit import emit
from vecdialect.backend.platforms import platform_named
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.target import TARGETS
from vecdialect.lowering.elementary import approximate_functions

CPUS = ["host", "sse"] if "x86_64" in emit("", "llvm") else ["host"]
DTYPES = [np.float32, np.float64] if np.finfo(np.longdouble).nmant > 52 else [np.float32]


def applying(name, type):
    operands = "%x, %x" if name in BINARY else "%x"
    return parse(
        f"func.func @f(%x: {type}) -> {type} {{ %0 = math.{name} {operands} : {type} return %0 : {type} }}"
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", NAMES)
def test_each_function_is_within_the_bound_with_and_without_fma(name, dtype):
    inputs = samples(name, dtype, 512, np.random.default_rng(0))
    wanted = exact(name, *inputs)
    for cpu in CPUS:
        found = errors(kernel(name, dtype, cpu)(*inputs), wanted)
        assert found.max() <= ULPS, (cpu, [x[found.argmax()] for x in inputs])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_results_that_people_know_by_heart_are_exact(dtype):
    n = np.arange(1, 9, dtype=dtype)
    for name, inputs, wanted in [
        ("exp2", [-n], 0.5**n),
        ("log2", [2**n], n),
        ("log10", [10**n], n),
        ("cbrt", [-(n**3)], -n),
        ("powf", [n, n[::-1].copy()], n ** n[::-1]),
        ("exp", [0 * n], 1),
        ("cos", [0 * n], 1),
        ("tanh", [20 * n], 1),
        ("erf", [-6 * n], -1),
    ]:
        assert (kernel(name, dtype, "host")(*inputs) == wanted).all(), name


@pytest.mark.parametrize("name", ["exp", "log", "powf", "sin"])
def test_a_lane_does_not_depend_on_the_path_that_its_neighbours_force(name):
    x = np.random.default_rng(0).uniform(0, 80, 1024).astype(np.float32)
    run, mixed = kernel(name, np.float32, "host"), x.copy()
    mixed[::2] = -1e30
    assert (run(x)[1::2] == run(mixed)[1::2]).all()
    assert jit(applying(name, "f32")).f(x[0]) == run(x)[0]


@pytest.mark.parametrize("shape", [(), (1,), (3,), (2, 3), (5, 27), (1100,)])
def test_any_shape_of_vector(shape):
    module = applying("sin", f"vector<{''.join(f'{size}x' for size in shape)}f32>")
    x = np.asarray(10 ** np.random.default_rng(0).uniform(-1, 7, shape), np.float32)
    assert_agrees(module, jit(module), "f", [x])


def test_code_does_not_grow_with_the_vector():
    few, many = (emit(applying("powf", f"vector<{lanes}xf64>"), "llvm").count("fmul") for lanes in (64, 256))
    assert many == few > 0


@pytest.mark.parametrize(("element", "dtype"), [("f16", np.float16), ("bf16", ml_dtypes.bfloat16)])
def test_short_floats_go_through_f32(element, dtype):
    x = np.arange(0, 1 << 16, 1 << 10, dtype=np.uint16).view(dtype)
    with np.errstate(all="ignore"):
        wanted = kernel("tanh", np.float32, "host")(x.astype(np.float32)).astype(dtype)
    actual = jit(applying("tanh", f"vector<64x{element}>")).f(x)
    np.testing.assert_array_equal(actual.astype(np.float32), wanted.astype(np.float32))


@pytest.mark.parametrize("name", ["exp", "log", "tan"])
def test_the_rewrite_passes_the_checker_and_runs_in_the_interpreter(name):
    module, checker = applying(name, "vector<4xf32>"), RewriteChecker()
    approximate_functions(module, TARGETS["neon"], [checker])
    assert not checker.unchecked
    x = np.array([0.3, 2, 1e-40, 1e30], np.float32)
    actual = interpret(module, "f", np.ma.array(x, mask=[True, False, False, False]))  # a poison lane
    assert errors(actual.data, exact(name, x))[1:].max() <= ULPS


@pytest.mark.parametrize(("triple", "cpu"), [("x86_64-linux-gnu", "avx512"), ("aarch64-linux-gnu", "neon")])
def test_other_targets_call_no_library(triple, cpu):
    assembly = emit(applying("powf", "vector<16xf32>"), "asm", platform=platform_named(triple, cpu))
    assert not any(name in assembly for name in ("pow", "fmaf", "floor"))


@pytest.mark.parametrize("type", ["vector<6xE>", "tensor<6xE>"])
def test_an_integer_power_takes_its_sign_from_the_integer(type):
    base, exponent = type.replace("E", "f32"), type.replace("E", "i64")
    module = parse(f"""func.func @f(%x: {base}, %n: {exponent}) -> {base} {{
      %0 = math.fpowi %x, %n : {base}, {exponent}
      return %0 : {base}
    }}""")
    arguments = [
        np.float32([-1, -1.5, -0.0, np.nan, 1.01, -np.inf]),
        np.int64([2**60 + 1, 4, -3, 0, -900, 1]),
    ]
    assert_agrees(module, jit(module), "f", arguments)
