// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @one_integer_lane(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %1 = arith.addi %0, %arg1 : i8
// CHECK-NEXT: %2 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %3 = arith.muli %2, %arg1 : i8
// CHECK-NEXT: %4 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %5 = arith.andi %4, %arg1 : i8
// CHECK-NEXT: %6 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %7 = arith.ori %6, %arg1 : i8
// CHECK-NEXT: %8 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %9 = arith.xori %8, %arg1 : i8
// CHECK-NEXT: %10 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %11 = arith.minsi %10, %arg1 : i8
// CHECK-NEXT: %12 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %13 = arith.minui %12, %arg1 : i8
// CHECK-NEXT: %14 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %15 = arith.maxsi %14, %arg1 : i8
// CHECK-NEXT: %16 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %17 = arith.maxui %16, %arg1 : i8
// CHECK-NEXT: return %1, %3, %5, %7, %9, %11, %13, %15, %17 :
func.func @one_integer_lane(%v: vector<1xi8>, %acc: i8) -> (i8, i8, i8, i8, i8, i8, i8, i8, i8) {
  %0 = vector.reduction <add>, %v, %acc : vector<1xi8> into i8
  %1 = vector.reduction <mul>, %v, %acc : vector<1xi8> into i8
  %2 = vector.reduction <and>, %v, %acc : vector<1xi8> into i8
  %3 = vector.reduction <or>, %v, %acc : vector<1xi8> into i8
  %4 = vector.reduction <xor>, %v, %acc : vector<1xi8> into i8
  %5 = vector.reduction <minsi>, %v, %acc : vector<1xi8> into i8
  %6 = vector.reduction <minui>, %v, %acc : vector<1xi8> into i8
  %7 = vector.reduction <maxsi>, %v, %acc : vector<1xi8> into i8
  %8 = vector.reduction <maxui>, %v, %acc : vector<1xi8> into i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i8, i8, i8, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @one_float_lane(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %1 = arith.addf %0, %arg1 : f32
// CHECK-NEXT: %2 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %3 = arith.mulf %2, %arg1 : f32
// CHECK-NEXT: %4 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %5 = arith.minnumf %4, %arg1 : f32
// CHECK-NEXT: %6 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %7 = arith.maxnumf %6, %arg1 : f32
// CHECK-NEXT: %8 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %9 = arith.minimumf %8, %arg1 : f32
// CHECK-NEXT: %10 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %11 = arith.maximumf %10, %arg1 : f32
// CHECK-NEXT: return %1, %3, %5, %7, %9, %11 :
func.func @one_float_lane(%v: vector<1xf32>, %acc: f32) -> (f32, f32, f32, f32, f32, f32) {
  %0 = vector.reduction <add>, %v, %acc : vector<1xf32> into f32
  %1 = vector.reduction <mul>, %v, %acc : vector<1xf32> into f32
  %2 = vector.reduction <minnumf>, %v, %acc : vector<1xf32> into f32
  %3 = vector.reduction <maxnumf>, %v, %acc : vector<1xf32> into f32
  %4 = vector.reduction <minimumf>, %v, %acc : vector<1xf32> into f32
  %5 = vector.reduction <maximumf>, %v, %acc : vector<1xf32> into f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

// A lane that is masked off is not the result.
// CHECK-LABEL: @one_masked_lane(
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT: %0 = vector.extract %arg1[0] : i1 from vector<1xi1>
// CHECK-NEXT: %1 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %2 = arith.select %0, %1, %c1_i8 : i8
// CHECK-NEXT: %3 = vector.extract %arg1[0] : i1 from vector<1xi1>
// CHECK-NEXT: %4 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %5 = arith.select %3, %4, %c-128_i8 : i8
// CHECK-NEXT: %6 = vector.extract %arg1[0] : i1 from vector<1xi1>
// CHECK-NEXT: %7 = vector.extract %arg0[0] : i8 from vector<1xi8>
// CHECK-NEXT: %8 = arith.select %6, %7, %c-1_i8 : i8
// CHECK-NEXT: return %2, %5, %8 :
func.func @one_masked_lane(%v: vector<1xi8>, %on: vector<1xi1>) -> (i8, i8, i8) {
  %0 = vector.mask %on { vector.reduction <mul>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  %1 = vector.mask %on { vector.reduction <maxsi>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  %2 = vector.mask %on { vector.reduction <minui>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @one_lane_alone(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : ui8 from vector<1xui8>
// CHECK-NEXT: return %0 :
func.func @one_lane_alone(%v: vector<1xui8>) -> ui8 {
  %0 = vector.reduction <add>, %v : vector<1xui8> into ui8
  return %0 : ui8
}

// CHECK-LABEL: @one_masked_lane_with_accumulator(
// CHECK-NEXT: %0 = vector.extract %arg2[0] : i1 from vector<1xi1>
// CHECK-NEXT: %1 = vector.extract %arg0[0] : f32 from vector<1xf32>
// CHECK-NEXT: %2 = arith.mulf %1, %arg1 fastmath<nnan> : f32
// CHECK-NEXT: %3 = arith.select %0, %2, %arg1 : f32
// CHECK-NEXT: return %3 :
func.func @one_masked_lane_with_accumulator(%v: vector<1xf32>, %acc: f32, %on: vector<1xi1>) -> f32 {
  %0 = vector.mask %on { vector.reduction <mul>, %v, %acc fastmath<nnan> : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %0 : f32
}

// CHECK-LABEL: @more_than_one_lane(
// CHECK-NEXT: %0 = vector.reduction <add>, %arg0 : vector<2xi8> into i8
// CHECK-NEXT: %1 = vector.reduction <add>, %arg1 : vector<[1]xi8> into i8
// CHECK-NEXT: return %0, %1 :
func.func @more_than_one_lane(%v: vector<2xi8>, %w: vector<[1]xi8>) -> (i8, i8) {
  %0 = vector.reduction <add>, %v : vector<2xi8> into i8
  %1 = vector.reduction <add>, %w : vector<[1]xi8> into i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @zero_d_is_left_alone(
// CHECK-NEXT: %0 = vector.reduction <add>, %arg0 : vector<i8> into i8
// CHECK-NEXT: return %0 :
func.func @zero_d_is_left_alone(%v: vector<i8>) -> i8 {
  %0 = vector.reduction <add>, %v : vector<i8> into i8
  return %0 : i8
}

// CHECK-LABEL: @arith_has_no_such_op(
// CHECK-NEXT: %0 = vector.reduction <add>, %arg0, %arg1 : vector<1xui8> into ui8
// CHECK-NEXT: %1 = vector.extract %arg2[0] : f32 from vector<1xf32>
// CHECK-NEXT: %2 = arith.addf %arg3, %1 : f32
// CHECK-NEXT: return %0, %2 :
func.func @arith_has_no_such_op(%v: vector<1xui8>, %acc: ui8, %f: vector<1xf32>, %sum: f32) -> (ui8, f32) {
  %0 = vector.reduction <add>, %v, %acc : vector<1xui8> into ui8
  %1 = vector.multi_reduction <add>, %f, %sum [0] : vector<1xf32> to f32
  return %0, %1 : ui8, f32
}

// CHECK-LABEL: @no_dimension(
// CHECK-NEXT: return %arg0, %arg0 :
func.func @no_dimension(%v: vector<2x3xi8>, %acc: vector<2x3xi8>, %on: vector<2x3xi1>) -> (vector<2x3xi8>, vector<2x3xi8>) {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<2x3xi8> to vector<2x3xi8>
  %1 = vector.mask %on { vector.multi_reduction <mul>, %v, %acc [] : vector<2x3xi8> to vector<2x3xi8> } : vector<2x3xi1> -> vector<2x3xi8>
  return %0, %1 : vector<2x3xi8>, vector<2x3xi8>
}

// CHECK-LABEL: @unit_dimensions(
// CHECK-NEXT: %0 = vector.shape_cast %arg0 : vector<1x[3]x1xf32> to vector<[3]xf32>
// CHECK-NEXT: %1 = arith.maximumf %arg1, %0 fastmath<nsz> : vector<[3]xf32>
// CHECK-NEXT: return %1 :
func.func @unit_dimensions(%v: vector<1x[3]x1xf32>, %acc: vector<[3]xf32>) -> vector<[3]xf32> {
  %0 = vector.multi_reduction <maximumf>, %v, %acc fastmath<nsz> [2, 0] : vector<1x[3]x1xf32> to vector<[3]xf32>
  return %0 : vector<[3]xf32>
}

// Where the mask is off nothing is combined, so the result is the accumulator and not the source.
// CHECK-LABEL: @masked_unit_dimensions(
// CHECK-NEXT: %0 = vector.shape_cast %arg2 : vector<3x1xi1> to vector<3xi1>
// CHECK-NEXT: %1 = vector.shape_cast %arg0 : vector<3x1xi8> to vector<3xi8>
// CHECK-NEXT: %2 = arith.addi %arg1, %1 : vector<3xi8>
// CHECK-NEXT: %3 = arith.select %0, %2, %arg1 : vector<3xi1>, vector<3xi8>
// CHECK-NEXT: return %3 :
func.func @masked_unit_dimensions(%v: vector<3x1xi8>, %acc: vector<3xi8>, %on: vector<3x1xi1>) -> vector<3xi8> {
  %0 = vector.mask %on { vector.multi_reduction <add>, %v, %acc [1] : vector<3x1xi8> to vector<3xi8> } : vector<3x1xi1> -> vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @not_all_unit(
// CHECK-NEXT: %0 = vector.multi_reduction <add>, %arg0, %arg2 [0, 1] : vector<1x2x3xi8> to vector<3xi8>
// CHECK-NEXT: %1 = vector.multi_reduction <add>, %arg1, %arg2 [1] : vector<3x[1]xi8> to vector<3xi8>
// CHECK-NEXT: return %0, %1 :
func.func @not_all_unit(%v: vector<1x2x3xi8>, %w: vector<3x[1]xi8>, %acc: vector<3xi8>) -> (vector<3xi8>, vector<3xi8>) {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<1x2x3xi8> to vector<3xi8>
  %1 = vector.multi_reduction <add>, %w, %acc [1] : vector<3x[1]xi8> to vector<3xi8>
  return %0, %1 : vector<3xi8>, vector<3xi8>
}
