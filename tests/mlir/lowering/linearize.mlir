// RUN: vec-opt %s --vector-linearize | FileCheck %s

// CHECK-LABEL: @chain(
// CHECK: arith.constant dense<[1, 2, 3, 4, 5, 6]>
// CHECK: arith.addi {{.*}} : vector<6xi8>
// CHECK-NEXT: vector.shuffle {{.*}} [0, 3, 1, 4, 2, 5]
// CHECK-NEXT: vector.broadcast %arg1 : i8 to vector<6xi8>
// CHECK-NEXT: arith.muli {{.*}} : vector<6xi8>
// CHECK-NEXT: vector.insert %arg1, %{{.*}} [3]
// CHECK-NEXT: vector.shape_cast
func.func @chain(%x: vector<2x3xi8>, %s: i8) -> vector<3x2xi8> {
  %c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %0 = arith.addi %c, %x : vector<2x3xi8>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %2 = vector.broadcast %s : i8 to vector<3x2xi8>
  %3 = arith.muli %1, %2 : vector<3x2xi8>
  %4 = vector.insert %s, %3[1, 1] : i8 into vector<3x2xi8>
  return %4 : vector<3x2xi8>
}

// CHECK-LABEL: @slice_into_rows(
// CHECK: vector.shuffle {{.*}} [2, 3, 0, 5, 6, 1]
func.func @slice_into_rows(%s: vector<2x1xi8>, %x: vector<2x3xi8>) -> vector<2x3xi8> {
  %0 = vector.insert_strided_slice %s, %x {offsets = [0, 2], strides = [1, 1]} : vector<2x1xi8> into vector<2x3xi8>
  return %0 : vector<2x3xi8>
}

// CHECK-LABEL: @scalable(
// CHECK: arith.addi {{.*}} : vector<[4]xi8>
// CHECK: arith.addi {{.*}} : vector<[2]x2xi8>
// CHECK: vector.extract %arg0[%arg2]
func.func @scalable(%x: vector<2x[2]xi8>, %y: vector<[2]x2xi8>, %i: index) -> (vector<2x[2]xi8>, vector<[2]x2xi8>, vector<[2]xi8>) {
  %0 = arith.addi %x, %x : vector<2x[2]xi8>
  %1 = arith.addi %y, %y : vector<[2]x2xi8>
  %2 = vector.extract %x[%i] : vector<[2]xi8> from vector<2x[2]xi8>
  return %0, %1, %2 : vector<2x[2]xi8>, vector<[2]x2xi8>, vector<[2]xi8>
}
