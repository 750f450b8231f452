"""Lowered products against NumPy. Every array lies between marks that must survive."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import mlir_opt, needs_mlir
from products import DTYPES, EINSUMS, LAYOUTS, Case, placed

import vecdialect
from vecdialect.codegen.dot import Tuning, lower_dot
from vecdialect.definition.verifier import verify
from vecdialect.ir.target import TARGETS

pytest.importorskip("llvmlite")

AVX512 = Tuning(TARGETS["avx512"])
# With caches this small, sizes up to 70 are packed and cut into blocks.
CRAMPED = [Tuning(replace(target, l1_bytes=1024, l2_bytes=4096)) for target in TARGETS.values()]
MAPS = ["km,kn->mn", "mk,nk->mn", "km,nk->mn", "k,kn->mn", "mk,k->mn"]
TYPES = [(name, None) for name in DTYPES if "complex" not in name] + [("i32", "i8"), ("f32", "f16")]


def lowered(text, tuning=AVX512):
    module = vecdialect.parse(text)
    lower_dot(module, tuning)
    verify(module)
    assert not any(op.name in {f"linalg.{name}" for name in EINSUMS} for op in module.walk())
    return module


def native(text, tuning=AVX512):
    return vecdialect.jit(lowered(text, tuning)).product


def interpreted(text, tuning=AVX512):
    """The interpreter also refuses reads outside an array, and of scratch memory that is not yet written."""
    module = lowered(text, tuning)
    return lambda *arrays: vecdialect.interpret(module, "product", *arrays)


def matmul(m, n, k, **options):
    return Case("matmul", {"m": m, "n": n, "k": k}, **options)


@st.composite
def cases(draw, ops):
    op = draw(st.sampled_from(ops))
    sizes = {letter: draw(st.integers(1, 70)) for letter in "mnk"} | {"b": draw(st.integers(1, 3))}
    element, inputs = draw(st.sampled_from([("f32", None)] * 4 + TYPES))
    return Case(
        op,
        sizes,
        element,
        inputs,
        layouts=draw(st.tuples(*[st.sampled_from(["rows"] * 3 + LAYOUTS)] * 3)),
        dynamic=draw(st.sampled_from(["", "", "", "bmnk", "m", "n", "k"])),
        fill=draw(st.sampled_from([None, 0, 2])),
        einsum=draw(st.sampled_from([None] * 5 + MAPS)) if op == "matmul" else None,
    )


tunings = st.sampled_from([*map(Tuning, TARGETS.values()), *CRAMPED])


@settings(max_examples=25)
@given(cases(["matmul"] * 3 + ["batch_matmul", "batch_reduce_matmul"]), tunings)
def test_matrix_products(case, tuning):
    case.check(native(case.text, tuning))


@settings(max_examples=25)
@given(cases(["matvec", "vecmat", "dot"]), tunings)
def test_vector_products(case, tuning):
    case.check(native(case.text, tuning))


@pytest.mark.parametrize("tuning", CRAMPED[:2], ids=["avx512", "avx2"])
@pytest.mark.parametrize("layout", ["rows", "padded columns"])
def test_one_dynamic_kernel_takes_every_size(tuning, layout):
    options = {"dynamic": "mnk", "layouts": (layout, layout, "padded"), "fill": 1}
    kernel = native(matmul(5, 5, 5, **options).text, tuning)
    for size in range(1, 71):
        matmul(size, 71 - size, 1 + size * 11 % 70, **options).check(kernel)


@pytest.mark.parametrize(
    ("op", "options"),
    [
        ("batch_matmul", {}),
        ("matmul", {"einsum": "mk,nk->mn", "fill": 2, "element": "i32", "inputs": "i16"}),
        ("matmul", {"layouts": ("padded", "padded", "padded columns")}),
    ],
)
def test_a_dynamic_size_of_one(op, options):
    def case(m, n, k):
        return Case(op, {"b": 2, "m": m, "n": n, "k": k}, dynamic="mnk", **options)

    kernel = vecdialect.jit(case(5, 5, 5).text).product
    for sizes in ((1, 37, 21), (37, 1, 21), (1, 1, 9), (3, 1, 1), (1, 3, 1), (2, 2, 1)):
        case(*sizes).check(kernel)


def test_one_dynamic_column_is_multiplied_with_whole_rows():
    """Only the matrix-vector kernel reads a vector of lhs."""
    text = vecdialect.to_text(lowered(matmul(30, 5, 64, dynamic="n").text))
    assert re.search(r"vector.load .*memref<30x64xf32>", text)


def test_unknown_strides_are_looked_at_when_the_kernel_runs():
    text = matmul(5, 5, 5, layouts=("spaced",) * 3, dynamic="mnk").text
    assert "strided<[?, ?]>" in text
    assert "vector.fma" in vecdialect.to_text(lowered(text))
    kernel = native(text)
    for layouts in (("rows", "padded", "rows"), ("rows", "columns", "rows"), ("spaced",) * 3):
        matmul(9, 37, 11, layouts=layouts).check(kernel)


@pytest.mark.parametrize(
    ("case", "tuning"),
    [
        pytest.param(matmul(5, 3, 4), AVX512, id="stacked rows"),
        pytest.param(matmul(9, 19, 23, fill=0), replace(AVX512, lanes=8), id="last columns"),
        pytest.param(matmul(17, 3, 45), AVX512, id="fewer columns than one sum holds"),
        pytest.param(matmul(20, 21, 17), replace(CRAMPED[1], block_depth=6), id="packed"),
        pytest.param(
            matmul(9, 512, 3, element="f64"),
            replace(CRAMPED[0], tile_rows=1, tile_vectors=2),
            id="packed by rows",
        ),
        pytest.param(matmul(3, 11, 9, einsum="mk,nk->mn", dynamic="mnk"), CRAMPED[1], id="transposed"),
        pytest.param(Case("matvec", {"m": 3, "k": 64}), CRAMPED[2], id="aligned rows"),
        pytest.param(Case("matvec", {"m": 9, "k": 128}), CRAMPED[1], id="prefetched rows"),
        pytest.param(Case("vecmat", {"n": 5, "k": 70}), AVX512, id="copies of one sum"),
    ],
)
def test_kernels_read_only_their_operands(case, tuning):
    case.check(interpreted(case.text, tuning))


@pytest.mark.parametrize(
    "options",
    [
        {"tile_rows": 1, "tile_vectors": 1},
        {"tile_rows": 5, "tile_vectors": 3, "lanes": 2},
        {"block_depth": 7},
    ],
)
@pytest.mark.parametrize("pack", [True, False])
def test_tile_options(options, pack):
    case = matmul(23, 37, 19, layouts=("rows", "rows" if pack else "columns", "padded"), fill=2)
    case.check(native(case.text, replace(AVX512, pack=pack, **options)))


@pytest.mark.parametrize("dynamic", ["", "mnk"])
def test_empty_sum_leaves_the_fill(dynamic):
    sizes = ["?"] * 3 if dynamic else [3, 20, 0]
    a, b, c = (f"memref<{sizes[rows]}x{sizes[columns]}xf32>" for rows, columns in ((0, 2), (2, 1), (0, 1)))
    kernel = native(f"""func.func @product(%a: {a}, %b: {b}, %c: {c}) {{
      %x = arith.constant 2.0 : f32
      linalg.fill ins(%x : f32) outs(%c : {c})
      linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c})
      return
    }}""")
    output = np.zeros((3, 20), np.float32)
    kernel(np.zeros((3, 0), np.float32), np.zeros((0, 20), np.float32), output)
    assert (output == 2).all()


def test_complex_elements():
    case = matmul(3, 4, 5, element="complex<f32>")
    case.check(native(case.text))


def test_unsigned_inputs():
    text = matmul(4, 20, 8, element="i32", inputs="i8").text
    kernel = native(text.replace("linalg.matmul", "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}"))
    output = np.zeros((4, 20), np.int32)
    kernel(np.full((4, 8), -1, np.int8), np.full((8, 20), -2, np.int8), output)
    assert (output == 8 * 255 * 254).all()


@pytest.mark.parametrize("shape", [(5, 3, 4), (40, 19, 23), (40, 1, 23)])
def test_padding_never_meets_an_infinity(shape):
    """Zero times infinity would be NaN."""
    case = matmul(*shape, fill=0)
    a, b, c = case.arrays
    a[...], b[...] = np.inf, np.inf
    native(case.text)(a, b, c)
    assert (c == np.inf).all()


def test_matrix_vector_result_does_not_depend_on_alignment():
    case, rng = Case("matvec", {"m": 9, "k": 512}, fill=0), np.random.default_rng(0)
    kernel, (_, x, y) = native(case.text), case.arrays
    values, memory, results = rng.standard_normal(9 * 512), np.zeros(9 * 512 + 32, np.float32), set()
    for start in range(32):
        matrix = memory[start : start + values.size]
        matrix[:] = values
        kernel(matrix.reshape(9, 512), x, y)
        results.add(y.tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("layout", ["rows", "padded columns", "spaced"])
@pytest.mark.parametrize("dynamic", ["", "mnk"])
def test_operands_are_read_before_the_output_is_written(layout, dynamic):
    case = matmul(20, 20, 20, layouts=(layout,) * 3, dynamic=dynamic)
    kernel, (a, b, _) = native(case.text), case.arrays
    for arguments in ((a, b, a), (a, b, b), (a, a, a)):
        wanted = arguments[2] + arguments[0] @ arguments[1]
        kernel(*arguments)
        np.testing.assert_array_equal(arguments[2], wanted)
        a[...], b[...] = a % 5, b % 5


def test_an_overlapping_operand_sees_the_fill():
    case = matmul(20, 20, 20, fill=2)
    memory, _ = placed(np.arange(600, dtype=np.float32).reshape(30, 20) % 7, "rows")
    b, before = case.arrays[1], memory.copy()
    before[10:] = 2
    native(case.text)(memory[:20], b, memory[10:])
    np.testing.assert_array_equal(memory[10:], 2 + before[:20] @ b)


def contract(*, lhs="", acc="vector.transfer_read %c[%0, %0], %pad : !c, !sums", between="", at="%0"):
    return f"""
    !a = memref<20x20xf32>
    !b = memref<2x20x20xf32>
    !c = memref<20x20xf32>
    !sums = vector<18x17xf32>
    func.func @product(%a: !a, %b: !b, %c: !c) {{
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %4 = arith.constant 4 : index
      %pad = arith.constant 3.0 : f32
      %x = vector.transfer_read %a[{at}, %1], %pad {lhs} : !a, vector<18x16xf32>
      %y = vector.transfer_read %b[%1, %1, %4], %pad : !b, vector<17x16xf32>
      %z = {acc}
      {between}
      %r = vector.contract {{
        indexing_maps = [
          affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = ["parallel", "parallel", "reduction"]
      }} %x, %y, %z : vector<18x16xf32>, vector<17x16xf32> into !sums
      vector.transfer_write %r, %c[{at}, %0] : !sums, !c
      return
    }}"""


CONTRACTS = {
    "in place": contract(),
    "addend elsewhere in the output": contract(at="%1"),
    "constant addend": contract(acc="arith.constant dense<2.0> : !sums"),
    "broadcast addend": contract(acc="vector.broadcast %pad : f32 to !sums"),
    "transposing read": contract(lhs="{permutation_map = affine_map<(i, j) -> (j, i)>}"),
    "broadcasting read": contract(
        lhs="{in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, j)>}"
    ),
    "past the end": contract(at="%4"),
    "write between": contract(between="memref.store %pad, %a[%1, %1] : !a"),
}


@pytest.mark.parametrize("text", CONTRACTS.values(), ids=CONTRACTS)
def test_contracts_between_transfers(text):
    module = lowered(text)
    assert not any(op.name == "vector.contract" for op in module.walk())
    kernel, rng = vecdialect.jit(module).product, np.random.default_rng(0)
    for output in (2, 0):
        given = [rng.integers(-4, 5, shape).astype(np.float32) for shape in ((20, 20), (2, 20, 20), (20, 20))]
        wanted = [array.copy() for array in given]
        kernel(given[0], given[1], given[output])
        vecdialect.interpret(vecdialect.parse(text), "product", wanted[0], wanted[1], wanted[output])
        np.testing.assert_array_equal(given[output], wanted[output])


@needs_mlir
def test_mlir_lowers_the_output_to_llvm():
    products = [
        matmul(5, 3, 4),
        matmul(40, 19, 23, fill=0),
        matmul(30, 40, 50, layouts=("columns", "padded columns", "padded"), dynamic="mnk", element="f16"),
        matmul(3, 4, 5, layouts=("spaced",) * 3, element="complex<f32>"),
        matmul(3, 4, 5, layouts=("spaced",) * 3, dynamic="mnk"),
        Case("matvec", {"m": 9, "k": 512}),
    ]
    texts = [vecdialect.to_text(lowered(text)) for text in (*(x.text for x in products), *CONTRACTS.values())]
    passes = (
        "convert-vector-to-scf expand-strided-metadata lower-affine convert-scf-to-cf convert-vector-to-llvm"
    )
    flags = [f"--{name}" for name in f"split-input-file {passes} convert-to-llvm".split()]
    done = mlir_opt("\n// -----\n".join(texts), *flags)
    assert done.returncode == 0, done.stderr
    assert " memref." not in done.stdout
