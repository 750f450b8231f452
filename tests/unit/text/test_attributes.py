"""Types and attributes, read and printed again. `mlir-opt-22`, if present, vouches for the expected text."""

import random
import re

import pytest
from attribute_examples import EXAMPLES, read, reader_of
from oracles import mlir_opt, needs_mlir
from xdsl.dialects import arith
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    MemRefType,
    StridedLayoutAttr,
    TensorType,
    VectorType,
    f32,
    i8,
    i32,
    i64,
)
from xdsl.ir.affine import AffineDimExpr, AffineSymExpr

from vecdialect.ir.floats import FORMATS
from vecdialect.text.attribute_printer import (
    printed,
    printed_affine_expr,
    printed_elided,
    printed_stripped,
    printed_untyped,
)


def printed_by_mlir(texts):
    source = "\n".join(f'"t.op"() {{a = [{text}]}} : () -> ()' for text in texts)
    done = mlir_opt(source, "--allow-unregistered-dialect", "--mlir-print-local-scope")
    assert done.returncode == 0, done.stderr
    return re.findall(r"\{a = \[(.*)\]\} : \(\) -> \(\)", done.stdout)


def assert_agrees_with_mlir(texts):
    assert [printed_elided(read(text)) for text in texts] == printed_by_mlir(texts)


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_prints_as_expected(text, expected):
    assert printed(read(text)) == expected
    assert read(expected) == read(text)


@needs_mlir
def test_mlir_prints_the_examples_alike():
    assert printed_by_mlir(EXAMPLES) == list(EXAMPLES.values())


@needs_mlir
def test_floats_print_as_in_mlir():
    rng = random.Random(0)
    texts = []
    for name, format in FORMATS.items():
        if format.width <= 64:
            texts += [f"0x{rng.getrandbits(format.width):X} : {name}" for _ in range(100)]
        texts += [f"{10 ** rng.uniform(-42, 42):.{rng.randint(1, 17)}e} : {name}" for _ in range(100)]
        texts += [f"{rng.randrange(4096) / 16} : {name}" for _ in range(50)]
    assert_agrees_with_mlir(texts)


@needs_mlir
def test_long_constants_print_as_in_mlir():
    rng = random.Random(0)
    widths = {f"i{width}": width for width in (1, 4, 8, 17, 24, 48, 65, 128)}
    # Many f80 patterns are not valid numbers, and MLIR alters them.
    widths |= {name: format.width for name, format in FORMATS.items() if name != "f80"}
    texts = [
        f"dense<[{', '.join(hex(rng.getrandbits(width)) for _ in range(101))}]> : tensor<101x{name}>"
        for name, width in widths.items()
    ]
    assert_agrees_with_mlir(texts)
    assert [read(text) for text in printed_by_mlir(texts)] == [read(text) for text in texts]


def random_affine(rng, depth, names):
    if depth == 0:
        return rng.choice([*names, str(rng.randint(-4, 8))])
    lhs, operator = random_affine(rng, depth - 1, names), rng.choice([*"++-*%", "floordiv", "ceildiv", "mod"])
    rhs = random_affine(rng, rng.randrange(depth), names if operator in "+-" else ["s0", "s1", "2", "4"])
    return f"({lhs} - ({lhs} floordiv {rhs}) * {rhs})" if operator == "%" else f"({lhs} {operator} {rhs})"


@needs_mlir
def test_affine_maps_simplify_as_in_mlir():
    rng = random.Random(0)
    exprs = [random_affine(rng, rng.randint(1, 4), ["d0", "d1", "s0", "s1"]) for _ in range(800)]
    assert_agrees_with_mlir([f"affine_map<(d0, d1)[s0, s1] -> ({expr})>" for expr in exprs])


def test_a_wide_float_that_a_decimal_would_lose_prints_in_hex():
    tenth = "0x3FFB999999999999999999999999999A : f128"
    assert printed(read(tenth)) == tenth
    assert read(tenth) != read("0.1 : f128")


def test_reads_hex_with_a_byte_for_each_i1():
    assert read('dense<"0x010001"> : vector<3xi1>') == read("dense<[true, false, true]> : vector<3xi1>")


@pytest.mark.parametrize(
    ("text", "stock"),
    [
        ("200 : i8", IntegerAttr(200, i8)),
        ("0.1 : f32", FloatAttr(0.1, f32)),
        ("[1]", ArrayAttr([IntegerAttr(1, i64)])),
        ("tensor<2xi32>", TensorType(i32, [2])),
        ("memref<2xi32, strided<[?]>>", MemRefType(i32, [2], StridedLayoutAttr([None]))),
        ("dense<3> : vector<2xi8>", DenseIntOrFPElementsAttr.from_list(VectorType(i8, [2]), [3])),
        ("#arith.fastmath<fast>", arith.FastMathFlagsAttr("fast")),
    ],
)
def test_equals_what_xdsl_builds(text, stock):
    assert read(text) == stock == read(text)
    assert hash(read(text)) == hash(stock)
    assert printed(read(text)) == printed(stock)


def test_a_given_type_replaces_the_suffix():
    reader = reader_of("dense<1> : rest")
    assert reader.attribute(VectorType(i8, [2])) == read("dense<1> : vector<2xi8>")
    assert reader.at(":")


def test_short_spellings():
    assert printed_untyped(read("dense<[1, 2]> : vector<2xi8>")) == "dense<[1, 2]>"
    assert printed_stripped(read("#vector.kind<add>")) == "<add>"
    assert printed_elided(read("0x7FF0000000000000 : f64")) == "0x7FF0000000000000 : f64"


@pytest.mark.parametrize("text", ["[1, -2]", "[1,-2]", "[ 0x1 , // one\n - 2 ]"])
def test_integer_lists_in_any_layout(text):
    assert reader_of(text).integer_list() == [1, -2]


def test_affine_expressions_over_other_names():
    reader = reader_of("2 * n + i]")

    def leaf():
        return {"i": AffineDimExpr(0), "n": AffineSymExpr(0)}.get(reader.optional_identifier())

    assert printed_affine_expr(reader.affine_expr(leaf), ["%i"], ["symbol(%n)"]) == "%i + symbol(%n) * 2"
