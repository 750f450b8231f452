// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @of_units(
// CHECK-NEXT: return %arg0 :
func.func @of_units(%v: vector<4x1x1xf32>) -> vector<4x1x1xf32> {
  %r = vector.transpose %v, [0, 2, 1] : vector<4x1x1xf32> to vector<4x1x1xf32>
  return %r : vector<4x1x1xf32>
}

// The type stays, but not the order of the lanes.
// CHECK-LABEL: @square_stays(
// CHECK-NEXT: %0 = vector.transpose %arg0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
// CHECK-NEXT: return %0 :
func.func @square_stays(%v: vector<2x2xf32>) -> vector<2x2xf32> {
  %r = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// CHECK-LABEL: @of_transpose(
// CHECK-NEXT: %0 = vector.transpose %arg0, [2, 0, 1] : vector<[2]x3x5xf32> to vector<5x[2]x3xf32>
// CHECK-NEXT: return %0 :
func.func @of_transpose(%v: vector<[2]x3x5xf32>) -> vector<5x[2]x3xf32> {
  %t = vector.transpose %v, [1, 0, 2] : vector<[2]x3x5xf32> to vector<3x[2]x5xf32>
  %r = vector.transpose %t, [2, 1, 0] : vector<3x[2]x5xf32> to vector<5x[2]x3xf32>
  return %r : vector<5x[2]x3xf32>
}

// CHECK-LABEL: @of_shape_cast(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<6xf32> to vector<1x6xf32>
// CHECK-NEXT: return %0 :
func.func @of_shape_cast(%v: vector<6xf32>) -> vector<1x6xf32> {
  %c = vector.shape_cast %v : vector<6xf32> to vector<6x1xf32>
  %r = vector.transpose %c, [1, 0] : vector<6x1xf32> to vector<1x6xf32>
  return %r : vector<1x6xf32>
}

// CHECK-LABEL: @of_shape_cast_stays(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<6xf32> to vector<2x3xf32>
// CHECK-NEXT: %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
// CHECK-NEXT: return %1 :
func.func @of_shape_cast_stays(%v: vector<6xf32>) -> vector<3x2xf32> {
  %c = vector.shape_cast %v : vector<6xf32> to vector<2x3xf32>
  %r = vector.transpose %c, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// CHECK-LABEL: @of_broadcast(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<4xf32> to vector<3x2x4xf32>
// CHECK-NEXT: %1 = vector.broadcast %arg1 : f32 to vector<[3]x2xf32>
// CHECK-NEXT: return %0, %1 :
func.func @of_broadcast(%v: vector<4xf32>, %s: f32) -> (vector<3x2x4xf32>, vector<[3]x2xf32>) {
  %a = vector.broadcast %v : vector<4xf32> to vector<2x3x4xf32>
  %x = vector.transpose %a, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %b = vector.broadcast %s : f32 to vector<2x[3]xf32>
  %y = vector.transpose %b, [1, 0] : vector<2x[3]xf32> to vector<[3]x2xf32>
  return %x, %y : vector<3x2x4xf32>, vector<[3]x2xf32>
}

// CHECK-LABEL: @of_broadcast_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<4x1xf32> to vector<4x4xf32>
// CHECK-NEXT: %1 = vector.transpose %0, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
// CHECK-NEXT: return %1 :
func.func @of_broadcast_stays(%v: vector<4x1xf32>) -> vector<4x4xf32> {
  %b = vector.broadcast %v : vector<4x1xf32> to vector<4x4xf32>
  %r = vector.transpose %b, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  return %r : vector<4x4xf32>
}

// CHECK-LABEL: @of_from_elements(
// CHECK-NEXT: %0 = vector.from_elements %arg0, %arg2, %arg1, %arg0, %arg2, %arg1 : vector<3x2xf32>
// CHECK-NEXT: return %0 :
func.func @of_from_elements(%a: f32, %b: f32, %c: f32) -> vector<3x2xf32> {
  %v = vector.from_elements %a, %b, %c, %c, %a, %b : vector<2x3xf32>
  %r = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}
