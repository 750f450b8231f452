"""Scans in log steps, and extremes as comparisons, give what the interpreter gives."""

from itertools import product

import numpy as np
import pytest
from both_engines import assert_agrees

from vecdialect import jit, parse

SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-45, -1e-45, 1.0, -1.0]


@pytest.mark.parametrize("name", ["maximumf", "minimumf"])
@pytest.mark.parametrize("bits", [32, 64])
def test_extremes_of_all_special_pairs(name, bits):
    type = f"vector<100xf{bits}>"
    module = parse(f"""func.func @f(%x: {type}, %y: {type}) -> {type} {{
      %0 = arith.{name} %x, %y : {type}
      return %0 : {type}
    }}""")
    pairs = np.array(list(product(SPECIAL, SPECIAL)), f"f{bits // 8}")
    assert_agrees(module, jit(module), "f", list(pairs.T))


@pytest.mark.parametrize(
    ("kind", "lanes", "element", "inclusive"),
    [
        ("add", 37, "i8", "true"),
        ("mul", 16, "i64", "false"),
        ("xor", 21, "i16", "false"),
        ("minui", 13, "i32", "true"),
        ("and", 4, "i32", "false"),
        ("maxnumf", 11, "f32", "true"),
        ("minimumf", 24, "f32", "false"),
    ],
)
def test_scans(kind, lanes, element, inclusive):
    types = f"vector<2x{lanes}x{element}>, vector<2x{element}>"
    module = parse(f"""func.func @f(%x: vector<2x{lanes}x{element}>, %a: vector<2x{element}>) -> ({types}) {{
      %0, %1 = vector.scan <{kind}>, %x, %a {{inclusive = {inclusive}, reduction_dim = 1}} : {types}
      return %0, %1 : {types}
    }}""")
    compiled, rng, dtype = jit(module), np.random.default_rng(0), f"{element[0]}{int(element[1:]) // 8}"
    numbers = SPECIAL if element[0] == "f" else range(-99, 100, 2)
    for _ in range(8):
        assert_agrees(module, compiled, "f", [rng.choice(numbers, n).astype(dtype) for n in ((2, lanes), 2)])
