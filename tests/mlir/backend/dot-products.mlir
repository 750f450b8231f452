// RUN: vec-opt %s --emit=asm --target=x86_64-linux-gnu --cpu=avx2 | FileCheck %s
// tests/unit/lowering/test_dot_products.py has the other instructions, and the extreme values.

#each = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

// CHECK-LABEL: .pairs:
// CHECK-NOT: vpshuf
// CHECK: vpmaddwd {{.*}}ymm
// CHECK-NOT: vpmaddwd
func.func @pairs(%x: vector<16xi16>, %y: vector<16xi16>, %acc: vector<8xi32>) -> vector<8xi32> {
  %a = vector.shape_cast %x : vector<16xi16> to vector<8x2xi16>
  %b = vector.shape_cast %y : vector<16xi16> to vector<8x2xi16>
  %0 = vector.contract #each %a, %b, %acc : vector<8x2xi16>, vector<8x2xi16> into vector<8xi32>
  return %0 : vector<8xi32>
}

// CHECK-LABEL: .fours:
// CHECK-COUNT-2: vpmaddwd {{.*}}ymm
// CHECK-NOT: vpmaddwd
func.func @fours(%x: vector<32xi8>, %y: vector<32xi8>, %acc: vector<8xi32>) -> vector<8xi32> {
  %a = vector.shape_cast %x : vector<32xi8> to vector<8x4xi8>
  %b = vector.shape_cast %y : vector<32xi8> to vector<8x4xi8>
  %0 = vector.contract #each %a, %b, %acc : vector<8x4xi8>, vector<8x4xi8> into vector<8xi32>
  return %0 : vector<8xi32>
}

// CHECK-LABEL: .wider_sums:
// CHECK-NOT: vpmaddwd
func.func private @wider_sums(%a: vector<2x3xi16>, %b: vector<2x3xi16>, %acc: vector<2xi64>) -> vector<2xi64> {
  %0 = vector.contract #each %a, %b, %acc : vector<2x3xi16>, vector<2x3xi16> into vector<2xi64>
  return %0 : vector<2xi64>
}

// As MLIR vectorizes a matmul.
// CHECK-LABEL: .written_out:
// CHECK-COUNT-3: vpmaddwd {{.*}}ymm
func.func private @written_out(%x: vector<3x2xi16>, %y: vector<2x8xi16>, %acc: vector<3x8xi32>) -> vector<3x8xi32> {
  %0 = arith.extsi %x : vector<3x2xi16> to vector<3x2xi32>
  %1 = vector.broadcast %0 : vector<3x2xi32> to vector<8x3x2xi32>
  %a = vector.transpose %1, [1, 0, 2] : vector<8x3x2xi32> to vector<3x8x2xi32>
  %2 = vector.broadcast %y : vector<2x8xi16> to vector<3x2x8xi16>
  %3 = vector.transpose %2, [0, 2, 1] : vector<3x2x8xi16> to vector<3x8x2xi16>
  %b = arith.extsi %3 : vector<3x8x2xi16> to vector<3x8x2xi32>
  %products = arith.muli %a, %b : vector<3x8x2xi32>
  %sums = vector.multi_reduction <add>, %products, %acc [2] : vector<3x8x2xi32> to vector<3x8xi32>
  return %sums : vector<3x8xi32>
}

// Only one factor runs along the sum, which no contraction allows.
// CHECK-LABEL: .scaled_sums:
func.func private @scaled_sums(%x: vector<2x4xi8>, %y: vector<4xi8>, %acc: vector<4xi32>) -> vector<4xi32> {
  %a = arith.extsi %x : vector<2x4xi8> to vector<2x4xi32>
  %0 = arith.extui %y : vector<4xi8> to vector<4xi32>
  %b = vector.broadcast %0 : vector<4xi32> to vector<2x4xi32>
  %products = arith.muli %a, %b : vector<2x4xi32>
  %sums = vector.multi_reduction <add>, %products, %acc [0] : vector<2x4xi32> to vector<4xi32>
  return %sums : vector<4xi32>
}
