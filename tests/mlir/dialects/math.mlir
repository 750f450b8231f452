// RUN: vec-opt %s | filecheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt | filecheck %s

// CHECK-LABEL: func.func @every_op
func.func @every_op(%s: i16, %x: f32, %t: tensor<?xf64>) {
  // CHECK-NEXT: %0 = math.absf %arg2 : tensor<?xf64>
  %v0 = math.absf %t : tensor<?xf64>
  // CHECK-NEXT: %1 = math.acos %arg2 : tensor<?xf64>
  %v1 = math.acos %t : tensor<?xf64>
  // CHECK-NEXT: %2 = math.acosh %arg2 : tensor<?xf64>
  %v2 = math.acosh %t : tensor<?xf64>
  // CHECK-NEXT: %3 = math.asin %arg2 : tensor<?xf64>
  %v3 = math.asin %t : tensor<?xf64>
  // CHECK-NEXT: %4 = math.asinh %arg2 : tensor<?xf64>
  %v4 = math.asinh %t : tensor<?xf64>
  // CHECK-NEXT: %5 = math.atan %arg2 : tensor<?xf64>
  %v5 = math.atan %t : tensor<?xf64>
  // CHECK-NEXT: %6 = math.atanh %arg2 : tensor<?xf64>
  %v6 = math.atanh %t : tensor<?xf64>
  // CHECK-NEXT: %7 = math.cbrt %arg2 : tensor<?xf64>
  %v7 = math.cbrt %t : tensor<?xf64>
  // CHECK-NEXT: %8 = math.ceil %arg2 : tensor<?xf64>
  %v8 = math.ceil %t : tensor<?xf64>
  // CHECK-NEXT: %9 = math.cos %arg2 : tensor<?xf64>
  %v9 = math.cos %t : tensor<?xf64>
  // CHECK-NEXT: %10 = math.cosh %arg2 : tensor<?xf64>
  %v10 = math.cosh %t : tensor<?xf64>
  // CHECK-NEXT: %11 = math.erf %arg2 : tensor<?xf64>
  %v11 = math.erf %t : tensor<?xf64>
  // CHECK-NEXT: %12 = math.erfc %arg2 : tensor<?xf64>
  %v12 = math.erfc %t : tensor<?xf64>
  // CHECK-NEXT: %13 = math.exp %arg2 : tensor<?xf64>
  %v13 = math.exp %t : tensor<?xf64>
  // CHECK-NEXT: %14 = math.exp2 %arg2 : tensor<?xf64>
  %v14 = math.exp2 %t : tensor<?xf64>
  // CHECK-NEXT: %15 = math.expm1 %arg2 : tensor<?xf64>
  %v15 = math.expm1 %t : tensor<?xf64>
  // CHECK-NEXT: %16 = math.floor %arg2 : tensor<?xf64>
  %v16 = math.floor %t : tensor<?xf64>
  // CHECK-NEXT: %17 = math.log %arg2 : tensor<?xf64>
  %v17 = math.log %t : tensor<?xf64>
  // CHECK-NEXT: %18 = math.log10 %arg2 : tensor<?xf64>
  %v18 = math.log10 %t : tensor<?xf64>
  // CHECK-NEXT: %19 = math.log1p %arg2 : tensor<?xf64>
  %v19 = math.log1p %t : tensor<?xf64>
  // CHECK-NEXT: %20 = math.log2 %arg2 : tensor<?xf64>
  %v20 = math.log2 %t : tensor<?xf64>
  // CHECK-NEXT: %21 = math.round %arg2 : tensor<?xf64>
  %v21 = math.round %t : tensor<?xf64>
  // CHECK-NEXT: %22 = math.roundeven %arg2 : tensor<?xf64>
  %v22 = math.roundeven %t : tensor<?xf64>
  // CHECK-NEXT: %23 = math.rsqrt %arg2 : tensor<?xf64>
  %v23 = math.rsqrt %t : tensor<?xf64>
  // CHECK-NEXT: %24 = math.sin %arg2 : tensor<?xf64>
  %v24 = math.sin %t : tensor<?xf64>
  // CHECK-NEXT: %25 = math.sinh %arg2 : tensor<?xf64>
  %v25 = math.sinh %t : tensor<?xf64>
  // CHECK-NEXT: %26 = math.sqrt %arg2 : tensor<?xf64>
  %v26 = math.sqrt %t : tensor<?xf64>
  // CHECK-NEXT: %27 = math.tan %arg2 : tensor<?xf64>
  %v27 = math.tan %t : tensor<?xf64>
  // CHECK-NEXT: %28 = math.tanh %arg2 : tensor<?xf64>
  %v28 = math.tanh %t : tensor<?xf64>
  // CHECK-NEXT: %29 = math.trunc %arg2 : tensor<?xf64>
  %v29 = math.trunc %t : tensor<?xf64>
  // CHECK-NEXT: %30 = math.isnan %arg2 : tensor<?xf64>
  %v30 = math.isnan %t : tensor<?xf64>
  // CHECK-NEXT: %31 = math.isinf %arg2 : tensor<?xf64>
  %v31 = math.isinf %t : tensor<?xf64>
  // CHECK-NEXT: %32 = math.isfinite %arg2 : tensor<?xf64>
  %v32 = math.isfinite %t : tensor<?xf64>
  // CHECK-NEXT: %33 = math.isnormal %arg2 : tensor<?xf64>
  %v33 = math.isnormal %t : tensor<?xf64>
  // CHECK-NEXT: %34 = math.absi %arg0 : i16
  %v34 = math.absi %s : i16
  // CHECK-NEXT: %35 = math.ctlz %arg0 : i16
  %v35 = math.ctlz %s : i16
  // CHECK-NEXT: %36 = math.cttz %arg0 : i16
  %v36 = math.cttz %s : i16
  // CHECK-NEXT: %37 = math.ctpop %arg0 : i16
  %v37 = math.ctpop %s : i16
  // CHECK-NEXT: %38 = math.atan2 %arg1, %arg1 : f32
  %v38 = math.atan2 %x, %x : f32
  // CHECK-NEXT: %39 = math.powf %arg1, %arg1 : f32
  %v39 = math.powf %x, %x : f32
  // CHECK-NEXT: %40 = math.copysign %arg1, %arg1 : f32
  %v40 = math.copysign %x, %x : f32
  // CHECK-NEXT: %41 = math.fma %arg1, %arg1, %arg1 fastmath<contract> : f32
  %v41 = math.fma %x, %x, %x fastmath<contract> : f32
  // CHECK-NEXT: %42 = math.clampf %arg1 to [%arg1, %arg1] : f32
  %v42 = math.clampf %x to [%x, %x] : f32
  // CHECK-NEXT: %43 = math.fpowi %arg1, %arg0 : f32, i16
  %v43 = math.fpowi %x, %s : f32, i16
  // CHECK-NEXT: %44 = math.ipowi %arg0, %arg0 : i16
  %v44 = math.ipowi %s, %s : i16
  // CHECK-NEXT: %45 = math.isnan %arg1 {fastmath = #arith.fastmath<ninf>} : f32
  %v45 = math.isnan %x {fastmath = #arith.fastmath<ninf>} : f32
  // CHECK-NEXT: %sin, %cos = math.sincos %arg1 : f32
  %u:2 = math.sincos %x : f32
  // CHECK-NEXT: return
  return
}

// CHECK-LABEL: func.func @undefined
func.func @undefined() {
  // CHECK-NEXT: %0 = ub.poison : vector<4xf32>
  %v0 = ub.poison : vector<4xf32>
  // CHECK-NEXT: %1 = ub.poison : i1
  %v1 = ub.poison <#ub.poison> : i1
  // CHECK-NEXT: ub.unreachable
  ub.unreachable
}
