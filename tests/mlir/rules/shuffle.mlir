// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @in_order(
// CHECK-NEXT: return %arg0, %arg1 :
func.func @in_order(%a: vector<2x3xf32>, %b: vector<3x3xf32>) -> (vector<2x3xf32>, vector<3x3xf32>) {
  %x = vector.shuffle %a, %b [0, 1] : vector<2x3xf32>, vector<3x3xf32>
  %y = vector.shuffle %a, %b [2, 3, 4] : vector<2x3xf32>, vector<3x3xf32>
  return %x, %y : vector<2x3xf32>, vector<3x3xf32>
}

// CHECK-LABEL: @past_the_first_operand_stays(
// CHECK-NEXT: %0 = vector.shuffle %arg0, %arg1 [0, 1, 2] : vector<2xf32>, vector<3xf32>
// CHECK-NEXT: return %0 :
func.func @past_the_first_operand_stays(%a: vector<2xf32>, %b: vector<3xf32>) -> vector<3xf32> {
  %r = vector.shuffle %a, %b [0, 1, 2] : vector<2xf32>, vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @alternating(
// CHECK-NEXT: %0 = vector.interleave %arg0, %arg1 : vector<3xf32> -> vector<6xf32>
// CHECK-NEXT: return %0 :
func.func @alternating(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<6xf32> {
  %r = vector.shuffle %a, %b [0, 3, 1, 4, 2, 5] : vector<3xf32>, vector<3xf32>
  return %r : vector<6xf32>
}

// An interleave would alternate lanes, not rows.
// CHECK-LABEL: @alternating_rows_stay(
// CHECK-NEXT: %0 = vector.shuffle %arg0, %arg1 [0, 2, 1, 3] : vector<2x2xf32>, vector<2x2xf32>
// CHECK-NEXT: return %0 :
func.func @alternating_rows_stay(%a: vector<2x2xf32>, %b: vector<2x2xf32>) -> vector<4x2xf32> {
  %r = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2x2xf32>, vector<2x2xf32>
  return %r : vector<4x2xf32>
}

// CHECK-LABEL: @of_splats(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<3xf32>
// CHECK-NEXT: return %0 :
func.func @of_splats(%s: f32) -> vector<3xf32> {
  %a = vector.broadcast %s : f32 to vector<2xf32>
  %b = vector.broadcast %s : f32 to vector<3xf32>
  %r = vector.shuffle %a, %b [4, 0, 1] : vector<2xf32>, vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @of_different_splats_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<2xf32>
// CHECK-NEXT: %1 = vector.broadcast %arg1 : f32 to vector<2xf32>
// CHECK-NEXT: %2 = vector.shuffle %0, %1 [3, 0, 1] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT: return %2 :
func.func @of_different_splats_stays(%s: f32, %t: f32) -> vector<3xf32> {
  %a = vector.broadcast %s : f32 to vector<2xf32>
  %b = vector.broadcast %t : f32 to vector<2xf32>
  %r = vector.shuffle %a, %b [3, 0, 1] : vector<2xf32>, vector<2xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @unused_operand(
// CHECK-NEXT: %0 = ub.poison : vector<3xf32>
// CHECK-NEXT: %1 = vector.shuffle %0, %arg1 [5, -1, 3] : vector<3xf32>, vector<3xf32>
// CHECK-NEXT: return %1 :
func.func @unused_operand(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<3xf32> {
  %r = vector.shuffle %a, %b [5, -1, 3] : vector<3xf32>, vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @poison_operand(
// CHECK-NEXT: %0 = ub.poison : vector<2xf32>
// CHECK-NEXT: %1 = vector.shuffle %arg0, %0 [1, -1, 0] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT: return %1 :
func.func @poison_operand(%a: vector<2xf32>) -> vector<3xf32> {
  %p = ub.poison : vector<2xf32>
  %r = vector.shuffle %a, %p [1, 2, 0] : vector<2xf32>, vector<2xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @only_poison(
// CHECK-NEXT: %0 = ub.poison : vector<3xf32>
// CHECK-NEXT: return %0 :
func.func @only_poison(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<3xf32> {
  %r = vector.shuffle %a, %b [-1, -1, -1] : vector<2xf32>, vector<2xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @interleave_of_deinterleave(
// CHECK-NEXT: return %arg0 :
func.func @interleave_of_deinterleave(%v: vector<2x4xf32>) -> vector<2x4xf32> {
  %even, %odd = vector.deinterleave %v : vector<2x4xf32> -> vector<2x2xf32>
  %r = vector.interleave %even, %odd : vector<2x2xf32> -> vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: @interleave_of_swapped_halves_stays(
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg0 : vector<4xf32> -> vector<2xf32>
// CHECK-NEXT: %0 = vector.interleave %res2, %res1 : vector<2xf32> -> vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @interleave_of_swapped_halves_stays(%v: vector<4xf32>) -> vector<4xf32> {
  %even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  %r = vector.interleave %odd, %even : vector<2xf32> -> vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @deinterleave_of_interleave(
// CHECK-NEXT: return %arg0, %arg1 :
func.func @deinterleave_of_interleave(%a: vector<3xf32>, %b: vector<3xf32>) -> (vector<3xf32>, vector<3xf32>) {
  %v = vector.interleave %a, %b : vector<3xf32> -> vector<6xf32>
  %x, %y = vector.deinterleave %v : vector<6xf32> -> vector<3xf32>
  return %x, %y : vector<3xf32>, vector<3xf32>
}

// CHECK-LABEL: @of_huge_operands_stays(
// CHECK-NEXT: vector.shuffle %arg0, %arg1 [0, 4000000000]
func.func @of_huge_operands_stays(%a: vector<4000000000xi8>, %b: vector<4000000000xi8>) -> vector<2xi8> {
  %r = vector.shuffle %a, %b [0, 4000000000] : vector<4000000000xi8>, vector<4000000000xi8>
  return %r : vector<2xi8>
}
