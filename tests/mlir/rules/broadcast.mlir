// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @to_the_same_type(
// CHECK-NEXT: return %arg0 :
func.func @to_the_same_type(%v: vector<4xf32>) -> vector<4xf32> {
  %r = vector.broadcast %v : vector<4xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @without_copies(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<4xf32> to vector<1x1x4xf32>
// CHECK-NEXT: return %0 :
func.func @without_copies(%v: vector<4xf32>) -> vector<1x1x4xf32> {
  %r = vector.broadcast %v : vector<4xf32> to vector<1x1x4xf32>
  return %r : vector<1x1x4xf32>
}

// CHECK-LABEL: @to_a_scalable_unit_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<4xf32> to vector<[1]x4xf32>
// CHECK-NEXT: return %0 :
func.func @to_a_scalable_unit_stays(%v: vector<4xf32>) -> vector<[1]x4xf32> {
  %r = vector.broadcast %v : vector<4xf32> to vector<[1]x4xf32>
  return %r : vector<[1]x4xf32>
}

// CHECK-LABEL: @of_broadcast(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<3x1xf32> to vector<2x3x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_broadcast(%v: vector<3x1xf32>) -> vector<2x3x4xf32> {
  %b = vector.broadcast %v : vector<3x1xf32> to vector<3x4xf32>
  %r = vector.broadcast %b : vector<3x4xf32> to vector<2x3x4xf32>
  return %r : vector<2x3x4xf32>
}

// CHECK-LABEL: @of_cast_of_leading_units(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<1x4xf32> to vector<3x4xf32>
// CHECK-NEXT: return %0 :
func.func @of_cast_of_leading_units(%v: vector<1x4xf32>) -> vector<3x4xf32> {
  %c = vector.shape_cast %v : vector<1x4xf32> to vector<4xf32>
  %r = vector.broadcast %c : vector<4xf32> to vector<3x4xf32>
  return %r : vector<3x4xf32>
}

// The column would broadcast to 3x3 too, but along the other dimension.
// CHECK-LABEL: @of_cast_from_a_column_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<3x1xf32> to vector<1x3xf32>
// CHECK-NEXT: %1 = vector.broadcast %0 : vector<1x3xf32> to vector<3x3xf32>
// CHECK-NEXT: return %1 :
func.func @of_cast_from_a_column_stays(%v: vector<3x1xf32>) -> vector<3x3xf32> {
  %c = vector.shape_cast %v : vector<3x1xf32> to vector<1x3xf32>
  %r = vector.broadcast %c : vector<1x3xf32> to vector<3x3xf32>
  return %r : vector<3x3xf32>
}

// CHECK-LABEL: @of_cast_from_a_higher_rank_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1x1x4xf32> to vector<4xf32>
// CHECK-NEXT: %1 = vector.broadcast %0 : vector<4xf32> to vector<3x4xf32>
// CHECK-NEXT: return %1 :
func.func @of_cast_from_a_higher_rank_stays(%v: vector<1x1x4xf32>) -> vector<3x4xf32> {
  %c = vector.shape_cast %v : vector<1x1x4xf32> to vector<4xf32>
  %r = vector.broadcast %c : vector<4xf32> to vector<3x4xf32>
  return %r : vector<3x4xf32>
}
