// RUN: vec-opt %s --fuse-multiply-add=fp-contract=off | FileCheck %s --check-prefix=NONE
// RUN: vec-opt %s --fuse-multiply-add='fp-contract=off target=verde denormals=flush reassociate=true' | FileCheck %s --check-prefix=FLUSH
// RUN: vec-opt %s --fuse-multiply-add='target=tahiti denormals=flush' | FileCheck %s --check-prefix=BOTH
// RUN: not vec-opt %s --fuse-multiply-add=target=hawaii 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// NONE-NOT: fma
// UNKNOWN: error: {{.*}}hawaii

// The unfused op needs no fast-math flag, and exists for scalar f32 alone.
// FLUSH-LABEL: @types(
// FLUSH-NEXT: llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
// FLUSH-NOT: fma
// BOTH-LABEL: @types(
// BOTH-NEXT: llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"
// BOTH-NEXT: math.fma
// BOTH-NEXT: vector.fma
func.func @types(%s: f32, %d: f64, %v: vector<2xf32>) -> (f32, f64, vector<2xf32>) {
  %ss = arith.mulf %s, %s : f32
  %0 = arith.addf %ss, %s : f32
  %dd = arith.mulf %d, %d fastmath<contract> : f64
  %1 = arith.addf %dd, %d fastmath<contract> : f64
  %vv = arith.mulf %v, %v fastmath<contract> : vector<2xf32>
  %2 = arith.addf %vv, %v fastmath<contract> : vector<2xf32>
  return %0, %1, %2 : f32, f64, vector<2xf32>
}

// FLUSH-LABEL: @two_products(
// FLUSH-NEXT: %0 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg1, %arg1, %arg2)
// FLUSH-NEXT: %1 = llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"(%arg0, %arg0, %0)
// FLUSH-NEXT: return %1
// BOTH-LABEL: @two_products(
// BOTH-NEXT: arith.mulf
// BOTH-NEXT: llvm.call_intrinsic "llvm.amdgcn.fmad.ftz"
// BOTH-NEXT: arith.addf
func.func @two_products(%x: f32, %y: f32, %z: f32) -> f32 {
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %0 = arith.addf %xx, %yy : f32
  %1 = arith.addf %0, %z : f32
  return %1 : f32
}
