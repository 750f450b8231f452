"""Prints the greatest error of each compiled math function of one f32, over all 2³² inputs.

It exits with 1 if one is above 3 ulp. The reference is the f64 function, which the tests hold to 3 ulp of its
own. Where a block of inputs all give one result, or each gives itself, the error is greatest at an end of the
block, and only the ends are measured. So they are where both precisions call the C library's f64 function.
"""

import argparse
import sys

import numpy as np

from vecdialect import jit
from vecdialect.definition.elementwise import FloatUnary
from vecdialect.lowering.elementary import FORMULAS

NAMES = [kind.name.removeprefix("math.") for kind in FORMULAS if issubclass(kind, FloatUnary)]
BLOCK = 1 << 20
LEFT_TO_C = {"sin": 2.0**38, "cos": 2.0**38, "tan": 2.0**22}
SINGLES, DOUBLES, WORDS, LONGS = (f"vector<8x{element}>" for element in ("f32", "f64", "i32", "i64"))


def kernels(name: str, cpu: str):
    """Each takes the bits of its first input, and the number of inputs."""
    return jit(
        f"""func.func @changed_bits(%first: i32, %size: i32) -> ({WORDS}, {WORDS}) {{
          %c0 = arith.constant 0 : i32
          %c8 = arith.constant 8 : i32
          %lanes = arith.constant dense<{list(range(8))}> : {WORDS}
          %none = arith.constant dense<0> : {WORDS}
          %firsts = vector.broadcast %first : i32 to {WORDS}
          %x0 = arith.bitcast %firsts : {WORDS} to {SINGLES}
          %y0 = math.{name} %x0 : {SINGLES}
          %y0_bits = arith.bitcast %y0 : {SINGLES} to {WORDS}
          %from_y0, %from_x = scf.for %i = %c0 to %size step %c8
              iter_args(%a = %none, %b = %none) -> ({WORDS}, {WORDS}) : i32 {{
            %start = arith.addi %first, %i : i32
            %starts = vector.broadcast %start : i32 to {WORDS}
            %bits = arith.addi %starts, %lanes : {WORDS}
            %x = arith.bitcast %bits : {WORDS} to {SINGLES}
            %y = math.{name} %x : {SINGLES}
            %y_bits = arith.bitcast %y : {SINGLES} to {WORDS}
            %new_a = arith.xori %y_bits, %y0_bits : {WORDS}
            %new_b = arith.xori %y_bits, %bits : {WORDS}
            %all_a = arith.ori %a, %new_a : {WORDS}
            %all_b = arith.ori %b, %new_b : {WORDS}
            scf.yield %all_a, %all_b : {WORDS}, {WORDS}
          }}
          return %from_y0, %from_x : {WORDS}, {WORDS}
        }}
        func.func @errors(%first: i32, %size: i32) -> {DOUBLES} {{
          %c0 = arith.constant 0 : i32
          %c8 = arith.constant 8 : i32
          %lanes = arith.constant dense<{list(range(8))}> : {WORDS}
          %exponent = arith.constant dense<{0x7FF << 52}> : {LONGS}
          %zero = arith.constant dense<0.0> : {DOUBLES}
          %infinity = arith.constant dense<0x7FF0000000000000> : {DOUBLES}
          %least_normal = arith.constant dense<{2.0**-126:.17e}> : {DOUBLES}
          %places = arith.constant dense<{2.0**23}> : {DOUBLES}
          %worst = scf.for %i = %c0 to %size step %c8 iter_args(%so_far = %zero) -> {DOUBLES} : i32 {{
            %start = arith.addi %first, %i : i32
            %starts = vector.broadcast %start : i32 to {WORDS}
            %bits = arith.addi %starts, %lanes : {WORDS}
            %x = arith.bitcast %bits : {WORDS} to {SINGLES}
            %wide = arith.extf %x : {SINGLES} to {DOUBLES}
            %actual = math.{name} %x : {SINGLES}
            %exact = math.{name} %wide : {DOUBLES}

            %exact_bits = arith.bitcast %exact : {DOUBLES} to {LONGS}
            %binade_bits = arith.andi %exact_bits, %exponent : {LONGS}
            %binade = arith.bitcast %binade_bits : {LONGS} to {DOUBLES}
            %is_denormal = arith.cmpf olt, %binade, %least_normal : {DOUBLES}
            %unit = arith.select %is_denormal, %least_normal, %binade : vector<8xi1>, {DOUBLES}
            %extended = arith.extf %actual : {SINGLES} to {DOUBLES}
            %difference = arith.subf %extended, %exact : {DOUBLES}
            %distance = math.absf %difference : {DOUBLES}
            %units = arith.divf %distance, %unit : {DOUBLES}
            %ulps = arith.mulf %units, %places : {DOUBLES}

            // A wrong sign or NaN is an infinite error, and the right infinity or NaN is none.
            %rounded = arith.truncf %exact : {DOUBLES} to {SINGLES}
            %signed = math.copysign %actual, %rounded : {SINGLES}
            %signed_bits = arith.bitcast %signed : {SINGLES} to {WORDS}
            %actual_bits = arith.bitcast %actual : {SINGLES} to {WORDS}
            %rounded_bits = arith.bitcast %rounded : {SINGLES} to {WORDS}
            %has_sign = arith.cmpi eq, %signed_bits, %actual_bits : {WORDS}
            %is_number = arith.cmpf ord, %ulps, %ulps : {DOUBLES}
            %is_measured = arith.andi %has_sign, %is_number : vector<8xi1>
            %measured = arith.select %is_measured, %ulps, %infinity : vector<8xi1>, {DOUBLES}
            %is_same = arith.cmpi eq, %actual_bits, %rounded_bits : {WORDS}
            %is_nan = math.isnan %actual : {SINGLES}
            %wants_nan = math.isnan %rounded : {SINGLES}
            %both_nan = arith.andi %is_nan, %wants_nan : vector<8xi1>
            %is_right = arith.ori %is_same, %both_nan : vector<8xi1>
            %error = arith.select %is_right, %zero, %measured : vector<8xi1>, {DOUBLES}
            %is_worse = arith.cmpf ogt, %error, %so_far : {DOUBLES}
            %now = arith.select %is_worse, %error, %so_far : vector<8xi1>, {DOUBLES}
            scf.yield %now : {DOUBLES}
          }}
          return %worst : {DOUBLES}
        }}""",
        cpu=cpu,
    )


def as_float(bits: int) -> float:
    return float(np.int32(bits).view(np.float32))


def block_error(compiled, first: int, limit: float) -> float:
    def is_trivial(size: int) -> bool:
        return not all(changed.any() for changed in compiled.changed_bits(first, size))

    if limit < abs(as_float(first)) or (is_trivial(1024) and is_trivial(BLOCK)):
        return max(compiled.errors(start, 8).max() for start in (first, first + BLOCK - 8))
    return compiled.errors(first, BLOCK).max()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", default=NAMES)
    parser.add_argument("--cpu", default="host")
    options, holds = parser.parse_args(), True
    for name in options.functions:
        compiled, limit = kernels(name, options.cpu), LEFT_TO_C.get(name, np.inf)
        worst, first = max((block_error(compiled, i, limit), i) for i in range(-(1 << 31), 1 << 31, BLOCK))
        print(f"{name:6} {worst:.2f} ulp, in the block from {as_float(first):g}", flush=True)
        holds &= worst <= 3
    return holds


if __name__ == "__main__":
    sys.exit(not main())
