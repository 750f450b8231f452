// RUN: vec-opt %s | filecheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt | filecheck %s

// CHECK-LABEL: func.func @intrinsics
func.func @intrinsics(%a: vector<6xf32>, %p: !llvm.ptr, %s: i64, %x: f32) {
  // CHECK-NEXT: %0 = llvm.intr.matrix.multiply %arg0, %arg0 {lhs_columns = 3 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
  %v0 = llvm.intr.matrix.multiply %a, %a {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32} : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
  // CHECK-NEXT: %1 = llvm.intr.matrix.transpose %arg0 {columns = 3 : i32, rows = 2 : i32} : vector<6xf32> into vector<6xf32>
  %v1 = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 3 : i32} : vector<6xf32> into vector<6xf32>
  // CHECK-NEXT: %2 = llvm.intr.matrix.column.major.load %arg1, <stride = %arg2> {columns = 3 : i32, isVolatile = false, rows = 2 : i32} : vector<6xf32> from !llvm.ptr stride i64
  %v2 = llvm.intr.matrix.column.major.load %p, <stride = %s> {isVolatile = false, rows = 2 : i32, columns = 3 : i32} : vector<6xf32> from !llvm.ptr stride i64
  // CHECK-NEXT: llvm.intr.matrix.column.major.store %arg0, %arg1, <stride = %arg2> {columns = 3 : i32, isVolatile = false, rows = 2 : i32} : vector<6xf32> to !llvm.ptr stride i64
  llvm.intr.matrix.column.major.store %a, %p, <stride = %s> {isVolatile = false, rows = 2 : i32, columns = 3 : i32} : vector<6xf32> to !llvm.ptr stride i64
  // CHECK-NEXT: %3 = llvm.intr.fmuladd(%arg3, %arg3, %arg3) {fastmathFlags = #llvm.fastmath<nnan, contract>} : (f32, f32, f32) -> f32
  %v3 = llvm.intr.fmuladd(%x, %x, %x) {fastmathFlags = #llvm.fastmath<nnan, contract>} : (f32, f32, f32) -> f32
  // CHECK-NEXT: %4 = llvm.intr.fma(%arg3, %arg3, %arg3) : (f32, f32, f32) -> f32
  %v4 = llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  // CHECK-NEXT: %5 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg3, %arg3, %arg3) : (f32, f32, f32) -> f32
  %v5 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%x, %x, %x) : (f32, f32, f32) -> f32
  // CHECK-NEXT: %6 = llvm.call_intrinsic "llvm.foo"(%arg3) ["a"(%arg3, %arg2 : f32, i64), "b"()] {fastmathFlags = #llvm.fastmath<fast>} : (f32 {llvm.noundef}) -> (f32 {llvm.noundef})
  %v6 = llvm.call_intrinsic "llvm.foo"(%x) ["a"(%x, %s : f32, i64), "b"()] {fastmathFlags = #llvm.fastmath<fast>} : (f32 {llvm.noundef}) -> (f32 {llvm.noundef})
  // CHECK-NEXT: llvm.call_intrinsic "llvm.bar"() : () -> ()
  llvm.call_intrinsic "llvm.bar"() : () -> ()
  // CHECK-NEXT: return
  return
}
