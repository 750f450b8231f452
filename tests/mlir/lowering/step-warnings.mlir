// RUN: vec-opt %s --lower-vector-contract 2>&1 >/dev/null | FileCheck %s --check-prefix=PRODUCT
// RUN: vec-opt %s --lower-vector-multi-reduction 2>&1 >/dev/null | FileCheck %s --check-prefix=SUM
// RUN: vec-opt %s --lower-vector-transfer 2>&1 >/dev/null | FileCheck %s --check-prefix=TRANSFER
// RUN: vec-opt %s --convert-vector-to-scf=full-unroll 2>&1 >/dev/null | FileCheck %s --check-prefix=TRANSFER
// RUN: vec-opt %s --vector-linearize 2>&1 >/dev/null | FileCheck %s --check-prefix=FLAT

func.func @tall(%m: memref<5000x16xi8>, %i: index, %pad: i8, %x: vector<5000xi8>, %y: vector<16xi8>) -> (vector<16xi8>, vector<16x5000xi8>) {
  // TRANSFER: .mlir:10:8: warning: 'vector.transfer_read' is not lowered: it has 5000 rows
  // TRANSFER-NOT: warning:
  %0 = vector.transfer_read %m[%i, %i], %pad : memref<5000x16xi8>, vector<5000x16xi8>
  // PRODUCT: .mlir:12:8: warning: 'vector.outerproduct' is not lowered: it has 5000 rows
  %1 = vector.outerproduct %x, %y, %0 : vector<5000xi8>, vector<16xi8>
  // SUM: .mlir:14:8: warning: 'vector.multi_reduction' is not lowered: it has 5000 rows
  %2 = vector.multi_reduction <add>, %1, %y [0] : vector<5000x16xi8> to vector<16xi8>
  // FLAT: .mlir:16:8: warning: 'vector.transpose' is not lowered: its shuffle would have too many lanes
  %3 = vector.transpose %1, [1, 0] : vector<5000x16xi8> to vector<16x5000xi8>
  return %2, %3 : vector<16xi8>, vector<16x5000xi8>
}
