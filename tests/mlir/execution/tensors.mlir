// RUN: vec-run %s | FileCheck %s --match-full-lines

func.func @show(%t: tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1.0 : f32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<?x?xf32>, vector<3x4xf32>
  vector.print %v : vector<3x4xf32>
  return
}

func.func @shapes(%t: tensor<2x3xf32>, %c1: index) {
  %nine = arith.constant 9.0 : f32
  %part = tensor.extract_slice %t[0, 0] [2, 2] [1, 2] : tensor<2x3xf32> to tensor<2x2xf32>
  %padded = tensor.pad %part low[%c1, 0] high[0, %c1] {
  ^fill(%i: index, %j: index):
    tensor.yield %nine : f32
  } : tensor<2x2xf32> to tensor<?x?xf32>
  call @show(%padded) : (tensor<?x?xf32>) -> ()
  %row = tensor.from_elements %nine, %nine : tensor<2xf32>
  %patched = tensor.insert_slice %row into %t[0, %c1] [2, 1] [1, 1] : tensor<2xf32> into tensor<2x3xf32>
  %flat = tensor.collapse_shape %patched [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  %x = tensor.extract %t[%c1, %c1] : tensor<2x3xf32>
  %poked = tensor.insert %x into %tall[%c1, %c1] : tensor<3x2xf32>
  %both = tensor.concat dim(1) %tall, %poked : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x4xf32>
  %any = tensor.cast %both : tensor<3x4xf32> to tensor<?x?xf32>
  call @show(%any) : (tensor<?x?xf32>) -> ()
  %rows = tensor.dim %any, %c1 : tensor<?x?xf32>
  %made = tensor.generate %c1, %rows {
  ^at(%i: index, %j: index):
    %sum = arith.addi %c1, %j : index
    %narrow = arith.index_cast %sum : index to i32
    %float = arith.sitofp %narrow : i32 to f32
    tensor.yield %float : f32
  } : tensor<?x?xf32>
  call @show(%made) : (tensor<?x?xf32>) -> ()
  %filled = scf.forall (%i) in (2) shared_outs(%out = %any) -> tensor<?x?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 2] [1, 3] : tensor<2xf32> into tensor<?x?xf32>
    }
  }
  call @show(%filled) : (tensor<?x?xf32>) -> ()
  return
}

func.func @structured(%t: tensor<2x3xf32>) {
  %one = arith.constant 1.0 : f32
  %room = tensor.empty() : tensor<3x2xf32>
  %turned = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%room : tensor<3x2xf32>) permutation = [1, 0]
  %empty = tensor.empty() : tensor<3x3xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<3x3xf32>) -> tensor<3x3xf32>
  %product = linalg.matmul ins(%turned, %t : tensor<3x2xf32>, tensor<2x3xf32>) outs(%ones : tensor<3x3xf32>) -> tensor<3x3xf32>
  %any = tensor.cast %product : tensor<3x3xf32> to tensor<?x?xf32>
  call @show(%any) : (tensor<?x?xf32>) -> ()
  %window = arith.constant dense<[1.0, 10.0]> : tensor<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %blurred = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, j + k)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%t, %window : tensor<2x3xf32>, tensor<2xf32>) outs(%zeros : tensor<2x2xf32>) {
  ^point(%x: f32, %w: f32, %sum: f32):
    %i = linalg.index 0 : index
    %first = arith.index_cast %i : index to i1
    %term = arith.mulf %x, %w : f32
    %negated = arith.negf %term : f32
    %signed = arith.select %first, %negated, %term : f32
    %next = arith.addf %sum, %signed : f32
    linalg.yield %next : f32
  } -> tensor<2x2xf32>
  %doubled = linalg.add ins(%blurred, %blurred : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %result = tensor.cast %doubled : tensor<2x2xf32> to tensor<?x?xf32>
  call @show(%result) : (tensor<?x?xf32>) -> ()
  return
}

func.func @main() {
  %t = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %c1 = arith.constant 1 : index
  call @shapes(%t, %c1) : (tensor<2x3xf32>, index) -> ()
  call @structured(%t) : (tensor<2x3xf32>) -> ()
  return
}

// What MLIR's runner prints:
// CHECK:      ( ( 9, 9, 9, -1 ), ( 1, 3, 9, -1 ), ( 4, 6, 9, -1 ) )
// CHECK-NEXT: ( ( 1, 9, 1, 9 ), ( 3, 4, 3, 5 ), ( 9, 6, 9, 6 ) )
// CHECK-NEXT: ( ( 1, 2, 3, 4 ), ( -1, -1, -1, -1 ), ( -1, -1, -1, -1 ) )
// CHECK-NEXT: ( ( 9, 9, 1, 9 ), ( 9, 4, 3, 9 ), ( 9, 6, 9, 6 ) )
// CHECK-NEXT: ( ( 18, 23, 28, -1 ), ( 23, 30, 37, -1 ), ( 28, 37, 46, -1 ) )
// CHECK-NEXT: ( ( 42, 64, -1, -1 ), ( -108, -130, -1, -1 ), ( -1, -1, -1, -1 ) )
