"""A loop that is split into a body and a tail runs the same trips, whatever its bounds."""

import random

import numpy as np
import pytest
from both_engines import assert_agrees

from vecdialect import interpret, jit, parse, to_text
from vecdialect.analysis.linear import GREATEST, LEAST
from vecdialect.lowering.vector.tails import split_loops

BOUNDS = ["%c0 to %size", "%c0 to %ub", "%lb to %ub", "%c-5 to %size", "%c1 to %c19"]
STEPS = ["%c1", "%c3", "%c4", "%step"]
INDICES = [
    "arith.addi %i, %c0 : index",
    "arith.subi %i, %c1 : index",
    "arith.addi %i, %shift : index",
    "arith.subi %shift, %i : index",
    "arith.muli %i, %c3 : index",
    "affine.apply affine_map<(i)[s] -> (i * 2 + s)>(%i)[%shift]",
    "arith.minsi %i, %shift : index",
]
LANES = [
    "arith.subi %ub, %i : index",
    "arith.subi %size, %j : index",
    "arith.addi %shift, %c1 : index",
    "affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%size]",
    "arith.maxsi %i, %shift : index",
]


def loop(bounds, step, index, lanes, kind):
    """It prints each counter with what it reads there."""
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (-5, 0, 1, 3, 4, 19))
    type, result = f"{kind}<?xi32>", "%written" if kind == "tensor" else "%t"
    return f"""func.func @f(%m: {type}, %lb: index, %ub: index, %step: index, %shift: index) -> {type} {{
      {constants}
      %pad = arith.constant -1 : i32
      %size = {kind}.dim %m, %c0 : {type}
      %0 = scf.for %i = {bounds} step {step} iter_args(%t = %m) -> {type} {{
        %j = {index}
        %lanes = {lanes}
        %on = vector.create_mask %lanes : vector<4xi1>
        %v = vector.transfer_read %t[%j], %pad, %on : {type}, vector<4xi32>
        vector.print %i : index
        vector.print %v : vector<4xi32>
        %w = arith.addi %v, %v : vector<4xi32>
        {"%written =" * (kind == "tensor")} vector.transfer_write %w, %t[%j] : vector<4xi32>, {type}
        scf.yield {result} : {type}
      }}
      return %0 : {type}
    }}"""


def arguments(draw, text):
    """Those of a loop with few trips."""
    ends = [LEAST, LEAST + 15, GREATEST - 13, GREATEST] * ("affine" not in text)  # which may not wrap
    lb = draw.choice([-7, 0, 2, *ends]) if "%lb to" in text else 0
    ub = min(max(lb + draw.randint(-3, 25), LEAST), GREATEST)
    shift = draw.choice([-3, 0, 5, 14, *ends])
    step = draw.choice([1, 4, 7, GREATEST])
    return [np.arange(draw.randint(0, 24), dtype="i4"), *map(np.int64, (lb, ub, step, shift))]


@pytest.mark.parametrize("seed", range(16))
def test_random_loops_keep_their_trips(seed):
    draw = random.Random(seed)
    text = loop(*map(draw.choice, (BOUNDS, STEPS, INDICES, LANES, ["memref", "tensor"])))
    module, split = parse(text), parse(text)
    split_loops(split)
    assert to_text(split).count("scf.for") > 1
    interpreted = {"f": lambda *given: interpret(split, "f", *given)}
    for engine in [interpreted] if seed % 2 else [interpreted, jit(module)]:
        for _ in range(12):
            assert_agrees(module, engine, "f", arguments(draw, text))


def nest(depth):
    type = f"memref<{'?x' * depth}f32>"
    level = f"%v{{0}} = vector.transfer_read %m[{{1}}], %pad : {type}, vector<{'2x' * depth}f32>"
    lines = [f"func.func @f(%m: {type}, %n: index, %pad: f32) {{"]
    lines += [f"%c{n} = arith.constant {n} : index" for n in (0, 2)]
    for d in range(depth):
        indices = ", ".join(f"%i{e}" if e <= d else "%c0" for e in range(depth))
        lines += [f"scf.for %i{d} = %c0 to %n step %c2 {{", level.format(d, indices)]
    return "\n".join([*lines, "}" * depth, "return }"])


def test_a_nest_grows_with_its_depth():
    module = parse(nest(6))
    split_loops(module)
    assert to_text(module).count("transfer_read") <= 6 * 7
    assert "in_bounds = [true, true, true, true, true, true]" in to_text(module)


@pytest.mark.parametrize("bounds", ["%c0 to %ub", "%lb to %ub"])
def test_a_compiled_counter_does_not_wrap(bounds):
    step = 3 << 61 if "%c0" in bounds else 4
    text = loop(bounds, "%far", INDICES[0], LANES[0], "memref")
    module = parse(text.replace("%pad =", f"%far = arith.constant {step} : index  %pad ="))
    given = [np.arange(9, dtype="i4"), *map(np.int64, (GREATEST - 6, GREATEST, 0, 0))]
    assert_agrees(module, jit(module), "f", given)


@pytest.mark.parametrize("size", [0, 8, 18])
def test_a_promise_that_is_broken_stops_the_loop_at_its_trip(size):
    copy = jit("""func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %pad = arith.constant 0 : i32
      %n = memref.dim %x, %c0 : memref<?xi32>
      scf.for %i = %c0 to %n step %c4 {
        %v = vector.transfer_read %x[%i], %pad : memref<?xi32>, vector<4xi32>
        vector.transfer_write %v, %y[%i] {in_bounds = [true]} : vector<4xi32>, memref<?xi32>
      }
      return
    }""").f
    room = np.zeros(24, "i4")
    with pytest.raises(ValueError, match="out of bounds"):
        copy(np.ones(19, "i4"), room[:size])
    assert room.sum() == size // 4 * 4
