// RUN: vec-run %s | FileCheck %s --match-full-lines

func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %done = arith.cmpi sle, %n, %one : i64
  %r = scf.if %done -> i64 {
    scf.yield %one : i64
  } else {
    %less = arith.subi %n, %one : i64
    %rest = func.call @factorial(%less) : (i64) -> i64
    %product = arith.muli %n, %rest : i64
    scf.yield %product : i64
  }
  return %r : i64
}

func.func @gcd(%x: i64, %y: i64) -> i64 {
  cf.br ^test(%x, %y : i64, i64)
^test(%a: i64, %b: i64):
  cf.switch %b : i64, [default: ^again, 0: ^done(%a : i64)]
^again:
  %rest = arith.remsi %a, %b : i64
  %smaller = arith.cmpi slt, %rest, %b : i64
  cf.cond_br %smaller, ^test(%b, %rest : i64, i64), ^done(%rest : i64)
^done(%result: i64):
  return %result : i64
}

func.func @structured(%c0: index, %c1: index, %c5: index) {
  %fib:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %c1, %b = %c1) -> (index, index) {
    %next = arith.addi %a, %b : index
    scf.yield %b, %next : index, index
  }
  vector.print %fib#1 : index
  %low = arith.constant 100 : i8
  %high = arith.constant 200 : i8
  %stride = arith.constant 50 : i8
  scf.for unsigned %i = %low to %high step %stride : i8 {
    vector.print %i : i8
  }
  %power = scf.while (%x = %c1) : (index) -> index {
    %small = arith.cmpi ult, %x, %fib#1 : index
    scf.condition(%small) %x : index
  } do {
  ^body(%x: index):
    %twice = arith.shli %x, %c1 : index
    scf.yield %twice : index
  }
  %picked = scf.index_switch %power -> index
  case 16 { scf.yield %c5 : index }
  default { scf.yield %c0 : index }
  vector.print %picked : index
  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c5, %c5) step (%c1, %c1) init (%c1) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^sum(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  %same = scf.execute_region -> index { scf.yield %total : index }
  vector.print %same : index
  return
}

func.func @affine(%n: index) {
  %m = memref.alloca() : memref<8xindex>
  affine.for %i = 0 to min affine_map<()[n] -> (n + 9, 8)>()[%n] {
    %x = affine.apply affine_map<(i)[n] -> ((i - n) floordiv 2 + (i - n) mod 3 + i ceildiv 4 + 10)>(%i)[%n]
    affine.store %x, %m[7 - %i] : memref<8xindex>
  }
  %all = affine.vector_load %m[0] : memref<8xindex>, vector<8xindex>
  vector.print %all : vector<8xindex>
  affine.for %i = 1 to 8 step 2 {
    affine.if affine_set<(i)[n] : (i - 3 >= 0, n - i >= 0)>(%i)[%n] {
      %x = affine.load %m[%i] : memref<8xindex>
      vector.print %x : index
    }
  }
  %sum = affine.parallel (%i, %j) = (0, 0) to (2, 3) reduce ("addi") -> i32 {
    %x = affine.max affine_map<(i, j) -> (i * 3, j)>(%i, %j)
    %narrow = arith.index_cast %x : index to i32
    affine.yield %narrow : i32
  }
  vector.print %sum : i32
  %digits:2 = affine.delinearize_index %n into (4, 2) : index, index
  %swapped = affine.linearize_index [%digits#1, %digits#0] by (2, 4) : index
  vector.print %swapped : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %n = arith.constant 21 : i64
  %wrapped = call @factorial(%n) : (i64) -> i64
  vector.print %wrapped : i64
  %m = arith.constant 56 : i64
  %gcd = func.constant @gcd : (i64, i64) -> i64
  %seven = call_indirect %gcd(%m, %n) : (i64, i64) -> i64
  vector.print %seven : i64
  call @structured(%c0, %c1, %c5) : (index, index, index) -> ()
  call @affine(%c5) : (index) -> ()
  return
}

// What MLIR's runner prints:
// CHECK:      -4249290049419214848
// CHECK-NEXT: 7
// CHECK-NEXT: 13
// CHECK-NEXT: 100
// CHECK-NEXT: -106
// CHECK-NEXT: 5
// CHECK-NEXT: 101
// CHECK-NEXT: ( 15, 13, 12, 12, 11, 9, 11, 8 )
// CHECK-NEXT: 12
// CHECK-NEXT: 9
// CHECK-NEXT: 12
// CHECK-NEXT: 6
