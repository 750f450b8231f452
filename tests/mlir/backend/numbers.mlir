// RUN: vec-opt %s --emit=llvm | FileCheck %s
// tests/unit/backend/test_programs.py also runs each function.

// CHECK-LABEL: .divisions(
// CHECK: sdiv <8 x i32>
// CHECK: udiv <8 x i32>
func.func @divisions(%x: vector<8xi32>) -> (vector<8xi32>, vector<8xi32>, vector<8xi32>) {
  %y = arith.constant dense<[1, 2, -2, 3, -3, 5, -7, 100]> : vector<8xi32>
  %0 = arith.floordivsi %x, %y : vector<8xi32>
  %1 = arith.ceildivsi %x, %y : vector<8xi32>
  %2 = arith.ceildivui %x, %y : vector<8xi32>
  return %0, %1, %2 : vector<8xi32>, vector<8xi32>, vector<8xi32>
}

// CHECK-LABEL: .wide_integers(
// CHECK: sdiv i128
func.func @wide_integers(%x: vector<1xi128>, %y: vector<3xi64>) -> (vector<1xi128>, vector<3xi64>) {
  %seven = arith.constant dense<7> : vector<1xi128>
  %0 = arith.addi %x, %x : vector<1xi128>
  %1 = arith.shli %0, %seven : vector<1xi128>
  %2 = arith.divsi %1, %seven : vector<1xi128>
  %low, %high = arith.mulsi_extended %y, %y : vector<3xi64>
  return %2, %high : vector<1xi128>, vector<3xi64>
}

// CHECK-LABEL: .odd_integers(
// CHECK-NOT: x i7>
func.func @odd_integers(%x: vector<6xi7>) -> (vector<42xi2>, vector<24xi7>, i7) {
  %c = arith.constant dense<-4> : vector<6xi7>
  %product = arith.muli %x, %c : vector<6xi7>
  %0 = vector.interleave %product, %c : vector<6xi7> -> vector<12xi7>
  %1 = vector.bitcast %0 : vector<12xi7> to vector<42xi2>
  %2 = vector.interleave %0, %0 : vector<12xi7> -> vector<24xi7>
  %3 = vector.reduction <maxui>, %x : vector<6xi7> into i7
  return %1, %2, %3 : vector<42xi2>, vector<24xi7>, i7
}

// CHECK-LABEL: .one_lane(
// CHECK-NOT: llvm.vector.reduce
func.func @one_lane(%x: vector<1xi1>) -> i1 {
  %0 = vector.reduction <mul>, %x : vector<1xi1> into i1
  return %0 : i1
}

// -0 is less than +0.
// CHECK-LABEL: .least_zero(
func.func @least_zero(%x: vector<5xf32>) -> (f32, f32) {
  %zero = arith.constant dense<0.0> : vector<5xf32>
  %zeros = arith.mulf %x, %zero : vector<5xf32>
  %0 = vector.reduction <minnumf>, %zeros : vector<5xf32> into f32
  %1 = vector.reduction <maxnumf>, %zeros : vector<5xf32> into f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: .native_floats(
// CHECK-NOT: fpext
// CHECK: fadd <4 x half>
func.func @native_floats(%x: vector<4xf16>) -> vector<4xf16> {
  %0 = arith.addf %x, %x : vector<4xf16>
  return %0 : vector<4xf16>
}

// CHECK-LABEL: .short_floats(
// CHECK: fmul <4 x float>
func.func @short_floats(%x: vector<4xbf16>, %y: vector<4xf8E4M3FN>, %n: i64) -> (vector<4xbf16>, vector<4xf8E4M3FN>, bf16, bf16) {
  %0 = arith.mulf %x, %x : vector<4xbf16>
  %1 = vector.fma %x, %0, %x : vector<4xbf16>
  %2 = math.fma %y, %y, %y : vector<4xf8E4M3FN>
  %3 = vector.reduction <add>, %x : vector<4xbf16> into bf16
  %4 = arith.sitofp %n : i64 to bf16
  return %1, %2, %3, %4 : vector<4xbf16>, vector<4xf8E4M3FN>, bf16, bf16
}

// CHECK-LABEL: .short_functions(
// CHECK-NOT: @{{exp|pow}}
func.func @short_functions(%x: vector<4xbf16>, %n: vector<4xi8>) -> (vector<4xbf16>, vector<4xbf16>, vector<4xi1>, vector<4xi1>) {
  %whole = math.round %x : vector<4xbf16>
  %0 = math.exp %whole : vector<4xbf16>
  %1 = math.fpowi %x, %n : vector<4xbf16>, vector<4xi8>
  %2 = math.isnormal %x : vector<4xbf16>
  %3 = math.isinf %1 : vector<4xbf16>
  return %0, %1, %2, %3 : vector<4xbf16>, vector<4xbf16>, vector<4xi1>, vector<4xi1>
}

// CHECK-LABEL: .long_floats(
// CHECK: fdiv fp128
func.func @long_floats(%x: vector<2xf64>, %y: vector<2xf32>) -> (vector<2xf64>, vector<2xi1>, vector<2xf32>) {
  %long = arith.extf %x : vector<2xf64> to vector<2xf128>
  %three = arith.constant dense<3.0> : vector<2xf128>
  %third = arith.divf %long, %three : vector<2xf128>
  %0 = arith.truncf %third : vector<2xf128> to vector<2xf64>
  %1 = arith.cmpf olt, %third, %long : vector<2xf128>
  %short = arith.truncf %y : vector<2xf32> to vector<2xtf32>
  %square = arith.mulf %short, %short : vector<2xtf32>
  %2 = arith.extf %square : vector<2xtf32> to vector<2xf32>
  return %0, %1, %2 : vector<2xf64>, vector<2xi1>, vector<2xf32>
}

// CHECK-LABEL: .scaling(
func.func @scaling(%x: vector<4xf4E2M1FN>, %y: vector<4xf32>) -> (vector<4xf32>, vector<4xf8E5M2>) {
  %scale = arith.constant dense<[0.25, 1.0, 2.0, 8.0]> : vector<4xf8E8M0FNU>
  %0 = arith.scaling_extf %x, %scale : vector<4xf4E2M1FN>, vector<4xf8E8M0FNU> to vector<4xf32>
  %1 = arith.scaling_truncf %y, %scale : vector<4xf32>, vector<4xf8E8M0FNU> to vector<4xf8E5M2>
  return %0, %1 : vector<4xf32>, vector<4xf8E5M2>
}

// CHECK-LABEL: .functions(
// CHECK-DAG: call double @sin
// CHECK-DAG: call double @cos
func.func @functions(%x: vector<2x3xf32>, %n: vector<4xi32>) -> (vector<2x3xf32>, vector<2x3xf32>, vector<2x3xf32>, vector<4xi32>) {
  %low = arith.constant dense<-1.5> : vector<2x3xf32>
  %high = arith.constant dense<2.5> : vector<2x3xf32>
  %bases = arith.constant dense<[-1, 1, 3, -2]> : vector<4xi32>
  %0, %1 = math.sincos %x : vector<2x3xf32>
  %2 = math.clampf %x to [%low, %high] : vector<2x3xf32>
  %3 = math.ipowi %bases, %n : vector<4xi32>
  return %0, %1, %2, %3 : vector<2x3xf32>, vector<2x3xf32>, vector<2x3xf32>, vector<4xi32>
}

// CHECK-LABEL: .index_dialect(
func.func @index_dialect(%i: index, %j: index) -> (index, i1, i8) {
  %five = index.constant 5
  %below = index.sub %i, %five
  %0 = index.floordivs %below, %five
  %1 = index.cmp ult(%below, %j)
  %2 = index.casts %below : index to i8
  return %0, %1, %2 : index, i1, i8
}

func.func @llvm_ops(%x: vector<4xi32>, %on: vector<4xi1>, %start: i32) -> i32 {
  %length = llvm.mlir.constant(3 : index) : i32
  %twice = llvm.add %x, %x : vector<4xi32>
  %r = "llvm.intr.vp.reduce.smax"(%start, %twice, %on, %length) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  return %r : i32
}
