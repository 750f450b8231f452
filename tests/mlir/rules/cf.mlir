// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Branches, blocks and their arguments.

// CHECK-LABEL: @assertions(
// CHECK-NEXT: cf.assert %arg0, "perhaps"
// CHECK-NEXT: return
func.func @assertions(%c: i1) {
  %true = arith.constant true
  cf.assert %true, "always"
  cf.assert %c, "perhaps"
  return
}

// CHECK-LABEL: @constant_choices(
// CHECK-NEXT: return %arg1 : i32
func.func @constant_choices(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %flag = arith.constant -1 : i8
  cf.cond_br %false, ^end(%x : i32), ^choose
^choose:
  cf.switch %flag : i8, [default: ^end(%x : i32), 255: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @one_target(
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg3 : vector<2xf32>
// CHECK-NEXT: return %0 : vector<2xf32>
func.func @one_target(%c: i1, %flag: i8, %v: vector<2xf32>, %w: vector<2xf32>) -> vector<2xf32> {
  cf.switch %flag : i8, [default: ^next, 1: ^next]
^next:
  cf.cond_br %c, ^end(%v : vector<2xf32>), ^end(%w : vector<2xf32>)
^end(%r: vector<2xf32>):
  return %r : vector<2xf32>
}

// CHECK-LABEL: @branch_to_branch(
// CHECK-NEXT: cf.cond_br %arg0, ^bb2(%arg1 : i32), ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: vector.print %arg2 : i32
// CHECK-NEXT: cf.br ^bb2(%arg2 : i32)
// CHECK-NEXT: ^bb2(%0: i32):
// CHECK-NEXT: return %0 : i32
func.func @branch_to_branch(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^hop(%x : i32), ^work
^hop(%a: i32):
  cf.br ^end(%a : i32)
^work:
  vector.print %y : i32
  cf.br ^end(%y : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @endless_loop(
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb1
func.func @endless_loop() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: @value_that_only_feeds_itself(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT: cf.br ^bb1(%c0_i32 : i32)
// CHECK-NEXT: ^bb1(%0: i32):
// CHECK-NEXT: %1 = arith.addi %0, %c1_i32 : i32
// CHECK-NEXT: %2 = arith.cmpi eq, %1, %arg1 : i32
// CHECK-NEXT: cf.cond_br %2, ^bb1(%1 : i32), ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return %1 : i32
func.func @value_that_only_feeds_itself(%v: vector<2xi32>, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^loop(%v, %zero : vector<2xi32>, i32)
^loop(%unused: vector<2xi32>, %i: i32):
  %twice = arith.addi %unused, %unused : vector<2xi32>
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi eq, %next, %x : i32
  cf.cond_br %more, ^loop(%twice, %next : vector<2xi32>, i32), ^end
^end:
  return %next : i32
}

// Joining the blocks of the loop, once it is cut off, would make the insert feed itself.
// CHECK-LABEL: @loop_cut_off(
// CHECK-NEXT: return %arg0 : vector<3xi32>
func.func @loop_cut_off(%v: vector<3xi32>, %s: i32) -> vector<3xi32> {
  %no = arith.constant false
  cf.cond_br %no, ^test(%v : vector<3xi32>), ^done(%v : vector<3xi32>)
^test(%current: vector<3xi32>):
  %x = vector.extract %current[2] : i32 from vector<3xi32>
  %more = arith.cmpi slt, %x, %s : i32
  cf.cond_br %more, ^body, ^done(%current : vector<3xi32>)
^body:
  %next = vector.insert %s, %current[1] : i32 into vector<3xi32>
  cf.br ^test(%next : vector<3xi32>)
^done(%r: vector<3xi32>):
  return %r : vector<3xi32>
}

// CHECK-LABEL: @never_reached(
// CHECK-NEXT: return %arg0 : vector<3xi32>
func.func @never_reached(%v: vector<3xi32>, %s: i32) -> vector<3xi32> {
  return %v : vector<3xi32>
^never:
  %loop = vector.insert %s, %loop[1] : i32 into vector<3xi32>
  return %loop : vector<3xi32>
}
