// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2" | FileCheck %s
// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2 force-fusion=true allow-contract=true" | FileCheck %s --check-prefix=FUSED
// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2 force-fusion=true tile-size=2 use-loops=false" | FileCheck %s --check-prefix=UNROLLED
// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2 minimal=true force-fusion=true" | FileCheck %s --check-prefix=MINIMAL
// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2 layout=row-major" | FileCheck %s --check-prefix=ROWS
// RUN: vec-opt %s --lower-matrix-intrinsics="target=avx2 remarks=true" 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

// The shape reaches the negation backward and the sum forward.
// CHECK-LABEL: @in_columns
// CHECK-COUNT-3: arith.negf %{{.*}} : vector<2xf64>
// CHECK: vector.transpose %{{.*}}, [1, 0] : vector<3x2xf64> to vector<2x3xf64>
// CHECK-NOT: vector.shape_cast
// CHECK-COUNT-2: arith.addf %{{.*}} : vector<3xf64>
// CHECK: %[[FLAT:.*]] = vector.shape_cast %{{.*}} : vector<2x3xf64> to vector<6xf64>
// CHECK-NEXT: return %[[FLAT]]
// MINIMAL-LABEL: @in_columns
// MINIMAL: arith.negf %arg0 : vector<6xf64>
// MINIMAL: arith.addf %{{.*}} : vector<6xf64>
// ROWS-LABEL: @in_columns
// ROWS-COUNT-2: arith.negf %{{.*}} : vector<3xf64>
// REMARK: remark: lowered with 0 stores, 0 loads, 7 compute ops: addf.3x2(transpose.3x2(negf.2x3(matrix)), splat)
func.func @in_columns(%a: vector<6xf64>) -> vector<6xf64> {
  %one = arith.constant dense<1.0> : vector<6xf64>
  %n = arith.negf %a : vector<6xf64>
  %t = llvm.intr.matrix.transpose %n {rows = 2 : i32, columns = 3 : i32} : vector<6xf64> into vector<6xf64>
  %r = arith.addf %t, %one : vector<6xf64>
  return %r : vector<6xf64>
}

// CHECK-LABEL: @conflicting_shapes
// CHECK: vector.transpose {{.*}} to vector<2x3xi32>
// CHECK: vector.shape_cast %{{.*}} : vector<2x3xi32> to vector<6xi32>
// CHECK-NEXT: vector.shape_cast %{{.*}} : vector<6xi32> to vector<3x2xi32>
func.func @conflicting_shapes(%a: vector<6xi32>) -> vector<6xi32> {
  %t = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> into vector<6xi32>
  %u = llvm.intr.matrix.transpose %t {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> into vector<6xi32>
  return %u : vector<6xi32>
}

// A volatile load stays even when nothing uses it.
// CHECK-LABEL: @volatile_with_a_dynamic_stride
// CHECK-NEXT: llvm.load volatile %arg0 {alignment = 4 : i64} : !llvm.ptr -> vector<3xf32>
// CHECK-NEXT: %[[STRIDE:.*]] = arith.extui %arg1 : i32 to i64
// CHECK-NEXT: %[[NEXT:.*]] = llvm.getelementptr %arg0[%[[STRIDE]]]
// CHECK-NEXT: llvm.load volatile %[[NEXT]]
// CHECK-COUNT-2: llvm.store volatile
func.func @volatile_with_a_dynamic_stride(%p: !llvm.ptr, %stride: i32, %v: vector<6xf32>) {
  %a = llvm.intr.matrix.column.major.load %p, <stride = %stride> {isVolatile = true, rows = 3 : i32, columns = 2 : i32} : vector<6xf32> from !llvm.ptr stride i32
  llvm.intr.matrix.column.major.store %v, %p, <stride = %stride> {isVolatile = true, rows = 3 : i32, columns = 2 : i32} : vector<6xf32> to !llvm.ptr stride i32
  return
}

// c = c - aᵀ·b. It is too small for tiles to pay. If they are forced, a and b are checked but c is not.
// CHECK-LABEL: @update
// CHECK-NOT: scf.
// CHECK-NOT: vector.fma
// CHECK: return
// FUSED-LABEL: @update
// FUSED-NOT: llvm.load
// FUSED-COUNT-2: scf.if
// FUSED-NOT: scf.if
// FUSED: vector.fma
// FUSED: arith.subf
// FUSED: vector.store
// FUSED: return
// UNROLLED-LABEL: @update
// UNROLLED: arith.mulf %{{.*}} : vector<2xf32>
// UNROLLED-NOT: scf.for
// UNROLLED: return
// MINIMAL-LABEL: @update
// MINIMAL-NOT: scf.
// MINIMAL: return
// REMARK: remark: lowered with 4 stores, 12 loads, 36 compute ops: store.4x4(subf.4x4(load.4x4, multiply.4x4(transpose.4x4(load.4x4), load.4x4)))
func.func @update(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %x = llvm.load %a : !llvm.ptr -> vector<16xf32>
  %y = llvm.load %b : !llvm.ptr -> vector<16xf32>
  %z = llvm.load %c : !llvm.ptr -> vector<16xf32>
  %t = llvm.intr.matrix.transpose %x {rows = 4 : i32, columns = 4 : i32} : vector<16xf32> into vector<16xf32>
  %p = llvm.intr.matrix.multiply %t, %y {lhs_rows = 4 : i32, lhs_columns = 4 : i32, rhs_columns = 4 : i32} : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
  %r = arith.subf %z, %p : vector<16xf32>
  llvm.store %r, %c : vector<16xf32>, !llvm.ptr
  return
}

// FUSED-LABEL: @write_in_between
// FUSED-NOT: scf.
// FUSED: llvm.load
// FUSED: llvm.store %arg2
// FUSED-NOT: scf.
// FUSED: return
func.func @write_in_between(%a: !llvm.ptr, %c: !llvm.ptr, %number: f32) {
  %x = llvm.load %a : !llvm.ptr -> vector<4xf32>
  llvm.store %number, %c : f32, !llvm.ptr
  %p = llvm.intr.matrix.multiply %x, %x {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  llvm.store %p, %c : vector<4xf32>, !llvm.ptr
  return
}

// CHECK-LABEL: @large
// CHECK-NOT: llvm.load
// CHECK: scf.if
// CHECK: scf.for
// REMARK: remark: fused into tiles with 33 stores, 33 loads, 693 compute ops: store.17x11(multiply.17x11(load.17x11, matrix))
func.func @large(%a: !llvm.ptr, %b: vector<121xf32>, %c: !llvm.ptr) {
  %x = llvm.load %a : !llvm.ptr -> vector<187xf32>
  %p = llvm.intr.matrix.multiply %x, %b {lhs_rows = 17 : i32, lhs_columns = 11 : i32, rhs_columns = 11 : i32} : (vector<187xf32>, vector<121xf32>) -> vector<187xf32>
  llvm.store %p, %c : vector<187xf32>, !llvm.ptr
  return
}

// REMARK: remark: lowered with 2 stores, 0 loads, 0 compute ops; 0 stores, 2 loads, 2 compute ops more are shared with other expressions
// REMARK: remark: lowered with 2 stores, 0 loads, 2 compute ops; 0 stores, 2 loads, 2 compute ops more are shared with other expressions
func.func @shared(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %x = llvm.load %a : !llvm.ptr -> vector<4xf32>
  %t = llvm.intr.matrix.transpose %x {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  %n = arith.negf %t : vector<4xf32>
  llvm.store %t, %b : vector<4xf32>, !llvm.ptr
  llvm.store %n, %c : vector<4xf32>, !llvm.ptr
  return
}

// The product is made in a block that stands below its user.
// CHECK-LABEL: @across_blocks
// CHECK-NOT: llvm.intr
// CHECK: cf.br ^bb1
func.func @across_blocks(%a: vector<4xi32>) -> vector<4xi32> {
  cf.br ^make
^use:
  %r = arith.addi %p, %p : vector<4xi32>
  return %r : vector<4xi32>
^make:
  %p = llvm.intr.matrix.multiply %a, %a {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  cf.br ^use
}

// In a block that is never reached, an op may use itself.
// CHECK-LABEL: @unreachable
// CHECK-NOT: llvm.intr
func.func @unreachable(%a: vector<4xi32>) -> vector<4xi32> {
  return %a : vector<4xi32>
^dead:
  %t = llvm.intr.matrix.transpose %t {rows = 2 : i32, columns = 2 : i32} : vector<4xi32> into vector<4xi32>
  %p = llvm.intr.matrix.multiply %t, %p {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  return %p : vector<4xi32>
}
