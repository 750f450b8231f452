// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @all_lanes_agree(
// CHECK-NEXT: %cst = arith.constant dense<true> : vector<4xi1>
// CHECK-NEXT: %cst_0 = arith.constant dense<false> : vector<4xi1>
// CHECK-NEXT: return %cst, %cst, %cst_0, %cst_0 :
func.func @all_lanes_agree() -> (vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>) {
  %lane = vector.step : vector<4xindex>
  %three = arith.constant dense<3> : vector<4xindex>
  %minus_one = arith.constant dense<-1> : vector<4xindex>
  %0 = arith.cmpi uge, %three, %lane : vector<4xindex>
  %1 = arith.cmpi ult, %lane, %minus_one : vector<4xindex>
  %2 = arith.cmpi slt, %lane, %minus_one : vector<4xindex>
  %3 = arith.cmpi eq, %lane, %minus_one : vector<4xindex>
  return %0, %1, %2, %3 : vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>
}

// CHECK-LABEL: @lanes_differ(
// CHECK-NEXT: %cst = arith.constant dense<2> : vector<4xindex>
// CHECK-NEXT: %0 = vector.step : vector<4xindex>
// CHECK-NEXT: %1 = arith.cmpi ule, %0, %cst : vector<4xindex>
// CHECK-NEXT: %2 = arith.cmpi ne, %0, %cst : vector<4xindex>
// CHECK-NEXT: return %1, %2 :
func.func @lanes_differ() -> (vector<4xi1>, vector<4xi1>) {
  %lane = vector.step : vector<4xindex>
  %two = arith.constant dense<2> : vector<4xindex>
  %0 = arith.cmpi ule, %lane, %two : vector<4xindex>
  %1 = arith.cmpi ne, %lane, %two : vector<4xindex>
  return %0, %1 : vector<4xi1>, vector<4xi1>
}

// CHECK-LABEL: @scalable(
// CHECK-NEXT: %cst = arith.constant dense<true> : vector<[4]xi1>
// CHECK-NEXT: %cst_0 = arith.constant dense<4> : vector<[4]xindex>
// CHECK-NEXT: %0 = vector.step : vector<[4]xindex>
// CHECK-NEXT: %1 = arith.cmpi ult, %0, %cst_0 : vector<[4]xindex>
// CHECK-NEXT: %2 = arith.cmpi eq, %0, %cst_0 : vector<[4]xindex>
// CHECK-NEXT: return %cst, %1, %2 :
func.func @scalable() -> (vector<[4]xi1>, vector<[4]xi1>, vector<[4]xi1>) {
  %lane = vector.step : vector<[4]xindex>
  %zero = arith.constant dense<0> : vector<[4]xindex>
  %four = arith.constant dense<4> : vector<[4]xindex>
  %0 = arith.cmpi uge, %lane, %zero : vector<[4]xindex>
  %1 = arith.cmpi ult, %lane, %four : vector<[4]xindex>
  %2 = arith.cmpi eq, %lane, %four : vector<[4]xindex>
  return %0, %1, %2 : vector<[4]xi1>, vector<[4]xi1>, vector<[4]xi1>
}

// From lane 128 on the numbers are negative.
// CHECK-LABEL: @lane_numbers_wrap(
// CHECK-NEXT: %cst = arith.constant dense<0> : vector<200xi8>
// CHECK-NEXT: %0 = vector.step : vector<200xi8>
// CHECK-NEXT: %1 = arith.cmpi sge, %0, %cst : vector<200xi8>
// CHECK-NEXT: return %1 :
func.func @lane_numbers_wrap() -> vector<200xi1> {
  %lane = vector.step : vector<200xi8>
  %zero = arith.constant dense<0> : vector<200xi8>
  %0 = arith.cmpi sge, %lane, %zero : vector<200xi8>
  return %0 : vector<200xi1>
}
