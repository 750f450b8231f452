import ml_dtypes
import numpy as np
import pytest

from vecdialect import LocatedError, interpret, parse
from vecdialect.execution.interpreter.interpret import Machine, argument_values, find_function
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported

CONSTANTS = "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %pad = arith.constant -1.0 : f32"


def function(arguments, body, result=None):
    """`body` starts on line 2 and defines %r if there is a `result` type."""
    signature, ending = (f"-> {result}", f"%r : {result}") if result else ("", "")
    return f"func.func @f({arguments}) {signature} {{ {CONSTANTS}\n{body}\nreturn {ending} }}"


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


# Arguments and results


def test_results_are_numpy_values():
    text = """func.func @f(%x: i8, %v: vector<2xbf16>, %w: i128) -> (i8, vector<2xbf16>, i128) {
      return %x, %v, %w : i8, vector<2xbf16>, i128 }"""
    x, v, w = interpret(text, "f", 255, [0.5, 3], -(2**100))
    assert (type(x), x, v.dtype, v.tolist(), w) == (np.int8, -1, ml_dtypes.bfloat16, [0.5, 3], -(2**100))


def test_poison_is_a_masked_array_both_ways():
    text = function(
        "%v: vector<2xi32>",
        "%r = vector.shuffle %v, %v [1, -1, 0] : vector<2xi32>, vector<2xi32>",
        "vector<3xi32>",
    )
    assert interpret(text, "f", np.ma.masked_array([1, 2], [True, False])).tolist() == [2, None, None]


@pytest.mark.parametrize("layout", ["", ", strided<[?, ?], offset: ?>", ", strided<[1, 8], offset: 3>"])
@pytest.mark.parametrize("view", [lambda a: a[:2], lambda a: a[::-2, ::-1], lambda a: a.T[:2, 1:]])
def test_a_memref_argument_is_changed_in_place(layout, view):
    type = f"memref<2x3xf32{layout}>"
    whole, wanted = floats(4, 3), floats(4, 3)
    text = function(
        f"%m: {type}", f"%x = memref.load %m[%c0, %c1] : {type}\nmemref.store %x, %m[%c1, %c0] : {type}"
    )
    interpret(text, "f", view(whole))
    view(wanted)[1, 0] = view(wanted)[0, 1]
    assert whole.tolist() == wanted.tolist()


def test_overlapping_arguments_share_memory_and_addresses():
    body = """memref.store %pad, %a[%c1] : memref<?xf32>
      %x = memref.load %b[%c0] : memref<?xf32>
      vector.print %x : f32
      %p = memref.extract_aligned_pointer_as_index %a : memref<?xf32> -> index
      %q = memref.extract_aligned_pointer_as_index %b : memref<?xf32> -> index
      %r = arith.subi %q, %p : index"""
    array = floats(4)
    assert (
        interpret(function("%a: memref<?xf32>, %b: memref<?xf32>", body, "index"), "f", array, array[1:]) == 4
    )


@pytest.mark.parametrize(
    ("type", "given", "message"),
    [
        ("i8", 256, "a number does not fit 'i8'"),
        ("i32", 1.5, "expected 'i32', but got float64"),
        ("f32", "x", "expected 'f32'"),
        ("vector<2xf32>", [1, 2, 3], r"shape \(3,\) does not fit"),
        ("vector<2x1xf32>", [[1], [2, 3]], "argument 0"),
        ("memref<?xf32>", np.zeros(2), "expected an array of float32"),
        ("!llvm.ptr", 0, "needs a contiguous array"),
    ],
)
def test_wrong_arguments(type, given, message):
    with pytest.raises(LocatedError, match=message):
        interpret(function(f"%x: {type}", ""), "f", given)


def test_wrong_calls():
    with pytest.raises(LocatedError, match="did you mean '@main'"):
        interpret("func.func @main() { return }", "mian")
    with pytest.raises(LocatedError, match="takes 1 argument, but got 0"):
        interpret(function("%x: f32", ""), "f")


# Semantics that MLIR's runner cannot confirm


def test_scalable_vectors():
    body = """%steps = vector.step : vector<[2]xindex>
      %n = vector.vscale
      %scale = vector.broadcast %n : index to vector<2xindex>
      %put = vector.scalable.insert %scale, %steps[2] : vector<2xindex> into vector<[2]xindex>
      %all = vector.constant_mask [2] : vector<[2]xi1>
      %r = arith.select %all, %put, %steps : vector<[2]xi1>, vector<[2]xindex>"""
    text = function("", body, "vector<[2]xindex>")
    assert [interpret(text, "f", vscale=n).tolist() for n in (1, 3)] == [[None, None], [0, 1, 3, 3, 4, 5]]


def test_both_masks_of_a_transfer_count():
    body = """%r = vector.mask %outer, %else {
      vector.transfer_read %t[%i], %pad, %inner : tensor<?xf32>, vector<4xf32>
    } : vector<4xi1> -> vector<4xf32>"""
    arguments = (
        "%t: tensor<?xf32>, %i: index, %outer: vector<4xi1>, %inner: vector<4xi1>, %else: vector<4xf32>"
    )
    got = interpret(
        function(arguments, body, "vector<4xf32>"), "f", floats(9), -1, [1, 0, 1, 1], [1, 1, 0, 1], [9] * 4
    )
    assert got.tolist() == [-1, 9, -1, 2]


def test_a_broken_in_bounds_runs_as_compiled_but_is_undefined_to_the_checker():
    body = """%r = vector.transfer_read %m[%c0, %c1], %pad {in_bounds = [true, true]}
      : memref<?x?xf32>, vector<2x3xf32>"""
    module = parse(function("%m: memref<?x?xf32>", body, "vector<2x3xf32>"))
    assert interpret(module, "f", floats(3, 2)).tolist() == [[1, 2, 3], [3, 4, 5]]
    entry = find_function(module, "f", 1)
    with pytest.raises(UndefinedBehaviour, match="out of bounds"):
        Machine().call(entry, argument_values(entry, [floats(3, 2)]))


def test_fresh_memory_is_poison_until_it_is_written():
    body = """%r = memref.alloc() : memref<3xf32>
      memref.store %pad, %r[%c1] : memref<3xf32>"""
    assert interpret(function("", body, "memref<3xf32>"), "f").tolist() == [None, -1, None]


def test_a_bitcast_spreads_poison_by_bits():
    text = function(
        "%v: vector<4xi6>", "%r = vector.bitcast %v : vector<4xi6> to vector<3xi8>", "vector<3xi8>"
    )
    assert interpret(text, "f", np.ma.masked_array([1, 1, 0, 1], [0, 0, 1, 0])).tolist() == [65, None, None]


@pytest.mark.parametrize("size", [3, 50])
def test_contraction_of_narrow_operands_with_poison(size):
    narrow, wide = (f"vector<{size}x{size}x{element}>" for element in ("i8", "i32"))
    body = f"""%r = vector.contract {{
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (n, m)>],
      iterator_types = ["parallel", "parallel", "reduction"]}} %a, %b, %c : {narrow}, {narrow} into {wide}"""
    a, b, c = np.random.default_rng(0).integers(-128, 128, (3, size, size))
    lhs, wanted = np.ma.masked_array(a), np.ma.masked_array((a.T @ b).T + c)
    lhs[0, 1] = wanted[:, 1] = np.ma.masked
    got = interpret(function(f"%a: {narrow}, %b: {narrow}, %c: {wide}", body, wide), "f", lhs, b, c)
    assert got.tolist() == wanted.tolist()


def test_tensor_gather_and_scatter():
    body = """%rows = tensor.gather %t[%at] gather_dims([0])
        : (tensor<3x2xf32>, tensor<2x1xindex>) -> tensor<2x2xf32>
      %r = tensor.scatter %rows into %t[%to] scatter_dims([0]) unique
        : (tensor<2x2xf32>, tensor<3x2xf32>, tensor<2x1xindex>) -> tensor<3x2xf32>"""
    text = function(
        "%t: tensor<3x2xf32>, %at: tensor<2x1xindex>, %to: tensor<2x1xindex>", body, "tensor<3x2xf32>"
    )
    assert interpret(text, "f", floats(3, 2), [[2], [0]], [[0], [1]]).tolist() == [[4, 5], [0, 1], [4, 5]]


def test_linalg_reduce():
    body = """%r = linalg.reduce ins(%t : tensor<2x3xf32>) outs(%start : tensor<2xf32>) dimensions = [1]
      (%x: f32, %sum: f32) { %next = arith.addf %x, %sum : f32  linalg.yield %next : f32 }"""
    text = function("%t: tensor<2x3xf32>, %start: tensor<2xf32>", body, "tensor<2xf32>")
    assert interpret(text, "f", floats(2, 3), [10, 20]).tolist() == [13, 32]


def test_matrix_intrinsics_on_pointers():
    body = """%s = arith.constant 3 : i64
      %a = llvm.intr.matrix.column.major.load %p, <stride = %s>
        {isVolatile = false, rows = 2 : i32, columns = 2 : i32}
        : vector<4xf32> from !llvm.ptr stride i64
      %t = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 2 : i32}
        : vector<4xf32> into vector<4xf32>
      %m = llvm.intr.matrix.multiply %a, %t {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}
        : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
      %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, f32
      llvm.intr.matrix.column.major.store %m, %q, <stride = %s>
        {isVolatile = false, rows = 2 : i32, columns = 2 : i32}
        : vector<4xf32> to !llvm.ptr stride i64"""
    memory = floats(6)
    interpret(function("%p: !llvm.ptr", body), "f", memory)
    assert memory.tolist() == [0, 9, 12, 3, 12, 17]


def test_fmad_flushes_subnormals():
    body = '%r = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%a, %b, %c) : (f32, f32, f32) -> f32'
    text = function("%a: f32, %b: f32, %c: f32", body, "f32")
    assert [interpret(text, "f", *row) for row in ((2.0**-130, 2.0**100, 0.0), (2.0, 3.0, 1.0))] == [0, 7]


# Errors

M = "memref<2x3xf32>"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"memref.load %m[%c0, %three] : {M}", r"access at \[0, 3\] is out of bounds of sizes \[2, 3\]"),
        (f"vector.load %m[%c1, %c1] : {M}, vector<3xf32>", "out of bounds"),
        (
            f"vector.transfer_read %m[%c1, %c1], %pad {{in_bounds = [true]}} : {M}, vector<3xf32>",
            "out of bounds",
        ),
        (f"vector.transfer_read %m[%three, %c0], %pad : {M}, vector<3xf32>", "out of bounds"),
        (
            f"memref.subview %m[0, %three] [1, 1] [1, 1] : {M} to memref<f32, strided<[], offset: ?>>",
            "out of bounds",
        ),
        (f"%p = ub.poison : index  memref.load %m[%c0, %p] : {M}", "an index is poison"),
        (f"memref.dealloc %m : {M}  memref.load %m[%c0, %c0] : {M}", "has been freed"),
        (f"memref.dealloc %m : {M}  memref.dealloc %m : {M}", "already been freed"),
        (f"%s = memref.alloca() : {M}  memref.dealloc %s : {M}", "not from 'memref.alloc'"),
        (
            "%d = memref.alloc(%three) : memref<?xf32>  memref.cast %d : memref<?xf32> to memref<4xf32>",
            "do not fit",
        ),
        ("%p = ub.poison : i1  scf.if %p { }", "the condition is poison"),
        ("%z = arith.subi %c1, %c1 : index  scf.for %i = %c0 to %c1 step %z { }", "step 0 is not positive"),
        ("arith.remui %c1, %c0 : index", "division by zero"),
        ('%no = arith.constant false  cf.assert %no, "it\\0Abroke"', r"failed: 'it\\nbroke'"),
    ],
)
def test_undefined_behaviour_is_located(body, message):
    with pytest.raises(UndefinedBehaviour, match=rf"<string>:2:\d+: error: .*{message}"):
        interpret(function(f"%m: {M}, %three: index", body), "f", floats(2, 3), 3)


def test_constant_memory_cannot_be_written():
    array = floats(2, 3)
    array.flags.writeable = False
    with pytest.raises(UndefinedBehaviour, match="the memory is constant"):
        interpret(function(f"%m: {M}", f"memref.store %pad, %m[%c0, %c0] : {M}"), "f", array)


def test_what_has_no_semantics_fails_only_when_it_is_reached():
    body = "scf.if %go { %x = arith.constant 1.0 : f128  %y = math.sin %x : f128 }"
    assert interpret(function("%go: i1", body), "f", False) is None
    with pytest.raises(Unsupported, match="only the four basic operations"):
        interpret(function("%go: i1", body), "f", True)


@pytest.mark.parametrize(
    "body", ["memref.alloc() : memref<1000000x1000000xf32>", "func.call @f() : () -> ()"]
)
def test_limits(body):
    with pytest.raises(TooLarge, match="<string>:"):
        interpret(function("", body), "f")
