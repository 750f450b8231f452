"""Types and attributes, read and printed again. `mlir-opt-22`, if present, vouches for the expected text."""

import random
import re
import shutil
import subprocess

import pytest
from xdsl.context import Context
from xdsl.dialects import arith, get_all_dialects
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

import vecdialect
from vecdialect.ir.diagnostics import LocatedError, Source
from vecdialect.ir.floats import FORMATS
from vecdialect.text.affine_reader import MAX_AFFINE_OPERANDS, MAX_NESTING
from vecdialect.text.attribute_printer import (
    Aliases,
    printed,
    printed_affine_expr,
    printed_elided,
    printed_stripped,
    printed_untyped,
)
from vecdialect.text.attribute_reader import AttributeReader

needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")


def reader_of(text, allow_unregistered=True):
    context = Context(allow_unregistered)
    for name in ("arith", "vector", "ub", "llvm"):
        context.register_dialect(name, get_all_dialects()[name])
    return AttributeReader(context, Source(text))


def read(text, **options):
    """Any alias definitions, each ended by `;`, then one attribute."""
    reader = reader_of(text.replace(";", "\n"), **options)
    for _ in range(text.count(";")):
        reader.alias_definition()
    attribute = reader.attribute()
    assert reader.at_end()
    return attribute


def printed_by_mlir(texts):
    source = "\n".join(f'"t.op"() {{a = [{text}]}} : () -> ()' for text in texts)
    command = ["mlir-opt-22", "--allow-unregistered-dialect", "--mlir-print-local-scope"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return re.findall(r"\{a = \[(.*)\]\} : \(\) -> \(\)", done.stdout)


def assert_agrees_with_mlir(texts):
    assert [printed_elided(read(text)) for text in texts] == printed_by_mlir(texts)


UNCHANGED = [
    "vector<f32>",
    "vector<2x[4]xi7>",
    "vector<2x!llvm.ptr>",
    "tensor<0x?xcomplex<f16>>",
    'tensor<4xui8, "encoding">',
    "tensor<*xindex>",
    "memref<*xf32, 2>",
    "memref<4xvector<2xsi8>, strided<[?], offset: ?>, 1 : i32>",
    "memref<4x4xf32, affine_map<(d0, d1) -> (d1, d0)>, #gpu.address_space<workgroup>>",
    "tuple<i1, tuple<>, none>",
    "() -> (() -> ())",
    "(i32, f32) -> (i32, f32)",
    "-170141183460469231731687303715884105728 : i128",
    "255 : ui8",
    "0x7F800001 : f32",
    "0xFFF0000000000001 : f64",
    "-0.000000e+00 : f16",
    "1.00000012 : f32",
    "1.401300e-45 : f32",
    "3.40282347E+38 : f32",
    '"text" : i32',
    '@a::@"b c"',
    "array<i64>",
    "array<i1: true, false>",
    "array<i8: -128, 127>",
    "array<f32: 0x7F800001, -0.000000e+00>",
    "dense<[0.000000e+00, -0.000000e+00]> : vector<2xf32>",
    "dense<[0x7E01, 0xFC00]> : vector<2xf16>",
    "dense<[[1, -2], [3, 4]]> : vector<2x2xi24>",
    "dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i8>>",
    "dense<7> : vector<1000000x1000000x[1000000]xindex>",
    "dense<> : tensor<2x0xf32>",
    'dense<["a>", "//b"]> : tensor<2x!foo.string>',
    "sparse<[[0, 1], [1, 0]], [1.000000e+00, 2.500000e+00]> : tensor<2x2xf32>",
    "sparse<> : tensor<2xi32>",
    "dense_resource<weights> : tensor<2xi8>",
    "distinct[0]<1 : i32>",
    "affine_map<(d0)[s0] -> (d0 * s0, d0 floordiv s0, -d0 + 3, (d0 - s0 * 2) mod 4)>",
    'loc(callsite("f"("a.c":1:2 to :7) at fused<"why">["b.c":3:4 to 5:6, "g"]))',
    "#arith.fastmath<none>",
    "#vector.kind<maxnumf>",
    "#ub.poison",
    "#llvm.linkage<internal>",
    "#llvm.fastmath<nnan, ninf>",
    "#complex.number<:f64 1.000000e+00, 0.000000e+00> : complex<f64>",
    "!llvm.struct<(i32, ptr)>",
    '#foo<"a > b">',
    "#foo<bar baz>",
    "#foo.bar<>",
    "#foo.bar<(a) -> [b]> : i32",
]

NORMALISED = {
    "vector< 4 x // comment\n [ 2 ] x f32 >": "vector<4x[2]xf32>",
    "memref<4xf32, affine_map<(i) -> (i)>, 0>": "memref<4xf32>",
    "memref<4xf32, strided<[1], offset: 0>>": "memref<4xf32, strided<[1]>>",
    "(i32) -> (i32)": "(i32) -> i32",
    "255 : i8": "-1 : i8",
    "- 0x10 : index": "-16 : index",
    "1 : i1": "true",
    "0.7 : f32": "0.699999988 : f32",
    "1.0e39 : f32": "0x7F800000 : f32",
    "16777216.0 : f32": "0x4B800000 : f32",
    "1000.0 : f8E4M3FN": "0x7F : f8E4M3FN",
    "1000.0 : f4E2M1FN": "6.000000e+00 : f4E2M1FN",
    "0.1 : f80": "0.100000000000000005551 : f80",
    "[1, 2., 3 : i32]": "[1, 2.000000e+00, 3 : i32]",
    r'"\n\"\\é\ff"': r'"\0A\22\\\C3\A9\FF"',
    '{z = unit, "a b" = 1, "c" = {}}': '{"a b" = 1 : i64, c = {}, z}',
    "dense<[- // minus\n 1, -1]> : vector<2xi8>": "dense<-1> : vector<2xi8>",
    'dense<"0x05"> : vector<3xi1>': "dense<[true, false, true]> : vector<3xi1>",
    'dense<"0xFF"> : vector<20xi1>': "dense<true> : vector<20xi1>",
    'dense<"0x0F07"> : vector<2xi4>': "dense<[-1, 7]> : vector<2xi4>",
    'dense<"0x010000FFFFFF"> : vector<2xi24>': "dense<[1, -1]> : vector<2xi24>",
    'dense<"0x0000803F"> : vector<9xf32>': "dense<1.000000e+00> : vector<9xf32>",
    "affine_map<(i, j) -> (2 + j + i, i - (i floordiv 4) * 4)>": (
        "affine_map<(d0, d1) -> (d0 + d1 + 2, d0 mod 4)>"
    ),
    "affine_set<(i)[n] : (i <= n, i == 2)>": "affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>",
    "affine_set<(i) : ()>": "affine_set<(d0) : (0 == 0)>",
    "#arith.fastmath<ninf, nnan>": "#arith.fastmath<nnan,ninf>",
    "#arith.fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn>": "#arith.fastmath<fast>",
    "#arith.overflow<nuw,nsw>": "#arith.overflow<nsw, nuw>",
    "#foo<bar<1>>": "#foo.bar<1>",
}

EXAMPLES = {text: text for text in UNCHANGED} | NORMALISED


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


def test_an_alias_inside_an_unknown_attribute_is_written_out():
    assert printed(read('!t = i8;#n = 2 : !t;#foo.bar<#n, !t, "#n", #other.n>')) == (
        '#foo.bar<2 : i8, i8, "#n", #other.n>'
    )


def test_a_type_alias_means_what_its_own_file_says():
    assert printed(read("!t = i8;vector<2x!t>")) == "vector<2xi8>"
    assert printed(read("!t = f32;vector<2x!t>")) == "vector<2xf32>"


def test_only_dialects_of_mlir_are_kept_without_permission():
    assert printed(read("#gpu.thread<x>", allow_unregistered=False)) == "#gpu.thread<x>"
    with pytest.raises(LocatedError, match="unregistered dialect"):
        read("#foo.bar<x>", allow_unregistered=False)


def test_a_location_alias_may_be_defined_after_its_use():
    reader = reader_of('loc(#outer) #inner = loc("a.c":1:2) #outer = loc("f"(#inner))')
    assert printed(reader.location()) == 'loc("f"("a.c":1:2))'
    reader.alias_definition()
    reader.alias_definition()
    assert reader.at_end()
    with pytest.raises(LocatedError, match="never defined"):
        reader_of('loc(#loop) #loop = loc("f"(#loop))').location()


def test_aliases_are_numbered_by_first_use_in_each_file():
    swap, zero = "affine_map<(d0, d1) -> (d1, d0)>", "affine_map<() -> (0)>"
    attribute = read(f"[affine_set<() : ()>, {zero}, memref<2x2xi8, {swap}>, {zero}]")
    assert swap in printed(attribute)
    aliases = Aliases()
    assert printed(attribute, aliases) == "[#set, #map, memref<2x2xi8, #map1>, #map]"
    assert aliases.definitions() == f"#map = {zero}\n#map1 = {swap}\n#set = affine_set<() : (0 == 0)>\n"
    assert printed(attribute.data[2], Aliases()) == "memref<2x2xi8, #map>"


def test_resources_that_are_used_are_printed():
    reader = reader_of(
        """dense_resource<used> : tensor<1xi8>
        {-# dialect_resources: {builtin: {unused: "0x0100000001", used: "0x010000002a"}},
            external_resources: {tool: {flag: true}} #-}"""
    )
    attribute, aliases = reader.attribute(), Aliases()
    reader.file_metadata()
    printed(attribute, aliases)
    assert "".join(aliases.trailer({}).split()) == '{-#dialect_resources:{builtin:{used:"0x010000002A"}}#-}'


def test_the_resources_of_others_are_kept():
    text = """module {
}

{-#
  dialect_resources: {
    other: {
      "a key": "0x0100000001"
    }
  },
  external_resources: {
    tool: {
      flag: true,
      note: "say \\22hi\\22"
    }
  }
#-}
"""
    assert vecdialect.to_text(vecdialect.parse(text)) == text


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
