// RUN: vec-opt %s --emit=llvm | FileCheck %s
// tests/unit/backend/test_programs.py also runs each function.

// CHECK-LABEL: .packed(
func.func @packed(%t: tensor<3x4xi32>, %x: i32, %out: tensor<4x2x2xi32>) -> tensor<4x2x2xi32> {
  %0 = linalg.pack %t padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2]
      into %out : tensor<3x4xi32> -> tensor<4x2x2xi32>
  return %0 : tensor<4x2x2xi32>
}

// CHECK-LABEL: .unpacked(
func.func @unpacked(%t: tensor<2x4x2xi32>, %out: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %0 = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x4x2xi32> -> tensor<3x4xi32>
  return %0 : tensor<3x4xi32>
}

// CHECK-LABEL: .softmax(
func.func @softmax(%t: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.softmax dimension(1) ins(%t : tensor<2x3xf32>) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: .arithmetic_on_tensors(
// CHECK: sub <10 x i32>
// CHECK-NEXT: xor <10 x i32>
func.func @arithmetic_on_tensors(%a: tensor<2x5xi32>, %b: tensor<2x5xi32>) -> tensor<2x5xi32> {
  %0 = arith.subi %a, %b : tensor<2x5xi32>
  %1 = arith.xori %0, %a : tensor<2x5xi32>
  return %1 : tensor<2x5xi32>
}

// CHECK-LABEL: .columns_of_one(
// CHECK: mul <5 x i32>
func.func @columns_of_one(%a: tensor<5x1xi32>, %b: tensor<5x1xi32>) -> tensor<5x1xi32> {
  %0 = linalg.mul ins(%a, %b : tensor<5x1xi32>, tensor<5x1xi32>) outs(%a : tensor<5x1xi32>) -> tensor<5x1xi32>
  return %0 : tensor<5x1xi32>
}

// CHECK-LABEL: .generic_product(
// CHECK: mul {{.*}}<4 x i32>
func.func @generic_product(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %0 = linalg.generic {
    indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wide_x = arith.extui %x : i8 to i32
    %wide_y = arith.extui %y : i8 to i32
    %product = arith.muli %wide_x, %wide_y : i32
    %new = arith.addi %sum, %product : i32
    linalg.yield %new : i32
  } -> tensor<2x4xi32>
  return %0 : tensor<2x4xi32>
}
