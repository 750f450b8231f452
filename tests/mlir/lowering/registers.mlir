// RUN: vec-opt %s --lower-vector=target=sse > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// GONE-NOT: warning
// GONE-NOT: vector.transfer
// GONE-NOT: vector.transpose

// CHECK-LABEL: @widen(
// CHECK-COUNT-4: arith.extsi {{.*}} : vector<4xi8> to vector<4xi32>
// CHECK-COUNT-4: vector.maskedstore {{.*}}, vector<4xi1>, vector<4xi32>
func.func @widen(%m: memref<2x8xi8>, %n: memref<2x8xi32>, %rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %0 = vector.load %m[%c0, %c0] : memref<2x8xi8>, vector<2x8xi8>
  %1 = arith.extsi %0 : vector<2x8xi8> to vector<2x8xi32>
  %on = vector.create_mask %rows, %columns : vector<2x8xi1>
  vector.maskedstore %n[%c0, %c0], %on, %1 : memref<2x8xi32>, vector<2x8xi1>, vector<2x8xi32>
  return
}

// The rows of two lanes are adjacent in memory, and the cast and the transpose are lowered as one.
// CHECK-LABEL: @pack(
// CHECK-COUNT-2: vector.load
// CHECK-COUNT-2: vector.shuffle
// CHECK-NEXT: memref.collapse_shape
// CHECK-COUNT-2: vector.store {{.*}}, vector<8xi16>
func.func @pack(%m: memref<2x8xi16>, %n: memref<4x2x2xi16>, %pad: i16) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %m[%c0, %c0], %pad : memref<2x8xi16>, vector<2x8xi16>
  %1 = vector.shape_cast %0 : vector<2x8xi16> to vector<2x4x2xi16>
  %2 = vector.transpose %1, [1, 0, 2] : vector<2x4x2xi16> to vector<4x2x2xi16>
  vector.transfer_write %2, %n[%c0, %c0, %c0] : vector<4x2x2xi16>, memref<4x2x2xi16>
  return
}

// A product as the vectorizer of linalg writes it. Its factors are never transposed.
// CHECK-LABEL: @product_of_broadcasts(
// CHECK-NOT: vector.shuffle
// CHECK-COUNT-4: vector.load %arg0{{.*}}, vector<1xi32>
// CHECK-NOT: vector.shuffle
// CHECK-COUNT-4: arith.muli {{.*}} : vector<4xi32>
func.func @product_of_broadcasts(%a: memref<2x2xi32>, %b: memref<2x4xi32>, %acc: vector<2x4xi32>, %pad: i32) -> vector<2x4xi32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %a[%c0, %c0], %pad {permutation_map = affine_map<(i, k) -> (i, 0, k)>} : memref<2x2xi32>, vector<2x4x2xi32>
  %1 = vector.transfer_read %b[%c0, %c0], %pad {permutation_map = affine_map<(k, j) -> (0, j, k)>} : memref<2x4xi32>, vector<2x4x2xi32>
  %2 = arith.muli %0, %1 : vector<2x4x2xi32>
  %3 = vector.multi_reduction <add>, %2, %acc [2] : vector<2x4x2xi32> to vector<2x4xi32>
  return %3 : vector<2x4xi32>
}

// CHECK-LABEL: @float_sums(
// CHECK-COUNT-3: vector.reduction <add>, %{{[0-9]+}}, %{{[a-z0-9]+}} : vector
// CHECK: arith.addf {{.*}} fastmath<reassoc> : vector<4xf32>
func.func @float_sums(%x: vector<10xf32>, %acc: f32) -> (f32, f32) {
  %0 = vector.reduction <add>, %x, %acc : vector<10xf32> into f32
  %1 = vector.reduction <add>, %x, %acc fastmath<reassoc> : vector<10xf32> into f32
  return %0, %1 : f32, f32
}

// With no lane on the sum is +0, though the neutral element is -0.
// CHECK-LABEL: @masked_sum(
// CHECK: vector.reduction <or>
func.func @masked_sum(%x: vector<4xf32>, %on: vector<4xi1>) -> f32 {
  %0 = vector.mask %on { vector.reduction <add>, %x : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0 : f32
}

// CHECK-LABEL: @carried(
// CHECK: scf.for {{.*}} -> (vector<4xi32>, vector<4xi32>, index)
// CHECK-NEXT: arith.muli
func.func @carried(%x: vector<2x4xi32>) -> (vector<2x4xi32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%y = %x, %last = %c0) -> (vector<2x4xi32>, index) {
    %1 = arith.muli %y, %y : vector<2x4xi32>
    scf.yield %1, %i : vector<2x4xi32>, index
  }
  return %0#0, %0#1 : vector<2x4xi32>, index
}

// CHECK-LABEL: @dynamic_rows(
// CHECK-COUNT-5: arith.select
// CHECK: vector.insert %arg3, %{{.*}} [1] : i8 into vector<2xi8>
func.func @dynamic_rows(%x: vector<3x2xi8>, %i: index, %j: index, %s: i8) -> vector<3x2xi8> {
  %0 = vector.extract %x[%i] : vector<2xi8> from vector<3x2xi8>
  %1 = vector.insert %0, %x[%j] : vector<2xi8> into vector<3x2xi8>
  %2 = vector.insert %s, %1[2, 1] : i8 into vector<3x2xi8>
  return %2 : vector<3x2xi8>
}

// CHECK-LABEL: @elements(
// CHECK-COUNT-2: vector.bitcast {{.*}} : vector<2xi64> to vector<4xi32>
func.func @elements(%a: i64, %b: i64, %x: vector<2x4xi32>) -> (i32, i32) {
  %0 = vector.from_elements %a, %b, %b, %a : vector<2x2xi64>
  %1 = vector.bitcast %0 : vector<2x2xi64> to vector<2x4xi32>
  %2 = vector.shuffle %1, %x [1, 0] : vector<2x4xi32>, vector<2x4xi32>
  %3:8 = vector.to_elements %2 : vector<2x4xi32>
  return %3#1, %3#6 : i32, i32
}

// CHECK-LABEL: @gather_and_compress(
// CHECK-COUNT-2: vector.gather {{.*}} into vector<2xi64>
// CHECK-COUNT-2: vector.compressstore {{.*}}, vector<2xi64>
func.func @gather_and_compress(%m: memref<16xi64>, %on: vector<4xi1>, %x: vector<4xi64>) {
  %c0 = arith.constant 0 : index
  %step = vector.step : vector<4xindex>
  %even = arith.addi %step, %step : vector<4xindex>
  %0 = vector.gather %m[%c0][%even], %on, %x : memref<16xi64>, vector<4xindex>, vector<4xi1>, vector<4xi64> into vector<4xi64>
  vector.compressstore %m[%c0], %on, %0 : memref<16xi64>, vector<4xi1>, vector<4xi64>
  return
}

// CHECK-LABEL: @more_dimensions_than_the_memref(
// CHECK-COUNT-2: vector.maskedload {{.*}} into vector<4xi8>
func.func @more_dimensions_than_the_memref(%m: memref<8xi8>, %on: vector<2x4xi1>, %x: vector<2x4xi8>) -> vector<2x4xi8> {
  %c1 = arith.constant 1 : index
  %0 = vector.maskedload %m[%c1], %on, %x : memref<8xi8>, vector<2x4xi1>, vector<2x4xi8> into vector<2x4xi8>
  return %0 : vector<2x4xi8>
}

// CHECK-LABEL: @scans(
// CHECK-NOT: vector.scan
// CHECK: arith.addi {{.*}} : vector<[2]xi8>
// CHECK-COUNT-2: scf.for
func.func @scans(%x: vector<2x[2]xi8>, %row: vector<[2]xi8>, %column: vector<2xi8>) -> (vector<2x[2]xi8>, vector<2xi8>) {
  %0, %1 = vector.scan <add>, %x, %row {inclusive = true, reduction_dim = 0} : vector<2x[2]xi8>, vector<[2]xi8>
  %2, %3 = vector.scan <mul>, %0, %column {inclusive = false, reduction_dim = 1} : vector<2x[2]xi8>, vector<2xi8>
  return %2, %3 : vector<2x[2]xi8>, vector<2xi8>
}

// CHECK-LABEL: @scalable_movement(
// CHECK-COUNT-2: vector.interleave {{.*}} : vector<[2]xi8> -> vector<[4]xi8>
// CHECK-COUNT-2: vector.scalable.insert
func.func @scalable_movement(%x: vector<2x[2]xi8>, %y: vector<2x1xi8>) -> vector<[8]xi8> {
  %0 = vector.broadcast %y : vector<2x1xi8> to vector<2x[2]xi8>
  %1 = vector.interleave %x, %0 : vector<2x[2]xi8> -> vector<2x[4]xi8>
  %2 = vector.shape_cast %1 : vector<2x[4]xi8> to vector<[8]xi8>
  return %2 : vector<[8]xi8>
}

// CHECK-LABEL: @scalable_masked_matmul(
// CHECK-COUNT-4: arith.muli {{.*}} : vector<[4]xi32>
func.func @scalable_masked_matmul(%a: vector<2x2xi32>, %b: vector<2x[4]xi32>, %c: vector<2x[4]xi32>, %n: index) -> vector<2x[4]xi32> {
  %on = vector.create_mask %n, %n, %n : vector<2x[4]x2xi1>
  %0 = vector.mask %on {
    vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<2x2xi32>, vector<2x[4]xi32> into vector<2x[4]xi32>
  } : vector<2x[4]x2xi1> -> vector<2x[4]xi32>
  return %0 : vector<2x[4]xi32>
}

// CHECK-LABEL: @rows_reduced_together(
// CHECK-NOT: vector.reduction
// CHECK-COUNT-3: arith.addf {{.*}} : vector<4xf32>
// CHECK-COUNT-2: arith.addf {{.*}} : vector<2xf32>
// CHECK-NEXT: return
func.func @rows_reduced_together(%x: vector<2x8xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <add>, %x, %acc [1] : vector<2x8xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: @rows_that_do_not_halve(
// CHECK-COUNT-2: vector.reduction <maxsi>
func.func @rows_that_do_not_halve(%x: vector<2x12xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %0 = vector.multi_reduction <maxsi>, %x, %acc [1] : vector<2x12xi32> to vector<2xi32>
  return %0 : vector<2xi32>
}

// CHECK-LABEL: @transpose_into_short_rows(
// CHECK-COUNT-2: vector.shuffle
// CHECK-NOT: vector.shuffle
// CHECK: return
func.func @transpose_into_short_rows(%x: vector<2x16xi8>, %m: memref<8x2x2xi8>) {
  %c0 = arith.constant 0 : index
  %0 = vector.shape_cast %x : vector<2x16xi8> to vector<2x8x2xi8>
  %1 = vector.transpose %0, [1, 0, 2] : vector<2x8x2xi8> to vector<8x2x2xi8>
  vector.transfer_write %1, %m[%c0, %c0, %c0] {in_bounds = [true, true, true]} : vector<8x2x2xi8>, memref<8x2x2xi8>
  return
}
