// RUN: vec-opt %s --canonicalize | FileCheck %s

!row = !llvm.array<2 x i32>
!rows = !llvm.array<2 x !row>

// CHECK-LABEL: @members(
// CHECK-NEXT: %[[PUT:.*]] = llvm.insertvalue %arg2, %arg0[0, 1]
// CHECK-NEXT: %[[BOTH:.*]] = llvm.insertvalue %arg1, %[[PUT]][1]
// CHECK-NEXT: %[[INSIDE:.*]] = llvm.extractvalue %arg1[0]
// CHECK-NEXT: %[[APART:.*]] = llvm.extractvalue %arg0[0, 0]
// CHECK-NEXT: %[[AROUND:.*]] = llvm.extractvalue %[[PUT]][0] :
// CHECK-NEXT: return %arg2, %[[INSIDE]], %[[APART]], %[[AROUND]], %[[BOTH]] :
func.func @members(%c: !rows, %row: !row, %x: i32) -> (i32, i32, i32, !row, !rows) {
  %put = llvm.insertvalue %x, %c[0, 1] : !rows
  %both = llvm.insertvalue %row, %put[1] : !rows
  %same = llvm.extractvalue %both[0, 1] : !rows
  %inside = llvm.extractvalue %both[1, 0] : !rows
  %first = llvm.extractvalue %both[0] : !rows
  %apart = llvm.extractvalue %first[0] : !row
  %around = llvm.extractvalue %both[0] : !rows
  return %same, %inside, %apart, %around, %both : i32, i32, i32, !row, !rows
}

// CHECK-LABEL: @constants(
// CHECK-DAG: %[[ZERO:.*]] = llvm.mlir.zero : i32
// CHECK-DAG: %[[ONE:.*]] = llvm.mlir.constant(1 : index) : i64
// CHECK-DAG: %[[NARROW:.*]] = llvm.mlir.constant(1 : index) : i32
// CHECK-NEXT: return %[[ZERO]], %[[ONE]], %[[ONE]], %[[NARROW]] :
func.func @constants() -> (i32, i64, i64, i32) {
  %zeros = llvm.mlir.zero : !row
  %zero = llvm.extractvalue %zeros[1] : !row
  %one = llvm.mlir.constant(1 : index) : i64
  %again = llvm.mlir.constant(1 : index) : i64
  %narrow = llvm.mlir.constant(1 : index) : i32
  return %zero, %one, %again, %narrow : i32, i64, i64, i32
}
