// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: return %arg0 :
func.func @there_and_back(%v: vector<2x[4]xi16>) -> vector<2x[4]xi16> {
  %0 = vector.bitcast %v : vector<2x[4]xi16> to vector<2x[2]xf32>
  %1 = vector.bitcast %0 : vector<2x[2]xf32> to vector<2x[4]xi16>
  return %1 : vector<2x[4]xi16>
}

// CHECK-LABEL: @twice(
// CHECK-NEXT: %0 = vector.bitcast %arg0 : vector<16xi1> to vector<1xf16>
// CHECK-NEXT: return %0 :
func.func @twice(%v: vector<16xi1>) -> vector<1xf16> {
  %0 = vector.bitcast %v : vector<16xi1> to vector<2xi8>
  %1 = vector.bitcast %0 : vector<2xi8> to vector<1xf16>
  return %1 : vector<1xf16>
}

// CHECK-LABEL: @zero_d_is_left_alone(
// CHECK-NEXT: %0 = vector.bitcast %arg0 : vector<f32> to vector<i32>
// CHECK-NEXT: %1 = vector.bitcast %0 : vector<i32> to vector<f32>
// CHECK-NEXT: return %1 :
func.func @zero_d_is_left_alone(%v: vector<f32>) -> vector<f32> {
  %0 = vector.bitcast %v : vector<f32> to vector<i32>
  %1 = vector.bitcast %0 : vector<i32> to vector<f32>
  return %1 : vector<f32>
}
