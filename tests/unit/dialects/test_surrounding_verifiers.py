"""Invalid memref, tensor, linalg, scf, cf, affine and func ops, each with the words that MLIR has for it."""

import pytest
from oracles import mlir_opt, needs_mlir

import vecdialect

AROUND = """
memref.global @g : memref<4xf32>
func.func private @callee(f32) -> f32
func.func @f(%i: index, %x: f32, %n: i32, %c: i1, %m: memref<4x8xf32>, %row: memref<8xf32>, %d: memref<?xf32>,
             %bytes: memref<64xi8>, %gaps: memref<4x8xf32, strided<[16, 1]>>, %t: tensor<4x8xf32>,
             %u: tensor<8xf32>, %sizes: tensor<2xindex>) {{
  {}
  return
}}"""
M, T, U = "memref<4x8xf32>", "tensor<4x8xf32>", "tensor<8xf32>"
GAPS = "memref<4x8xf32, strided<[16, 1]>>"
MAPS = "indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ['parallel']".replace("'", '"')
LOOP = "scf.for %k = %i to %i step %i"

CASES = [
    (f"memref.load %m[%i] : {M}", "incorrect number of indices for load, expected 2 but got 1"),
    (f"memref.store %x, %m[%i] : {M}", "store index operand count not equal to memref rank"),
    ("memref.load %row[%i] {alignment = 3} : memref<8xf32>", "whose value is a power of two"),
    (f"memref.prefetch %m[%i], read, locality<1>, data : {M}", "too few indices"),
    ("memref.prefetch %row[%i], read, locality<4>, data : memref<8xf32>", "whose maximum value is 3"),
    (
        "memref.atomic_rmw addi %x, %row[%i] : (f32, memref<8xf32>) -> f32",
        "with kind 'addi' expects an integer",
    ),
    (f"memref.copy %m, %row : {M} to memref<8xf32>", "requires the same shape for all operands"),
    ("memref.alloc() : memref<?xf32>", "incorrect number of dynamic sizes, has 0, expected 1"),
    (
        "memref.alloc() : memref<4xf32, strided<[?]>>",
        "symbol operand count does not equal memref symbol count",
    ),
    ("memref.realloc %row : memref<8xf32> to memref<?xf32>", "missing dimension operand for result type"),
    ("memref.get_global @none : memref<4xf32>", "'none' does not reference a valid global memref"),
    ("memref.get_global @g : memref<5xf32>", "does not match type 'memref<4xf32>' of the global memref @g"),
    ("memref.cast %row : memref<8xf32> to memref<4xf32>", "are cast incompatible"),
    (f"memref.cast %gaps : {GAPS} to {M}", "are cast incompatible"),
    ("memref.memory_space_cast %row : memref<8xf32> to memref<?xf32, 1>", "are cast incompatible"),
    ("memref.assume_alignment %row, 12 : memref<8xf32>", "alignment must be power of 2"),
    ("memref.view %bytes[%i][] : memref<64xi8> to memref<2xf32, 1>", "different memory spaces specified"),
    (f"memref.transpose %m (i, j) -> (i, i) : {M} to {M}", "expected a permutation map"),
    (f"memref.transpose %m (i, j) -> (j, i) : {M} to memref<8x4xf32>", "is not equivalent to the canonical"),
    (f"memref.subview %m[0] [4] [1] : {M} to memref<4xf32>", "expected 2 offset values, got 1"),
    ("memref.subview %row[6] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 6>>", "9 >= 8"),
    (
        "memref.subview %row[-1] [4] [1] : memref<8xf32> to memref<4xf32>",
        "expected offsets to be non-negative",
    ),
    ("memref.subview %row[0] [4] [1] : memref<8xf32> to memref<3xf32>", "mismatch of result sizes"),
    ("memref.subview %row[1] [4] [1] : memref<8xf32> to memref<4xf32>", "mismatch of result layout"),
    (
        "memref.reinterpret_cast %d to offset: [0], sizes: [3], strides: [1] "
        ": memref<?xf32> to memref<4xf32>",
        "expected result type with size = 3 instead of 4 in dim = 0",
    ),
    (
        f"memref.collapse_shape %m [[0, 1]] : {M} into memref<30xf32>",
        "must equal reassociation group size (32)",
    ),
    (
        f"memref.collapse_shape %m [[1, 0]] : {M} into memref<32xf32>",
        "reassociation indices must be contiguous",
    ),
    (f"memref.collapse_shape %gaps [[0, 1]] : {GAPS} into memref<32xf32>", "collapsing non-contiguous dims"),
    (
        "memref.expand_shape %d [[0, 1]] output_shape [%i] : memref<?xf32> into memref<?x2xf32>",
        "expected number of static shape bounds to be equal to the output rank (2)",
    ),
    (f"tensor.extract %t[%i] : {T}", "incorrect number of indices for extract_element"),
    (f"tensor.insert %x into %t[%i] : {T}", "incorrect number of indices"),
    ("tensor.empty() : tensor<?xf32>", "incorrect number of dynamic sizes, has 0, expected 1"),
    ("tensor.splat %x[%i] : tensor<4xf32>", "incorrect number of dynamic sizes, has 1, expected 0"),
    (f"tensor.cast %u : {U} to tensor<4xf32>", "are cast incompatible"),
    (f"tensor.bitcast %u : {U} to tensor<8xi16>", "are cast incompatible"),
    (f"tensor.reshape %u(%sizes) : ({U}, tensor<2xindex>) -> tensor<3x3xf32>", "the same number of elements"),
    (f"tensor.extract_slice %u[8] [1] [1] : {U} to tensor<1xf32>", "offset 0 is out-of-bounds: 8 >= 8"),
    (f"tensor.extract_slice %u[0] [2] [1] : {U} to tensor<3xf32>", "a rank-reduced version. (size mismatch)"),
    (f"tensor.insert_slice %u into %t[0, 1] [1, 8] [1, 1] : {U} into {T}", "runs out-of-bounds: 8 >= 8"),
    (f"tensor.concat dim(0) %u, %u : ({U}, {U}) -> {U}", "does not match inferred shape"),
    (f"tensor.concat dim(1) %u : ({U}) -> {U}", "concatenation dim must be less than the tensor rank"),
    (
        f"tensor.pad %u low[1] high[0] {{ ^b(%k: index): tensor.yield %x : f32 }} : {U} to {U}",
        "does not match the inferred type 'tensor<9xf32>'",
    ),
    (f"tensor.generate {{ tensor.yield %x : f32 }} : {U}", "must have one body argument per input dimension"),
    (
        f"tensor.gather %u[%sizes] gather_dims([]) : ({U}, tensor<2xindex>) -> {U}",
        "gather_dims must be non-empty",
    ),
    (f"linalg.matmul ins(%m, %m : {M}, {M}) outs(%m : {M})", "has shape's dimension #0 to be 8, but found 4"),
    (f"linalg.dot ins(%row, %row : memref<8xf32>, memref<8xf32>) outs(%m : {M})", "to match the result rank"),
    (f"linalg.copy ins(%t : {T}) outs(%m : {M})", "expected to have pure tensor or buffer semantics"),
    (f"linalg.fill ins(%x : f32) outs(%u : {U})", "to be equal to the number of output tensors (1)"),
    (f"linalg.transpose ins(%m : {M}) outs(%m : {M}) permutation = [0, 0]", "permutation is not valid"),
    (
        f"linalg.generic {{{MAPS}}} outs(%row : memref<8xf32>) {{ ^b(%a: f32): linalg.index 1 : index "
        "linalg.yield %a : f32 }",
        "expected dim (1) to be lower than the number of loops (1)",
    ),
    (
        f"linalg.generic {{{MAPS}}} outs(%row : memref<8xf32>) {{ ^b(%a: f32): linalg.index -1 : index "
        "linalg.yield %a : f32 }",
        "dim",
    ),
    ("%r = scf.if %c -> f32 { scf.yield %x : f32 }", "must have an else block if defining values"),
    ("%r = scf.if %c -> f32 { scf.yield %n : i32 } else { scf.yield %x : f32 }", "along control flow edge"),
    (f"%r = {LOOP} iter_args(%a = %x) -> (f32, f32) {{ }}", "mismatch in number of loop-carried values"),
    ("scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }", "duplicate case value: 1"),
    ("scf.while : () -> () { scf.yield } do { scf.yield }", "to terminate with 'scf.condition'"),
    ("scf.condition(%c) ^next:", "expects parent op 'scf.while'"),
    ("cf.br ^next(%x : f32) ^next:", "branch has 1 operands for successor #0, but target block has 0"),
    ("cf.br ^next(%x : f32) ^next(%a: i32):", "type mismatch for bb argument #0 of successor #0"),
    ("cf.cond_br %c weights([1]), ^next, ^next ^next:", "number of branch weights to match"),
    (
        '"affine.apply"(%i) {map = affine_map<(i) -> (i, i)>} : (index) -> index',
        "mapping must produce one value",
    ),
    ("affine.min affine_map<(i, j) -> (i, j)>(%i)", "affine map dimension and symbol count must match"),
    (f"affine.load %m[%i] : {M}", "affine map num results must equal memref rank"),
    (f"{LOOP} {{ affine.load %row[%k] : memref<8xf32> }}", "operand cannot be used as a dimension id"),
    ("affine.for %k = 0 to 4 { affine.for %l = 0 to %k { } }", "operand cannot be used as a symbol"),
    ("affine.vector_load %row[0] : memref<8xf32>, vector<2xi32>", "of the same elemental type"),
    ("affine.delinearize_index %i into (0) : index", "no basis element may be statically non-positive"),
    ("func.call @none() : () -> ()", "'none' does not reference a valid function"),
    ("func.call @callee(%n) : (i32) -> f32", "operand type mismatch"),
    ("func.return %x : f32 ^next:", "has 1 operands, but enclosing function (@f) returns 0"),
]


@pytest.mark.parametrize(("op", "message"), CASES, ids=[op.partition(" ")[0] for op, _ in CASES])
def test_refused(op, message):
    with pytest.raises(vecdialect.LocatedError) as caught:
        vecdialect.parse(AROUND.format(op))
    assert message in caught.value.message


@needs_mlir
def test_mlir_has_the_same_words():
    output = mlir_opt("\n// -----\n".join(AROUND.format(op) for op, _ in CASES), "--split-input-file").stderr
    errors = [line for line in output.splitlines() if ": error: " in line]
    assert [error for error, (_, message) in zip(errors, CASES, strict=True) if message not in error] == []
