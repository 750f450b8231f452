"""Types and attributes that are malformed, or past a limit, are refused with a location."""

import random
import re

import pytest
from attribute_examples import EXAMPLES, read, reader_of

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.text.affine_reader import MAX_AFFINE_OPERANDS, MAX_NESTING
from vecdialect.text.attribute_printer import printed

# `^` marks where the error points.
ERRORS = {
    "^vector<4x0xf32>": "positive constant sizes but got 4, 0",
    "vector<^?xf32>": "expected non-function type",
    "vector<4^>": "expected 'x' in dimension list",
    "vector<2x^vector<2xf32>>": "vector elements must be",
    "vector<^9223372036854775808xf32>": "invalid dimension",
    "tensor<2x^tensor<f32>>": "invalid tensor element type",
    '^tensor<*xf32, "e">': "cannot apply encoding",
    "memref<2x^none>": "invalid memref element type",
    "^memref<4xf32, strided<[1, 1]>>": "number of strides",
    "^memref<4xf32, affine_map<(i, j) -> (i)>>": "layout mismatch",
    "^memref<4xf32, 1.0>": "unsupported memory space",
    "memref<4xf32, 1, ^2>": "multiple memory spaces",
    "complex<^index>": "invalid element type for complex",
    "^i16777216": "bitwidth is limited",
    "^128 : si8": "out of range for attribute",
    "^-129 : i8": "out of range for attribute",
    "^-1 : ui8": "not valid for unsigned",
    "^1 : f32": "unexpected decimal integer literal",
    "^1.0 : i32": "floating point value not valid",
    "^0x10000 : f16": "out of range for type",
    "^-0x1 : f16": "leading minus",
    "^-1.0 : f8E8M0FNU": "has no sign",
    "^" + "9" * 5000: "at most 4000 digits",
    "{a, ^a = 1}": "duplicate key 'a'",
    "dense<[1, ^300]> : vector<2xi8>": "out of range for type",
    "dense<^true> : vector<2xi8>": "expected i1 type",
    "dense<^1.0> : vector<2xi8>": "expected integer elements",
    "dense<^[1, 2, 3]> : vector<2xi8>": "literal ([3]) does not match type ([2])",
    "dense<^[[1], [2, 3]]> : vector<2x1xi8>": "ranks are not consistent",
    "dense<^[1 2]> : vector<2xi8>": "invalid",
    "dense<[1, ^#]> : vector<2xi8>": "expected element literal",
    "dense<^> : vector<2xi8>": "parsed zero elements",
    "dense<^[1, 2]> : vector<[2]xi8>": "unless it's a vector splat",
    "dense<^1.0> : tensor<2xcomplex<f32>>": "expected complex elements",
    "dense<1> : ^tensor<?xi8>": "must have static shape",
    "dense<1> : ^i8": "must be a shaped type",
    "dense<^1> : vector<2xi5000>": "at most 4096 bits",
    'dense<^"0x010203"> : vector<2xi8>': "hex data size is invalid",
    'dense<^"12"> : vector<2xi8>': "hex digits starting with",
    'dense<^"0x12> : vector<2xi8>': "in string literal",
    "sparse<^[[0, 2]], [1]> : tensor<2x2xi8>": "not contained within",
    "array<^i4: 1>": "multiple of 8",
    "array<i8: 1, ^256>": "out of range",
    "affine_map<(i, ^i) -> ()>": "redefinition of identifier 'i'",
    "affine_map<(i) -> (^j)>": "undeclared identifier",
    "affine_map<(i, j) -> (i ^* j)>": "non-affine expression",
    "affine_map<(i, j) -> (i ^mod j)>": "right operand of mod",
    "#arith.fastmath<nnan, ^quick>": "to be one of: none, reassoc",
    "^#vector.colour<red>": "unknown attribute `colour` in dialect `vector`",
    "#foo.bar<(^]>": "unbalanced",
    "#foo.bar^<a": "unbalanced",
    "[^#missing]": "undefined symbol alias id 'missing'",
    "#a = 1;^#a = 2;#a": "redefinition of attribute alias id 'a'",
    "loc(^#never)": "never defined",
}


@pytest.mark.parametrize(("marked", "message"), ERRORS.items(), ids=[text[:50] for text in ERRORS])
def test_errors_say_what_and_where(marked, message):
    with pytest.raises(LocatedError, match=re.escape(message)) as caught:
        read(marked.replace("^", ""))
    assert caught.value.diagnostics[0].origin.offset == marked.index("^")


def test_damaged_text_is_read_or_refused_with_a_location():
    rng = random.Random(0)
    refused = 0
    for text in EXAMPLES:
        for _ in range(25):
            at = rng.randrange(len(text))
            damaged = (
                text[:at] + rng.choice(["", *'<>[](){}"#!,:-?x0. ²']) + text[at + rng.choice([0, 1, 99]) :]
            )
            try:
                again = printed(reader_of(damaged).attribute())
            except LocatedError as error:
                refused += 1
                assert error.diagnostics[0].origin.offset <= len(damaged)
            else:
                assert printed(read(again)) == again, damaged
    assert refused > 500


@pytest.mark.parametrize(
    ("opening", "core", "closing"),
    [("[", "1", "]"), ("{a = ", "1 : i8", "}"), ("tuple<", "i1", ">"), ("(", "i1", ") -> i1")],
)
def test_nesting_is_limited(opening, core, closing):
    deepest = opening * MAX_NESTING + core + closing * MAX_NESTING
    assert printed(read(deepest)) == deepest
    assert hash(read(deepest)) == hash(read(deepest))
    with pytest.raises(LocatedError, match="nest at most"):
        read(opening * 5000 + core + closing * 5000)


def test_affine_expressions_are_limited():
    def sum_of(count):
        return f"affine_map<(d0, d1) -> ({' + '.join(['d0', 'd1'] * (count // 2))})>"

    assert printed(read(sum_of(MAX_AFFINE_OPERANDS))) == sum_of(MAX_AFFINE_OPERANDS)
    with pytest.raises(LocatedError, match="at most 200 operands"):
        read(sum_of(MAX_AFFINE_OPERANDS + 2))
    with pytest.raises(LocatedError, match="nest at most"):
        read(f"affine_map<(i) -> ({'-(' * 5000}")


@pytest.mark.parametrize(("body", "message"), [("[#a{0}]", "nest at most"), ("[#a{0}, #a{0}]", "stand for")])
def test_aliases_do_not_escape_the_limits(body, message):
    chain = "".join(f"#a{n + 1} = {body.format(n)};" for n in range(100))
    with pytest.raises(LocatedError, match=message):
        read(f"#a0 = 1;{chain}#a100")


def test_only_dialects_of_mlir_are_kept_without_permission():
    assert printed(read("#gpu.thread<x>", allow_unregistered=False)) == "#gpu.thread<x>"
    with pytest.raises(LocatedError, match="unregistered dialect"):
        read("#foo.bar<x>", allow_unregistered=False)
