// RUN: vec-opt %s --lower-vector=target=sse | FileCheck %s

// CHECK-LABEL: @copy(
// CHECK: %[[REST:.*]] = arith.remui %[[N:.*]], %c4
// CHECK: %[[WHOLE:.*]] = arith.subi %[[N]], %[[REST]]
// CHECK: scf.for %{{.*}} = %c0 to %[[WHOLE]] step %c4
// CHECK-NEXT: vector.load
// CHECK-NEXT: vector.store
// CHECK: scf.for %{{.*}} = %[[WHOLE]] to
// CHECK: vector.maskedload
func.func @copy(%x: memref<?xf32>, %y: memref<?xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %v = vector.transfer_read %x[%i], %pad : memref<?xf32>, vector<4xf32>
    vector.transfer_write %v, %y[%i] : vector<4xf32>, memref<?xf32>
  }
  return
}

// The first trip reads ahead of the source, and the last one past it.
// CHECK-LABEL: @stencil(
// CHECK: vector.maskedload
// CHECK: scf.for %{{.*}} = %c4 to %c12 step %c4
// CHECK-NOT: masked
// CHECK: scf.yield
// CHECK-NOT: scf.for
// CHECK: vector.maskedload
func.func @stencil(%x: memref<14xi32>, %pad: i32, %start: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %0 = scf.for %i = %c0 to %c14 step %c4 iter_args(%sum = %start) -> vector<4xi32> {
    %before = arith.subi %i, %c1 : index
    %v = vector.transfer_read %x[%before], %pad : memref<14xi32>, vector<4xi32>
    %next = arith.addi %sum, %v : vector<4xi32>
    scf.yield %next : vector<4xi32>
  }
  return %0 : vector<4xi32>
}

// As MLIR tiles and vectorizes a loop.
// CHECK-LABEL: @tiles(
// CHECK: scf.for
// CHECK-NOT: mask
// CHECK: vector.store
// CHECK: scf.for
// CHECK: vector.maskedstore
func.func @tiles(%x: memref<?xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min affine_map<(i)[n] -> (n - i, 4)>(%i)[%n]
    %tile = memref.subview %x[%i] [%size] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
    %on = vector.create_mask %size : vector<4xi1>
    vector.mask %on {
      vector.transfer_write %v, %tile[%c0] : vector<4xf32>, memref<?xf32, strided<[1], offset: ?>>
    } : vector<4xi1>
  }
  return
}

// The offset may be poison where it is not used, so it must not decide the trips.
// CHECK-LABEL: @guarded(
// CHECK: scf.for
// CHECK-NOT: scf.for
func.func @guarded(%x: memref<?xf32>, %v: vector<4xf32>, %offset: index, %writes: i1) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    scf.if %writes {
      %j = arith.addi %i, %offset : index
      vector.transfer_write %v, %x[%j] : vector<4xf32>, memref<?xf32>
    }
  }
  return
}

// Nor here, where the assertion may stop the loop ahead of its first access.
// CHECK-LABEL: @asserted(
// CHECK: scf.for
// CHECK-NOT: scf.for
func.func @asserted(%x: memref<?xf32>, %v: vector<4xf32>, %offset: index, %is_set: i1) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    cf.assert %is_set, "there is no offset"
    %j = arith.addi %i, %offset : index
    vector.transfer_write %v, %x[%j] : vector<4xf32>, memref<?xf32>
  }
  return
}
