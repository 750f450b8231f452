"""On any element type, a function that is compared with itself gets a verdict, and it is not `differs`."""

import numpy as np
import pytest

from vecdialect import LocatedError, check_equivalent, interpret, parse

TYPES = (
    *("i0", "i3", "ui8", "i128", "i20000", "f80", "f128", "tf32", "f8E8M0FNU", "f6E2M3FN", "f4E2M1FN"),
    *("complex<f16>", "!llvm.ptr"),
)
# The operands, the op and its result type.
OPS = (
    ("%a: vector<2xT>", "vector.extract %a[0] : T from vector<2xT>", "T"),
    ("%a: T", "arith.subi %a, %a : T", "T"),
    ("%a: T, %b: T", "arith.divsi %a, %b : T", "T"),
    ("%a: T, %b: T", "arith.maxnumf %a, %b : T", "T"),
    ("%a: f32, %b: T", "math.fpowi %a, %b : f32, T", "f32"),
    ("%a: T", "arith.sitofp %a : T to f32", "f32"),
    ("%a: T", "arith.truncf %a : T to f8E8M0FNU", "f8E8M0FNU"),
    ("%a: T", "arith.trunci %a : T to i0", "i0"),
    ("%a: T", "arith.fptoui %a : T to i8", "i8"),
    (
        "%a: vector<2xT>, %m: vector<2xi1>",
        "vector.mask %m { vector.reduction <add>, %a : vector<2xT> into T } : vector<2xi1> -> T",
        "T",
    ),
    ("%a: T, %m: vector<1xi1>", "vector.mask %m, %a { vector.yield %a : T } : vector<1xi1> -> T", "T"),
    (
        "%a: memref<?xT>, %i: index, %p: T",
        "vector.transfer_read %a[%i], %p : memref<?xT>, vector<2xT>",
        "vector<2xT>",
    ),
    ("%a: tensor<0xT>", "tensor.cast %a : tensor<0xT> to tensor<?xT>", "tensor<?xT>"),
)


def function(operands, op, result, type):
    return f"func.func @f({operands}) -> {result} {{\n%r = {op}\nreturn %r : {result}\n}}".replace("T", type)


@pytest.mark.parametrize("type", TYPES)
def test_there_is_a_verdict(type):
    statuses = []
    for row in OPS:
        try:
            module = parse(function(*row, type))
        except LocatedError:
            continue
        statuses.append(check_equivalent(module, module, trials=14).status)
    assert statuses
    assert 1 not in statuses


def test_moves_of_i0_are_proved():
    text = function(*OPS[0], "i0")
    assert check_equivalent(text, text).functions["f"].verdict.value == "proved"


@pytest.mark.parametrize(
    ("base", "exponent", "power"),
    [(-1, (1 << 2000) + 1, -1), (2, 1 << 2000, np.inf), (2, -1 << 2000, 0)],
    ids=["odd", "huge", "tiny"],
)
def test_a_power_beyond_every_float(base, exponent, power):
    assert interpret(function(*OPS[4], "i20000"), "f", base, exponent) == power
