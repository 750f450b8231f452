// RUN: vec-opt %s --emit=llvm --target=x86_64-linux-gnu | FileCheck %s
// RUN: vec-opt %s --emit=llvm --target=aarch64-linux-gnu | FileCheck %s --check-prefix=NEON

// CHECK-LABEL: .running_total(
// CHECK: %[[LANE:.*]] = extractelement <4 x i32> %{{.*}}, i64 3
// CHECK: add i32 %[[LANE]],
func.func @running_total(%x: vector<4xi32>, %first: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%total = %first) -> i32 {
    %totals = vector.broadcast %total : i32 to vector<4xi32>
    %sums = arith.addi %x, %totals : vector<4xi32>
    %last = vector.extract %sums[3] : i32 from vector<4xi32>
    scf.yield %last : i32
  }
  return %0 : i32
}

// CHECK-LABEL: .not_carried(
// CHECK: add <4 x i32>
// CHECK-NEXT: extractelement
func.func @not_carried(%x: vector<4xi32>, %s: i32) -> i32 {
  %all = vector.broadcast %s : i32 to vector<4xi32>
  %sums = arith.addi %x, %all : vector<4xi32>
  %last = vector.extract %sums[3] : i32 from vector<4xi32>
  return %last : i32
}

// CHECK-LABEL: .extremes(
// CHECK: fcmp ogt
// CHECK: fcmp olt
// NEON-LABEL: .extremes(
// NEON: llvm.maximum
func.func @extremes(%x: vector<2xf32>, %y: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %0 = arith.maximumf %x, %y : vector<2xf32>
  %1 = arith.minimumf %x, %y : vector<2xf32>
  return %0, %1 : vector<2xf32>, vector<2xf32>
}

// LLVM needs fewer instructions for these.
// CHECK-LABEL: .known_operands(
// CHECK-COUNT-2: llvm.maximum
func.func @known_operands(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<2xf32> {
  %zero = arith.constant dense<0.0> : vector<2xf32>
  %0 = arith.maximumf %x, %zero : vector<2xf32>
  %1 = arith.maximumf %0, %y fastmath<nnan> : vector<2xf32>
  return %1 : vector<2xf32>
}
