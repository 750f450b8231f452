"""Prints the greatest error of each compiled math function of one f32, over all 2³² inputs.

Usage: `python tools/math_errors.py [--cpu CPU] [FUNCTION...]`. It exits with 1 if one is above 3 ulp.
The reference is the f64 function. The tests hold that to 3 ulp of its own, which is 2⁻²⁷ ulp here.
"""

import argparse
import sys

import numpy as np

from vecdialect import jit
from vecdialect.definition.elementwise import FloatUnary
from vecdialect.lowering.elementary import FORMULAS

NAMES = [kind.name.removeprefix("math.") for kind in FORMULAS if issubclass(kind, FloatUnary)]
BLOCK = 1 << 24
SINGLES, DOUBLES, WORDS, LONGS = (f"vector<8x{element}>" for element in ("f32", "f64", "i32", "i64"))


def kernel(name: str, cpu: str):
    """From the bits of a block's first input to the greatest error of each lane."""
    return jit(
        f"""func.func @f(%first: i32) -> {DOUBLES} {{
          %c0 = arith.constant 0 : i32
          %c8 = arith.constant 8 : i32
          %size = arith.constant {BLOCK} : i32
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
    ).f


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", default=NAMES)
    parser.add_argument("--cpu", default="host")
    options, holds = parser.parse_args(), True
    for name in options.functions:
        errors = kernel(name, options.cpu)
        worst, first = max((errors(first).max(), first) for first in range(-(1 << 31), 1 << 31, BLOCK))
        print(f"{name:6} {worst:.2f} ulp, in the block from {np.int32(first).view(np.float32):g}", flush=True)
        holds &= worst <= 3
    return holds


if __name__ == "__main__":
    sys.exit(not main())
