// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @to_the_same_type(
// CHECK-NEXT: return %arg0 :
func.func @to_the_same_type(%v: vector<2x[4]xf32>) -> vector<2x[4]xf32> {
  %r = vector.shape_cast %v : vector<2x[4]xf32> to vector<2x[4]xf32>
  return %r : vector<2x[4]xf32>
}

// CHECK-LABEL: @to_another_scalable_dimension_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<[2]x2xf32> to vector<2x[2]xf32>
// CHECK-NEXT: return %0 :
func.func @to_another_scalable_dimension_stays(%v: vector<[2]x2xf32>) -> vector<2x[2]xf32> {
  %r = vector.shape_cast %v : vector<[2]x2xf32> to vector<2x[2]xf32>
  return %r : vector<2x[2]xf32>
}

// CHECK-LABEL: @of_shape_cast(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<12xf32> to vector<2x6xf32>
// CHECK-NEXT: return %0 :
func.func @of_shape_cast(%v: vector<12xf32>) -> vector<2x6xf32> {
  %a = vector.shape_cast %v : vector<12xf32> to vector<3x4xf32>
  %r = vector.shape_cast %a : vector<3x4xf32> to vector<2x6xf32>
  return %r : vector<2x6xf32>
}

// CHECK-LABEL: @of_transpose_of_units(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1x4x2xf32> to vector<8xf32>
// CHECK-NEXT: return %0 :
func.func @of_transpose_of_units(%v: vector<1x4x2xf32>) -> vector<8xf32> {
  %t = vector.transpose %v, [1, 2, 0] : vector<1x4x2xf32> to vector<4x2x1xf32>
  %r = vector.shape_cast %t : vector<4x2x1xf32> to vector<8xf32>
  return %r : vector<8xf32>
}

// CHECK-LABEL: @of_transpose_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<2x2xf32> to vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @of_transpose_stays(%v: vector<2x2xf32>) -> vector<4xf32> {
  %t = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %r = vector.shape_cast %t : vector<2x2xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @of_transpose_of_scalable_unit_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<[1]x4xf32> to vector<4x[1]xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<4x[1]xf32> to vector<[4]xf32>
// CHECK-NEXT: return %1 :
func.func @of_transpose_of_scalable_unit_stays(%v: vector<[1]x4xf32>) -> vector<[4]xf32> {
  %t = vector.transpose %v, [1, 0] : vector<[1]x4xf32> to vector<4x[1]xf32>
  %r = vector.shape_cast %t : vector<4x[1]xf32> to vector<[4]xf32>
  return %r : vector<[4]xf32>
}

// CHECK-LABEL: @of_broadcast(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<3xf32> to vector<8x3xf32>
// CHECK-NEXT: %1 = vector.broadcast %arg1 : f32 to vector<2x[4]xf32>
// CHECK-NEXT: return %0, %1 :
func.func @of_broadcast(%v: vector<3xf32>, %s: f32) -> (vector<8x3xf32>, vector<2x[4]xf32>) {
  %a = vector.broadcast %v : vector<3xf32> to vector<2x4x3xf32>
  %x = vector.shape_cast %a : vector<2x4x3xf32> to vector<8x3xf32>
  %b = vector.broadcast %s : f32 to vector<[8]xf32>
  %y = vector.shape_cast %b : vector<[8]xf32> to vector<2x[4]xf32>
  return %x, %y : vector<8x3xf32>, vector<2x[4]xf32>
}

// Each row is the whole column, where a broadcast of it would repeat one lane.
// CHECK-LABEL: @of_broadcast_in_another_order_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<3x1xf32> to vector<3x3x1xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<3x3x1xf32> to vector<3x3xf32>
// CHECK-NEXT: return %1 :
func.func @of_broadcast_in_another_order_stays(%v: vector<3x1xf32>) -> vector<3x3xf32> {
  %b = vector.broadcast %v : vector<3x1xf32> to vector<3x3x1xf32>
  %r = vector.shape_cast %b : vector<3x3x1xf32> to vector<3x3xf32>
  return %r : vector<3x3xf32>
}

// CHECK-LABEL: @of_broadcast_with_moved_vscale_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<1x2x1xf32> to vector<3x2x[3]xf32>
// CHECK-NEXT: %1 = vector.shape_cast %0 : vector<3x2x[3]xf32> to vector<[3]x2x3xf32>
// CHECK-NEXT: return %1 :
func.func @of_broadcast_with_moved_vscale_stays(%v: vector<1x2x1xf32>) -> vector<[3]x2x3xf32> {
  %b = vector.broadcast %v : vector<1x2x1xf32> to vector<3x2x[3]xf32>
  %r = vector.shape_cast %b : vector<3x2x[3]xf32> to vector<[3]x2x3xf32>
  return %r : vector<[3]x2x3xf32>
}

// CHECK-LABEL: @of_from_elements(
// CHECK-NEXT: %0 = vector.from_elements %arg0, %arg1, %arg1, %arg0 : vector<2x2xf32>
// CHECK-NEXT: return %0 :
func.func @of_from_elements(%a: f32, %b: f32) -> vector<2x2xf32> {
  %v = vector.from_elements %a, %b, %b, %a : vector<4xf32>
  %r = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  return %r : vector<2x2xf32>
}
