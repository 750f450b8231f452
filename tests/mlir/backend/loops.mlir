// RUN: vec-opt %s --emit=llvm | FileCheck %s
// tests/unit/backend/test_programs.py also runs each function, with indices from 0 to 2.

// CHECK-LABEL: .maps(
func.func @maps(%i: index, %j: index) -> (index, index, index, index, index) {
  %0 = affine.apply affine_map<(i)[j] -> ((i - 5) mod 3 + (j - 4) floordiv 3 * 10 + (i - j) ceildiv 2 * 100)>(%i)[%j]
  %1 = affine.max affine_map<(i, j) -> (i - 1, j * 2 - 3)>(%i, %j)
  %2 = affine.linearize_index [%i, %j] by (3, 5) : index
  %3:2 = affine.delinearize_index %0 into (7) : index, index
  return %0, %1, %2, %3#0, %3#1 : index, index, index, index, index
}

// CHECK-LABEL: .index_ops(
func.func @index_ops(%i: index, %j: index) -> index {
  %three = index.constant 3
  %0 = index.sub %i, %three
  %1 = index.floordivs %0, %three
  %2 = index.maxs %1, %j
  return %2 : index
}

// CHECK-LABEL: .affine_loops(
func.func @affine_loops(%m: memref<6x8xi32>, %n: index) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %0 = affine.for %i = %n to min affine_map<()[n] -> (n + 5, 6)>()[%n] step 2 iter_args(%sum = %zero) -> i32 {
    %x = affine.if affine_set<(i) : (i - 2 >= 0, i mod 2 == 0)>(%i) -> i32 {
      %y = affine.load %m[%i, %i + 1] : memref<6x8xi32>
      affine.yield %y : i32
    } else {
      %row = affine.vector_load %m[%i, 0] : memref<6x8xi32>, vector<4xi32>
      affine.vector_store %row, %m[%i, 3] : memref<6x8xi32>, vector<4xi32>
      affine.prefetch %m[%i, 0], read, locality<3>, data : memref<6x8xi32>
      affine.yield %sum : i32
    }
    %next = arith.addi %sum, %x : i32
    affine.store %next, %m[0, %i] : memref<6x8xi32>
    affine.yield %next : i32
  }
  %1 = affine.parallel (%i, %j) = (0, 1) to (6, 8) step (2, 3) reduce ("maxs") -> i32 {
    %x = affine.load %m[%i, %j] : memref<6x8xi32>
    affine.yield %x : i32
  }
  return %0, %1 : i32, i32
}

// CHECK-LABEL: .parallel(
func.func @parallel(%m: memref<3x4xi32>, %first: index, %start: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = scf.parallel (%i, %j) = (%first, %c1) to (%c3, %c3) step (%c1, %c1) init (%start) -> i32 {
    %x = memref.load %m[%i, %j] : memref<3x4xi32>
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %0 : i32
}

// CHECK-LABEL: .forall(
func.func @forall(%x: tensor<3x2xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = scf.forall (%i) in (3) shared_outs(%out = %y) -> tensor<2x3xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 2] [1, 1] : tensor<3x2xf32> to tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[0, %i] [2, 1] [1, 1] : tensor<2xf32> into tensor<2x3xf32>
    }
  }
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: .structured(
func.func @structured(%m: memref<2x3xi32>, %x: tensor<2x3xi32>, %y: tensor<3x2xi32>, %z: tensor<2x2xi32>) -> tensor<2x2xi32> {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<2x3xi32>) {
  ^bb0(%old: i32):
    %j = linalg.index 1 : index
    %column = arith.index_cast %j : index to i32
    %new = arith.addi %old, %column : i32
    linalg.yield %new : i32
  }
  %0 = linalg.matmul ins(%x, %y : tensor<2x3xi32>, tensor<3x2xi32>) outs(%z : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// A tensor that is still needed is not changed in place.
// CHECK-LABEL: .tensor_versions(
func.func @tensor_versions(%x: i32, %y: i32, %i: index, %flag: i1) -> (tensor<3xi32>, tensor<3xi32>, tensor<1x3xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.splat %x : tensor<3xi32>
  %view = tensor.expand_shape %0 [[0, 1]] output_shape [1, 3] : tensor<3xi32> into tensor<1x3xi32>
  %1 = tensor.insert %y into %0[%i] : tensor<3xi32>
  %2:2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%a = %1, %b = %1) -> (tensor<3xi32>, tensor<3xi32>) {
    %old = tensor.extract %b[%k] : tensor<3xi32>
    %sum = arith.addi %old, %y : i32
    %new = scf.if %flag -> tensor<3xi32> {
      %changed = tensor.insert %sum into %a[%i] : tensor<3xi32>
      scf.yield %changed : tensor<3xi32>
    } else {
      %changed = tensor.insert %sum into %1[%k] : tensor<3xi32>
      scf.yield %changed : tensor<3xi32>
    }
    scf.yield %new, %a : tensor<3xi32>, tensor<3xi32>
  }
  %3 = tensor.extract %1[%i] : tensor<3xi32>
  return %2#0, %2#1, %view, %3 : tensor<3xi32>, tensor<3xi32>, tensor<1x3xi32>, i32
}

// CHECK-LABEL: .tensor_shapes(
func.func @tensor_shapes(%x: tensor<2x3xf32>, %fill: f32, %n: index) -> (tensor<?x4xf32>, tensor<2x6xf32>, tensor<?xindex>) {
  %0 = tensor.pad %x low[%n, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : f32
  } : tensor<2x3xf32> to tensor<?x4xf32>
  %squares = arith.mulf %x, %x : tensor<2x3xf32>
  %1 = tensor.concat dim(1) %x, %squares : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  %2 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  return %0, %1, %2 : tensor<?x4xf32>, tensor<2x6xf32>, tensor<?xindex>
}

// CHECK-LABEL: .tensor_gather(
func.func @tensor_gather(%x: tensor<3x2x4xi32>, %y: tensor<3x2x4xi32>) -> (tensor<2x2xi32>, tensor<3x2x4xi32>) {
  %at = arith.constant dense<[[2, 3], [0, 1]]> : tensor<2x2xindex>
  %0 = tensor.gather %x[%at] gather_dims([0, 2]) : (tensor<3x2x4xi32>, tensor<2x2xindex>) -> tensor<2x2xi32>
  %1 = tensor.gather %x[%at] gather_dims([0, 2]) : (tensor<3x2x4xi32>, tensor<2x2xindex>) -> tensor<2x1x2x1xi32>
  %2 = tensor.scatter %1 into %y[%at] scatter_dims([0, 2]) unique : (tensor<2x1x2x1xi32>, tensor<3x2x4xi32>, tensor<2x2xindex>) -> tensor<3x2x4xi32>
  return %0, %2 : tensor<2x2xi32>, tensor<3x2x4xi32>
}

// The counter would wrap past the end.
// CHECK-LABEL: .narrow_counter(
func.func @narrow_counter(%start: i32) -> i32 {
  %first = arith.constant 100 : i8
  %end = arith.constant 127 : i8
  %step = arith.constant 20 : i8
  %0 = scf.for %i = %first to %end step %step iter_args(%sum = %start) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %next = arith.addi %sum, %wide : i32
    scf.yield %next : i32
  }
  return %0 : i32
}

// CHECK-LABEL: .branches(
func.func @branches(%n: index, %x: i32, %m: memref<3xi32>) -> (i32, index) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %end = scf.while (%i = %n) : (index) -> index {
    %more = arith.cmpi ult, %i, %c9 : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %twice = arith.addi %i, %i : index
    %next = arith.addi %twice, %c1 : index
    scf.yield %next : index
  }
  %picked = scf.index_switch %n -> i32
  case 1 {
    %old = memref.atomic_rmw maxs %x, %m[%n] : (i32, memref<3xi32>) -> i32
    scf.yield %old : i32
  }
  default {
    %new = memref.generic_atomic_rmw %m[%n] : memref<3xi32> {
    ^bb0(%old: i32):
      %product = arith.muli %old, %x : i32
      memref.atomic_yield %product : i32
    }
    scf.yield %new : i32
  }
  %flag = arith.index_cast %n : index to i32
  cf.switch %flag : i32, [default: ^done(%x : i32), 1: ^done(%picked : i32), 2: ^done(%picked : i32)]
^done(%result: i32):
  return %result, %end : i32, index
}

memref.global "private" constant @table : memref<2x3xi4> = dense<[[1, -2, 3], [-8, 7, 0]]>

// CHECK-LABEL: .views(
func.func @views(%m: memref<4x6xf32>, %i: index) -> (memref<3x2xf32>, index, i4, f32) {
  %part = memref.subview %m[%i, 1] [2, 3] [1, 2] : memref<4x6xf32> to memref<2x3xf32, strided<[6, 2], offset: ?>>
  %turned = memref.transpose %part (i, j) -> (j, i) : memref<2x3xf32, strided<[6, 2], offset: ?>> to memref<3x2xf32, strided<[2, 6], offset: ?>>
  %any = memref.cast %turned : memref<3x2xf32, strided<[2, 6], offset: ?>> to memref<*xf32>
  %copy = memref.alloc() : memref<3x2xf32>
  memref.copy %any, %copy : memref<*xf32> to memref<3x2xf32>
  %rank = memref.rank %any : memref<*xf32>
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x3xi4>
  %entry = memref.load %table[%c1, %i] : memref<2x3xi4>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %heap = memref.alloc() : memref<24xf32>
  memref.copy %flat, %heap : memref<24xf32> to memref<24xf32>
  %longer = memref.realloc %heap : memref<24xf32> to memref<40xf32>
  %element = memref.load %longer[%i] : memref<40xf32>
  memref.dealloc %longer : memref<40xf32>
  return %copy, %rank, %entry, %element : memref<3x2xf32>, index, i4, f32
}

// CHECK-LABEL: .carries_a_row_of_odd_length(
// CHECK: phi <32 x
func.func @carries_a_row_of_odd_length(%x: vector<24xi32>, %n: index) -> vector<24xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%total = %x) -> vector<24xi32> {
    %next = arith.muli %total, %x : vector<24xi32>
    scf.yield %next : vector<24xi32>
  }
  return %0 : vector<24xi32>
}
