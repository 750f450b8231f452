// RUN: vec-opt %s --vector-simplify | FileCheck %s --check-prefix=GUARDED
// RUN: vec-opt %s --vector-simplify=fold-0d=true | FileCheck %s

// GUARDED-LABEL: @to_zero_d(
// GUARDED-COUNT-3: = vector.
// CHECK-LABEL: @to_zero_d(
// CHECK-NEXT: return %arg0 : vector<f32>
func.func @to_zero_d(%v: vector<f32>) -> vector<f32> {
  %pair = vector.interleave %v, %v : vector<f32> -> vector<2xf32>
  %lane = vector.extract %pair[1] : f32 from vector<2xf32>
  %r = vector.broadcast %lane : f32 to vector<f32>
  return %r : vector<f32>
}

// GUARDED-LABEL: @from_zero_d(
// GUARDED-NEXT: vector.interleave
// GUARDED-NEXT: vector.shape_cast
// CHECK-LABEL: @from_zero_d(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<f32> to vector<2x1xf32>
// CHECK-NEXT: return %0
func.func @from_zero_d(%v: vector<f32>) -> vector<2x1xf32> {
  %pair = vector.interleave %v, %v : vector<f32> -> vector<2xf32>
  %r = vector.shape_cast %pair : vector<2xf32> to vector<2x1xf32>
  return %r : vector<2x1xf32>
}
