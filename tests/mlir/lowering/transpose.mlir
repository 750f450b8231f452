// RUN: vec-opt %s --lower-vector=target=avx2 | FileCheck %s

// Only the last round of shuffles moves a lane to the other half of its register.
// CHECK-LABEL: @eight_by_eight(
// CHECK-DAG: vector.shuffle {{.*}} [0, 8, 1, 9, 4, 12, 5, 13]
// CHECK-DAG: vector.shuffle {{.*}} [0, 1, 8, 9, 4, 5, 12, 13]
// CHECK-DAG: vector.shuffle {{.*}} [0, 1, 2, 3, 8, 9, 10, 11]
func.func @eight_by_eight(%x: vector<8x8xf32>) -> vector<8x8xf32> {
  %0 = vector.transpose %x, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %0 : vector<8x8xf32>
}
