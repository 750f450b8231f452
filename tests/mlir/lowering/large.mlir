// RUN: vec-opt %s --lower-vector=target=avx512 > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=GONE < %t
// GONE-NOT: warning
// GONE-NOT: tensor

// No op is left on the whole vector, and the mask is kept in bytes.
// CHECK-LABEL: @is_positive(
// CHECK-NOT: vector<{{[0-9]+x[0-9]}}
// CHECK: memref.alloc() {{.*}} : memref<257x2xi8>
// CHECK-NOT: vector<{{[0-9]+x[0-9]}}
// CHECK: memref.dealloc
// CHECK: return
func.func @is_positive(%m: memref<257x2xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0> : vector<257x2xi32>
  %0 = vector.transfer_read %m[%c0, %c0], %pad : memref<257x2xi32>, vector<257x2xi32>
  %1 = arith.cmpi sgt, %0, %zero : vector<257x2xi32>
  %2 = arith.extui %1 : vector<257x2xi1> to vector<257x2xi32>
  vector.transfer_write %2, %m[%c0, %c0] : vector<257x2xi32>, memref<257x2xi32>
  return
}

// An argument or a result goes to and from memory as one row.
// CHECK-LABEL: @whole(
// CHECK: vector.shape_cast %arg0 : vector<300x2xi8> to vector<600xi8>
// CHECK: scf.for
// CHECK: vector.shape_cast {{.*}} : vector<600xi8> to vector<300x2xi8>
func.func @whole(%x: vector<300x2xi8>) -> vector<300x2xi8> {
  %0 = arith.muli %x, %x : vector<300x2xi8>
  return %0 : vector<300x2xi8>
}
