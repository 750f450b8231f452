// RUN: vec-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: f32) {
  // expected-error @+1 {{operand #0 must be signless-integer-like}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: ui8) {
  // expected-error @+1 {{must be signless-integer-like}}
  %0 = arith.muli %a, %a : ui8
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{must be floating-point-like}}
  %0 = arith.addf %a, %a : memref<4xf32>
  return
}

// -----

func.func @f(%a: i32, %b: i64) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "arith.subi"(%a, %b) : (i32, i64) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{to be one of}}
  %0 = arith.addi %a, %a overflow<wrap> : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all of {value, result} have same type}}
  %0 = "arith.constant"() <{value = 1 : i32}> : () -> i64
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{integer return type must be signless}}
  %0 = arith.constant 1 : si8
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{value must be an integer, float, or elements attribute}}
  %0 = arith.constant "one" : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected one with a type}}
  %0 = arith.constant [1]
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{scalable}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{expected one of [eq, ne}}
  %0 = arith.cmpi olt, %a, %a : i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{attribute 'predicate' failed to satisfy constraint}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f(%a: vector<4xf32>) {
  // expected-error @+1 {{same shape as operands}}
  %0 = "arith.cmpf"(%a, %a) <{predicate = 1}> : (vector<4xf32>, vector<4xf32>) -> i1
  return
}

// -----

func.func @f(%m: vector<4xi1>, %a: i32) {
  // expected-error @+1 {{expected condition to be a signless i1}}
  %0 = arith.select %m, %a, %a : vector<4xi1>, i32
  return
}

// -----

func.func @f(%m: vector<[4]xi1>, %a: vector<4xi32>) {
  // expected-error @+1 {{same shape as the result type}}
  %0 = arith.select %m, %a, %a : vector<[4]xi1>, vector<4xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @+1 {{must be signless-fixed-width-integer-like}}
  %0 = arith.trunci %a : index to i8
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = arith.bitcast %a : i32 to f64
  return
}

// -----

func.func @f(%a: vector<4xi8>) {
  // expected-error @+1 {{same shape}}
  %0 = arith.extui %a : vector<4xi8> to vector<[4]xi32>
  return
}

// -----

func.func @f(%a: vector<i8>) {
  // expected-error @+1 {{same shape}}
  %0 = arith.sitofp %a : vector<i8> to f32
  return
}

// -----

func.func @f(%a: vector<4xf32>) {
  // expected-error @+1 {{same shape and base type}}
  %0 = arith.fptosi %a : vector<4xf32> to tensor<4xi32>
  return
}

// -----

func.func @f(%a: vector<4xf32>, %n: i32) {
  // expected-error @+1 {{same shape}}
  %0 = math.fpowi %a, %n : vector<4xf32>, i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{must be floating-point-like}}
  %0 = math.sqrt %a : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{attribute 'value' failed to satisfy constraint}}
  %0 = ub.poison <1> : i32
  return
}

// -----

func.func @f(%a: vector<6xf32>) {
  // expected-error @+1 {{does not hold a 2 x 2 matrix}}
  %0 = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 2 : i32} : vector<6xf32> into vector<6xf32>
  return
}

// -----

func.func @f(%a: vector<6xf32>) {
  // expected-error @+1 {{at least one row and one column}}
  %0 = llvm.intr.matrix.transpose %a {rows = -2 : i32, columns = -3 : i32} : vector<6xf32> into vector<6xf32>
  return
}

// -----

func.func @f(%a: vector<4xf32>, %b: vector<4xf64>) {
  // expected-error @+1 {{same element type}}
  %0 = llvm.intr.matrix.multiply %a, %b {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf64>) -> vector<4xf32>
  return
}

// -----

func.func @f(%p: !llvm.ptr, %s: i64) {
  // expected-error @+1 {{1-D vector}}
  %0 = llvm.intr.matrix.column.major.load %p, <stride = %s> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<2x2xf32> from !llvm.ptr stride i64
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{intrinsic name must start with 'llvm.'}}
  %0 = llvm.call_intrinsic "sqrt"(%a) : (f32) -> f32
  return
}
