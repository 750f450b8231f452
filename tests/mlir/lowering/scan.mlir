// RUN: vec-opt %s --lower-vector=target=avx512 | FileCheck %s

// CHECK-LABEL: @prefix_sum(
// CHECK-COUNT-4: arith.addi {{.*}} : vector<16xi32>
// CHECK-NOT: arith.addi
func.func @prefix_sum(%x: vector<16xi32>, %first: vector<i32>) -> (vector<16xi32>, vector<i32>) {
  %0, %1 = vector.scan <add>, %x, %first {inclusive = true, reduction_dim = 0} : vector<16xi32>, vector<i32>
  return %0, %1 : vector<16xi32>, vector<i32>
}

// CHECK-LABEL: @exclusive_rows(
// CHECK-COUNT-6: arith.maximumf {{.*}} : vector<7xf64>
// CHECK-NOT: arith.maximumf
func.func @exclusive_rows(%x: vector<2x7xf64>, %first: vector<2xf64>) -> (vector<2x7xf64>, vector<2xf64>) {
  %0, %1 = vector.scan <maximumf>, %x, %first {inclusive = false, reduction_dim = 1} : vector<2x7xf64>, vector<2xf64>
  return %0, %1 : vector<2x7xf64>, vector<2xf64>
}

// Another order would round differently.
// CHECK-LABEL: @float_sum(
// CHECK-COUNT-3: arith.addf {{.*}} : f32
func.func @float_sum(%x: vector<4xf32>, %first: vector<f32>) -> vector<4xf32> {
  %0, %1 = vector.scan <add>, %x, %first {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  return %0 : vector<4xf32>
}
