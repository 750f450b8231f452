"""Native code gives what the interpreter gives."""

import io
from contextlib import redirect_stdout
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from random_programs import generate

from vecdialect import interpret, jit, parse
from vecdialect.backend.jit import emit
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.ir.types import element_of, is_index, shape_of
from vecdialect.lowering import lowering_rules
from vecdialect.rewriting.rewriter import Listener
from vecdialect.semantics.core.scalars import dtype_of, is_integral, wrap
from vecdialect.semantics.core.values import element_shape, scalar_of

FILES = sorted((Path(__file__).parents[2] / "mlir" / "backend").glob("*.mlir"))
SHORT_FLOATS = ["bf16", "f16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E3M4", "f6E2M3FN", "f4E2M1FN"]


def held(numbers, type):
    scalar = scalar_of(type)
    flat = (
        wrap(np.array(numbers, object), scalar)
        if is_integral(scalar)
        else np.array(numbers).astype(dtype_of(scalar))
    )
    return flat.reshape(*shape_of(type), *element_shape(element_of(type)), 1)[..., 0]


def outcome(function, arguments):
    """The results, the arguments afterwards, and what was printed."""
    arguments, printed = [argument.copy() for argument in arguments], io.StringIO()
    with redirect_stdout(printed):
        results = function(*arguments)
    results = results if isinstance(results, tuple) else () if results is None else (results,)
    return [*results, *arguments], printed.getvalue()


def assert_same_lanes(actual, expected):
    """Bit for bit, but for the lanes that are poison and the payload of a NaN."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    defined = ~np.ma.getmaskarray(expected)
    actual, expected = np.asarray(actual)[defined], np.asarray(np.ma.getdata(expected))[defined]
    if actual.dtype.kind not in "biuO":
        with np.errstate(invalid="ignore"):
            actual, expected = actual.astype(float), expected.astype(float)
        np.testing.assert_array_equal(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]))
    np.testing.assert_array_equal(actual, expected)


def assert_agrees(module, compiled, name, arguments):
    actual, shown = outcome(compiled[name], arguments)
    expected, wanted = outcome(lambda *given: interpret(module, name, *given), arguments)
    assert shown == wanted
    for pair in zip(actual, expected, strict=True):
        assert_same_lanes(*(np.asanyarray(x, object if isinstance(x, int) else None) for x in pair))


def narrowest_cpu():
    for cpu in ("sse", "neon"):
        try:
            jit("", cpu=cpu)
        except ValueError:
            continue
        return cpu
    return "host"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_lit_function_agrees_with_the_interpreter(file):
    module, rng = parse(file.read_text()), np.random.default_rng(0)
    compiled = jit(module)

    def random(type):
        count = np.prod([*shape_of(type), *element_shape(element_of(type))], dtype=int)
        if is_integral(scalar_of(type)):
            return held(rng.integers(*(0, 3) if is_index(type) else (-20, 20), count).tolist(), type)
        return held(rng.normal(0, 2, count), type)

    for function in (op for op in module.ops if isinstance(op, FuncOp)):
        for _ in range(6):
            arguments = [random(type) for type in function.function_type.inputs]
            assert_agrees(module, compiled, function.sym_name.data, arguments)


def test_each_lowering_rule_fires_and_is_checked():
    fired = set()

    class Recorder(Listener):
        def after(self, rewrite):
            fired.add(rewrite.rule)

    checker = RewriteChecker()
    for file in FILES:
        emit(parse(file.read_text()), "llvm", [checker, Recorder()])
    assert [rule.name for rule in lowering_rules() if rule not in fired] == []
    assert not checker.unchecked


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_agree_with_the_interpreter(seed):
    program = generate(seed, scalable=False, poison=False, loose=False)
    module = parse(program.text)
    types = module.ops.first.function_type.inputs
    arguments = [held(numbers, type) for (_, numbers), type in zip(program.arguments, types)]
    assert_agrees(module, jit(module, cpu="host" if seed % 2 else narrowest_cpu()), "f", arguments)


@pytest.mark.parametrize("short", SHORT_FLOATS)
def test_short_floats_round_as_in_the_interpreter(short):
    modes = ["", "downward", "upward", "toward_zero", "to_nearest_away"]
    types = [f"vector<4x{element}>" for element in ("f64", "f32", short)]
    casts = [f"arith.truncf %x{i} {mode} : {types[i]} to {types[2]}" for i in (0, 1) for mode in modes]
    results, returned = (
        ", ".join([types[2]] * len(casts) + [types[1]]),
        ", ".join(f"%{i}" for i in range(len(casts))),
    )
    body = "\n".join(f"%{i} = {cast}" for i, cast in enumerate(casts))
    module = parse(f"""func.func @f(%x0: {types[0]}, %x1: {types[1]}) -> ({results}) {{
      {body}
      %back = arith.extf %0 : {types[2]} to {types[1]}
      return {returned}, %back : {results}
    }}""")
    dtype = dtype_of(element_of(module.ops.first.function_type.outputs.data[0]))
    limits, compiled = ml_dtypes.finfo(dtype), jit(module)
    least, largest, step = map(float, (limits.smallest_subnormal, limits.max, limits.eps))
    ties = [least / 2, 1.5 * least, 1 + step / 2, 1 + 1.5 * step, largest * (1 + step / 4), largest, 0, 1e300]
    for tie in ties:
        doubles = np.array([tie, -tie, tie * (1 + 2.0**-40), tie * (2.0**-40 - 1)])
        with np.errstate(over="ignore"):
            assert_agrees(module, compiled, "f", [doubles, doubles.astype(np.float32)])
