// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @dim_of_result(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %dim = tensor.dim %arg1, %c0
// CHECK-NEXT: return %dim
func.func @dim_of_result(%x: f32, %t: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %dim = tensor.dim %0, %c0 : tensor<?xf32>
  return %dim : index
}

// CHECK-LABEL: @casts(
// CHECK-NEXT: %0 = linalg.negf ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>)
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg1 : memref<4xf32>)
// CHECK-NEXT: return %0
func.func @casts(%t: tensor<4xf32>, %m: memref<4xf32>, %x: f32) -> tensor<4xf32> {
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0 = linalg.negf ins(%any : tensor<?xf32>) outs(%any : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
  %view = memref.cast %m : memref<4xf32> to memref<?xf32>
  linalg.fill ins(%x : f32) outs(%view : memref<?xf32>)
  return %1 : tensor<4xf32>
}

// The input and the output of a map have one shape.
// CHECK-LABEL: @cast_that_is_needed(
// CHECK-NEXT: tensor.cast
// CHECK-NEXT: linalg.map { arith.negf } ins(%cast :
func.func @cast_that_is_needed(%t: tensor<4xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0 = linalg.map { arith.negf } ins(%any : tensor<?xf32>) outs(%out : tensor<?xf32>)
  return %0 : tensor<?xf32>
}

!T = tensor<2x2xi32>
#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: @identities(
// CHECK-NEXT: return %arg0
func.func @identities(%t: !T, %out: !T, %m: memref<2xi32>) -> !T {
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%t : !T) outs(%out : !T) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  } -> !T
  %1 = linalg.transpose ins(%0 : !T) outs(%out : !T) permutation = [1, 0]
  %2 = linalg.transpose ins(%1 : !T) outs(%out : !T) permutation = [1, 0]
  %3 = linalg.copy ins(%2 : !T) outs(%2 : !T) -> !T
  linalg.copy ins(%m : memref<2xi32>) outs(%m : memref<2xi32>)
  linalg.broadcast ins(%m : memref<2xi32>) outs(%m : memref<2xi32>) dimensions = []
  return %3 : !T
}

// CHECK-LABEL: @not_identities(
// CHECK-NEXT: linalg.generic
// CHECK: linalg.copy
// CHECK-NEXT: linalg.broadcast
func.func @not_identities(%t: !T, %out: !T, %m: memref<2xi32>, %n: memref<2xi32>) -> !T {
  %0 = linalg.generic {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}
      ins(%t : !T) outs(%out : !T) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %x : i32
  } -> !T
  linalg.copy ins(%m : memref<2xi32>) outs(%n : memref<2xi32>)
  linalg.broadcast ins(%n : memref<2xi32>) outs(%m : memref<2xi32>) dimensions = []
  return %0 : !T
}

// CHECK-LABEL: @transposes(
// CHECK-NEXT: linalg.transpose ins(%arg0 : tensor<2x3x4xi8>) outs(%arg2 : tensor<3x4x2xi8>) permutation = [1, 2, 0]
// CHECK-NEXT: return
func.func @transposes(%t: tensor<2x3x4xi8>, %a: tensor<3x2x4xi8>, %b: tensor<3x4x2xi8>) -> tensor<3x4x2xi8> {
  %0 = linalg.transpose ins(%t : tensor<2x3x4xi8>) outs(%a : tensor<3x2x4xi8>) permutation = [1, 0, 2]
  %1 = linalg.transpose ins(%0 : tensor<3x2x4xi8>) outs(%b : tensor<3x4x2xi8>) permutation = [0, 2, 1]
  return %1 : tensor<3x4x2xi8>
}

// CHECK-LABEL: @indices(
// CHECK: %[[J:.*]] = linalg.index 1
// CHECK-NEXT: linalg.yield %[[J]]
func.func @indices(%out: tensor<1x2xindex>) -> tensor<1x2xindex> {
  %0 = linalg.map outs(%out : tensor<1x2xindex>) (%old: index) {
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sum = arith.addi %i, %j : index
    linalg.yield %sum : index
  }
  return %0 : tensor<1x2xindex>
}

// CHECK-LABEL: @fills(
// CHECK-NEXT: %0 = linalg.fill ins(%arg0 : i32) outs(%arg2 : tensor<3xi32>)
// CHECK-NEXT: %1 = linalg.fill ins(%arg0 : i32) outs(%arg3 : tensor<2x2xi32>)
// CHECK-NEXT: %pack = linalg.pack %0 padding_value(%arg1 : i32)
// CHECK-NEXT: %2 = linalg.copy ins(%0 :
// CHECK-NEXT: return %arg0, %1, %pack, %2
func.func @fills(%x: i32, %y: i32, %t: tensor<3xi32>, %out: !T, %bytes: tensor<3xi8>, %i: index)
    -> (i32, !T, !T, tensor<3xi8>) {
  %0 = linalg.fill ins(%x : i32) outs(%t : tensor<3xi32>) -> tensor<3xi32>
  %one = tensor.extract %0[%i] : tensor<3xi32>
  %1 = linalg.pack %0 padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> !T
  %2 = linalg.pack %0 padding_value(%y : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> !T
  %3 = linalg.copy ins(%0 : tensor<3xi32>) outs(%bytes : tensor<3xi8>) -> tensor<3xi8>
  return %one, %1, %2, %3 : i32, !T, !T, tensor<3xi8>
}

// Padding takes the place of the last element of %packed.
// CHECK-LABEL: @relayouts(
// CHECK-NEXT: %unpack = linalg.unpack %arg1
// CHECK-NEXT: %pack = linalg.pack %unpack
// CHECK-NEXT: return %arg0, %pack
func.func @relayouts(%t: tensor<3xi32>, %packed: !T, %x: i32) -> (tensor<3xi32>, !T) {
  %0 = linalg.pack %t padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<3xi32> -> !T
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %t : !T -> tensor<3xi32>
  %2 = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %t : !T -> tensor<3xi32>
  %3 = linalg.pack %2 padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<3xi32> -> !T
  return %1, %3 : tensor<3xi32>, !T
}
