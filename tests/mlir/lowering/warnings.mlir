// RUN: vec-opt %s --lower-vector=target=avx2 2>&1 >/dev/null | FileCheck %s

func.func @scalable_columns(%x: vector<[2]x2xi8>) -> vector<[2]x2xi8> {
  // CHECK: .mlir:5:8: warning: 'arith.addi' is not lowered: a dimension other than the last is scalable
  %0 = arith.addi %x, %x : vector<[2]x2xi8>
  return %0 : vector<[2]x2xi8>
}

func.func @tensor(%t: tensor<4x4xi8>, %i: index, %pad: i8) -> vector<2x2xi8> {
  // CHECK: .mlir:11:8: warning: 'vector.transfer_read' is not lowered: only a memref can be loaded from
  %0 = vector.transfer_read %t[%i, %i], %pad : tensor<4x4xi8>, vector<2x2xi8>
  return %0 : vector<2x2xi8>
}

func.func @other_element_type(%m: memref<8xi8>, %i: index, %pad: i8) -> vector<2xi16> {
  // CHECK: .mlir:17:8: warning: 'vector.transfer_read' is not lowered: no lowering applies to its types
  %0 = vector.transfer_read %m[%i], %pad : memref<8xi8>, vector<2xi16>
  return %0 : vector<2xi16>
}
