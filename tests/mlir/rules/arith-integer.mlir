// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Integer identities, sums, products and bitwise ops.

// CHECK-LABEL: @constant_moves_right(
// CHECK-NEXT: %c7_i32 = arith.constant 7 : i32
// CHECK-NEXT: %0 = arith.addi %arg0, %c7_i32 overflow<nsw> {mine} : i32
// CHECK-NEXT: %1 = arith.subi %c7_i32, %arg0 : i32
// CHECK-NEXT: return %0, %1 :
func.func @constant_moves_right(%x: i32) -> (i32, i32) {
  %c = arith.constant 7 : i32
  %0 = arith.addi %c, %x overflow<nsw> {mine} : i32
  %1 = arith.subi %c, %x : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @zero_changes_nothing(
// CHECK-NEXT: %cst = arith.constant dense<0> : vector<[4]xi8>
// CHECK-NEXT: %0 = arith.subi %cst, %arg0 : vector<[4]xi8>
// CHECK-NEXT: return %arg0, %0 :
func.func @zero_changes_nothing(%x: vector<[4]xi8>) -> (vector<[4]xi8>, vector<[4]xi8>) {
  %zero = arith.constant dense<0> : vector<[4]xi8>
  %0 = arith.addi %zero, %x : vector<[4]xi8>
  %1 = arith.subi %0, %zero : vector<[4]xi8>
  %2 = arith.xori %1, %zero : vector<[4]xi8>
  %3 = arith.shrsi %2, %zero : vector<[4]xi8>
  %4 = arith.subi %zero, %x : vector<[4]xi8>
  return %3, %4 : vector<[4]xi8>, vector<[4]xi8>
}

// CHECK-LABEL: @only_some_lanes_are_zero(
// CHECK-NEXT: %cst = arith.constant dense<[0, 1]> : vector<2xi8>
// CHECK-NEXT: %0 = arith.addi %arg0, %cst : vector<2xi8>
// CHECK-NEXT: %1 = arith.muli %0, %cst : vector<2xi8>
// CHECK-NEXT: return %1 :
func.func @only_some_lanes_are_zero(%x: vector<2xi8>) -> vector<2xi8> {
  %c = arith.constant dense<[0, 1]> : vector<2xi8>
  %0 = arith.addi %x, %c : vector<2xi8>
  %1 = arith.muli %0, %c : vector<2xi8>
  return %1 : vector<2xi8>
}

// CHECK-LABEL: @zero_d_is_left_alone(
// CHECK-NEXT: %cst = arith.constant dense<0> : vector<i8>
// CHECK-NEXT: %0 = arith.addi %arg0, %cst : vector<i8>
// CHECK-NEXT: return %0 :
func.func @zero_d_is_left_alone(%x: vector<i8>) -> vector<i8> {
  %zero = arith.constant dense<0> : vector<i8>
  %0 = arith.addi %x, %zero : vector<i8>
  return %0 : vector<i8>
}

// CHECK-LABEL: @ends_of_the_range(
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c-128_i8 = arith.constant -128 : i8
// CHECK-NEXT: %0 = arith.minui %arg0, %c-128_i8 : i8
// CHECK-NEXT: return %arg0, %c-1_i8, %c-128_i8, %0 :
func.func @ends_of_the_range(%x: i8) -> (i8, i8, i8, i8) {
  %ones = arith.constant -1 : i8
  %least = arith.constant -128 : i8
  %one = arith.constant 1 : i8
  %0 = arith.andi %x, %ones : i8
  %1 = arith.minui %0, %ones : i8
  %2 = arith.maxsi %1, %least : i8
  %3 = arith.muli %2, %one : i8
  %4 = arith.ori %x, %ones : i8
  %5 = arith.minsi %x, %least : i8
  %6 = arith.minui %x, %least : i8
  return %3, %4, %5, %6 : i8, i8, i8, i8
}

// CHECK-LABEL: @by_one(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %0 = arith.ceildivsi %arg0, %c2 : index
// CHECK-NEXT: %1 = arith.remui %arg0, %c2 : index
// CHECK-NEXT: return %arg0, %c0, %0, %1 :
func.func @by_one(%x: index) -> (index, index, index, index) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %0 = arith.divui %x, %one : index
  %1 = arith.floordivsi %0, %one : index
  %2 = arith.remsi %x, %one : index
  %3 = arith.ceildivsi %x, %two : index
  %4 = arith.remui %x, %two : index
  return %1, %2, %3, %4 : index, index, index, index
}

// CHECK-LABEL: @same_operand_twice(
// CHECK-NEXT: %c0_i16 = arith.constant 0 : i16
// CHECK-NEXT: %c1_i16 = arith.constant 1 : i16
// CHECK-NEXT: %0 = arith.shli %arg0, %arg0 : i16
// CHECK-NEXT: %1 = arith.maxui %arg0, %arg1 : i16
// CHECK-NEXT: return %arg0, %c0_i16, %c1_i16, %0, %1 :
func.func @same_operand_twice(%x: i16, %y: i16) -> (i16, i16, i16, i16, i16) {
  %0 = arith.maxui %x, %x : i16
  %1 = arith.subi %x, %x : i16
  %2 = arith.divsi %x, %x : i16
  %3 = arith.shli %x, %x : i16
  %4 = arith.maxui %x, %y : i16
  return %0, %1, %2, %3, %4 : i16, i16, i16, i16, i16
}

// There is no constant of a size that is not known.
// CHECK-LABEL: @dynamic_tensor(
// CHECK-NEXT: %cst = arith.constant dense<0> : tensor<2xi8>
// CHECK-NEXT: %0 = arith.xori %arg0, %arg0 : tensor<?xi8>
// CHECK-NEXT: %1 = arith.cmpi eq, %arg0, %arg0 : tensor<?xi8>
// CHECK-NEXT: return %0, %1, %cst :
func.func @dynamic_tensor(%x: tensor<?xi8>, %y: tensor<2xi8>) -> (tensor<?xi8>, tensor<?xi1>, tensor<2xi8>) {
  %0 = arith.xori %x, %x : tensor<?xi8>
  %1 = arith.cmpi eq, %x, %x : tensor<?xi8>
  %2 = arith.xori %y, %y : tensor<2xi8>
  return %0, %1, %2 : tensor<?xi8>, tensor<?xi1>, tensor<2xi8>
}

// CHECK-LABEL: @nothing_to_shift_or_divide(
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %0 = arith.shrui %c-1_i8, %arg0 : i8
// CHECK-NEXT: return %c0_i8, %c0_i8, %c-1_i8, %0 :
func.func @nothing_to_shift_or_divide(%x: i8) -> (i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %ones = arith.constant -1 : i8
  %0 = arith.shli %zero, %x : i8
  %1 = arith.divsi %zero, %x : i8
  %2 = arith.shrsi %ones, %x : i8
  %3 = arith.shrui %ones, %x : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: @inverse_operations(
// CHECK-NEXT: %c0_i32 = arith.constant 0 : i32
// CHECK-NEXT: %0 = arith.subi %c0_i32, %arg1 overflow<nsw> : i32
// CHECK-NEXT: return %arg0, %arg1, %arg1, %0 :
func.func @inverse_operations(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %difference = arith.subi %x, %y overflow<nsw> : i32
  %sum = arith.addi %x, %y : i32
  %0 = arith.addi %y, %difference : i32
  %1 = arith.subi %sum, %x : i32
  %2 = arith.subi %x, %difference : i32
  %3 = arith.subi %difference, %x overflow<nsw, nuw> : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @not_inverse_operations(
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %1 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: %2 = arith.addi %arg0, %0 : i32
// CHECK-NEXT: %3 = arith.subi %1, %arg1 : i32
// CHECK-NEXT: %4 = arith.subi %arg1, %0 : i32
// CHECK-NEXT: %5 = arith.subi %0, %arg1 : i32
// CHECK-NEXT: return %2, %3, %4, %5 :
func.func @not_inverse_operations(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %difference = arith.subi %x, %y : i32
  %sum = arith.addi %x, %x : i32
  %0 = arith.addi %x, %difference : i32
  %1 = arith.subi %sum, %y : i32
  %2 = arith.subi %y, %difference : i32
  %3 = arith.subi %difference, %y : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @offsets_merge(
// CHECK-NEXT: %c7 = arith.constant 7 : index
// CHECK-NEXT: %c13 = arith.constant 13 : index
// CHECK-NEXT: %c-7 = arith.constant -7 : index
// CHECK-NEXT: %0 = arith.addi %arg0, %c-7 : index
// CHECK-NEXT: %1 = arith.subi %arg0, %c13 : index
// CHECK-NEXT: %2 = arith.addi %arg0, %c7 : index
// CHECK-NEXT: %3 = arith.subi %c13, %arg0 : index
// CHECK-NEXT: return %0, %1, %2, %3 :
func.func @offsets_merge(%x: index) -> (index, index, index, index) {
  %three = arith.constant 3 : index
  %ten = arith.constant 10 : index
  %plus = arith.addi %x, %three : index
  %minus = arith.subi %x, %three : index
  %from = arith.subi %three, %x : index
  %0 = arith.subi %plus, %ten : index
  %1 = arith.subi %minus, %ten : index
  %2 = arith.subi %ten, %from : index
  %3 = arith.subi %ten, %minus : index
  return %0, %1, %2, %3 : index, index, index, index
}

// x = -100 gives 100 without overflow, but 200 wraps to -56, and -100 + -56 would overflow.
// CHECK-LABEL: @merged_offset_wraps(
// CHECK-NEXT: %cst = arith.constant dense<-56> : vector<2xi8>
// CHECK-NEXT: %0 = arith.addi %arg0, %cst overflow<nuw> : vector<2xi8>
// CHECK-NEXT: return %0 :
func.func @merged_offset_wraps(%x: vector<2xi8>) -> vector<2xi8> {
  %c = arith.constant dense<100> : vector<2xi8>
  %0 = arith.addi %x, %c overflow<nsw, nuw> : vector<2xi8>
  %1 = arith.addi %0, %c overflow<nsw, nuw> : vector<2xi8>
  return %1 : vector<2xi8>
}

// CHECK-LABEL: @flag_on_one_op_only(
// CHECK-NEXT: %c10_i8 = arith.constant 10 : i8
// CHECK-NEXT: %0 = arith.addi %arg0, %c10_i8 : i8
// CHECK-NEXT: return %0 :
func.func @flag_on_one_op_only(%x: i8) -> i8 {
  %c = arith.constant 5 : i8
  %0 = arith.addi %x, %c : i8
  %1 = arith.addi %0, %c overflow<nsw> : i8
  return %1 : i8
}

// CHECK-LABEL: @factors_merge(
// CHECK-NEXT: %c12_i8 = arith.constant 12 : i8
// CHECK-NEXT: %c-112_i8 = arith.constant -112 : i8
// CHECK-NEXT: %0 = arith.muli %arg0, %c-112_i8 overflow<nuw> : i8
// CHECK-NEXT: %1 = arith.muli %arg0, %arg1 : i8
// CHECK-NEXT: %2 = arith.muli %1, %c12_i8 : i8
// CHECK-NEXT: return %0, %2 :
func.func @factors_merge(%x: i8, %y: i8) -> (i8, i8) {
  %c = arith.constant 12 : i8
  %0 = arith.muli %x, %c overflow<nsw, nuw> : i8
  %1 = arith.muli %0, %c overflow<nsw, nuw> : i8
  %2 = arith.muli %x, %y : i8
  %3 = arith.muli %2, %c : i8
  return %1, %3 : i8, i8
}

// CHECK-LABEL: @add_negated(
// CHECK-NEXT: %c-2_i8 = arith.constant -2 : i8
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.muli %arg1, %c-2_i8 : i8
// CHECK-NEXT: %2 = arith.addi %1, %arg0 : i8
// CHECK-NEXT: return %0, %2 :
func.func @add_negated(%x: i8, %y: i8) -> (i8, i8) {
  %minus_one = arith.constant -1 : i8
  %minus_two = arith.constant -2 : i8
  %0 = arith.muli %y, %minus_one : i8
  %1 = arith.addi %0, %x overflow<nuw> : i8
  %2 = arith.muli %y, %minus_two : i8
  %3 = arith.addi %2, %x : i8
  return %1, %3 : i8, i8
}

// CHECK-LABEL: @divide_a_product(
// CHECK-NEXT: %0 = arith.muli %arg0, %arg1 overflow<nsw> : i32
// CHECK-NEXT: %1 = arith.divui %0, %arg1 : i32
// CHECK-NEXT: return %arg0, %1 :
func.func @divide_a_product(%x: i32, %y: i32) -> (i32, i32) {
  %product = arith.muli %x, %y overflow<nsw> : i32
  %0 = arith.divsi %product, %y : i32
  %1 = arith.divui %product, %y : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @complement(
// CHECK-NEXT: %cst = arith.constant dense<false> : vector<4xi1>
// CHECK-NEXT: %cst_0 = arith.constant dense<true> : vector<4xi1>
// CHECK-NEXT: %0 = arith.xori %arg0, %cst_0 : vector<4xi1>
// CHECK-NEXT: %1 = arith.ori %0, %arg1 : vector<4xi1>
// CHECK-NEXT: return %cst, %cst_0, %1 :
func.func @complement(%x: vector<4xi1>, %y: vector<4xi1>) -> (vector<4xi1>, vector<4xi1>, vector<4xi1>) {
  %true = arith.constant dense<true> : vector<4xi1>
  %not = arith.xori %x, %true : vector<4xi1>
  %0 = arith.andi %x, %not : vector<4xi1>
  %1 = arith.ori %not, %x : vector<4xi1>
  %2 = arith.ori %not, %y : vector<4xi1>
  return %0, %1, %2 : vector<4xi1>, vector<4xi1>, vector<4xi1>
}

// CHECK-LABEL: @bitwise_twice(
// CHECK-NEXT: %0 = arith.ori %arg0, %arg1 : i8
// CHECK-NEXT: %1 = arith.xori %arg0, %arg1 : i8
// CHECK-NEXT: %2 = arith.andi %1, %arg1 : i8
// CHECK-NEXT: %3 = arith.xori %0, %arg1 : i8
// CHECK-NEXT: return %0, %arg1, %2, %3 :
func.func @bitwise_twice(%x: i8, %y: i8) -> (i8, i8, i8, i8) {
  %or = arith.ori %x, %y : i8
  %xor = arith.xori %x, %y : i8
  %0 = arith.ori %y, %or : i8
  %1 = arith.xori %x, %xor : i8
  %2 = arith.andi %xor, %y : i8
  %3 = arith.xori %or, %y : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: @bit_patterns_merge(
// CHECK-NEXT: %c8_i8 = arith.constant 8 : i8
// CHECK-NEXT: %c12_i8 = arith.constant 12 : i8
// CHECK-NEXT: %c-6_i8 = arith.constant -6 : i8
// CHECK-NEXT: %0 = arith.andi %arg0, %c12_i8 : i8
// CHECK-NEXT: %1 = arith.andi %arg0, %c8_i8 : i8
// CHECK-NEXT: %2 = arith.xori %0, %c-6_i8 : i8
// CHECK-NEXT: return %1, %2 :
func.func @bit_patterns_merge(%x: i8) -> (i8, i8) {
  %c = arith.constant 12 : i8
  %d = arith.constant -6 : i8
  %and = arith.andi %x, %c : i8
  %0 = arith.andi %and, %d : i8
  %1 = arith.xori %and, %d : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @bitwise_of_extensions(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %2 = arith.ori %arg0, %arg1 : i8
// CHECK-NEXT: %3 = arith.extsi %2 : i8 to i32
// CHECK-NEXT: %4 = arith.ori %0, %1 : i32
// CHECK-NEXT: return %3, %4 :
func.func @bitwise_of_extensions(%x: i8, %y: i8) -> (i32, i32) {
  %sx = arith.extsi %x : i8 to i32
  %sy = arith.extsi %y : i8 to i32
  %uy = arith.extui %y : i8 to i32
  %0 = arith.ori %sx, %sy : i32
  %1 = arith.ori %sx, %uy : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @extended_with_constants(
// CHECK-NEXT: %c0_i8 = arith.constant 0 : i8
// CHECK-NEXT: %false = arith.constant false
// CHECK-NEXT: %0 = arith.cmpi slt, %arg0, %c0_i8 : i8
// CHECK-NEXT: %1 = arith.extsi %0 : i1 to i8
// CHECK-NEXT: return %arg0, %false, %arg0, %c0_i8, %c0_i8, %c0_i8, %arg0, %1 :
func.func @extended_with_constants(%x: i8) -> (i8, i1, i8, i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %0:2 = arith.addui_extended %zero, %x : i8, i1
  %1:2 = arith.mului_extended %x, %one : i8
  %2:2 = arith.mulsi_extended %x, %zero : i8
  %3:2 = arith.mulsi_extended %x, %one : i8
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1, %3#0, %3#1 : i8, i1, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @extended_stays(
// CHECK-NEXT: %c1_i8 = arith.constant 1 : i8
// CHECK-NEXT: %c2_i8 = arith.constant 2 : i8
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg0, %c1_i8 : i8, i1
// CHECK-NEXT: %low, %high = arith.mului_extended %arg0, %c2_i8 : i8
// CHECK-NEXT: %low_0, %high_1 = arith.mulsi_extended %arg1, %true : i1
// CHECK-NEXT: %low_2, %high_3 = arith.mulsi_extended %arg2, %c1 : index
// CHECK-NEXT: return %overflow, %high, %high_1, %high_3 :
func.func @extended_stays(%x: i8, %b: i1, %i: index) -> (i1, i8, i1, index) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %true = arith.constant true
  %unit = arith.constant 1 : index
  %0:2 = arith.addui_extended %x, %one : i8, i1
  %1:2 = arith.mului_extended %x, %two : i8
  %2:2 = arith.mulsi_extended %b, %true : i1
  %3:2 = arith.mulsi_extended %i, %unit : index
  return %0#1, %1#1, %2#1, %3#1 : i1, i8, i1, index
}

// CHECK-LABEL: @overflow_is_unused(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg1 : vector<2xi8>
// CHECK-NEXT: %1 = arith.muli %0, %arg1 : vector<2xi8>
// CHECK-NEXT: return %1 :
func.func @overflow_is_unused(%x: vector<2xi8>, %y: vector<2xi8>) -> vector<2xi8> {
  %0:2 = arith.addui_extended %x, %y : vector<2xi8>, vector<2xi1>
  %1:2 = arith.mulsi_extended %0#0, %y : vector<2xi8>
  return %1#0 : vector<2xi8>
}
