// RUN: vec-opt %s --canonicalize --split-input-file | FileCheck %s

// CHECK-LABEL: func @poison_moves
// CHECK: %[[P:.*]] = ub.poison : vector<2x[4]xi16>
// CHECK-NEXT: return %[[P]]
func.func @poison_moves() -> vector<2x[4]xi16> {
  %p = ub.poison : vector<[2]xf32>
  %cast = vector.bitcast %p : vector<[2]xf32> to vector<[4]xi16>
  %wide = vector.broadcast %cast : vector<[4]xi16> to vector<2x[4]xi16>
  return %wide : vector<2x[4]xi16>
}

// CHECK-LABEL: func @poison_spreads
// CHECK: %[[P:.*]] = ub.poison : f32
// CHECK-NEXT: return %[[P]]
func.func @poison_spreads(%x: vector<4xf32>) -> f32 {
  %p = ub.poison : vector<4xf32>
  %sum = arith.addf %x, %p : vector<4xf32>
  %r = vector.reduction <add>, %sum : vector<4xf32> into f32
  return %r : f32
}

// CHECK-LABEL: func @poison_that_is_not_used
// CHECK: %[[PUT:.*]] = vector.insert
// CHECK: %[[SUM:.*]] = vector.mask
// CHECK: return %[[PUT]], %[[SUM]], %arg0
func.func @poison_that_is_not_used(%x: f32, %m: vector<4xi1>, %c: i1) -> (vector<4xf32>, f32, f32) {
  %p = ub.poison : vector<4xf32>
  %q = ub.poison : f32
  %put = vector.insert %x, %p[1] : f32 into vector<4xf32>
  %sum = vector.mask %m { vector.reduction <add>, %p, %x : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %picked = arith.select %c, %x, %q : f32
  return %put, %sum, %picked : vector<4xf32>, f32, f32
}

// CHECK-LABEL: func @splats_stay_splats
// CHECK-DAG: arith.constant dense<-2.500000e+00> : vector<[4]x1000000000xf32>
// CHECK-DAG: arith.constant dense<257> : vector<[2]xi16>
// CHECK-NOT: vector.
func.func @splats_stay_splats() -> (vector<[4]x1000000000xf32>, vector<[2]xi16>) {
  %c = arith.constant 2.5 : f32
  %wide = vector.broadcast %c : f32 to vector<1000000000x[4]xf32>
  %turned = vector.transpose %wide, [1, 0] : vector<1000000000x[4]xf32> to vector<[4]x1000000000xf32>
  %negated = arith.negf %turned : vector<[4]x1000000000xf32>
  %ones = arith.constant dense<1> : vector<[4]xi8>
  %cast = vector.bitcast %ones : vector<[4]xi8> to vector<[2]xi16>
  return %negated, %cast : vector<[4]x1000000000xf32>, vector<[2]xi16>
}

// CHECK-LABEL: func @lanes_keep_their_bits
// CHECK: arith.constant dense<[-0.000000e+00, 0x7F800001, 0.000000e+00, 0.000000e+00]> : vector<4xf32>
// CHECK-NEXT: return
func.func @lanes_keep_their_bits() -> vector<4xf32> {
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %c = arith.constant dense<[0x7F800001, -0.0]> : vector<2xf32>
  %r = vector.shuffle %zeros, %c [3, 2, 1, -1] : vector<2xf32>, vector<2xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: func @wide_lanes
// CHECK: arith.constant -170141183460469231731687303715884105728 : i128
// CHECK-NEXT: return
func.func @wide_lanes() -> i128 {
  %c = arith.constant dense<[5, 170141183460469231731687303715884105727]> : vector<2xi128>
  %one = arith.constant dense<1> : vector<2xi128>
  %sum = arith.addi %c, %one : vector<2xi128>
  %r = vector.extract %sum[1] : i128 from vector<2xi128>
  return %r : i128
}

// CHECK-LABEL: func @computed
// CHECK-DAG: arith.constant dense<[-8, 1]> : vector<2xi4>
// CHECK-DAG: arith.constant 0x7FC00000 : f32
// CHECK-DAG: arith.constant dense<[true, false]> : tensor<2xi1>
// CHECK-NOT: arith.{{(addi|subf|cmpi)}}
func.func @computed() -> (vector<2xi4>, f32, tensor<2xi1>) {
  %a = arith.constant dense<[7, 0]> : vector<2xi4>
  %b = arith.constant dense<1> : vector<2xi4>
  %wrapped = arith.addi %a, %b : vector<2xi4>
  %infinity = arith.constant 0x7F800000 : f32
  %nan = arith.subf %infinity, %infinity : f32
  %t = arith.constant dense<[-1, 1]> : tensor<2xi8>
  %five = arith.constant dense<5> : tensor<2xi8>
  %above = arith.cmpi ugt, %t, %five : tensor<2xi8>
  return %wrapped, %nan, %above : vector<2xi4>, f32, tensor<2xi1>
}

// CHECK-LABEL: func @first_nan_made_quiet
// CHECK: arith.constant dense<[0xFFC5, 0x7FC1, 0x7FC0]> : vector<3xbf16>
func.func @first_nan_made_quiet() -> vector<3xbf16> {
  %a = arith.constant dense<[0xFF85, 1.0, 0.0]> : vector<3xbf16>
  %b = arith.constant dense<[0x7FC1, 0x7FC1, 0x7F80]> : vector<3xbf16>
  %r = arith.mulf %a, %b : vector<3xbf16>
  return %r : vector<3xbf16>
}

// CHECK-LABEL: func @combined
// CHECK-DAG: arith.constant 12 : i32
// CHECK-DAG: arith.constant dense<[1, 0, 2, 0, 3, 0]> : vector<6xi16>
// CHECK-NOT: vector.
func.func @combined() -> (i32, vector<6xi16>) {
  %c = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %two = arith.constant 2 : i32
  %product = vector.reduction <mul>, %c, %two : vector<3xi32> into i32
  %cast = vector.bitcast %c : vector<3xi32> to vector<6xi16>
  return %product, %cast : i32, vector<6xi16>
}

// CHECK-LABEL: func @undefined_or_inexact
// CHECK: arith.divsi
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.fptoui
// CHECK: arith.truncf
// CHECK: math.sqrt
func.func @undefined_or_inexact() -> (vector<2xi8>, vector<2xi8>, vector<2xi8>, i8, f16, f32) {
  %a = arith.constant dense<[-128, 4]> : vector<2xi8>
  %zero = arith.constant dense<[1, 0]> : vector<2xi8>
  %minus = arith.constant dense<[-1, 2]> : vector<2xi8>
  %by_zero = arith.divsi %a, %zero : vector<2xi8>
  %overflow = arith.divsi %a, %minus : vector<2xi8>
  %too_far = arith.shli %a, %minus : vector<2xi8>
  %x = arith.constant -1.1 : f32
  %negative = arith.fptoui %x : f32 to i8
  %rounded = arith.truncf %x : f32 to f16
  %root = math.sqrt %x : f32
  return %by_zero, %overflow, %too_far, %negative, %rounded, %root : vector<2xi8>, vector<2xi8>, vector<2xi8>, i8, f16, f32
}

// CHECK-LABEL: func @sum_of_negative_zeros
// CHECK: vector.reduction
func.func @sum_of_negative_zeros() -> f32 {
  %zeros = arith.constant dense<-0.0> : vector<2xf32>
  %sum = vector.reduction <add>, %zeros : vector<2xf32> into f32
  return %sum : f32
}

// CHECK-LABEL: func @depends_on_vscale
// CHECK: vector.reduction
// CHECK: vector.bitcast
// CHECK: vector.interleave
func.func @depends_on_vscale() -> (i32, vector<[4]xi16>, vector<[4]xi32>) {
  %ones = arith.constant dense<1> : vector<[2]xi32>
  %twos = arith.constant dense<2> : vector<[2]xi32>
  %count = vector.reduction <add>, %ones : vector<[2]xi32> into i32
  %halves = vector.bitcast %ones : vector<[2]xi32> to vector<[4]xi16>
  %both = vector.interleave %ones, %twos : vector<[2]xi32> -> vector<[4]xi32>
  return %count, %halves, %both : i32, vector<[4]xi16>, vector<[4]xi32>
}

// CHECK-LABEL: func @would_grow
// CHECK: vector.broadcast
// CHECK: vector.insert
// CHECK: vector.insert
func.func @would_grow() -> (vector<8x2xi32>, vector<70000xi32>, vector<300xi32>, vector<300xi32>) {
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %wide = vector.broadcast %pair : vector<2xi32> to vector<8x2xi32>
  %one = arith.constant 1 : i32
  %huge = arith.constant dense<0> : vector<70000xi32>
  %past_the_limit = vector.insert %one, %huge[0] : i32 into vector<70000xi32>
  %shared = arith.constant dense<0> : vector<300xi32>
  %copied = vector.insert %one, %shared[0] : i32 into vector<300xi32>
  return %wide, %past_the_limit, %copied, %shared : vector<8x2xi32>, vector<70000xi32>, vector<300xi32>, vector<300xi32>
}

// -----

// CHECK-LABEL: func @llvm_constants
// CHECK-NEXT: arith.constant dense<[-1, 56, 1]> : vector<3xi8>
// CHECK-NEXT: return
func.func @llvm_constants() -> vector<3xi8> {
  %a = llvm.mlir.constant(-1 : index) : i8
  %b = llvm.mlir.constant(1.0 : f8E4M3FN) : i8
  %c = llvm.mlir.constant(1 : i1) : i8
  %v = vector.from_elements %a, %b, %c : vector<3xi8>
  return %v : vector<3xi8>
}

// CHECK-LABEL: func @llvm_constant_and_argument
// CHECK: vector.from_elements
func.func @llvm_constant_and_argument(%x: i8) -> vector<2xi8> {
  %a = llvm.mlir.constant(1 : i8) : i8
  %v = vector.from_elements %a, %x : vector<2xi8>
  return %v : vector<2xi8>
}

// CHECK-LABEL: func @equal_llvm_constants
// CHECK-NEXT: arith.constant dense<1> : vector<2xi8>
// CHECK-NEXT: return
func.func @equal_llvm_constants() -> vector<2xi8> {
  %a = llvm.mlir.constant(1 : i8) : i8
  %v = vector.from_elements %a, %a : vector<2xi8>
  return %v : vector<2xi8>
}
