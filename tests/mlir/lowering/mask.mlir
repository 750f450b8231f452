// RUN: vec-opt %s --lower-vector-mask | FileCheck %s

// CHECK-LABEL: @read(
// CHECK-NEXT: %[[READ:.*]] = vector.transfer_read %arg0[%arg1], %arg2, %arg3
// CHECK-NEXT: arith.select %arg3, %[[READ]], %arg4
func.func @read(%m: memref<6xf32>, %i: index, %pad: f32, %on: vector<4xi1>, %other: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.mask %on, %other { vector.transfer_read %m[%i], %pad : memref<6xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @gather(
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg3, %arg4
// CHECK-NEXT: vector.gather {{.*}}, %[[BOTH]], %arg5
func.func @gather(%m: memref<8xi8>, %i: index, %at: vector<2xi8>, %a: vector<2xi1>, %b: vector<2xi1>, %p: vector<2xi8>) -> vector<2xi8> {
  %0 = vector.mask %a { vector.gather %m[%i][%at], %b, %p : memref<8xi8>, vector<2xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %0 : vector<2xi8>
}

// CHECK-LABEL: @empty(
// CHECK-NEXT: arith.select %arg0, %arg1, %arg2
func.func @empty(%on: vector<2xi1>, %x: vector<2xi8>, %y: vector<2xi8>) -> vector<2xi8> {
  %0 = vector.mask %on, %y { vector.yield %x : vector<2xi8> } : vector<2xi1> -> vector<2xi8>
  return %0 : vector<2xi8>
}

// A reduction has no mask operand.
// CHECK-LABEL: @reduction(
// CHECK-NEXT: vector.mask
func.func @reduction(%on: vector<2xi1>, %x: vector<2xi8>) -> i8 {
  %0 = vector.mask %on { vector.reduction <add>, %x : vector<2xi8> into i8 } : vector<2xi1> -> i8
  return %0 : i8
}
