"""Integer ops against Python's unbounded integers, on scalars and vectors, around every edge."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import vecdialect
from vecdialect import LocatedError

WIDTHS = [1, 4, 8, 13, 32, 64, 65, 128]
POISON, UNDEFINED = "poison", "undefined"


def edges(width):
    half = 1 << (width - 1)
    return sorted(
        {signed(x, width) for x in (0, 1, 2, 3, -1, -2, -7, half, half + 1, half - 1, width, width - 1)}
    )


def signed(x, width):
    return (x + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def dividing(rounding):
    def divide(a, b, width):
        return UNDEFINED if b == 0 or (a, b) == (-(1 << width - 1), -1) else rounding(Fraction(a, b))

    return divide


def fitting(x, low, width):
    return x if low <= x < low + (1 << width) else POISON


def power(a, b, width):
    if b >= 0:
        return pow(a, b, 1 << width)
    return UNDEFINED if a == 0 else a ** (b % 2) if abs(a) == 1 else 0


ON_SIGNED = {
    "arith.addi": lambda a, b, w: a + b,
    "arith.subi": lambda a, b, w: a - b,
    "arith.muli": lambda a, b, w: a * b,
    "arith.addi overflow<nsw>": lambda a, b, w: fitting(a + b, -(1 << w - 1), w),
    "arith.muli overflow<nsw>": lambda a, b, w: fitting(a * b, -(1 << w - 1), w),
    "arith.shli overflow<nsw>": lambda a, b, w: fitting(a << b, -(1 << w - 1), w) if 0 <= b < w else POISON,
    "arith.divsi": dividing(math.trunc),
    "arith.divsi exact": dividing(lambda q: POISON if q % 1 else int(q)),
    "arith.floordivsi": dividing(math.floor),
    "arith.ceildivsi": dividing(math.ceil),
    "arith.remsi": lambda a, b, w: a - b * math.trunc(Fraction(a, b)) if b else UNDEFINED,
    "arith.shrsi": lambda a, b, w: a >> b if 0 <= b < w else POISON,
    "arith.minsi": lambda a, b, w: min(a, b),
    "arith.maxsi": lambda a, b, w: max(a, b),
    "arith.andi": lambda a, b, w: a & b,
    "arith.ori": lambda a, b, w: a | b,
    "arith.xori": lambda a, b, w: a ^ b,
    "math.ipowi": power,
}
ON_UNSIGNED = {
    "arith.subi overflow<nuw>": lambda a, b, w: fitting(a - b, 0, w),
    "arith.muli overflow<nuw>": lambda a, b, w: fitting(a * b, 0, w),
    "arith.divui": dividing(math.floor),
    "arith.ceildivui": dividing(math.ceil),
    "arith.remui": lambda a, b, w: a % b if b else UNDEFINED,
    "arith.shli": lambda a, b, w: a << b if b < w else POISON,
    "arith.shrui": lambda a, b, w: a >> b if b < w else POISON,
    "arith.shrui exact": lambda a, b, w: a >> b if b < w and not a % (1 << b) else POISON,
    "arith.minui": lambda a, b, w: min(a, b),
    "arith.maxui": lambda a, b, w: max(a, b),
}


def numbers(result, width):
    lanes = np.ma.masked_array(result, ndmin=1).tolist()
    return [POISON if x is None else signed(int(x), width) for x in lanes]


def on_scalars_and_vectors(body, types, rows, width):
    """The results of `body`, in which T0, T1, ... are the operands' types and then the result's."""

    def function(shape):
        spelled = [shape.format(type) for type in types]
        arguments = ", ".join(f"%{name}: {type}" for name, type in zip("ab", spelled[:-1]))
        text = f"func.func @f({arguments}) -> {spelled[-1]} {{\n{body}\nreturn %r : {spelled[-1]} }}"
        for number, type in enumerate(spelled):
            text = text.replace(f"T{number}", type)
        return vecdialect.parse(text)

    vector, scalar = function(f"vector<{len(rows)}x{{}}>"), function("{}")
    together = numbers(vecdialect.interpret(vector, "f", *map(list, zip(*rows))), width)
    step = len(rows) // 8 + 1
    assert [numbers(vecdialect.interpret(scalar, "f", *row), width)[0] for row in rows[::step]] == together[
        ::step
    ]
    return together


@pytest.mark.parametrize("width", WIDTHS)
def test_binary(width):
    for spelling, law in (ON_SIGNED | ON_UNSIGNED).items():
        name, _, flags = spelling.partition(" ")
        body, types = f"%r = {name} %a, %b {flags} : T0", [f"i{width}"] * 3
        view = (lambda x: x) if spelling in ON_SIGNED else (lambda x: x % (1 << width))
        wanted = {pair: law(*map(view, pair), width) for pair in itertools.product(edges(width), repeat=2)}
        rows = [pair for pair, result in wanted.items() if result != UNDEFINED]
        expected = [POISON if wanted[row] == POISON else signed(wanted[row], width) for row in rows]
        assert on_scalars_and_vectors(body, types, rows, width) == expected, spelling
        for pair in sorted(wanted.keys() - set(rows))[:2]:
            with pytest.raises(LocatedError, match="undefined behaviour"):
                on_scalars_and_vectors(body, types, [pair], width)


@pytest.mark.parametrize("width", WIDTHS)
def test_second_results_and_comparisons(width):
    rows, modulus, type = list(itertools.product(edges(width), repeat=2)), 1 << width, f"i{width}"
    laws = {
        "%low, %r = arith.mulsi_extended %a, %b : T0": (width, lambda a, b: a * b >> width),
        "%low, %r = arith.mului_extended %a, %b : T0": (
            width,
            lambda a, b: a % modulus * (b % modulus) >> width,
        ),
        "%low, %r = arith.addui_extended %a, %b : T0, T2": (
            1,
            lambda a, b: a % modulus + b % modulus >= modulus,
        ),
        "%r = arith.cmpi slt, %a, %b : T0": (1, lambda a, b: a < b),
        "%r = arith.cmpi uge, %a, %b : T0": (1, lambda a, b: a % modulus >= b % modulus),
        "%c = arith.constant true\n%r = arith.select %c, %a, %b : T0": (width, lambda a, b: a),
    }
    for body, (bits, law) in laws.items():
        got = on_scalars_and_vectors(body, [type, type, f"i{bits}"], rows, bits)
        assert got == [signed(law(*row), bits) for row in rows], body


@pytest.mark.parametrize("width", WIDTHS)
def test_unary(width):
    laws = {
        "math.absi": lambda a, bits: abs(a),
        "math.ctpop": lambda a, bits: bits.bit_count(),
        "math.ctlz": lambda a, bits: width - bits.bit_length(),
        "math.cttz": lambda a, bits: (bits & -bits).bit_length() - 1 if bits else width,
    }
    rows = [(a,) for a in edges(width)]
    for name, law in laws.items():
        got = on_scalars_and_vectors(f"%r = {name} %a : T0", [f"i{width}"] * 2, rows, width)
        assert got == [signed(law(a, a % (1 << width)), width) for (a,) in rows], name


@pytest.mark.parametrize(("narrow", "wide"), list(itertools.combinations([1, 4, 8, 33, 64, 128], 2)))
def test_casts(narrow, wide):
    casts = [
        ("arith.extsi %a", narrow, wide, lambda a: a),
        ("arith.extui %a", narrow, wide, lambda a: a % (1 << narrow)),
        ("arith.trunci %a", wide, narrow, lambda a: signed(a, narrow)),
        ("arith.trunci %a overflow<nsw>", wide, narrow, lambda a: fitting(a, -(1 << narrow - 1), narrow)),
    ]
    for cast, source, target, law in casts:
        rows = [(a,) for a in edges(source)]
        got = on_scalars_and_vectors(f"%r = {cast} : T0 to T1", [f"i{source}", f"i{target}"], rows, target)
        assert got == [law(a) for (a,) in rows], cast


@pytest.mark.parametrize("width", WIDTHS)
def test_reductions(width):
    lanes, modulus = [x for x in edges(width) if x], 1 << width
    wanted = {
        "add": sum(lanes),
        "mul": math.prod(lanes),
        "minsi": min(lanes),
        "maxui": max(x % modulus for x in lanes),
    }
    for kind, result in wanted.items():
        vector, mask = (f"vector<{len(lanes) + 1}xi{bits}>" for bits in (width, 1))
        text = f"""func.func @f(%v: {vector}, %m: {mask}) -> i{width} {{
          %r = vector.mask %m {{ vector.reduction <{kind}>, %v : {vector} into i{width} }}
            : {mask} -> i{width}
          return %r : i{width} }}"""
        got = vecdialect.interpret(text, "f", [*lanes, 0], [True] * len(lanes) + [False])
        assert numbers(got, width) == [signed(result, width)], kind
