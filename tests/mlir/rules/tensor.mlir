// RUN: vec-opt %s --canonicalize | FileCheck %s
//
// Sizes, casts, elements and slices of tensors.

// CHECK-LABEL: @known_dims(
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %c4 = arith.constant 4 : index
// CHECK-NEXT: %dim = tensor.dim %arg0, %c1 : tensor<4x?xf32>
// CHECK-NEXT: return %c4, %arg1, %arg1, %c4, %dim, %c2 :
func.func @known_dims(%t: tensor<4x?xf32>, %n: index, %x: f32) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %static = tensor.dim %t, %c0 : tensor<4x?xf32>
  %e = tensor.empty(%n) : tensor<2x?xf32>
  %new = tensor.dim %e, %c1 : tensor<2x?xf32>
  %s = tensor.extract_slice %t[1, 0] [1, %n] [1, 1] : tensor<4x?xf32> to tensor<?xf32>
  %sliced = tensor.dim %s, %c0 : tensor<?xf32>
  %c = tensor.cast %t : tensor<4x?xf32> to tensor<?x?xf32>
  %cast = tensor.dim %c, %c0 : tensor<?x?xf32>
  %i = tensor.insert %x into %t[%c0, %c0] : tensor<4x?xf32>
  %inserted = tensor.dim %i, %c1 : tensor<4x?xf32>
  %rank = tensor.rank %t : tensor<4x?xf32>
  return %static, %new, %sliced, %cast, %inserted, %rank : index, index, index, index, index, index
}

// CHECK-LABEL: @unknown_dims(
// CHECK-NEXT: %0 = tensor.empty(%arg2) : tensor<2x?xf32>
// CHECK-NEXT: %dim = tensor.dim %0, %arg2 : tensor<2x?xf32>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[0, 0] [2, %arg2] [1, 1] : tensor<4x?xf32> to tensor<2x?xf32>
// CHECK-NEXT: %dim_0 = tensor.dim %extracted_slice, %arg2 : tensor<2x?xf32>
// CHECK-NEXT: %rank = tensor.rank %arg1 : tensor<*xf32>
// CHECK-NEXT: return %dim, %dim_0, %rank :
func.func @unknown_dims(%t: tensor<4x?xf32>, %u: tensor<*xf32>, %i: index) -> (index, index, index) {
  %e = tensor.empty(%i) : tensor<2x?xf32>
  %new = tensor.dim %e, %i : tensor<2x?xf32>
  %s = tensor.extract_slice %t[0, 0] [2, %i] [1, 1] : tensor<4x?xf32> to tensor<2x?xf32>
  %sliced = tensor.dim %s, %i : tensor<2x?xf32>
  %rank = tensor.rank %u : tensor<*xf32>
  return %new, %sliced, %rank : index, index, index
}

// CHECK-LABEL: @casts(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<?x8xf32>
// CHECK-NEXT: return %arg0, %cast :
func.func @casts(%t: tensor<4x?xf32>) -> (tensor<4x?xf32>, tensor<?x8xf32>) {
  %same = tensor.cast %t : tensor<4x?xf32> to tensor<4x?xf32>
  %a = tensor.cast %t : tensor<4x?xf32> to tensor<?x?xf32>
  %b = tensor.cast %a : tensor<?x?xf32> to tensor<?x8xf32>
  return %same, %b : tensor<4x?xf32>, tensor<?x8xf32>
}

// CHECK-LABEL: @cast_that_states_a_size(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<4xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %cast : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT: return %cast_0 : tensor<?xf32>
func.func @cast_that_states_a_size(%t: tensor<?xf32>) -> tensor<?xf32> {
  %a = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  %b = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  return %b : tensor<?xf32>
}

// CHECK-LABEL: @empties(
// CHECK-NEXT: %c-4 = arith.constant -4 : index
// CHECK-NEXT: %0 = tensor.empty() : tensor<4xf32>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT: %1 = tensor.empty(%arg0) : tensor<4x?xf32>
// CHECK-NEXT: %2 = tensor.empty(%c-4) : tensor<?xf32>
// CHECK-NEXT: return %cast, %1, %2 :
func.func @empties(%n: index) -> (tensor<?xf32>, tensor<4x?xf32>, tensor<?xf32>) {
  %c4 = arith.constant 4 : index
  %minus = arith.constant -4 : index
  %a = tensor.empty(%c4) : tensor<?xf32>
  %b = tensor.empty(%n, %n) : tensor<?x?xf32>
  %c = tensor.cast %b : tensor<?x?xf32> to tensor<4x?xf32>
  %negative = tensor.empty(%minus) : tensor<?xf32>
  return %a, %c, %negative : tensor<?xf32>, tensor<4x?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @regroupings(
// CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %arg1 [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xf32> into tensor<2x3x4xf32>
// CHECK-NEXT: return %arg1, %arg0, %collapsed, %expanded :
func.func @regroupings(%t: tensor<2x3x4xf32>, %row: tensor<24xf32>) -> (tensor<24xf32>, tensor<2x3x4xf32>, tensor<24xf32>, tensor<2x3x4xf32>) {
  %same = tensor.collapse_shape %row [[0]] : tensor<24xf32> into tensor<24xf32>
  %a = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %back = tensor.expand_shape %a [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  %b = tensor.expand_shape %row [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  %deep = tensor.expand_shape %b [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  return %same, %back, %flat, %deep : tensor<24xf32>, tensor<2x3x4xf32>, tensor<24xf32>, tensor<2x3x4xf32>
}

// The types are equal, but the sizes need not be.
// CHECK-LABEL: @expand_to_other_sizes(
// CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
// CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
// CHECK-NEXT: return %expanded : tensor<?x?xf32>
func.func @expand_to_other_sizes(%t: tensor<?x?xf32>, %a: index, %b: index) -> tensor<?x?xf32> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [%a, %b] : tensor<?xf32> into tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @regrouping_of_known(
// CHECK-NEXT{LITERAL}: %cst = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg0, %arg1 : tensor<1x2xi8>
// CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg2 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
// CHECK-NEXT: %cast = tensor.cast %collapsed : tensor<8xf32> to tensor<?xf32>
// CHECK-NEXT: return %cst, %from_elements, %cast :
func.func @regrouping_of_known(%x: i8, %y: i8, %t: tensor<2x4xf32>) -> (tensor<2x2xi8>, tensor<1x2xi8>, tensor<?xf32>) {
  %k = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %a = tensor.expand_shape %k [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  %e = tensor.from_elements %x, %y : tensor<2xi8>
  %b = tensor.expand_shape %e [[0, 1]] output_shape [1, 2] : tensor<2xi8> into tensor<1x2xi8>
  %c = tensor.cast %t : tensor<2x4xf32> to tensor<?x4xf32>
  %d = tensor.collapse_shape %c [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  return %a, %b, %d : tensor<2x2xi8>, tensor<1x2xi8>, tensor<?xf32>
}

// CHECK-LABEL: @pads_and_concats(
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[0] high[0] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT:   tensor.yield %arg1 : f32
// CHECK-NEXT: } : tensor<4xf32> to tensor<4xf32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %arg0, %arg0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
// CHECK-NEXT: return %arg0, %padded, %arg0, %concat :
func.func @pads_and_concats(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<8xf32>) {
  %a = tensor.pad %t low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  %b = tensor.pad %t nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  %c = tensor.concat dim(0) %t : (tensor<4xf32>) -> tensor<4xf32>
  %d = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %a, %b, %c, %d : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<8xf32>
}

// CHECK-LABEL: @known_elements(
// CHECK-NEXT: %cst = arith.constant -0.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant 1.000000e+00 : f32
// CHECK-NEXT: %extracted = tensor.extract %arg0[%arg3] : tensor<4xf32>
// CHECK-NEXT: return %cst, %cst_0, %arg2, %arg1, %arg2, %extracted :
func.func @known_elements(%t: tensor<4xf32>, %x: f32, %y: f32, %i: index) -> (f32, f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<[[1.0, 2.0], [-0.0, 4.0]]> : tensor<2x2xf32>
  %a = tensor.extract %k[%c1, %c0] : tensor<2x2xf32>
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %b = tensor.extract %ones[%i] : tensor<4xf32>
  %e = tensor.from_elements %x, %y : tensor<2xf32>
  %c = tensor.extract %e[%c1] : tensor<2xf32>
  %s = tensor.splat %x : tensor<4xf32>
  %d = tensor.extract %s[%i] : tensor<4xf32>
  %w = tensor.insert %y into %t[%i] : tensor<4xf32>
  %f = tensor.extract %w[%i] : tensor<4xf32>
  %u = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %g = tensor.extract %u[%i] : tensor<?xf32>
  return %a, %b, %c, %d, %f, %g : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @unknown_elements(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT{LITERAL}: %cst = arith.constant dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> : tensor<2x2xf32>
// CHECK-NEXT: %extracted = tensor.extract %cst[%c0, %c2] : tensor<2x2xf32>
// CHECK-NEXT: %from_elements = tensor.from_elements %arg1, %extracted : tensor<2xf32>
// CHECK-NEXT: %extracted_0 = tensor.extract %from_elements[%arg2] : tensor<2xf32>
// CHECK-NEXT: %inserted = tensor.insert %arg1 into %arg0[%arg2] : tensor<4xf32>
// CHECK-NEXT: %extracted_1 = tensor.extract %inserted[%arg3] : tensor<4xf32>
// CHECK-NEXT: return %extracted, %extracted_0, %extracted_1 :
func.func @unknown_elements(%t: tensor<4xf32>, %x: f32, %i: index, %j: index) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %past_the_row = tensor.extract %k[%c0, %c2] : tensor<2x2xf32>
  %e = tensor.from_elements %x, %past_the_row : tensor<2xf32>
  %any = tensor.extract %e[%i] : tensor<2xf32>
  %w = tensor.insert %x into %t[%i] : tensor<4xf32>
  %other = tensor.extract %w[%j] : tensor<4xf32>
  return %past_the_row, %any, %other : f32, f32, f32
}

// CHECK-LABEL: @constant_tensors(
// CHECK-NEXT: %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT: %cst_0 = arith.constant -0.000000e+00 : f32
// CHECK-NEXT: %cst_1 = arith.constant dense<0.000000e+00> : tensor<4xf32>
// CHECK-NEXT: %cst_2 = arith.constant dense<[0.000000e+00, -0.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %cst_3 = arith.constant dense<-0.000000e+00> : tensor<3xf32>
// CHECK-NEXT: %splat = tensor.splat %cst[%arg0] : tensor<?xf32>
// CHECK-NEXT: %inserted = tensor.insert %cst_0 into %cst_1[%arg0] : tensor<4xf32>
// CHECK-NEXT: return %cst_2, %cst_3, %splat, %cst_1, %inserted :
func.func @constant_tensors(%i: index) -> (tensor<2xf32>, tensor<3xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %a = tensor.from_elements %zero, %minus : tensor<2xf32>
  %b = tensor.splat %minus : tensor<3xf32>
  %dynamic = tensor.splat %zero[%i] : tensor<?xf32>
  %same = tensor.insert %zero into %zeros[%i] : tensor<4xf32>
  %other_sign = tensor.insert %minus into %zeros[%i] : tensor<4xf32>
  return %a, %b, %dynamic, %same, %other_sign : tensor<2xf32>, tensor<3xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @trivial_slices(
// CHECK-NEXT: %cst = arith.constant dense<1.000000e+00> : tensor<2xf32>
// CHECK-NEXT: return %arg0, %arg0, %cst, %arg1 :
func.func @trivial_slices(%t: tensor<4xf32>, %u: tensor<4xf32>, %none: tensor<0xf32>, %i: index) -> (tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, tensor<4xf32>) {
  %a = tensor.extract_slice %t[0] [4] [1] : tensor<4xf32> to tensor<4xf32>
  %b = tensor.insert_slice %t into %u[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  %ones = arith.constant dense<1.0> : tensor<8xf32>
  %c = tensor.extract_slice %ones[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %d = tensor.insert_slice %none into %u[%i] [0] [1] : tensor<0xf32> into tensor<4xf32>
  return %a, %b, %c, %d : tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, tensor<4xf32>
}

// CHECK-LABEL: @same_box(
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg2 into %arg0[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: return %arg1, %inserted_slice, %arg0 :
func.func @same_box(%t: tensor<8xf32>, %x: tensor<2xf32>, %y: tensor<2xf32>, %i: index) -> (tensor<2xf32>, tensor<8xf32>, tensor<8xf32>) {
  %w = tensor.insert_slice %x into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %read = tensor.extract_slice %w[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %over = tensor.insert_slice %y into %w[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %s = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %back = tensor.insert_slice %s into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %read, %over, %back : tensor<2xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @other_box(
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg1 into %arg0[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %inserted_slice[%arg3] [2] [2] : tensor<8xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice_0 = tensor.insert_slice %arg2 into %inserted_slice[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: %extracted_slice_1 = tensor.extract_slice %arg0[%arg3] [2] [1] : tensor<8xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice_2 = tensor.insert_slice %extracted_slice_1 into %arg0[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: return %extracted_slice, %inserted_slice_0, %inserted_slice_2 :
func.func @other_box(%t: tensor<8xf32>, %x: tensor<2xf32>, %y: tensor<2xf32>, %i: index) -> (tensor<2xf32>, tensor<8xf32>, tensor<8xf32>) {
  %w = tensor.insert_slice %x into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %read = tensor.extract_slice %w[%i] [2] [2] : tensor<8xf32> to tensor<2xf32>
  %over = tensor.insert_slice %y into %w[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %s = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %moved = tensor.insert_slice %s into %t[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %read, %over, %moved : tensor<2xf32>, tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @slices_of_constants(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[2, 0] [1, 2] [1, 1] {tag} : tensor<4x8xf32> to tensor<2xf32>
// CHECK-NEXT: %cast = tensor.cast %extracted_slice : tensor<2xf32> to tensor<?xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %arg1 : tensor<?xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %cast_0 into %arg0[2, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<4x8xf32>
// CHECK-NEXT: return %cast, %inserted_slice :
func.func @slices_of_constants(%t: tensor<4x8xf32>, %x: tensor<?xf32>) -> (tensor<?xf32>, tensor<4x8xf32>) {
  %c2 = arith.constant 2 : index
  %a = tensor.extract_slice %t[%c2, 0] [1, %c2] [1, 1] {tag} : tensor<4x8xf32> to tensor<?xf32>
  %b = tensor.insert_slice %x into %t[%c2, 0] [1, %c2] [1, 1] : tensor<?xf32> into tensor<4x8xf32>
  return %a, %b : tensor<?xf32>, tensor<4x8xf32>
}

// With the numbers in their lists, the ops would not verify.
// CHECK-LABEL: @slices_out_of_bounds(
// CHECK-NEXT: %c3 = arith.constant 3 : index
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[%c3] [2] [1] : tensor<4xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg1 into %arg0[%c3] [2] [1] : tensor<2xf32> into tensor<4xf32>
// CHECK-NEXT: return %extracted_slice, %inserted_slice :
func.func @slices_out_of_bounds(%t: tensor<4xf32>, %x: tensor<2xf32>) -> (tensor<2xf32>, tensor<4xf32>) {
  %c3 = arith.constant 3 : index
  %a = tensor.extract_slice %t[%c3] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %b = tensor.insert_slice %x into %t[%c3] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %a, %b : tensor<2xf32>, tensor<4xf32>
}

// CHECK-LABEL: @slices_and_casts(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %arg1 into %arg0[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: %cast = tensor.cast %inserted_slice : tensor<8xf32> to tensor<?xf32>
// CHECK-NEXT: return %extracted_slice, %cast :
func.func @slices_and_casts(%t: tensor<8xf32>, %x: tensor<2xf32>, %n: index) -> (tensor<2xf32>, tensor<?xf32>) {
  %whole = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %s = tensor.extract_slice %whole[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %a = tensor.cast %s : tensor<?xf32> to tensor<2xf32>
  %part = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %b = tensor.insert_slice %part into %whole[1] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %a, %b : tensor<2xf32>, tensor<?xf32>
}

// CHECK-LABEL: @slices_of_casts_that_state_sizes(
// CHECK-NEXT: %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<8xf32>
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %cast[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
// CHECK-NEXT: %cast_0 = tensor.cast %arg1 : tensor<?xf32> to tensor<2xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %cast_0 into %cast[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT: return %extracted_slice, %inserted_slice :
func.func @slices_of_casts_that_state_sizes(%t: tensor<?xf32>, %x: tensor<?xf32>) -> (tensor<2xf32>, tensor<8xf32>) {
  %whole = tensor.cast %t : tensor<?xf32> to tensor<8xf32>
  %a = tensor.extract_slice %whole[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %part = tensor.cast %x : tensor<?xf32> to tensor<2xf32>
  %b = tensor.insert_slice %part into %whole[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %a, %b : tensor<2xf32>, tensor<8xf32>
}

// CHECK-LABEL: @parallel_insertion(
// CHECK-NEXT: %0 = scf.forall (%arg3) in (%arg2) shared_outs(%arg4 = %arg0) -> (tensor<8xf32>) {
// CHECK-NEXT:   scf.forall.in_parallel {
// CHECK-NEXT:     tensor.parallel_insert_slice %arg1 into %arg4[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
// CHECK-NEXT:   }
// CHECK-NEXT: }
// CHECK-NEXT: return %0 : tensor<8xf32>
func.func @parallel_insertion(%t: tensor<8xf32>, %x: tensor<2xf32>, %n: index) -> tensor<8xf32> {
  %part = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %r = scf.forall (%i) in (%n) shared_outs(%out = %t) -> (tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [%n] [1] : tensor<?xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
