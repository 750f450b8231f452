// RUN: vec-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt --mlir-print-local-scope | FileCheck %s
//
// Each op prints as in MLIR 22, and survives the generic form.

// CHECK-LABEL: @every_op(
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[0, %arg1] high[1, 2] {
// CHECK-NEXT: ^bb0(%arg3: index, %arg4: index):
// CHECK-NEXT:   tensor.yield %arg2 : f32
// CHECK-NEXT: } {x} : tensor<4x?xf32> to tensor<5x?xf32>
// CHECK-NEXT: %generated = tensor.generate %arg1 {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT:   tensor.yield %arg2 : f32
// CHECK-NEXT: } : tensor<?xf32>
// CHECK-NEXT: %0 = tensor.empty(%arg1) : tensor<?xvector<4xf32>>
// CHECK-NEXT: %splat = tensor.splat %arg2[%arg1] : tensor<?xf32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %generated, %splat : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg2 : tensor<f32>
// CHECK-NEXT: %extracted = tensor.extract %from_elements[] : tensor<f32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [4, %arg1, 2] : tensor<4x?xf32> into tensor<4x?x2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %from_elements into %arg0[0, %arg1] [1, 1] [1, 1] : tensor<f32> into tensor<4x?xf32>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[1, %arg1] [1, 2] [1, %arg1] : tensor<4x?xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted = tensor.insert %arg2 into %extracted_slice[%arg1] : tensor<2xf32>
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<*xf32>
// CHECK-NEXT: %rank = tensor.rank %cast : tensor<*xf32>
// CHECK-NEXT: %dim = tensor.dim %cast, %arg1 : tensor<*xf32>
// CHECK-NEXT: %1 = tensor.bitcast %extracted_slice : tensor<2xf32> to tensor<2xi32>
// CHECK-NEXT: %reshape = tensor.reshape %arg0(%1) : (tensor<4x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
// CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
// CHECK-NEXT: %gather = tensor.gather %arg0[%1] gather_dims([0, 1]) unique : (tensor<4x?xf32>, tensor<2xi32>) -> tensor<1x1xf32>
// CHECK-NEXT: %scatter = tensor.scatter %gather into %arg0[%1] scatter_dims([0, 1]) unique : (tensor<1x1xf32>, tensor<4x?xf32>, tensor<2xi32>) -> tensor<4x?xf32>
// CHECK-NEXT: return
func.func @every_op(%t: tensor<4x?xf32>, %i: index, %f: f32) {
  %20 = tensor.pad %t nofold low[0, %i] high[1, 2] { ^bb0(%x: index, %y: index): tensor.yield %f : f32 } {x} : tensor<4x?xf32> to tensor<5x?xf32>
  %21 = tensor.generate %i { ^bb0(%x: index): tensor.yield %f : f32 } : tensor<?xf32>
  %22 = tensor.empty(%i) : tensor<?xvector<4xf32>>
  %23 = tensor.splat %f[%i] : tensor<?xf32>
  %24 = tensor.concat dim(0) %21, %23 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %25 = tensor.from_elements %f : tensor<f32>
  %26 = tensor.extract %25[] : tensor<f32>
  %27 = tensor.expand_shape %t [[0], [1, 2]] output_shape [4, %i, 2] : tensor<4x?xf32> into tensor<4x?x2xf32>
  %28 = tensor.insert_slice %25 into %t[0, %i] [1, 1] [1, 1] : tensor<f32> into tensor<4x?xf32>
  %29 = tensor.extract_slice %t[1, %i] [1, 2] [1, %i] : tensor<4x?xf32> to tensor<2xf32>
  %30 = tensor.insert %f into %29[%i] : tensor<2xf32>
  %31 = tensor.cast %t : tensor<4x?xf32> to tensor<*xf32>
  %32 = tensor.rank %31 : tensor<*xf32>
  %33 = tensor.dim %31, %i : tensor<*xf32>
  %34 = tensor.bitcast %29 : tensor<2xf32> to tensor<2xi32>
  %35 = tensor.reshape %t(%34) : (tensor<4x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %36 = tensor.collapse_shape %t [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  %37 = tensor.gather %t[%34] gather_dims([0, 1]) unique : (tensor<4x?xf32>, tensor<2xi32>) -> tensor<1x1xf32>
  %38 = tensor.scatter %37 into %t[%34] scatter_dims([0, 1]) unique : (tensor<1x1xf32>, tensor<4x?xf32>, tensor<2xi32>) -> tensor<4x?xf32>
  return
}
