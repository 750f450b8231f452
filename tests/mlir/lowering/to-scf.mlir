// RUN: vec-opt %s --convert-vector-to-scf | FileCheck %s
// RUN: vec-opt %s --convert-vector-to-scf="full-unroll lower-tensors lower-scalable" | FileCheck %s --check-prefix=FULL
// RUN: vec-opt %s --convert-vector-to-scf=target-rank=2 | FileCheck %s --check-prefix=TWO
// RUN: not vec-opt %s --convert-vector-to-scf=target-rank=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: target-rank must be at least 1, not 0

// CHECK-LABEL: @masked_read(
// CHECK: vector.type_cast
// CHECK: scf.for
// CHECK: scf.for
// CHECK: vector.transfer_read {{.*}}, vector<4xi8>
// FULL-LABEL: @masked_read(
// FULL-NOT: scf.for
// FULL-COUNT-6: vector.transfer_read {{.*}}, vector<4xi8>
// TWO-LABEL: @masked_read(
// TWO: scf.for
// TWO-NOT: scf.for
// TWO: vector.transfer_read {{.*}}, vector<3x4xi8>
func.func @masked_read(%m: memref<3x3x5xi8>, %i: index, %pad: i8, %on: vector<2x3x4xi1>) -> vector<2x3x4xi8> {
  %0 = vector.transfer_read %m[%i, %i, %i], %pad, %on : memref<3x3x5xi8>, vector<2x3x4xi8>
  return %0 : vector<2x3x4xi8>
}

// CHECK-LABEL: @tensor(
// CHECK-NEXT: vector.transfer_write {{.*}} : vector<2x2xi8>
// FULL-LABEL: @tensor(
// FULL-COUNT-2: vector.transfer_write {{.*}} : vector<2xi8>
func.func @tensor(%x: vector<2x2xi8>, %t: tensor<3x3xi8>, %i: index) -> tensor<3x3xi8> {
  %0 = vector.transfer_write %x, %t[%i, %i] : vector<2x2xi8>, tensor<3x3xi8>
  return %0 : tensor<3x3xi8>
}

// CHECK-LABEL: @scalable_transpose(
// CHECK: vector.transpose
// FULL-LABEL: @scalable_transpose(
// FULL-NOT: vector.transpose
// FULL: vector.vscale
// FULL: memref.store
func.func @scalable_transpose(%x: vector<2x[2]xi8>, %m: memref<?x?xi8>, %i: index) {
  %0 = vector.transpose %x, [1, 0] : vector<2x[2]xi8> to vector<[2]x2xi8>
  vector.transfer_write %0, %m[%i, %i] : vector<[2]x2xi8>, memref<?x?xi8>
  return
}
