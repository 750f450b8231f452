// RUN: vec-opt %s --fuse-multiply-add | FileCheck %s
//
// By default only the flags in the IR allow fusion.

// CHECK-LABEL: @scalar(
// CHECK-NEXT: %0 = math.fma %arg0, %arg1, %arg2 fastmath<nnan,contract> : f64
// CHECK-NEXT: return %0 :
func.func @scalar(%x: f64, %y: f64, %z: f64) -> f64 {
  %m = arith.mulf %x, %y fastmath<contract,nnan,nsz> : f64
  %0 = arith.addf %z, %m fastmath<contract,nnan> : f64
  return %0 : f64
}

// CHECK-LABEL: @vector(
// CHECK-NEXT: %0 = arith.negf %arg2 : vector<2x[4]xf16>
// CHECK-NEXT: %1 = vector.fma %arg0, %arg1, %0 : vector<2x[4]xf16>
// CHECK-NEXT: return %1 :
func.func @vector(%x: vector<2x[4]xf16>, %y: vector<2x[4]xf16>, %z: vector<2x[4]xf16>) -> vector<2x[4]xf16> {
  %m = arith.mulf %x, %y fastmath<contract> : vector<2x[4]xf16>
  %0 = arith.subf %m, %z fastmath<contract> : vector<2x[4]xf16>
  return %0 : vector<2x[4]xf16>
}

// CHECK-LABEL: @tensor(
// CHECK-NEXT: %0 = math.fma %arg0, %arg0, %arg0 fastmath<contract> : tensor<?xf32>
// CHECK-NEXT: return %0 :
func.func @tensor(%x: tensor<?xf32>) -> tensor<?xf32> {
  %m = arith.mulf %x, %x fastmath<contract> : tensor<?xf32>
  %0 = arith.addf %m, %x fastmath<contract> : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @zero_d_is_left_alone(
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg0 fastmath<contract> : vector<f32>
// CHECK-NEXT: %1 = arith.addf %0, %arg0 fastmath<contract> : vector<f32>
// CHECK-NEXT: return %1 :
func.func @zero_d_is_left_alone(%x: vector<f32>) -> vector<f32> {
  %m = arith.mulf %x, %x fastmath<contract> : vector<f32>
  %0 = arith.addf %m, %x fastmath<contract> : vector<f32>
  return %0 : vector<f32>
}

// CHECK-LABEL: @flag_on_one_op_only(
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg1 fastmath<contract> : f32
// CHECK-NEXT: %1 = arith.addf %0, %arg0 : f32
// CHECK-NEXT: %2 = arith.mulf %1, %arg1 : f32
// CHECK-NEXT: %3 = arith.addf %2, %arg0 fastmath<contract> : f32
// CHECK-NEXT: return %3 :
func.func @flag_on_one_op_only(%x: f32, %y: f32) -> f32 {
  %m = arith.mulf %x, %y fastmath<contract> : f32
  %0 = arith.addf %m, %x : f32
  %n = arith.mulf %0, %y : f32
  %1 = arith.addf %n, %x fastmath<contract> : f32
  return %1 : f32
}

// CHECK-LABEL: @negations_cancel(
// CHECK-NEXT: %0 = math.fma %arg0, %arg1, %arg2 fastmath<contract> : f32
// CHECK-NEXT: %1 = math.fma %arg0, %arg1, %arg2 fastmath<contract> : f32
// CHECK-NEXT: return %0, %1 :
func.func @negations_cancel(%x: f32, %y: f32, %z: f32) -> (f32, f32) {
  %ny = arith.negf %y : f32
  %nz = arith.negf %z : f32
  %m = arith.mulf %x, %ny fastmath<contract> : f32
  %0 = arith.subf %z, %m fastmath<contract> : f32
  %p = arith.mulf %x, %y fastmath<contract> : f32
  %1 = arith.subf %p, %nz fastmath<contract> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @negation_is_no_sum(
// CHECK-NEXT: %cst = arith.constant -0.000000e+00 : f32
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg1 fastmath<contract> : f32
// CHECK-NEXT: %1 = arith.subf %cst, %0 fastmath<contract> : f32
// CHECK-NEXT: return %1 :
func.func @negation_is_no_sum(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant -0.0 : f32
  %m = arith.mulf %x, %y fastmath<contract> : f32
  %0 = arith.subf %zero, %m fastmath<contract> : f32
  return %0 : f32
}

// CHECK-LABEL: @product_would_stay(
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg1 fastmath<contract> : f32
// CHECK-NEXT: %1 = arith.addf %0, %arg2 fastmath<contract> : f32
// CHECK-NEXT: %2 = arith.mulf %arg0, %arg2 fastmath<contract> : f32
// CHECK-NEXT: %3 = arith.addf %2, %2 fastmath<contract> : f32
// CHECK-NEXT: return %0, %1, %3 :
func.func @product_would_stay(%x: f32, %y: f32, %z: f32) -> (f32, f32, f32) {
  %m = arith.mulf %x, %y fastmath<contract> : f32
  %0 = arith.addf %m, %z fastmath<contract> : f32
  %p = arith.mulf %x, %z fastmath<contract> : f32
  %1 = arith.addf %p, %p fastmath<contract> : f32
  return %m, %0, %1 : f32, f32, f32
}

// CHECK-LABEL: @butterfly(
// CHECK-NEXT: %0 = arith.mulf %arg2, %arg3 fastmath<contract> : f32
// CHECK-NEXT: %1 = math.fma %arg0, %arg1, %0 fastmath<contract> : f32
// CHECK-NEXT: %2 = arith.negf %arg0 : f32
// CHECK-NEXT: %3 = math.fma %2, %arg1, %0 fastmath<contract> : f32
// CHECK-NEXT: return %1, %3 :
func.func @butterfly(%x: f32, %y: f32, %u: f32, %v: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y fastmath<contract> : f32
  %p = arith.mulf %u, %v fastmath<contract> : f32
  %0 = arith.addf %m, %p fastmath<contract> : f32
  %1 = arith.subf %p, %m fastmath<contract> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @reassociation_flag(
// CHECK-NEXT: %0 = arith.negf %arg2 : vector<4xf32>
// CHECK-NEXT: %1 = vector.fma %arg1, %arg1, %0 : vector<4xf32>
// CHECK-NEXT: %2 = vector.fma %arg0, %arg0, %1 : vector<4xf32>
// CHECK-NEXT: return %2 :
func.func @reassociation_flag(%x: vector<4xf32>, %u: vector<4xf32>, %z: vector<4xf32>) -> vector<4xf32> {
  %m = arith.mulf %u, %u fastmath<contract,reassoc> : vector<4xf32>
  %f = vector.fma %x, %x, %m : vector<4xf32>
  %0 = arith.subf %f, %z fastmath<contract,reassoc> : vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @no_leave_to_reassociate(
// CHECK-NEXT: %0 = arith.mulf %arg1, %arg1 fastmath<contract> : f32
// CHECK-NEXT: %1 = math.fma %arg0, %arg0, %0 fastmath<contract> : f32
// CHECK-NEXT: %2 = arith.subf %1, %arg2 fastmath<contract> : f32
// CHECK-NEXT: return %2 :
func.func @no_leave_to_reassociate(%x: f32, %u: f32, %z: f32) -> f32 {
  %m = arith.mulf %u, %u fastmath<contract> : f32
  %f = math.fma %x, %x, %m fastmath<contract> : f32
  %0 = arith.subf %f, %z fastmath<contract> : f32
  return %0 : f32
}

// CHECK-LABEL: @multiply_add_would_stay(
// CHECK-NEXT: %0 = arith.mulf %arg1, %arg1 fastmath<fast> : f32
// CHECK-NEXT: %1 = math.fma %arg0, %arg0, %0 fastmath<fast> : f32
// CHECK-NEXT: %2 = arith.subf %1, %arg2 fastmath<fast> : f32
// CHECK-NEXT: return %1, %2 :
func.func @multiply_add_would_stay(%x: f32, %u: f32, %z: f32) -> (f32, f32) {
  %m = arith.mulf %u, %u fastmath<fast> : f32
  %f = math.fma %x, %x, %m fastmath<fast> : f32
  %0 = arith.subf %f, %z fastmath<fast> : f32
  return %f, %0 : f32, f32
}

// CHECK-LABEL: @sum_of_three_products(
// CHECK-NEXT: %0 = math.fma %arg1, %arg1, %arg3 fastmath<fast> : f32
// CHECK-NEXT: %1 = math.fma %arg0, %arg0, %0 fastmath<fast> : f32
// CHECK-NEXT: %2 = math.fma %arg2, %arg2, %1 fastmath<fast> : f32
// CHECK-NEXT: return %2 :
func.func @sum_of_three_products(%x: f32, %y: f32, %z: f32, %w: f32) -> f32 {
  %a = arith.mulf %x, %x fastmath<fast> : f32
  %b = arith.mulf %y, %y fastmath<fast> : f32
  %c = arith.mulf %z, %z fastmath<fast> : f32
  %0 = arith.addf %a, %b fastmath<fast> : f32
  %1 = arith.addf %0, %c fastmath<fast> : f32
  %2 = arith.addf %1, %w fastmath<fast> : f32
  return %2 : f32
}
