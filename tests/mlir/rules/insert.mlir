// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @poison_position(
// CHECK-NEXT: %0 = ub.poison : vector<2x3xf32>
// CHECK-NEXT: return %0 :
func.func @poison_position(%v: vector<2x3xf32>, %s: f32) -> vector<2x3xf32> {
  %r = vector.insert %s, %v[-1, 0] : f32 into vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @constant_position(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [1, %arg2] : f32 into vector<2x3xf32>
// CHECK-NEXT: return %0 :
func.func @constant_position(%v: vector<2x3xf32>, %s: f32, %i: index) -> vector<2x3xf32> {
  %c = arith.constant 1 : index
  %r = vector.insert %s, %v[%c, %i] : f32 into vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @position_out_of_bounds_stays(
// CHECK-NEXT: %c-2 = arith.constant -2 : index
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [%c-2] : f32 into vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @position_out_of_bounds_stays(%v: vector<4xf32>, %s: f32) -> vector<4xf32> {
  %c = arith.constant -2 : index
  %r = vector.insert %s, %v[%c] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @every_lane(
// CHECK-NEXT: %0 = vector.shape_cast %arg1 : vector<4xf32> to vector<1x1x4xf32>
// CHECK-NEXT: return %0 :
func.func @every_lane(%v: vector<1x1x4xf32>, %row: vector<4xf32>) -> vector<1x1x4xf32> {
  %r = vector.insert %row, %v[0, 0] : vector<4xf32> into vector<1x1x4xf32>
  return %r : vector<1x1x4xf32>
}

// CHECK-LABEL: @one_scalable_row_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [0] : vector<4xf32> into vector<[1]x4xf32>
// CHECK-NEXT: return %0 :
func.func @one_scalable_row_stays(%v: vector<[1]x4xf32>, %row: vector<4xf32>) -> vector<[1]x4xf32> {
  %r = vector.insert %row, %v[0] : vector<4xf32> into vector<[1]x4xf32>
  return %r : vector<[1]x4xf32>
}

// CHECK-LABEL: @only_lane(
// CHECK-NEXT: %0 = vector.broadcast %arg1 : f32 to vector<1x1xf32>
// CHECK-NEXT: return %0 :
func.func @only_lane(%v: vector<1x1xf32>, %s: f32) -> vector<1x1xf32> {
  %r = vector.insert %s, %v[0, 0] : f32 into vector<1x1xf32>
  return %r : vector<1x1xf32>
}

// CHECK-LABEL: @first_scalable_lane_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [0] : f32 into vector<[1]xf32>
// CHECK-NEXT: return %0 :
func.func @first_scalable_lane_stays(%v: vector<[1]xf32>, %s: f32) -> vector<[1]xf32> {
  %r = vector.insert %s, %v[0] : f32 into vector<[1]xf32>
  return %r : vector<[1]xf32>
}

// CHECK-LABEL: @over_insert(
// CHECK-NEXT: %0 = vector.insert %arg2, %arg0 [%arg3] : f32 into vector<4xf32>
// CHECK-NEXT: return %0 :
func.func @over_insert(%v: vector<4xf32>, %s: f32, %t: f32, %i: index) -> vector<4xf32> {
  %a = vector.insert %s, %v[%i] : f32 into vector<4xf32>
  %r = vector.insert %t, %a[%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @over_insert_elsewhere_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [%arg3] : f32 into vector<4xf32>
// CHECK-NEXT: %1 = vector.insert %arg2, %0 [%arg4] : f32 into vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @over_insert_elsewhere_stays(%v: vector<4xf32>, %s: f32, %t: f32, %i: index, %j: index) -> vector<4xf32> {
  %a = vector.insert %s, %v[%i] : f32 into vector<4xf32>
  %r = vector.insert %t, %a[%j] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @own_part(
// CHECK-NEXT: return %arg0 :
func.func @own_part(%v: vector<3x4xf32>) -> vector<3x4xf32> {
  %row = vector.extract %v[1] : vector<4xf32> from vector<3x4xf32>
  %r = vector.insert %row, %v[1] : vector<4xf32> into vector<3x4xf32>
  return %r : vector<3x4xf32>
}

// CHECK-LABEL: @other_part_stays(
// CHECK-NEXT: %0 = vector.extract %arg0[1] : vector<4xf32> from vector<3x4xf32>
// CHECK-NEXT: %1 = vector.insert %0, %arg0 [2] : vector<4xf32> into vector<3x4xf32>
// CHECK-NEXT: return %1 :
func.func @other_part_stays(%v: vector<3x4xf32>) -> vector<3x4xf32> {
  %row = vector.extract %v[1] : vector<4xf32> from vector<3x4xf32>
  %r = vector.insert %row, %v[2] : vector<4xf32> into vector<3x4xf32>
  return %r : vector<3x4xf32>
}

// CHECK-LABEL: @into_splat(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<3x4xf32>
// CHECK-NEXT: return %0 :
func.func @into_splat(%s: f32) -> vector<3x4xf32> {
  %v = vector.broadcast %s : f32 to vector<3x4xf32>
  %row = vector.broadcast %s : f32 to vector<4xf32>
  %a = vector.insert %row, %v[1] : vector<4xf32> into vector<3x4xf32>
  %r = vector.insert %s, %a[2, 2] : f32 into vector<3x4xf32>
  return %r : vector<3x4xf32>
}

// CHECK-LABEL: @into_other_splat_stays(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<4xf32>
// CHECK-NEXT: %1 = vector.insert %arg1, %0 [1] : f32 into vector<4xf32>
// CHECK-NEXT: return %1 :
func.func @into_other_splat_stays(%s: f32, %t: f32) -> vector<4xf32> {
  %v = vector.broadcast %s : f32 to vector<4xf32>
  %r = vector.insert %t, %v[1] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// Each insert would copy 300 lanes, so they are folded together.
// CHECK-LABEL: @run_of_constants(
// CHECK-NEXT: %cst = arith.constant dense<[0.000000e+00, 1.000000e+00, 2.000000e+00, 0.000000e+00]> : vector<4xf32>
// CHECK-NEXT: return %cst :
func.func @run_of_constants() -> vector<4xf32> {
  %z = arith.constant dense<0.0> : vector<300xf32>
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %a = vector.insert %one, %z[1] : f32 into vector<300xf32>
  %b = vector.insert %two, %a[2] : f32 into vector<300xf32>
  %r = vector.extract_strided_slice %b {offsets = [0], sizes = [4], strides = [1]} : vector<300xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @run_with_a_variable_stays(
// CHECK-NEXT: %cst = arith.constant 1.000000e+00 : f32
// CHECK-NEXT: %0 = vector.insert %cst, %arg0 [1] : f32 into vector<300xf32>
// CHECK-NEXT: %1 = vector.insert %cst, %0 [2] : f32 into vector<300xf32>
// CHECK-NEXT: return %1 :
func.func @run_with_a_variable_stays(%z: vector<300xf32>) -> vector<300xf32> {
  %one = arith.constant 1.0 : f32
  %a = vector.insert %one, %z[1] : f32 into vector<300xf32>
  %r = vector.insert %one, %a[2] : f32 into vector<300xf32>
  return %r : vector<300xf32>
}

// CHECK-LABEL: @every_lane_by_a_chain(
// CHECK-NEXT: %0:2 = vector.to_elements %arg1 : vector<2xf32>
// CHECK-NEXT: %1 = vector.from_elements %0#0, %0#1, %arg2, %arg3 : vector<2x2xf32>
// CHECK-NEXT: return %1 :
func.func @every_lane_by_a_chain(%v: vector<2x2xf32>, %row: vector<2xf32>, %s: f32, %t: f32) -> vector<2x2xf32> {
  %a = vector.insert %s, %v[0, 0] : f32 into vector<2x2xf32>
  %b = vector.insert %row, %a[0] : vector<2xf32> into vector<2x2xf32>
  %c = vector.insert %s, %b[1, 0] : f32 into vector<2x2xf32>
  %r = vector.insert %t, %c[1, 1] : f32 into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// CHECK-LABEL: @chain_with_a_gap_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [0] : f32 into vector<3xf32>
// CHECK-NEXT: %1 = vector.insert %arg2, %0 [1] : f32 into vector<3xf32>
// CHECK-NEXT: %2 = vector.insert %arg2, %1 [0] : f32 into vector<3xf32>
// CHECK-NEXT: return %2 :
func.func @chain_with_a_gap_stays(%v: vector<3xf32>, %s: f32, %t: f32) -> vector<3xf32> {
  %a = vector.insert %s, %v[0] : f32 into vector<3xf32>
  %b = vector.insert %t, %a[1] : f32 into vector<3xf32>
  %r = vector.insert %t, %b[0] : f32 into vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @shared_chain_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [0] : f32 into vector<2xf32>
// CHECK-NEXT: %1 = vector.insert %arg2, %0 [1] : f32 into vector<2xf32>
// CHECK-NEXT: return %0, %1 :
func.func @shared_chain_stays(%v: vector<2xf32>, %s: f32, %t: f32) -> (vector<2xf32>, vector<2xf32>) {
  %a = vector.insert %s, %v[0] : f32 into vector<2xf32>
  %r = vector.insert %t, %a[1] : f32 into vector<2xf32>
  return %a, %r : vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @scalable_chain_stays(
// CHECK-NEXT: %0 = vector.insert %arg1, %arg0 [0] : f32 into vector<[2]xf32>
// CHECK-NEXT: %1 = vector.insert %arg2, %0 [1] : f32 into vector<[2]xf32>
// CHECK-NEXT: return %1 :
func.func @scalable_chain_stays(%v: vector<[2]xf32>, %s: f32, %t: f32) -> vector<[2]xf32> {
  %a = vector.insert %s, %v[0] : f32 into vector<[2]xf32>
  %r = vector.insert %t, %a[1] : f32 into vector<[2]xf32>
  return %r : vector<[2]xf32>
}
