// RUN: vec-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: %[[FOUR:.*]] = index.constant 4
// CHECK-DAG: %[[TWO:.*]] = arith.constant 2 : i8
// CHECK-DAG: %[[TRUE:.*]] = index.bool.constant true
// CHECK: return %[[FOUR]], %[[TWO]], %[[TRUE]]
func.func @constants() -> (index, i8, i1) {
  %two = index.constant 2
  %sum = index.add %two, %two
  %byte = index.casts %two : index to i8
  %less = index.cmp slt(%two, %sum)
  return %sum, %byte, %less : index, i8, i1
}

// CHECK-LABEL: @constants_that_depend_on_the_width
// CHECK: index.divu
// CHECK-NEXT: index.casts
// CHECK-NEXT: index.castu
// CHECK-NEXT: index.cmp
// CHECK-NEXT: index.sizeof
func.func @constants_that_depend_on_the_width() -> (index, i64, i48, i1, index) {
  %two = index.constant 2
  %big = index.constant 4294967296
  %half = index.divu %big, %two
  %wide = index.casts %big : index to i64
  %negative = index.constant -2
  %unsigned = index.castu %negative : index to i48
  %less = index.cmp slt(%two, %big)
  %size = index.sizeof
  return %half, %wide, %unsigned, %less, %size : index, i64, i48, i1, index
}

// CHECK-LABEL: @identities
// CHECK: %[[KEPT:.*]] = index.sub %idx0, %arg0
// CHECK-NEXT: return %arg0, %arg0, %arg0, %idx0, %[[KEPT]]
func.func @identities(%x: index) -> (index, index, index, index, index) {
  %zero = index.constant 0
  %one = index.constant 1
  %a = index.add %zero, %x
  %b = index.sub %x, %zero
  %c = index.mul %x, %one
  %d = index.mul %zero, %x
  %e = index.sub %zero, %x
  return %a, %b, %c, %d, %e : index, index, index, index, index
}

// CHECK-LABEL: @merged_constants
// CHECK: %[[SUM:.*]] = index.add %arg0, %idx6
// CHECK-NEXT: index.mul %[[SUM]], %idx3
func.func @merged_constants(%x: index) -> index {
  %three = index.constant 3
  %a = index.add %x, %three
  %b = index.add %three, %a
  %c = index.mul %b, %three
  return %c : index
}

// CHECK-LABEL: @comparisons
// CHECK: %[[DIFFERENCE:.*]] = index.sub
// CHECK-NEXT: %[[EQUAL:.*]] = index.cmp eq(%arg0, %arg1)
// CHECK-NEXT: %[[MAY_WRAP:.*]] = index.cmp slt(%[[DIFFERENCE]], %idx0)
// CHECK-NEXT: index.maxs
// CHECK-NEXT: %[[OPEN:.*]] = index.cmp sgt
// CHECK-NEXT: return %true, %[[EQUAL]], %[[MAY_WRAP]], %false, %[[OPEN]]
func.func @comparisons(%x: index, %y: index) -> (i1, i1, i1, i1, i1) {
  %zero = index.constant 0
  %same = index.cmp ule(%x, %x)
  %difference = index.sub %x, %y
  %equal = index.cmp eq(%difference, %zero)
  %less = index.cmp slt(%difference, %zero)
  %clamped = index.maxs %x, %zero
  %negative = index.cmp slt(%clamped, %zero)
  %positive = index.cmp sgt(%clamped, %zero)
  return %same, %equal, %less, %negative, %positive : i1, i1, i1, i1, i1
}
