"""Types and attributes as text, each with how it prints, and a reader for one of them."""

from xdsl.context import Context
from xdsl.dialects import get_all_dialects

from vecdialect.ir.diagnostics import Source
from vecdialect.text.attribute_reader import AttributeReader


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
