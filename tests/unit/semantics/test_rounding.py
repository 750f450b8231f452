"""Float results against exact fractions, rounded by `ir.floats`."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from xdsl.dialects.builtin import i64

import vecdialect
from vecdialect.ir.floats import FORMATS, format_of
from vecdialect.semantics.core.rounding import fused_multiply_add, integer_to_float, round_directed, round_to
from vecdialect.semantics.core.scalars import from_bits, to_bits, wrap

NAMES = [name for name in FORMATS if name not in ("tf32", "f80", "f128", "f8E8M0FNU")]


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def type_named(name):
    function = vecdialect.parse(f"func.func private @f({name})").body.block.first_op
    return function.function_type.inputs.data[0]


def nearest(number, format):
    return format.from_ratio(number < 0, abs(number.numerator), number.denominator)


def finite_patterns(format, rng, count):
    """Patterns with few bits set make ties, which is where rounding twice goes wrong."""
    patterns = []
    while len(patterns) < count:
        bits = rng.getrandbits(format.width)
        if rng.random() < 0.6:
            exponent = format.bias + rng.randint(-format.precision, format.precision) // rng.choice([1, 2, 9])
            fraction = (1 << rng.randrange(format.precision) | rng.getrandbits(1)) % (
                1 << format.fraction_bits
            )
            bits = (bits & format.sign_bit | exponent << format.fraction_bits | fraction) % (
                1 << format.width
            )
        if format.is_finite(bits):
            patterns.append(bits)
    return patterns


@pytest.mark.parametrize("name", NAMES)
def test_multiply_add_rounds_once(name):
    type, rng = type_named(name), random.Random(name)
    format = format_of(type)
    columns = [finite_patterns(format, rng, 3000) for _ in range(3)]
    got = fused_multiply_add(*[from_bits(np.array(column, np.uint64), type) for column in columns], type)
    for bits, *row in zip(to_bits(got, type).tolist(), *columns):
        a, b, c = (Fraction(format.to_float(x)) for x in row)
        if wanted := a * b + c:
            assert bits == nearest(wanted, format) or format.is_nan(bits) > format.is_finite(
                nearest(wanted, format)
            )


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_multiply_add_of_special_values(name):
    type = type_named(name)
    huge = float(np.finfo(name.replace("f", "float")).max)
    cases = [
        (0.0, -1.0, -0.0, -0.0),
        (0.0, -1.0, 0.0, 0.0),
        (1.0, 1.0, -1.0, 0.0),
        (huge, 2.0, -huge, huge),
        (huge, huge, -math.inf, -math.inf),
        (math.inf, 0.0, 1.0, math.nan),
        (1.0, 2.0, math.nan, math.nan),
    ]
    *operands, wanted = (round_to(np.array(column), type) for column in zip(*cases))
    assert list(map(repr, fused_multiply_add(*operands, type))) == list(map(repr, wanted))


@pytest.mark.parametrize("name", [name for name in NAMES if name != "f64"])
def test_narrowing_rounds_once(name):
    type = type_named(name)
    format = format_of(type)
    ties = [
        (format.to_float(bits) + format.to_float(bits + 1)) / 2
        for bits in finite_patterns(format, random.Random(name), 200)
        if (bits + 1) % format.sign_bit and format.is_finite(bits + 1)
    ]
    doubles = [*ties, *np.nextafter(ties, math.inf).tolist(), *np.nextafter(ties, -math.inf).tolist()]
    assert to_bits(round_to(np.array(doubles), type), type).tolist() == list(map(format.from_float, doubles))


@pytest.mark.parametrize("name", ["bf16", "f16", "f32", "f64"])
def test_integers_round_once(name):
    type = type_named(name)
    numbers = [
        sign * ((1 << 62) + (1 << tie) + off) for sign in (1, -1) for tie in (9, 38, 54) for off in (-1, 0, 1)
    ]
    wanted = [nearest(Fraction(number), format_of(type)) for number in numbers]
    for array in (wrap(np.array(numbers, object), i64), np.array(numbers, object)):
        assert to_bits(integer_to_float(array, type), type).tolist() == wanted


def test_rounding_modes():
    values = np.array([2049.0, -2049.0, 2050.5, 1e6, -1e6, 1e-30, 2.0, math.inf])
    wanted = {
        "toward_zero": [2048, -2048, 2050, 65504, -65504, 0, 2, math.inf],
        "upward": [2050, -2048, 2052, math.inf, -65504, 2.0**-24, 2, math.inf],
        "downward": [2048, -2050, 2050, 65504, -math.inf, 0, 2, math.inf],
        "to_nearest_away": [2050, -2050, 2050, math.inf, -math.inf, 0, 2, math.inf],
    }
    assert {mode: round_directed(values, type_named("f16"), mode).tolist() for mode in wanted} == wanted


def lanewise(body, operand, result, *columns):
    types = [f"vector<{len(columns[0])}x{name}>" for name in (operand, result)]
    arguments = ", ".join(f"%{name}: {types[0]}" for name, _ in zip("ab", columns))
    text = f"func.func @f({arguments}) -> {types[1]} {{ %r = {body.format(*types)}\nreturn %r : {types[1]} }}"
    return vecdialect.interpret(text, "f", *columns).tolist()


@pytest.mark.parametrize("name", ["bf16", "f32"])
def test_minima_and_maxima(name):
    a, b = [0.0, -0.0, math.nan, 1.0], [-0.0, 0.0, 2.0, math.nan]
    wanted = {
        "minimumf": [-0.0, -0.0, math.nan, math.nan],
        "maximumf": [0.0, 0.0, math.nan, math.nan],
        "minnumf": [-0.0, -0.0, 2.0, 1.0],
        "maxnumf": [0.0, 0.0, 2.0, 1.0],
    }
    assert repr({op: lanewise(f"arith.{op} %a, %b : {{}}", name, name, a, b) for op in wanted}) == repr(
        wanted
    )


def test_comparisons():
    pairs = list(itertools.product([1.0, 2.0, math.nan], repeat=2))
    relations = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    holds = {f"o{name}": signs for name, signs in relations.items()} | {"ord": "<=>", "uno": "?"}
    holds |= {f"u{name}": signs + "?" for name, signs in relations.items()} | {"true": "<=>?", "false": ""}
    for predicate, signs in holds.items():
        wanted = [("<" if a < b else ">" if a > b else "=" if a == b else "?") in signs for a, b in pairs]
        assert (
            lanewise(f"arith.cmpf {predicate}, %a, %b : {{}}", "f32", "i1", *map(list, zip(*pairs))) == wanted
        )


def test_floats_that_do_not_fit_are_poison():
    values = [-0.9, -1.0, 127.9, 128.0, 255.5, math.nan, -math.inf]
    assert lanewise("arith.fptosi %a : {} to {}", "f16", "i8", values) == [0, -1, 127, None, None, None, None]
    assert lanewise("arith.fptoui %a : {} to {}", "f32", "i8", values) == [0, None, 127, -128, -1, None, None]
    assert lanewise("arith.fptosi %a : {} to {}", "f64", "i128", [2.0**100, 2.0**127]) == [2**100, None]
    assert lanewise("arith.addf %a, %a fastmath<nnan> : {}", "f32", "f32", [1.0, math.nan]) == [2.0, None]


def test_math():
    values = [0.49999997, 0.5, -2.5, 3.5]
    assert lanewise("math.round %a : {}", "f32", "f32", values) == [0, 1, -3, 4]
    assert lanewise("math.roundeven %a : {}", "f32", "f32", values) == [0, 0, -2, 4]
    assert lanewise("math.isnormal %a : {}", "f16", "i1", [0.0, 2.0**-15, 2.0**-14]) == [False, False, True]
    for name in ("acos", "asinh", "cbrt", "erf", "exp2", "expm1", "log1p", "sqrt", "tanh"):
        wanted = float(np.float32(getattr(math, name)(0.375)))
        assert lanewise(f"math.{name} %a : {{}}", "f32", "f32", [0.375]) == [wanted]


def test_directed_rounding_without_infinity_or_negative_zero():
    values = np.array([-0.0003, 0.0003, 1000.0, -1000.0])
    rounded = round_directed(values, type_named("f8E4M3FNUZ"), "downward").astype(float)
    assert repr(rounded.tolist()) == repr([-(2.0**-10), 0.0, 240.0, math.nan])


@pytest.mark.parametrize(("name", "kept"), [("tf32", 10), ("f80", 63), ("f128", 112)])
def test_floats_that_numpy_lacks(name, kept):
    there, back = ("truncf", "extf") if name == "tf32" else ("extf", "truncf")
    text = f"""func.func @f(%a: f64, %b: f64) -> (f64, i1) {{
      %x = arith.{there} %a : f64 to {name}
      %y = arith.{there} %b : f64 to {name}
      %sum = arith.addf %x, %y : {name}
      %rest = arith.subf %sum, %x : {name}
      %ratio = arith.divf %rest, %y : {name}
      %grew = arith.cmpf ogt, %sum, %x : {name}
      %r = arith.{back} %ratio : {name} to f64
      return %r, %grew : f64, i1 }}"""
    rows = [(1, 2.0**-kept), (1, 2.0 ** -(kept + 1)), (1, -(2.0**-120)), (1, 0), (math.inf, 1)]
    got = [repr([x.item() for x in vecdialect.interpret(text, "f", *row)]) for row in rows]
    assert got == ["[1.0, True]", "[0.0, False]", "[-0.0, False]", "[nan, False]", "[nan, False]"]
