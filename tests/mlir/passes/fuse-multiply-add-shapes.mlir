// RUN: vec-opt %s --fuse-multiply-add='target=generic denormals=keep fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,FUSED
// RUN: vec-opt %s --fuse-multiply-add='target=generic denormals=flush fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,FUSED
// RUN: vec-opt %s --fuse-multiply-add='target=tahiti denormals=keep fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,FUSED
// RUN: vec-opt %s --fuse-multiply-add='target=tahiti denormals=flush fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,MAD
// RUN: vec-opt %s --fuse-multiply-add='target=verde denormals=keep fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,APART
// RUN: vec-opt %s --fuse-multiply-add='target=verde denormals=flush fp-contract=fast reassociate=true' | FileCheck %s --check-prefixes=CHECK,MAD
//
// Each shape of sum, under each target and denormal setting.

// x*y + z
// CHECK-LABEL: @product_plus(
// FUSED-NEXT: %0 = math.fma %arg0, %arg1, %arg2
// FUSED-NEXT: return %0
// MAD-NEXT: %0 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %arg2)
// MAD-NEXT: return %0
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.addf %0, %arg2
// APART-NEXT: return %1
func.func @product_plus(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %0 = arith.addf %m, %z : f32
  return %0 : f32
}

// x*y + z and x*y + w
// CHECK-LABEL: @product_plus_twice(
// FUSED-NEXT: %0 = math.fma %arg0, %arg1, %arg2
// FUSED-NEXT: %1 = math.fma %arg0, %arg1, %arg3
// FUSED-NEXT: return %0, %1
// MAD-NEXT: %0 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %arg2)
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %arg3)
// MAD-NEXT: return %0, %1
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.addf %0, %arg2
// APART-NEXT: %2 = arith.addf %0, %arg3
// APART-NEXT: return %1, %2
func.func @product_plus_twice(%x: f32, %y: f32, %z: f32, %w: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %0 = arith.addf %m, %z : f32
  %1 = arith.addf %m, %w : f32
  return %0, %1 : f32, f32
}

// z + x*y
// CHECK-LABEL: @plus_product(
// FUSED-NEXT: %0 = math.fma %arg0, %arg1, %arg2
// FUSED-NEXT: return %0
// MAD-NEXT: %0 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %arg2)
// MAD-NEXT: return %0
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.addf %arg2, %0
// APART-NEXT: return %1
func.func @plus_product(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %0 = arith.addf %z, %m : f32
  return %0 : f32
}

// x*y - z
// CHECK-LABEL: @product_minus(
// FUSED-NEXT: %0 = arith.negf %arg2
// FUSED-NEXT: %1 = math.fma %arg0, %arg1, %0
// FUSED-NEXT: return %1
// MAD-NEXT: %0 = arith.negf %arg2
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %0)
// MAD-NEXT: return %1
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.subf %0, %arg2
// APART-NEXT: return %1
func.func @product_minus(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %0 = arith.subf %m, %z : f32
  return %0 : f32
}

// x*y - z and x*y - w
// CHECK-LABEL: @product_minus_twice(
// FUSED-NEXT: %0 = arith.negf %arg2
// FUSED-NEXT: %1 = math.fma %arg0, %arg1, %0
// FUSED-NEXT: %2 = arith.negf %arg3
// FUSED-NEXT: %3 = math.fma %arg0, %arg1, %2
// FUSED-NEXT: return %1, %3
// MAD-NEXT: %0 = arith.negf %arg2
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %0)
// MAD-NEXT: %2 = arith.negf %arg3
// MAD-NEXT: %3 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %2)
// MAD-NEXT: return %1, %3
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.subf %0, %arg2
// APART-NEXT: %2 = arith.subf %0, %arg3
// APART-NEXT: return %1, %2
func.func @product_minus_twice(%x: f32, %y: f32, %z: f32, %w: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %0 = arith.subf %m, %z : f32
  %1 = arith.subf %m, %w : f32
  return %0, %1 : f32, f32
}

// z - x*y
// CHECK-LABEL: @minus_product(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = math.fma %0, %arg1, %arg2
// FUSED-NEXT: return %1
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %arg2)
// MAD-NEXT: return %1
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.subf %arg2, %0
// APART-NEXT: return %1
func.func @minus_product(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %0 = arith.subf %z, %m : f32
  return %0 : f32
}

// z - x*y and w - x*y
// CHECK-LABEL: @minus_product_twice(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = math.fma %0, %arg1, %arg2
// FUSED-NEXT: %2 = arith.negf %arg0
// FUSED-NEXT: %3 = math.fma %2, %arg1, %arg3
// FUSED-NEXT: return %1, %3
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %arg2)
// MAD-NEXT: %2 = arith.negf %arg0
// MAD-NEXT: %3 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%2, %arg1, %arg3)
// MAD-NEXT: return %1, %3
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.subf %arg2, %0
// APART-NEXT: %2 = arith.subf %arg3, %0
// APART-NEXT: return %1, %2
func.func @minus_product_twice(%x: f32, %y: f32, %z: f32, %w: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %0 = arith.subf %z, %m : f32
  %1 = arith.subf %w, %m : f32
  return %0, %1 : f32, f32
}

// -(x*y) - z
// CHECK-LABEL: @negated_minus(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = arith.negf %arg2
// FUSED-NEXT: %2 = math.fma %0, %arg1, %1
// FUSED-NEXT: return %2
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = arith.negf %arg2
// MAD-NEXT: %2 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %1)
// MAD-NEXT: return %2
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.negf %0
// APART-NEXT: %2 = arith.subf %1, %arg2
// APART-NEXT: return %2
func.func @negated_minus(%x: f32, %y: f32, %z: f32) -> f32 {
  %m = arith.mulf %x, %y : f32
  %n = arith.negf %m : f32
  %0 = arith.subf %n, %z : f32
  return %0 : f32
}

// -(x*y) - z and -(x*y) - w, negated by a subtraction from -0.0
// CHECK-LABEL: @negated_minus_twice(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = arith.negf %arg2
// FUSED-NEXT: %2 = math.fma %0, %arg1, %1
// FUSED-NEXT: %3 = arith.negf %arg0
// FUSED-NEXT: %4 = arith.negf %arg3
// FUSED-NEXT: %5 = math.fma %3, %arg1, %4
// FUSED-NEXT: return %2, %5
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = arith.negf %arg2
// MAD-NEXT: %2 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %1)
// MAD-NEXT: %3 = arith.negf %arg0
// MAD-NEXT: %4 = arith.negf %arg3
// MAD-NEXT: %5 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%3, %arg1, %4)
// MAD-NEXT: return %2, %5
// APART-NEXT: %cst = arith.constant -0.000000e+00
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.subf %cst, %0
// APART-NEXT: %2 = arith.subf %1, %arg2
// APART-NEXT: %3 = arith.subf %1, %arg3
// APART-NEXT: return %2, %3
func.func @negated_minus_twice(%x: f32, %y: f32, %z: f32, %w: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %zero = arith.constant -0.0 : f32
  %n = arith.subf %zero, %m : f32
  %0 = arith.subf %n, %z : f32
  %1 = arith.subf %n, %w : f32
  return %0, %1 : f32, f32
}

// -(x*y) - z and x*y - w
// CHECK-LABEL: @negated_and_not(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = arith.negf %arg2
// FUSED-NEXT: %2 = math.fma %0, %arg1, %1
// FUSED-NEXT: %3 = arith.negf %arg3
// FUSED-NEXT: %4 = math.fma %arg0, %arg1, %3
// FUSED-NEXT: return %2, %4
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = arith.negf %arg2
// MAD-NEXT: %2 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %1)
// MAD-NEXT: %3 = arith.negf %arg3
// MAD-NEXT: %4 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %3)
// MAD-NEXT: return %2, %4
// APART-NEXT: %0 = arith.mulf %arg0, %arg1
// APART-NEXT: %1 = arith.negf %0
// APART-NEXT: %2 = arith.subf %1, %arg2
// APART-NEXT: %3 = arith.subf %0, %arg3
// APART-NEXT: return %2, %3
func.func @negated_and_not(%x: f32, %y: f32, %z: f32, %w: f32) -> (f32, f32) {
  %m = arith.mulf %x, %y : f32
  %n = arith.negf %m : f32
  %0 = arith.subf %n, %z : f32
  %1 = arith.subf %m, %w : f32
  return %0, %1 : f32, f32
}

// fma(x, y, u*v) - z
// CHECK-LABEL: @fma_minus(
// FUSED-NEXT: %0 = arith.negf %arg2
// FUSED-NEXT: %1 = math.fma %arg3, %arg4, %0
// FUSED-NEXT: %2 = math.fma %arg0, %arg1, %1
// FUSED-NEXT: return %2
// MAD-NEXT: %0 = arith.mulf %arg3, %arg4
// MAD-NEXT: %1 = math.fma %arg0, %arg1, %0
// MAD-NEXT: %2 = arith.subf %1, %arg2
// MAD-NEXT: return %2
// APART-NEXT: %0 = arith.mulf %arg3, %arg4
// APART-NEXT: %1 = math.fma %arg0, %arg1, %0
// APART-NEXT: %2 = arith.subf %1, %arg2
// APART-NEXT: return %2
func.func @fma_minus(%x: f32, %y: f32, %z: f32, %u: f32, %v: f32) -> f32 {
  %m = arith.mulf %u, %v : f32
  %f = math.fma %x, %y, %m : f32
  %0 = arith.subf %f, %z : f32
  return %0 : f32
}

// z - fma(x, y, u*v)
// CHECK-LABEL: @minus_fma(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = arith.negf %arg3
// FUSED-NEXT: %2 = math.fma %1, %arg4, %arg2
// FUSED-NEXT: %3 = math.fma %0, %arg1, %2
// FUSED-NEXT: return %3
// MAD-NEXT: %0 = arith.mulf %arg3, %arg4
// MAD-NEXT: %1 = math.fma %arg0, %arg1, %0
// MAD-NEXT: %2 = arith.subf %arg2, %1
// MAD-NEXT: return %2
// APART-NEXT: %0 = arith.mulf %arg3, %arg4
// APART-NEXT: %1 = math.fma %arg0, %arg1, %0
// APART-NEXT: %2 = arith.subf %arg2, %1
// APART-NEXT: return %2
func.func @minus_fma(%x: f32, %y: f32, %z: f32, %u: f32, %v: f32) -> f32 {
  %m = arith.mulf %u, %v : f32
  %f = math.fma %x, %y, %m : f32
  %0 = arith.subf %z, %f : f32
  return %0 : f32
}

// fmuladd(x, y, u*v) - z
// CHECK-LABEL: @fmuladd_minus(
// FUSED-NEXT: %0 = arith.negf %arg2
// FUSED-NEXT: %1 = math.fma %arg3, %arg4, %0
// FUSED-NEXT: %2 = math.fma %arg0, %arg1, %1
// FUSED-NEXT: return %2
// MAD-NEXT: %0 = arith.negf %arg2
// MAD-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg3, %arg4, %0)
// MAD-NEXT: %2 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg1, %1)
// MAD-NEXT: return %2
// APART-NEXT: %0 = arith.mulf %arg3, %arg4
// APART-NEXT: %1 = llvm.intr.fmuladd(%arg0, %arg1, %0)
// APART-NEXT: %2 = arith.subf %1, %arg2
// APART-NEXT: return %2
func.func @fmuladd_minus(%x: f32, %y: f32, %z: f32, %u: f32, %v: f32) -> f32 {
  %m = arith.mulf %u, %v : f32
  %f = llvm.intr.fmuladd(%x, %y, %m) : (f32, f32, f32) -> f32
  %0 = arith.subf %f, %z : f32
  return %0 : f32
}

// z - fmuladd(x, y, u*v)
// CHECK-LABEL: @minus_fmuladd(
// FUSED-NEXT: %0 = arith.negf %arg0
// FUSED-NEXT: %1 = arith.negf %arg3
// FUSED-NEXT: %2 = math.fma %1, %arg4, %arg2
// FUSED-NEXT: %3 = math.fma %0, %arg1, %2
// FUSED-NEXT: return %3
// MAD-NEXT: %0 = arith.negf %arg0
// MAD-NEXT: %1 = arith.negf %arg3
// MAD-NEXT: %2 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%1, %arg4, %arg2)
// MAD-NEXT: %3 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%0, %arg1, %2)
// MAD-NEXT: return %3
// APART-NEXT: %0 = arith.mulf %arg3, %arg4
// APART-NEXT: %1 = llvm.intr.fmuladd(%arg0, %arg1, %0)
// APART-NEXT: %2 = arith.subf %arg2, %1
// APART-NEXT: return %2
func.func @minus_fmuladd(%x: f32, %y: f32, %z: f32, %u: f32, %v: f32) -> f32 {
  %m = arith.mulf %u, %v : f32
  %f = llvm.intr.fmuladd(%x, %y, %m) : (f32, f32, f32) -> f32
  %0 = arith.subf %z, %f : f32
  return %0 : f32
}
