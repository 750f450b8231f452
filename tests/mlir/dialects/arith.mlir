// RUN: vec-opt %s | filecheck %s
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt | filecheck %s

// CHECK-LABEL: func.func @every_op
func.func @every_op(%i: vector<[4]xi32>, %f: vector<2x3xf32>, %s: i16, %x: f32, %t: tensor<?xf64>, %n: index, %m: memref<4xi32>, %e: f8E8M0FNU, %b: i1) {
  // CHECK-NEXT: %0 = arith.addi %arg0, %arg0 : vector<[4]xi32>
  %v0 = arith.addi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %1 = arith.subi %arg0, %arg0 : vector<[4]xi32>
  %v1 = arith.subi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %2 = arith.muli %arg0, %arg0 : vector<[4]xi32>
  %v2 = arith.muli %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %3 = arith.divui %arg0, %arg0 : vector<[4]xi32>
  %v3 = arith.divui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %4 = arith.divsi %arg0, %arg0 : vector<[4]xi32>
  %v4 = arith.divsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %5 = arith.ceildivui %arg0, %arg0 : vector<[4]xi32>
  %v5 = arith.ceildivui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %6 = arith.ceildivsi %arg0, %arg0 : vector<[4]xi32>
  %v6 = arith.ceildivsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %7 = arith.floordivsi %arg0, %arg0 : vector<[4]xi32>
  %v7 = arith.floordivsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %8 = arith.remui %arg0, %arg0 : vector<[4]xi32>
  %v8 = arith.remui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %9 = arith.remsi %arg0, %arg0 : vector<[4]xi32>
  %v9 = arith.remsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %10 = arith.andi %arg0, %arg0 : vector<[4]xi32>
  %v10 = arith.andi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %11 = arith.ori %arg0, %arg0 : vector<[4]xi32>
  %v11 = arith.ori %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %12 = arith.xori %arg0, %arg0 : vector<[4]xi32>
  %v12 = arith.xori %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %13 = arith.minsi %arg0, %arg0 : vector<[4]xi32>
  %v13 = arith.minsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %14 = arith.minui %arg0, %arg0 : vector<[4]xi32>
  %v14 = arith.minui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %15 = arith.maxsi %arg0, %arg0 : vector<[4]xi32>
  %v15 = arith.maxsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %16 = arith.maxui %arg0, %arg0 : vector<[4]xi32>
  %v16 = arith.maxui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %17 = arith.shli %arg0, %arg0 : vector<[4]xi32>
  %v17 = arith.shli %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %18 = arith.shrui %arg0, %arg0 : vector<[4]xi32>
  %v18 = arith.shrui %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %19 = arith.shrsi %arg0, %arg0 : vector<[4]xi32>
  %v19 = arith.shrsi %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %20 = arith.addf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v20 = arith.addf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %21 = arith.subf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v21 = arith.subf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %22 = arith.mulf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v22 = arith.mulf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %23 = arith.divf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v23 = arith.divf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %24 = arith.remf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v24 = arith.remf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %25 = arith.maximumf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v25 = arith.maximumf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %26 = arith.minimumf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v26 = arith.minimumf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %27 = arith.maxnumf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v27 = arith.maxnumf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %28 = arith.minnumf %arg1, %arg1 fastmath<nnan,nsz> : vector<2x3xf32>
  %v28 = arith.minnumf %f, %f fastmath<nnan,nsz> : vector<2x3xf32>
  // CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
  %v29 = arith.constant 1 : i32
  // CHECK-NEXT: %c-1 = arith.constant -1 : index
  %v30 = arith.constant -1 : index
  // CHECK-NEXT: %true = arith.constant true
  %v31 = arith.constant true
  // CHECK-NEXT: %false = arith.constant false
  %v32 = arith.constant false
  // CHECK-NEXT: %c-1_i8 = arith.constant {a} -1 : i8
  %v33 = arith.constant {a} 255 : i8
  // CHECK-NEXT: %cst = arith.constant 1.000000e+00 : f16
  %v34 = arith.constant 1.0 : f16
  // CHECK-NEXT: %cst_0 = arith.constant dense<1> : vector<[4]xi8>
  %v35 = arith.constant dense<1> : vector<[4]xi8>
  // CHECK-NEXT: %cst_1 = arith.constant dense<[1, 2]> : tensor<2xui8>
  %v36 = arith.constant dense<[1, 2]> : tensor<2xui8>
  // CHECK-NEXT: %29 = arith.addi %arg2, %arg2 overflow<nsw, nuw> {z = 1 : i64} : i16
  %v37 = arith.addi %s, %s overflow<nuw, nsw> {z = 1} : i16
  // CHECK-NEXT: %30 = arith.divsi %arg2, %arg2 exact : i16
  %v38 = arith.divsi %s, %s exact : i16
  // CHECK-NEXT: %31 = arith.negf %arg3 fastmath<fast> : f32
  %v39 = arith.negf %x fastmath<fast> : f32
  // CHECK-NEXT: %32 = arith.cmpi slt, %arg0, %arg0 : vector<[4]xi32>
  %v40 = arith.cmpi "slt", %i, %i : vector<[4]xi32>
  // CHECK-NEXT: %33 = arith.cmpf true, %arg4, %arg4 fastmath<nnan> : tensor<?xf64>
  %v41 = arith.cmpf true, %t, %t fastmath<nnan> : tensor<?xf64>
  // CHECK-NEXT: %34 = arith.select %arg8, %arg1, %arg1 : vector<2x3xf32>
  %v42 = arith.select %b, %f, %f : vector<2x3xf32>
  // CHECK-NEXT: %35 = arith.select %arg8, %arg6, %arg6 : memref<4xi32>
  %v43 = arith.select %b, %m, %m : memref<4xi32>
  // CHECK-NEXT: %36 = arith.extsi %arg2 : i16 to i32
  %v44 = arith.extsi %s : i16 to i32
  // CHECK-NEXT: %37 = arith.extui %arg2 : i16 to i32
  %v45 = arith.extui %s : i16 to i32
  // CHECK-NEXT: %38 = arith.trunci %arg2 overflow<nsw> : i16 to i1
  %v46 = arith.trunci %s overflow<nsw> : i16 to i1
  // CHECK-NEXT: %39 = arith.extf %arg3 fastmath<none> : f32 to f64
  %v47 = arith.extf %x fastmath<none> : f32 to f64
  // CHECK-NEXT: %40 = arith.truncf %arg3 : f32 to f16
  %v48 = arith.truncf %x : f32 to f16
  // CHECK-NEXT: %41 = arith.truncf %arg3 upward fastmath<contract> : f32 to f16
  %v49 = arith.truncf %x upward fastmath<contract> : f32 to f16
  // CHECK-NEXT: %42 = arith.scaling_extf %arg3, %arg7 : f32, f8E8M0FNU to f64
  %v50 = arith.scaling_extf %x, %e : f32, f8E8M0FNU to f64
  // CHECK-NEXT: %43 = arith.scaling_truncf %arg3, %arg7 toward_zero : f32, f8E8M0FNU to f16
  %v51 = arith.scaling_truncf %x, %e toward_zero : f32, f8E8M0FNU to f16
  // CHECK-NEXT: %44 = arith.sitofp %arg2 : i16 to f32
  %v52 = arith.sitofp %s : i16 to f32
  // CHECK-NEXT: %45 = arith.uitofp %arg2 : i16 to f32
  %v53 = arith.uitofp %s : i16 to f32
  // CHECK-NEXT: %46 = arith.fptosi %arg3 : f32 to i8
  %v54 = arith.fptosi %x : f32 to i8
  // CHECK-NEXT: %47 = arith.fptoui %arg3 : f32 to i8
  %v55 = arith.fptoui %x : f32 to i8
  // CHECK-NEXT: %48 = arith.index_cast %arg6 : memref<4xi32> to memref<4xindex>
  %v56 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  // CHECK-NEXT: %49 = arith.index_castui %arg5 : index to i8
  %v57 = arith.index_castui %n : index to i8
  // CHECK-NEXT: %50 = arith.bitcast %arg1 : vector<2x3xf32> to vector<2x3xi32>
  %v58 = arith.bitcast %f : vector<2x3xf32> to vector<2x3xi32>
  // CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg2, %arg2 : i16, i1
  %p:2 = arith.addui_extended %s, %s : i16, i1
  // CHECK-NEXT: %low, %high = arith.mulsi_extended %arg2, %arg2 : i16
  %q:2 = arith.mulsi_extended %s, %s : i16
  // CHECK-NEXT: %low_2, %high_3 = arith.mului_extended %arg2, %arg2 : i16
  %r:2 = arith.mului_extended %s, %s : i16
  // CHECK-NEXT: return
  return
}

// CHECK-LABEL: func.func @names_and_conditions
func.func @names_and_conditions(%m: vector<2xi1>, %v: vector<2xf32>) {
  // CHECK-NEXT: %vscale = vector.vscale
  %vs = vector.vscale
  // CHECK-NEXT: %c4 = arith.constant 4 : index
  %four = arith.constant 4 : index
  // CHECK-NEXT: %c4_vscale = arith.muli %c4, %vscale : index
  %v0 = arith.muli %four, %vs : index
  // CHECK-NEXT: %0 = arith.muli %vscale, %vscale : index
  %v1 = arith.muli %vs, %vs : index
  // CHECK-NEXT: %1 = arith.select %arg0, %arg1, %arg1 : vector<2xi1>, vector<2xf32>
  %v2 = arith.select %m, %v, %v : vector<2xi1>, vector<2xf32>
  // CHECK-NEXT: return
  return
}

// CHECK-LABEL: func.func @flags_of_newer_releases
func.func @flags_of_newer_releases(%s: i16) {
  // CHECK-NEXT: arith.extui %arg0 nneg : i16 to i32
  %0 = arith.extui %s nneg : i16 to i32
  // CHECK-NEXT: arith.uitofp %arg0 nneg : i16 to f32
  %1 = arith.uitofp %s nneg : i16 to f32
  // CHECK-NEXT: arith.index_castui %arg0 exact nneg : i16 to index
  %2 = arith.index_castui %s exact nneg : i16 to index
  return
}
