// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @add_into_accumulator(
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<3xi32>, vector<3xi32> into i32
// CHECK-NEXT: return %0 :
func.func @add_into_accumulator(%a: vector<3xi32>, %b: vector<3xi32>, %c: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<3xi32>, vector<3xi32> into i32
  %1 = arith.addi %c, %0 overflow<nsw> : i32
  return %1 : i32
}

// CHECK-LABEL: @add_into_float_accumulator(
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<3xf32>, vector<3xf32> into f32
// CHECK-NEXT: return %0 :
func.func @add_into_float_accumulator(%a: vector<3xf32>, %b: vector<3xf32>, %c: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<3xf32>, vector<3xf32> into f32
  %1 = arith.addf %0, %c : f32
  return %1 : f32
}

// CHECK-LABEL: @other_kind(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg1, %c0_i32 : vector<3xi32>, vector<3xi32> into i32
// CHECK-NEXT: %1 = arith.addi %0, %arg2 : i32
// CHECK-NEXT: return %1 :
func.func @other_kind(%a: vector<3xi32>, %b: vector<3xi32>, %c: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<xor>} %a, %b, %zero : vector<3xi32>, vector<3xi32> into i32
  %1 = arith.addi %0, %c : i32
  return %1 : i32
}

// CHECK-LABEL: @accumulator_in_use(
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<3xi32>, vector<3xi32> into i32
// CHECK-NEXT: %1 = arith.addi %0, %arg2 : i32
// CHECK-NEXT: return %1 :
func.func @accumulator_in_use(%a: vector<3xi32>, %b: vector<3xi32>, %c: i32) -> i32 {
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<3xi32>, vector<3xi32> into i32
  %1 = arith.addi %0, %c : i32
  return %1 : i32
}

// CHECK-LABEL: @second_user(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg1, %c0_i32 : vector<3xi32>, vector<3xi32> into i32
// CHECK-NEXT: %1 = arith.addi %0, %arg2 : i32
// CHECK-NEXT: return %0, %1 :
func.func @second_user(%a: vector<3xi32>, %b: vector<3xi32>, %c: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<3xi32>, vector<3xi32> into i32
  %1 = arith.addi %0, %c : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @masked(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = vector.mask %arg3 { vector.contract {{.*}} %arg0, %arg1, %c0_i32 : vector<3xi32>, vector<3xi32> into i32 } : vector<3xi1> -> i32
// CHECK-NEXT: %1 = arith.addi %0, %arg2 : i32
// CHECK-NEXT: return %1 :
func.func @masked(%a: vector<3xi32>, %b: vector<3xi32>, %c: i32, %on: vector<3xi1>) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = vector.mask %on { vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<3xi32>, vector<3xi32> into i32 } : vector<3xi1> -> i32
  %1 = arith.addi %0, %c : i32
  return %1 : i32
}

// MLIR ignores the types after the second.
// CHECK-LABEL: @surplus_type(
// CHECK-NEXT: %0 = vector.contract {{.*}} %arg0, %arg0, %arg1 : vector<3xi32>, vector<3xi32> into i32
// CHECK-NEXT: return %0 :
func.func @surplus_type(%a: vector<3xi32>, %c: i32) -> i32 {
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], fastmath = #arith.fastmath<none>} %a, %a, %c : vector<3xi32>, vector<3xi32>, i32 into i32
  return %0 : i32
}
