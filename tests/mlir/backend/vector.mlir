// RUN: vec-opt %s --emit=llvm | FileCheck %s
// tests/unit/backend/test_programs.py also runs each function, with indices from 0 to 2.

// CHECK-LABEL: .transpose(
// CHECK-COUNT-8: shufflevector
// CHECK-NOT: shufflevector
func.func @transpose(%x: vector<4x4xf32>) -> vector<4x4xf32> {
  %0 = vector.transpose %x, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  return %0 : vector<4x4xf32>
}

// CHECK-LABEL: .whole_rows(
// CHECK-NOT: shufflevector
func.func @whole_rows(%x: vector<2x3x4xi8>, %y: vector<3x4xi8>) -> (vector<6x4xi8>, vector<3x4xi8>, vector<2x3x4xi8>) {
  %0 = vector.shape_cast %x : vector<2x3x4xi8> to vector<6x4xi8>
  %1 = vector.shuffle %y, %y [5, 0, 1] : vector<3x4xi8>, vector<3x4xi8>
  %2 = vector.broadcast %y : vector<3x4xi8> to vector<2x3x4xi8>
  return %0, %1, %2 : vector<6x4xi8>, vector<3x4xi8>, vector<2x3x4xi8>
}

// CHECK-LABEL: .rearrange(
func.func @rearrange(%x: vector<3x5x2xi16>, %z: vector<i16>) -> (vector<2x3x5xi16>, vector<30xi16>, vector<3x5x4xi16>, vector<3x5x1xi16>, vector<i16>, vector<1x1xi16>) {
  %0 = vector.transpose %x, [2, 0, 1] : vector<3x5x2xi16> to vector<2x3x5xi16>
  %1 = vector.shape_cast %x : vector<3x5x2xi16> to vector<30xi16>
  %2 = vector.interleave %x, %x : vector<3x5x2xi16> -> vector<3x5x4xi16>
  %3, %4 = vector.deinterleave %x : vector<3x5x2xi16> -> vector<3x5x1xi16>
  %5 = vector.extract_strided_slice %x {offsets = [1, 2, 1], sizes = [1, 1, 1], strides = [1, 1, 1]} : vector<3x5x2xi16> to vector<1x1x1xi16>
  %6 = vector.shape_cast %5 : vector<1x1x1xi16> to vector<i16>
  %7 = vector.shape_cast %z : vector<i16> to vector<1x1xi16>
  return %0, %1, %2, %4, %6, %7 : vector<2x3x5xi16>, vector<30xi16>, vector<3x5x4xi16>, vector<3x5x1xi16>, vector<i16>, vector<1x1xi16>
}

// CHECK-LABEL: .dynamic_rows(
func.func @dynamic_rows(%x: vector<3x3x5xi1>, %row: vector<5xi1>, %i: index) -> (vector<3x3x5xi1>, i1) {
  %0 = vector.insert %row, %x[%i, 1] : vector<5xi1> into vector<3x3x5xi1>
  %1 = vector.extract %x[1, %i, %i] : i1 from vector<3x3x5xi1>
  return %0, %1 : vector<3x3x5xi1>, i1
}

// CHECK-LABEL: .load_rows(
// CHECK-COUNT-2: load <4 x float>
// CHECK-COUNT-2: llvm.masked.store
func.func @load_rows(%m: memref<5x8xf32>, %i: index, %mask: vector<2x4xi1>) {
  %0 = vector.load %m[%i, %i] : memref<5x8xf32>, vector<2x4xf32>
  %c1 = arith.constant 1 : index
  vector.maskedstore %m[%c1, %i], %mask, %0 : memref<5x8xf32>, vector<2x4xi1>, vector<2x4xf32>
  return
}

// A bool takes a byte in memory, as in NumPy.
// CHECK-LABEL: .bools_in_memory(
// CHECK: load <5 x i8>
// CHECK: store <5 x i8>
func.func @bools_in_memory(%m: memref<9xi1>, %i: index) {
  %c4 = arith.constant 4 : index
  %0 = vector.load %m[%i] : memref<9xi1>, vector<5xi1>
  vector.store %0, %m[%c4] : memref<9xi1>, vector<5xi1>
  return
}

// CHECK-LABEL: .masked_gather(
// CHECK: llvm.masked.gather
func.func @masked_gather(%m: memref<8xf32>, %i: index, %a: vector<3xi1>, %b: vector<3xi1>, %q: vector<3xf32>) -> vector<3xf32> {
  %at = arith.constant dense<[4, 0, 2]> : vector<3xi32>
  %0 = vector.mask %a { vector.gather %m[%i][%at], %b, %q : memref<8xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return %0 : vector<3xf32>
}

// CHECK-LABEL: .transfer_in_bounds(
// CHECK-NOT: llvm.masked
func.func @transfer_in_bounds(%m: memref<4x8xf32>, %pad: f32) -> vector<2x4xf32> {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_read %m[%c1, %c1], %pad : memref<4x8xf32>, vector<2x4xf32>
  return %0 : vector<2x4xf32>
}

// CHECK-LABEL: .transfer_permuted(
// CHECK: llvm.masked.load
// CHECK: llvm.masked.store
func.func @transfer_permuted(%m: memref<3x4xf32>, %i: index, %pad: f32, %mask: vector<2x3xi1>, %p: vector<3x2x2xf32>) -> vector<3x2x2xf32> {
  %0 = vector.mask %mask, %p {
    vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (j, 0, i)>, in_bounds = [false, true, false]} : memref<3x4xf32>, vector<3x2x2xf32>
  } : vector<2x3xi1> -> vector<3x2x2xf32>
  %1 = vector.extract %p[0] : vector<2x2xf32> from vector<3x2x2xf32>
  vector.transfer_write %1, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xf32>, memref<3x4xf32>
  return %0 : vector<3x2x2xf32>
}

// CHECK-LABEL: .transfer_vectors(
func.func @transfer_vectors(%m: memref<3xvector<3xi32>>, %i: index, %pad: vector<3xi32>, %x: vector<2x3xi32>) -> vector<2x3xi32> {
  %0 = vector.transfer_read %m[%i], %pad : memref<3xvector<3xi32>>, vector<2x3xi32>
  vector.transfer_write %x, %m[%i] : vector<2x3xi32>, memref<3xvector<3xi32>>
  return %0 : vector<2x3xi32>
}

// CHECK-LABEL: .reductions(
func.func @reductions(%x: vector<2x3x4xf32>, %a: vector<3xf32>, %b: vector<2x4xf32>, %m: vector<2x3x4xi1>) -> (vector<3xf32>, vector<2x4xf32>, vector<2x3x4xf32>) {
  %0 = vector.multi_reduction <add>, %x, %a [0, 2] : vector<2x3x4xf32> to vector<3xf32>
  %1 = vector.mask %m { vector.multi_reduction <maximumf>, %x, %b [1] : vector<2x3x4xf32> to vector<2x4xf32> } : vector<2x3x4xi1> -> vector<2x4xf32>
  %2 = vector.mask %m, %x { vector.yield %x : vector<2x3x4xf32> } : vector<2x3x4xi1> -> vector<2x3x4xf32>
  return %0, %1, %2 : vector<3xf32>, vector<2x4xf32>, vector<2x3x4xf32>
}

// CHECK-LABEL: .scans(
func.func @scans(%x: vector<2x3xi32>, %a: vector<2xi32>, %y: vector<4xi32>, %b: vector<i32>) -> (vector<2x3xi32>, vector<2xi32>, vector<4xi32>, vector<i32>) {
  %0, %1 = vector.scan <add>, %x, %a {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %2, %3 = vector.scan <mul>, %y, %b {inclusive = true, reduction_dim = 0} : vector<4xi32>, vector<i32>
  return %0, %1, %2, %3 : vector<2x3xi32>, vector<2xi32>, vector<4xi32>, vector<i32>
}

// CHECK-LABEL: .outer(
// CHECK-COUNT-2: llvm.fma
func.func @outer(%x: vector<2xf32>, %y: vector<3xf32>, %acc: vector<2x3xf32>, %m: vector<2x3xi1>) -> (vector<2x3xf32>, vector<2x3xf32>) {
  %0 = vector.outerproduct %x, %y, %acc : vector<2xf32>, vector<3xf32>
  %1 = vector.mask %m { vector.outerproduct %x, %y, %acc {kind = #vector.kind<minimumf>} : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  return %0, %1 : vector<2x3xf32>, vector<2x3xf32>
}

#product = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#scalar = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> ()>],
  iterator_types = ["reduction", "reduction"]
}

// CHECK-LABEL: .contract(
// CHECK-NOT: br i1
func.func @contract(%x: vector<2x4xi8>, %y: vector<3x4xi8>, %acc: vector<2x3xi32>, %m: vector<2x3x4xi1>, %s: i32) -> (vector<2x3xi32>, i32) {
  %0 = vector.mask %m { vector.contract #product %x, %y, %acc : vector<2x4xi8>, vector<3x4xi8> into vector<2x3xi32> } : vector<2x3x4xi1> -> vector<2x3xi32>
  %1 = vector.contract #scalar %x, %x, %s : vector<2x4xi8>, vector<2x4xi8> into i32
  return %0, %1 : vector<2x3xi32>, i32
}

// CHECK-LABEL: .large_contract(
// CHECK: phi <3 x float>
func.func @large_contract(%x: vector<17x16xf32>, %y: vector<3x16xf32>, %acc: vector<17x3xf32>) -> vector<17x3xf32> {
  %0 = vector.contract #product %x, %y, %acc : vector<17x16xf32>, vector<3x16xf32> into vector<17x3xf32>
  return %0 : vector<17x3xf32>
}

// The source goes unused, so its block argument can be removed.
// CHECK-LABEL: .exclusive_scan_of_one(
func.func @exclusive_scan_of_one(%x: vector<2x1xi32>, %y: vector<2x1xi32>, %a: vector<2xi32>, %flag: i1) -> vector<2x1xi32> {
  cf.cond_br %flag, ^scan(%x : vector<2x1xi32>), ^scan(%y : vector<2x1xi32>)
^scan(%source: vector<2x1xi32>):
  %0, %1 = vector.scan <add>, %source, %a {inclusive = false, reduction_dim = 1} : vector<2x1xi32>, vector<2xi32>
  return %0 : vector<2x1xi32>
}

// CHECK-LABEL: .reductions_of_unsigned_and_masked_lanes(
func.func @reductions_of_unsigned_and_masked_lanes(%x: vector<2x3xui8>, %a: vector<3xui8>, %y: vector<4xf32>, %m: vector<4xi1>) -> (vector<3xui8>, f32) {
  %0 = vector.multi_reduction <maxui>, %x, %a [0] : vector<2x3xui8> to vector<3xui8>
  %1 = vector.mask %m { vector.reduction <add>, %y : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0, %1 : vector<3xui8>, f32
}

// CHECK-LABEL: .extreme_with_a_broadcast_constant(
// CHECK: @llvm.maximumnum.v4f32(<4 x float> %{{.*}}, <4 x float> zeroinitializer)
func.func @extreme_with_a_broadcast_constant(%x: vector<4xf32>) -> vector<4xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = vector.broadcast %zero : f32 to vector<4xf32>
  %0 = arith.maxnumf %x, %zeros : vector<4xf32>
  return %0 : vector<4xf32>
}
