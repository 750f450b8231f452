// RUN: vec-opt %s --vector-transfer-opt | FileCheck %s

// CHECK-LABEL: @forward_part_through_view(
// CHECK-NOT: transfer_read
// CHECK: vector.extract_strided_slice %arg1 {offsets = [1], sizes = [2]
func.func @forward_part_through_view(%m: memref<8xi32>, %x: vector<4xi32>, %y: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %view = memref.subview %m[2][4][1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  vector.transfer_write %x, %view[%c0] {in_bounds = [true]} : vector<4xi32>, memref<4xi32, strided<[1], offset: 2>>
  vector.transfer_write %y, %m[%c0] {in_bounds = [true]} : vector<2xi32>, memref<8xi32>
  %0 = vector.transfer_read %m[%c3], %pad {in_bounds = [true]} : memref<8xi32>, vector<2xi32>
  return %0 : vector<2xi32>
}

// CHECK-LABEL: @arguments_may_overlap(
// CHECK-COUNT-2: transfer_write
// CHECK: transfer_read
func.func @arguments_may_overlap(%m: memref<8xi32>, %n: memref<8xi32>, %x: vector<4xi32>, %y: vector<4xi32>, %pad: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  vector.transfer_write %x, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  vector.transfer_write %y, %n[%c4] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  %0 = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
  return %0 : vector<4xi32>
}

// CHECK-LABEL: @loop_swaps_buffers(
// CHECK: transfer_read
func.func @loop_swaps_buffers(%x: vector<4xi32>, %y: vector<4xi32>, %pad: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %p = memref.alloca() : memref<8xi32>
  %q = memref.alloca() : memref<8xi32>
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %p, %t = %q) -> (memref<8xi32>, memref<8xi32>) {
    scf.yield %t, %s : memref<8xi32>, memref<8xi32>
  }
  vector.transfer_write %x, %p[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  vector.transfer_write %y, %r#0[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  %0 = vector.transfer_read %p[%c0], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
  return %0 : vector<4xi32>
}

// CHECK-LABEL: @lanes_share_an_address(
// CHECK: transfer_read
func.func @lanes_share_an_address(%m: memref<2x2xi32, strided<[1, 1]>>, %x: vector<2x2xi32>, %pad: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  vector.transfer_write %x, %m[%c0, %c0] {in_bounds = [true, true]} : vector<2x2xi32>, memref<2x2xi32, strided<[1, 1]>>
  %0 = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<2x2xi32, strided<[1, 1]>>, vector<2x2xi32>
  return %0 : vector<2x2xi32>
}

// CHECK-LABEL: @dead_write(
// CHECK-NOT: transfer_write %arg1
// CHECK: transfer_write %arg2
func.func @dead_write(%m: memref<8xi32>, %x: vector<2xi32>, %y: vector<4xi32>, %pad: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  vector.transfer_write %x, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<8xi32>
  %0 = vector.transfer_read %m[%c4], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
  vector.transfer_write %y, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  return %0 : vector<4xi32>
}

// CHECK-LABEL: @write_that_a_load_sees(
// CHECK-COUNT-2: transfer_write
func.func @write_that_a_load_sees(%m: memref<8xi32>, %x: vector<4xi32>, %y: vector<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  vector.transfer_write %x, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  %0 = memref.load %m[%c0] : memref<8xi32>
  vector.transfer_write %y, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  return %0 : i32
}

// With no trip the index may be any, so the transfers stay under a condition.
// CHECK-LABEL: @hoist(
// CHECK: scf.if
// CHECK-NEXT: memref.subview
// CHECK-NEXT: %[[FIRST:.*]] = vector.transfer_read
// CHECK-NEXT: %[[LAST:.*]] = scf.for {{.*}} = %[[FIRST]])
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield
// CHECK: vector.transfer_write %[[LAST]]
func.func @hoist(%m: memref<8xi32>, %n: index, %at: index, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %view = memref.subview %m[2][4][1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
    %0 = vector.transfer_read %view[%at], %pad {in_bounds = [true]} : memref<4xi32, strided<[1], offset: 2>>, vector<2xi32>
    %1 = arith.addi %0, %0 : vector<2xi32>
    vector.transfer_write %1, %view[%at] {in_bounds = [true]} : vector<2xi32>, memref<4xi32, strided<[1], offset: 2>>
  }
  return
}

// CHECK-LABEL: @hoist_from_two_loops(
// CHECK-NOT: scf
// CHECK: vector.transfer_read %alloc
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: vector.transfer_read %arg0
func.func @hoist_from_two_loops(%m: memref<8xi32>, %x: vector<4xi32>, %pad: i32) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %sum = memref.alloc() : memref<4xi32>
  vector.store %x, %sum[%c0] : memref<4xi32>, vector<4xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%same = %sum) -> memref<4xi32> {
    scf.for %j = %c0 to %c3 step %c1 {
      %0 = vector.transfer_read %m[%j], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
      %1 = vector.transfer_read %same[%c0], %pad {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
      %2 = arith.addi %0, %1 : vector<4xi32>
      vector.transfer_write %2, %same[%c0] {in_bounds = [true]} : vector<4xi32>, memref<4xi32>
    }
    scf.yield %same : memref<4xi32>
  }
  return %r : memref<4xi32>
}

// The lanes past the end are read as padding on each trip.
// CHECK-LABEL: @padded_tail(
// CHECK: scf.for
// CHECK-NEXT: vector.transfer_read
func.func @padded_tail(%m: memref<8xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %c0 to %c6 step %c1 {
    %0 = vector.transfer_read %m[%c6], %pad : memref<8xi32>, vector<4xi32>
    %1 = vector.shuffle %0, %0 [3, 0, 1, 2] : vector<4xi32>, vector<4xi32>
    vector.transfer_write %1, %m[%c6] : vector<4xi32>, memref<8xi32>
  }
  return
}

// CHECK-LABEL: @view_reads_what_the_loop_writes(
// CHECK: scf.for
// CHECK-COUNT-2: vector.transfer_read
// CHECK: vector.transfer_write
// CHECK-NEXT: }
func.func @view_reads_what_the_loop_writes(%m: memref<8xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %view = memref.subview %m[2][4][1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  scf.for %i = %c0 to %c3 step %c1 {
    %0 = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
    %1 = vector.transfer_read %view[%c0], %pad {in_bounds = [true]} : memref<4xi32, strided<[1], offset: 2>>, vector<4xi32>
    %2 = arith.addi %0, %1 : vector<4xi32>
    vector.transfer_write %2, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  }
  return
}
