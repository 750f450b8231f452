// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Comparisons and selects.

// CHECK-LABEL: @compare_with_itself(
// CHECK-NEXT: %cst = arith.constant dense<true> : vector<[2]xi1>
// CHECK-NEXT: %cst_0 = arith.constant dense<false> : vector<[2]xi1>
// CHECK-NEXT: %0 = arith.cmpf oeq, %arg1, %arg1 : f32
// CHECK-NEXT: return %cst, %cst_0, %0 :
func.func @compare_with_itself(%x: vector<[2]xi8>, %f: f32) -> (vector<[2]xi1>, vector<[2]xi1>, i1) {
  %0 = arith.cmpi ule, %x, %x : vector<[2]xi8>
  %1 = arith.cmpi sgt, %x, %x : vector<[2]xi8>
  %2 = arith.cmpf oeq, %f, %f : f32
  return %0, %1, %2 : vector<[2]xi1>, vector<[2]xi1>, i1
}

// CHECK-LABEL: @constant_moves_right(
// CHECK-NEXT: %c3_i8 = arith.constant 3 : i8
// CHECK-NEXT: %0 = arith.cmpi ugt, %arg0, %c3_i8 : i8
// CHECK-NEXT: %1 = arith.cmpi ult, %arg0, %c3_i8 : i8
// CHECK-NEXT: return %0, %1 :
func.func @constant_moves_right(%x: i8) -> (i1, i1) {
  %c = arith.constant 3 : i8
  %0 = arith.cmpi ult, %c, %x : i8
  %1 = arith.cmpi ult, %x, %c : i8
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @compare_truth_value(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %0 = arith.extsi %arg0 : i1 to i8
// CHECK-NEXT: %1 = arith.cmpi ne, %arg0, %true : i1
// CHECK-NEXT: %2 = arith.cmpi eq, %0, %c0_i8 : i8
// CHECK-NEXT: return %arg0, %arg0, %1, %2 :
func.func @compare_truth_value(%b: i1) -> (i1, i1, i1, i1) {
  %true = arith.constant true
  %zero = arith.constant 0 : i8
  %wide = arith.extsi %b : i1 to i8
  %0 = arith.cmpi eq, %b, %true : i1
  %1 = arith.cmpi ne, %wide, %zero : i8
  %2 = arith.cmpi ne, %b, %true : i1
  %3 = arith.cmpi eq, %wide, %zero : i8
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @compare_extensions(
// CHECK-NEXT: %0 = arith.extui %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %2 = arith.extsi %arg1 : i8 to i32
// CHECK-NEXT: %3 = arith.cmpi ne, %arg0, %arg1 : i8
// CHECK-NEXT: %4 = arith.cmpi slt, %0, %1 : i32
// CHECK-NEXT: %5 = arith.cmpi eq, %0, %2 : i32
// CHECK-NEXT: return %3, %4, %5 :
func.func @compare_extensions(%x: i8, %y: i8) -> (i1, i1, i1) {
  %ux = arith.extui %x : i8 to i32
  %uy = arith.extui %y : i8 to i32
  %sy = arith.extsi %y : i8 to i32
  %0 = arith.cmpi ne, %ux, %uy : i32
  %1 = arith.cmpi slt, %ux, %uy : i32
  %2 = arith.cmpi eq, %ux, %sy : i32
  return %0, %1, %2 : i1, i1, i1
}

// CHECK-LABEL: @negate_comparison(
// CHECK-NEXT: %cst = arith.constant dense<[true, false]> : vector<2xi1>
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %arg1 : vector<2xi8>
// CHECK-NEXT: %1 = arith.cmpi sge, %arg0, %arg1 : vector<2xi8>
// CHECK-NEXT: %2 = arith.xori %0, %cst : vector<2xi1>
// CHECK-NEXT: return %1, %2 :
func.func @negate_comparison(%x: vector<2xi8>, %y: vector<2xi8>) -> (vector<2xi1>, vector<2xi1>) {
  %all = arith.constant dense<true> : vector<2xi1>
  %some = arith.constant dense<[true, false]> : vector<2xi1>
  %less = arith.cmpi slt, %x, %y : vector<2xi8>
  %0 = arith.xori %less, %all : vector<2xi1>
  %1 = arith.xori %less, %some : vector<2xi1>
  return %0, %1 : vector<2xi1>, vector<2xi1>
}

// CHECK-LABEL: @compare_with_nan(
// CHECK-NEXT: %cst = arith.constant 0x7F800000 : f32
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %0 = arith.cmpf ole, %arg0, %cst : f32
// CHECK-NEXT: return %false, %true, %0 :
func.func @compare_with_nan(%x: f32) -> (i1, i1, i1) {
  %nan = arith.constant 0x7FC00000 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %0 = arith.cmpf one, %x, %nan : f32
  %1 = arith.cmpf ult, %nan, %x : f32
  %2 = arith.cmpf ole, %x, %infinity : f32
  return %0, %1, %2 : i1, i1, i1
}

// CHECK-LABEL: @compare_converted_integer(
// CHECK-NEXT: %c-56_i8 = arith.constant -56 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %c-4_i8 = arith.constant -4 : i8
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %c-4_i8 : i8
// CHECK-NEXT: %1 = arith.cmpi ult, %arg0, %c-56_i8 : i8
// CHECK-NEXT: return %0, %false, %true, %1, %true :
func.func @compare_converted_integer(%x: i8) -> (i1, i1, i1, i1, i1) {
  %signed = arith.sitofp %x : i8 to f32
  %unsigned = arith.uitofp %x : i8 to f32
  %negative = arith.constant -4.5 : f32
  %large = arith.constant 200.0 : f32
  %0 = arith.cmpf ole, %signed, %negative : f32
  %1 = arith.cmpf oeq, %signed, %negative : f32
  %2 = arith.cmpf ult, %signed, %large : f32
  %3 = arith.cmpf ult, %unsigned, %large : f32
  %4 = arith.cmpf true, %unsigned, %large : f32
  return %0, %1, %2, %3, %4 : i1, i1, i1, i1, i1
}

// Both 2048 and 2049 become 2048.0, and 70000 becomes ∞.
// CHECK-LABEL: @rounding_could_decide(
// CHECK-NEXT: %cst = arith.constant 0x7C00 : f16
// CHECK-NEXT: %cst_0 = arith.constant 2.048000e+03 : f16
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: %1 = arith.cmpf oeq, %0, %cst_0 : f16
// CHECK-NEXT: %2 = arith.cmpf olt, %0, %cst : f16
// CHECK-NEXT: return %1, %2 :
func.func @rounding_could_decide(%x: i32) -> (i1, i1) {
  %half = arith.sitofp %x : i32 to f16
  %c = arith.constant 2048.0 : f16
  %infinity = arith.constant 0x7C00 : f16
  %0 = arith.cmpf oeq, %half, %c : f16
  %1 = arith.cmpf olt, %half, %infinity : f16
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @select_is_decided(
// CHECK-NEXT: %cst = arith.constant dense<[true, false]> : vector<2xi1>
// CHECK-NEXT: %0 = arith.select %cst, %arg1, %arg2 : vector<2xi1>, vector<2xf32>
// CHECK-NEXT: return %arg1, %arg2, %0 :
func.func @select_is_decided(%c: i1, %x: vector<2xf32>, %y: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %none = arith.constant dense<false> : vector<2xi1>
  %some = arith.constant dense<[true, false]> : vector<2xi1>
  %0 = arith.select %c, %x, %x : vector<2xf32>
  %1 = arith.select %none, %x, %y : vector<2xi1>, vector<2xf32>
  %2 = arith.select %some, %x, %y : vector<2xi1>, vector<2xf32>
  return %0, %1, %2 : vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @select_on_equality(
// CHECK-NEXT: %0 = arith.cmpi eq, %arg1, %arg0 : i8
// CHECK-NEXT: %1 = arith.select %0, %arg0, %arg2 : i8
// CHECK-NEXT: return %arg1, %1 :
func.func @select_on_equality(%x: i8, %y: i8, %z: i8) -> (i8, i8) {
  %same = arith.cmpi eq, %y, %x : i8
  %0 = arith.select %same, %x, %y : i8
  %1 = arith.select %same, %x, %z : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @select_on_order(
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.maxsi %arg0, %arg1 : i8
// CHECK-NEXT: %2 = arith.minui %arg0, %arg1 : i8
// CHECK-NEXT: %3 = arith.select %0, %arg0, %arg2 : i8
// CHECK-NEXT: return %1, %2, %3 :
func.func @select_on_order(%x: i8, %y: i8, %z: i8) -> (i8, i8, i8) {
  %less = arith.cmpi slt, %x, %y : i8
  %above = arith.cmpi uge, %x, %y : i8
  %0 = arith.select %less, %y, %x : i8
  %1 = arith.select %above, %y, %x : i8
  %2 = arith.select %less, %x, %z : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @select_twice(
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg3 : i8
// CHECK-NEXT: %1 = arith.select %arg0, %arg4, %arg3 : i8
// CHECK-NEXT: %2 = arith.select %arg1, %arg4, %0 : i8
// CHECK-NEXT: return %1, %2 :
func.func @select_twice(%c: i1, %d: i1, %x: i8, %y: i8, %z: i8) -> (i8, i8) {
  %inner = arith.select %c, %x, %y : i8
  %0 = arith.select %c, %z, %inner : i8
  %1 = arith.select %d, %z, %inner : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @select_on_negation(
// CHECK-NEXT: %0 = arith.xori %arg0, %arg1 : i1
// CHECK-NEXT: %1 = arith.select %arg0, %arg3, %arg2 : i8
// CHECK-NEXT: %2 = arith.select %0, %arg2, %arg3 : i8
// CHECK-NEXT: return %1, %2 :
func.func @select_on_negation(%c: i1, %d: i1, %x: i8, %y: i8) -> (i8, i8) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %either = arith.xori %c, %d : i1
  %0 = arith.select %not, %x, %y : i8
  %1 = arith.select %either, %x, %y : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @select_one_or_zero(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %0 = arith.extui %arg0 : i1 to i8
// CHECK-NEXT: %1 = arith.xori %arg0, %true : i1
// CHECK-NEXT: %2 = arith.extui %1 : i1 to i8
// CHECK-NEXT: return %0, %2, %arg0 :
func.func @select_one_or_zero(%c: i1) -> (i8, i8, i1) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %false = arith.constant false
  %true = arith.constant true
  %0 = arith.select %c, %one, %zero : i8
  %1 = arith.select %c, %zero, %one : i8
  %2 = arith.select %c, %true, %false : i1
  return %0, %1, %2 : i8, i8, i1
}

// CHECK-LABEL: @select_is_no_extension(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %cst = arith.constant dense<false> : vector<2xi1>
// CHECK-NEXT: %cst_0 = arith.constant dense<true> : vector<2xi1>
// CHECK-NEXT: %0 = arith.select %arg0, %c1, %c0 : index
// CHECK-NEXT: %1 = arith.select %arg0, %cst_0, %cst : vector<2xi1>
// CHECK-NEXT: return %0, %1 :
func.func @select_is_no_extension(%c: i1) -> (index, vector<2xi1>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %none = arith.constant dense<false> : vector<2xi1>
  %all = arith.constant dense<true> : vector<2xi1>
  %0 = arith.select %c, %one, %zero : index
  %1 = arith.select %c, %all, %none : vector<2xi1>
  return %0, %1 : index, vector<2xi1>
}

// CHECK-LABEL: @select_against_poison(
// CHECK-NEXT: return %arg1, %arg1 :
func.func @select_against_poison(%c: vector<2xi1>, %x: vector<2xi8>) -> (vector<2xi8>, vector<2xi8>) {
  %poison = ub.poison : vector<2xi8>
  %0 = arith.select %c, %poison, %x : vector<2xi1>, vector<2xi8>
  %1 = arith.select %c, %x, %poison : vector<2xi1>, vector<2xi8>
  return %0, %1 : vector<2xi8>, vector<2xi8>
}
