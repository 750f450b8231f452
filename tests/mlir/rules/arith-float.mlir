// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Floating-point identities, and the near misses that signed zeros, infinities and NaNs forbid.

// CHECK-LABEL: @neutral_constants(
// CHECK-NEXT: return %arg0 :
func.func @neutral_constants(%x: vector<4xf32>) -> vector<4xf32> {
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %minus_zero = arith.constant dense<-0.0> : vector<4xf32>
  %one = arith.constant dense<1.0> : vector<4xf32>
  %infinity = arith.constant dense<0x7F800000> : vector<4xf32>
  %nan = arith.constant dense<0x7FC00000> : vector<4xf32>
  %0 = arith.addf %minus_zero, %x : vector<4xf32>
  %1 = arith.subf %0, %zero : vector<4xf32>
  %2 = arith.mulf %one, %1 : vector<4xf32>
  %3 = arith.divf %2, %one : vector<4xf32>
  %4 = arith.minimumf %3, %infinity : vector<4xf32>
  %5 = arith.maxnumf %4, %nan : vector<4xf32>
  %6 = arith.maximumf %5, %5 : vector<4xf32>
  return %6 : vector<4xf32>
}

// -0.0 + 0.0 is 0.0, and minnum(NaN, ∞) is ∞.
// CHECK-LABEL: @not_neutral(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant 0x7F800000 : f32
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT: %1 = arith.minnumf %arg0, %cst_0 : f32
// CHECK-NEXT: %2 = arith.mulf %arg0, %cst fastmath<nsz> : f32
// CHECK-NEXT: %3 = arith.subf %arg0, %arg0 : f32
// CHECK-NEXT: %4 = arith.subf %cst, %arg0 : f32
// CHECK-NEXT: return %0, %1, %2, %3, %4 :
func.func @not_neutral(%x: f32) -> (f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.minnumf %x, %infinity : f32
  %2 = arith.mulf %x, %zero fastmath<nsz> : f32
  %3 = arith.subf %x, %x : f32
  %4 = arith.subf %zero, %x : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @zeros_of_both_signs_are_no_splat(
// CHECK-NEXT: %cst = arith.constant dense<[-0.000000e+00, 0.000000e+00]> : vector<2xf32>
// CHECK-NEXT: %0 = arith.addf %arg0, %cst : vector<2xf32>
// CHECK-NEXT: return %0 :
func.func @zeros_of_both_signs_are_no_splat(%x: vector<2xf32>) -> vector<2xf32> {
  %zeros = arith.constant dense<[-0.0, 0.0]> : vector<2xf32>
  %0 = arith.addf %x, %zeros : vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: @nearly_one(
// CHECK-NEXT: %cst = arith.constant 0x3FFF0000000000000000000000000001 : f128
// CHECK-NEXT: %0 = arith.mulf %arg0, %cst : f128
// CHECK-NEXT: return %0 :
func.func @nearly_one(%x: f128) -> f128 {
  %c = arith.constant 0x3FFF0000000000000000000000000001 : f128
  %0 = arith.mulf %x, %c : f128
  return %0 : f128
}

// CHECK-LABEL: @zeros_under_flags(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: return %arg0, %cst :
func.func @zeros_under_flags(%x: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero fastmath<nsz> : f32
  %1 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @negations(
// CHECK-NEXT: %0 = arith.negf %arg0 : f16
// CHECK-NEXT: %1 = arith.divf %arg0, %arg1 fastmath<arcp> : f16
// CHECK-NEXT: %2 = arith.subf %arg0, %arg1 : f16
// CHECK-NEXT: %3 = arith.mulf %0, %arg1 : f16
// CHECK-NEXT: return %arg0, %1, %2, %3 :
func.func @negations(%x: f16, %y: f16) -> (f16, f16, f16, f16) {
  %minus_zero = arith.constant -0.0 : f16
  %nx = arith.subf %minus_zero, %x : f16
  %ny = arith.negf %y fastmath<fast> : f16
  %0 = arith.negf %nx : f16
  %1 = arith.divf %nx, %ny fastmath<arcp> : f16
  %2 = arith.addf %x, %ny : f16
  %3 = arith.mulf %nx, %y : f16
  return %0, %1, %2, %3 : f16, f16, f16, f16
}
