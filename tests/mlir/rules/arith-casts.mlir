// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// One conversion after another.

// CHECK-LABEL: @extend_twice(
// CHECK-NEXT: %0 = arith.extsi %arg0 : vector<2xi8> to vector<2xi16>
// CHECK-NEXT: %1 = arith.extsi %arg0 : vector<2xi8> to vector<2xi32>
// CHECK-NEXT: %2 = arith.extui %arg0 : vector<2xi8> to vector<2xi32>
// CHECK-NEXT: %3 = arith.extui %0 : vector<2xi16> to vector<2xi32>
// CHECK-NEXT: return %1, %2, %3 :
func.func @extend_twice(%x: vector<2xi8>) -> (vector<2xi32>, vector<2xi32>, vector<2xi32>) {
  %s = arith.extsi %x : vector<2xi8> to vector<2xi16>
  %u = arith.extui %x : vector<2xi8> to vector<2xi16>
  %0 = arith.extsi %s : vector<2xi16> to vector<2xi32>
  %1 = arith.extsi %u : vector<2xi16> to vector<2xi32>
  %2 = arith.extui %s : vector<2xi16> to vector<2xi32>
  return %0, %1, %2 : vector<2xi32>, vector<2xi32>, vector<2xi32>
}

// The wide value is never negative; that says nothing of the narrow one.
// CHECK-LABEL: @non_negative_is_not_inherited(
// CHECK-NEXT: %0 = arith.extui %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.uitofp %arg0 : i8 to f32
// CHECK-NEXT: %2 = arith.index_castui %arg0 : i8 to index
// CHECK-NEXT: return %0, %1, %2 :
func.func @non_negative_is_not_inherited(%x: i8) -> (i32, f32, index) {
  %u = arith.extui %x : i8 to i16
  %0 = arith.extui %u nneg : i16 to i32
  %1 = arith.uitofp %u nneg : i16 to f32
  %2 = arith.index_castui %u nneg : i16 to index
  return %0, %1, %2 : i32, f32, index
}

// CHECK-LABEL: @truncate_extension(
// CHECK-NEXT: %0 = arith.trunci %arg0 overflow<nsw> : i16 to i8
// CHECK-NEXT: %1 = arith.extsi %arg0 : i16 to i32
// CHECK-NEXT: return %0, %arg0, %1 :
func.func @truncate_extension(%x: i16) -> (i8, i16, i32) {
  %wide = arith.extsi %x : i16 to i64
  %0 = arith.trunci %wide overflow<nsw> : i64 to i8
  %1 = arith.trunci %wide : i64 to i16
  %2 = arith.trunci %wide : i64 to i32
  return %0, %1, %2 : i8, i16, i32
}

// CHECK-LABEL: @extend_truncation(
// CHECK-NEXT: %0 = arith.trunci %arg0 : i16 to i8
// CHECK-NEXT: %1 = arith.extsi %0 : i8 to i16
// CHECK-NEXT: return %1 :
func.func @extend_truncation(%x: i16) -> i16 {
  %0 = arith.trunci %x : i16 to i8
  %1 = arith.extsi %0 : i8 to i16
  return %1 : i16
}

// x = 0x10001 wraps to 1 and then fits, so one truncation with the flags would be poison.
// CHECK-LABEL: @truncate_twice(
// CHECK-NEXT: %0 = arith.trunci %arg0 : i32 to i8
// CHECK-NEXT: %1 = arith.trunci %arg0 overflow<nsw> : i32 to i8
// CHECK-NEXT: return %0, %1 :
func.func @truncate_twice(%x: i32) -> (i8, i8) {
  %wrapped = arith.trunci %x : i32 to i16
  %exact = arith.trunci %x overflow<nsw> : i32 to i16
  %0 = arith.trunci %wrapped overflow<nsw, nuw> : i16 to i8
  %1 = arith.trunci %exact overflow<nsw> : i16 to i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @truncate_shifted_sign(
// CHECK-NEXT: %c24_i32 = arith.constant 24 : i32
// CHECK-NEXT: %0 = arith.shrsi %arg0, %c24_i32 : i32
// CHECK-NEXT: %1 = arith.shrui %arg0, %c24_i32 : i32
// CHECK-NEXT: %2 = arith.trunci %1 : i32 to i8
// CHECK-NEXT: %3 = arith.trunci %0 : i32 to i16
// CHECK-NEXT: return %2, %3 :
func.func @truncate_shifted_sign(%x: i32) -> (i8, i16) {
  %c = arith.constant 24 : i32
  %shifted = arith.shrsi %x, %c : i32
  %0 = arith.trunci %shifted overflow<nsw> : i32 to i8
  %1 = arith.trunci %shifted : i32 to i16
  return %0, %1 : i8, i16
}

// CHECK-LABEL: @index_cast_and_back(
// CHECK-NEXT: %0 = arith.index_cast %arg1 : index to i32
// CHECK-NEXT: %1 = arith.index_cast %0 : i32 to index
// CHECK-NEXT: return %arg0, %1 :
func.func @index_cast_and_back(%x: i32, %i: index) -> (i32, index) {
  %wide = arith.index_cast %x : i32 to index
  %0 = arith.index_cast %wide : index to i32
  %narrow = arith.index_cast %i : index to i32
  %1 = arith.index_cast %narrow : i32 to index
  return %0, %1 : i32, index
}

// CHECK-LABEL: @convert_extension(
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT: %1 = arith.index_cast %arg0 : i8 to index
// CHECK-NEXT: %2 = arith.index_castui %0 : i32 to index
// CHECK-NEXT: %3 = arith.sitofp %arg0 : i8 to f32
// CHECK-NEXT: %4 = arith.uitofp %0 : i32 to f32
// CHECK-NEXT: return %1, %2, %3, %4 :
func.func @convert_extension(%x: i8) -> (index, index, f32, f32) {
  %s = arith.extsi %x : i8 to i32
  %0 = arith.index_cast %s : i32 to index
  %1 = arith.index_castui %s : i32 to index
  %2 = arith.sitofp %s : i32 to f32
  %3 = arith.uitofp %s : i32 to f32
  return %0, %1, %2, %3 : index, index, f32, f32
}

// 0x01010001 rounds to a tie in f32 and then down in bf16; in one step it rounds up.
// CHECK-LABEL: @round_converted_integer(
// CHECK-NEXT: %0 = arith.sitofp %arg0 : i32 to f64
// CHECK-NEXT: %1 = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: %2 = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: %3 = arith.sitofp %arg0 : i32 to f16
// CHECK-NEXT: %4 = arith.truncf %1 : f32 to bf16
// CHECK-NEXT: %5 = arith.truncf %0 downward : f64 to f32
// CHECK-NEXT: return %2, %3, %4, %5 :
func.func @round_converted_integer(%x: i32) -> (f32, f16, bf16, f32) {
  %double = arith.sitofp %x : i32 to f64
  %single = arith.sitofp %x : i32 to f32
  %0 = arith.truncf %double : f64 to f32
  %1 = arith.truncf %single : f32 to f16
  %2 = arith.truncf %single : f32 to bf16
  %3 = arith.truncf %double downward : f64 to f32
  return %0, %1, %2, %3 : f32, f16, bf16, f32
}

// CHECK-LABEL: @round_extended_float(
// CHECK-NEXT: %0 = arith.truncf %arg0 upward : f32 to f16
// CHECK-NEXT: %1 = arith.extf %arg1 : f8E8M0FNU to f16
// CHECK-NEXT: %2 = arith.truncf %1 : f16 to f8E8M0FNU
// CHECK-NEXT: return %arg0, %0, %2 :
func.func @round_extended_float(%x: f32, %scale: f8E8M0FNU) -> (f32, f16, f8E8M0FNU) {
  %wide = arith.extf %x : f32 to f64
  %0 = arith.truncf %wide : f64 to f32
  %1 = arith.truncf %wide upward : f64 to f16
  %half = arith.extf %scale : f8E8M0FNU to f16
  %2 = arith.truncf %half : f16 to f8E8M0FNU
  return %0, %1, %2 : f32, f16, f8E8M0FNU
}

// CHECK-LABEL: @extend_rounded_float(
// CHECK-NEXT: %0 = arith.truncf %arg0 fastmath<contract> : f32 to f16
// CHECK-NEXT: %1 = arith.extf %0 : f16 to f32
// CHECK-NEXT: return %arg0, %1 :
func.func @extend_rounded_float(%x: f32) -> (f32, f32) {
  %half = arith.truncf %x fastmath<contract> : f32 to f16
  %0 = arith.extf %half fastmath<contract> : f16 to f32
  %1 = arith.extf %half : f16 to f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @bitcasts(
// CHECK-NEXT: %0 = arith.bitcast %arg0 : f16 to bf16
// CHECK-NEXT: return %arg0, %0 :
func.func @bitcasts(%x: f16) -> (f16, bf16) {
  %bits = arith.bitcast %x : f16 to i16
  %0 = arith.bitcast %bits : i16 to f16
  %1 = arith.bitcast %bits : i16 to bf16
  return %0, %1 : f16, bf16
}
