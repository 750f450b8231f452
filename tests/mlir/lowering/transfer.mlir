// RUN: vec-opt %s --lower-vector-transfer > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// GONE-NOT: vector.transfer

// CHECK-LABEL: @transposed(
// CHECK-COUNT-3: vector.load {{.*}}, vector<2xi32>
// CHECK: vector.transpose
// CHECK: vector.transpose
// CHECK-COUNT-3: vector.store
func.func @transposed(%m: memref<4x4xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<4x4xi32>, vector<2x3xi32>
  vector.transfer_write %0, %m[%c1, %c1] {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xi32>, memref<4x4xi32>
  return
}

// The index may be negative, so lanes may be outside at either end.
// CHECK-LABEL: @any_index(
// CHECK-COUNT-2: vector.create_mask
// CHECK: vector.maskedload
func.func @any_index(%m: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %0 = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @counter_stays_inside(
// CHECK-NOT: mask
// CHECK: vector.store
func.func @counter_stays_inside(%m: memref<12xf32>, %x: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c0 to %c12 step %c4 {
    vector.transfer_write %x, %m[%i] : vector<4xf32>, memref<12xf32>
  }
  return
}

// CHECK-LABEL: @counter_runs_past_the_end(
// CHECK: vector.create_mask
// CHECK-NEXT: vector.maskedstore
func.func @counter_runs_past_the_end(%m: memref<11xf32>, %x: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c11 = arith.constant 11 : index
  scf.for %i = %c0 to %c11 step %c4 {
    vector.transfer_write %x, %m[%i] : vector<4xf32>, memref<11xf32>
  }
  return
}

// CHECK-LABEL: @columns(
// CHECK-COUNT-3: memref.load
// CHECK: vector.scatter
func.func @columns(%m: memref<4x5xi8>, %i: index, %pad: i8) {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_read %m[%c1, %c1], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<4x5xi8>, vector<3xi8>
  vector.transfer_write %0, %m[%i, %c1] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xi8>, memref<4x5xi8>
  return
}

// MLIR's gather takes the last stride to be 1.
// CHECK-LABEL: @strided(
// CHECK: scf.for
// CHECK: scf.if
// CHECK-NEXT: memref.load
func.func @strided(%m: memref<4xi8, strided<[3]>>, %i: index, %pad: i8) -> vector<3xi8> {
  %0 = vector.transfer_read %m[%i], %pad : memref<4xi8, strided<[3]>>, vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @zero_d(
// CHECK: memref.load %arg0[]
// CHECK: memref.store %{{.*}}, %arg1[]
func.func @zero_d(%m: memref<f32>, %n: memref<f32>, %pad: f32) {
  %0 = vector.transfer_read %m[], %pad : memref<f32>, vector<f32>
  vector.transfer_write %0, %n[] : vector<f32>, memref<f32>
  return
}

// CHECK-LABEL: @vector_elements(
// CHECK-COUNT-2: memref.load
// CHECK-COUNT-2: memref.store
func.func @vector_elements(%m: memref<3xvector<2xi8>>, %i: index, %j: index, %pad: vector<2xi8>) {
  %0 = vector.transfer_read %m[%i], %pad : memref<3xvector<2xi8>>, vector<2x2xi8>
  vector.transfer_write %0, %m[%j] : vector<2x2xi8>, memref<3xvector<2xi8>>
  return
}
