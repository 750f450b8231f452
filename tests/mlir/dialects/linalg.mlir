// RUN: vec-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt --mlir-print-local-scope | FileCheck %s
//
// Each op prints as in MLIR 22, and survives the generic form.

#m = affine_map<(i,j)->(i,j)>
// CHECK-LABEL: @every_op(
// CHECK-NEXT: %0 = linalg.matmul ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %1 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>, x} ins(%arg5, %arg5 : tensor<4x4xi8>, tensor<4x4xi8>) outs(%arg6 : tensor<4x4xi32>) -> tensor<4x4xi32>
// CHECK-NEXT: linalg.batch_matmul ins(%arg3, %arg3 : memref<2x4x4xf32>, memref<2x4x4xf32>) outs(%arg3 : memref<2x4x4xf32>)
// CHECK-NEXT: %2 = linalg.matvec ins(%arg0, %arg1 : tensor<4x4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %3 = linalg.fill ins(%arg4 : f32) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %4 = linalg.copy ins(%arg1 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %transposed = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0]  {x}
// CHECK-NEXT: %broadcasted = linalg.broadcast ins(%arg1 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [1]
// CHECK-NEXT: %5 = linalg.generic {doc = "x", indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) attrs =  {y} {
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT:   %9 = linalg.index 0 : index
// CHECK-NEXT:   linalg.yield %in : f32
// CHECK-NEXT: } -> tensor<4x4xf32>
// CHECK-NEXT: %6 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
// CHECK-NEXT: %7 = linalg.vecmat ins(%arg1, %arg0 : tensor<4xf32>, tensor<4x4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %8 = linalg.dot ins(%arg1, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<f32>) -> tensor<f32>
// CHECK-NEXT: return
func.func @every_op(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %s: tensor<f32>, %b: memref<2x4x4xf32>, %c: f32, %h: tensor<4x4xi8>, %i: tensor<4x4xi32>) {
  %0 = linalg.matmul ins(%a,%a: tensor<4x4xf32>,tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(i,j,k)->(k,i)>,affine_map<(i,j,k)->(k,j)>,affine_map<(i,j,k)->(i,j)>] {cast = #linalg.type_fn<cast_unsigned>, x} ins(%h,%h: tensor<4x4xi8>,tensor<4x4xi8>) outs(%i: tensor<4x4xi32>) -> tensor<4x4xi32>
  linalg.batch_matmul ins(%b,%b:memref<2x4x4xf32>,memref<2x4x4xf32>) outs(%b:memref<2x4x4xf32>)
  %2 = linalg.matvec ins(%a,%v: tensor<4x4xf32>,tensor<4xf32>) outs(%v: tensor<4xf32>) -> tensor<4xf32>
  %3 = linalg.fill ins(%c:f32) outs(%v: tensor<4xf32>) -> tensor<4xf32>
  %4 = linalg.copy ins(%v: tensor<4xf32>) outs(%v: tensor<4xf32>) -> tensor<4xf32>
  %5 = linalg.transpose ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) permutation = [1,0] {x}
  %6 = linalg.broadcast ins(%v: tensor<4xf32>) outs(%a: tensor<4x4xf32>) dimensions = [1]
  %7 = linalg.generic {indexing_maps=[#m,#m], iterator_types=["parallel","parallel"], doc="x"} ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) attrs = {y} {
  ^bb0(%x: f32, %y: f32):
    %k = linalg.index 0 : index
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  %8 = linalg.contract indexing_maps = [affine_map<(i,j,k)->(k,i)>,affine_map<(i,j,k)->(k,j)>,affine_map<(i,j,k)->(i,j)>] ins(%a,%a: tensor<4x4xf32>,tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %9 = linalg.vecmat ins(%v, %a : tensor<4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  %10 = linalg.dot ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%s : tensor<f32>) -> tensor<f32>
  return
}

// CHECK-LABEL: @batches(
// CHECK-NEXT: linalg.batch_reduce_matmul ins(%arg1, %arg1 : memref<2x2x2xf32>, memref<2x2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.batch_matvec ins(%arg1, %arg0 : memref<2x2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.batch_vecmat ins(%arg0, %arg1 : memref<2x2xf32>, memref<2x2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.mmt4d ins(%arg2, %arg2 : memref<2x2x2x2xf32>, memref<2x2x2x2xf32>) outs(%arg2 : memref<2x2x2x2xf32>)
// CHECK-NEXT: return
func.func @batches(%m: memref<2x2xf32>, %b: memref<2x2x2xf32>, %t: memref<2x2x2x2xf32>) {
  linalg.batch_reduce_matmul ins(%b, %b : memref<2x2x2xf32>, memref<2x2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.batch_matvec ins(%b, %m : memref<2x2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.batch_vecmat ins(%m, %b : memref<2x2xf32>, memref<2x2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.mmt4d ins(%t, %t : memref<2x2x2x2xf32>, memref<2x2x2x2xf32>) outs(%t : memref<2x2x2x2xf32>)
  return
}
