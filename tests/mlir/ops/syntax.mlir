// Every vector op, as MLIR 22 prints it. It is printed back unchanged, by way of the generic form too.
// RUN: grep -v '^//' %s > %t
// RUN: vec-opt %s | diff %t -
// RUN: vec-opt %s --mlir-print-op-generic | vec-opt | diff %t -
// RUN: vec-opt %s --mlir-print-debuginfo --mlir-print-local-scope | vec-opt | diff %t -
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @movement(%arg0: f32, %arg1: index, %arg2: vector<f32>, %arg3: vector<4xf32>, %arg4: vector<2x4xf32>, %arg5: vector<[4]xf32>) {
    %0 = vector.broadcast %arg0 : f32 to vector<f32>
    %1 = vector.broadcast %arg3 {note = "kept"} : vector<4xf32> to vector<[2]x4xf32>
    %2 = vector.extract %arg2[] : f32 from vector<f32>
    %3 = vector.extract %arg4[%arg1, -1] : f32 from vector<2x4xf32>
    %4 = vector.insert %arg0, %arg2 [] : f32 into vector<f32>
    %5 = vector.insert %arg3, %arg4 [%arg1] : vector<4xf32> into vector<2x4xf32>
    %6 = vector.shape_cast %arg4 : vector<2x4xf32> to vector<8xf32>
    %7 = vector.transpose %arg4, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %8 = vector.extract_strided_slice %arg4 {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
    %9 = vector.insert_strided_slice %arg3, %arg4 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
    %10 = vector.shuffle %arg3, %arg3 [7, -1, 0] : vector<4xf32>, vector<4xf32>
    %11 = vector.shuffle %arg2, %arg2 [1, 0] : vector<f32>, vector<f32>
    %12 = vector.interleave %arg5, %arg5 : vector<[4]xf32> -> vector<[8]xf32>
    %res1, %res2 = vector.deinterleave %arg4 : vector<2x4xf32> -> vector<2x2xf32>
    %13 = vector.from_elements %arg0, %arg0 : vector<1x2xf32>
    %14:4 = vector.to_elements %arg3 : vector<4xf32>
    %15 = vector.scalable.extract %arg5[4] : vector<4xf32> from vector<[4]xf32>
    %16 = vector.scalable.insert %arg3, %arg5[0] : vector<4xf32> into vector<[4]xf32>
    %17 = vector.bitcast %arg4 : vector<2x4xf32> to vector<2x16xi8>
    return
  }
  func.func @computation(%arg0: f32, %arg1: vector<4xf32>, %arg2: vector<4x4xf32>) {
    %0 = vector.fma %arg1, %arg1, %arg1 : vector<4xf32>
    %1 = vector.outerproduct %arg1, %arg1 : vector<4xf32>, vector<4xf32>
    %2 = vector.outerproduct %arg1, %arg0, %arg1 {kind = #vector.kind<maxnumf>} : vector<4xf32>, f32
    %3 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg2, %arg1, %arg1 : vector<4x4xf32>, vector<4xf32> into vector<4xf32>
    %4 = vector.reduction <minimumf>, %arg1 : vector<4xf32> into f32
    %5 = vector.reduction <add>, %arg1, %arg0 fastmath<reassoc> : vector<4xf32> into f32
    %6 = vector.multi_reduction <mul>, %arg2, %arg1 [1] : vector<4x4xf32> to vector<4xf32>
    %dest, %accumulated_value = vector.scan <add>, %arg2, %arg1 {inclusive = false, reduction_dim = 0 : i64} : vector<4x4xf32>, vector<4xf32>
    %7 = vector.step : vector<[4]xindex>
    %vscale = vector.vscale
    vector.print %arg1 : vector<4xf32>
    vector.print %arg0 : f32 punctuation <comma>
    vector.print punctuation <open>
    vector.print str "a \22quoted\22\0Aline"
    return
  }
  func.func @masks(%arg0: index, %arg1: f32, %arg2: vector<4xf32>, %arg3: tensor<?xf32>) {
    %0 = vector.constant_mask [1, 4] : vector<2x[4]xi1>
    %1 = vector.create_mask %arg0 : vector<4xi1>
    %2 = vector.create_mask %arg0 : vector<i1>
    %3 = vector.mask %1 { vector.reduction <add>, %arg2 : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %4 = vector.mask %1, %arg2 { vector.transfer_read %arg3[%arg0], %arg1 : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    %5 = vector.mask %1 { vector.yield %arg2 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    return
  }
  func.func @memory(%arg0: index, %arg1: f32, %arg2: vector<4xf32>, %arg3: vector<4xi1>, %arg4: vector<4xi32>, %arg5: memref<?xf32>, %arg6: memref<2x4xf32>, %arg7: tensor<?x?xf32>) {
    %0 = vector.load %arg5[%arg0] {alignment = 16 : i64, nontemporal = true} : memref<?xf32>, vector<4xf32>
    vector.store %arg2, %arg5[%arg0] : memref<?xf32>, vector<4xf32>
    %1 = vector.maskedload %arg5[%arg0], %arg3, %arg2 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg5[%arg0], %arg3, %arg2 : memref<?xf32>, vector<4xi1>, vector<4xf32>
    %2 = vector.expandload %arg5[%arg0], %arg3, %arg2 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg5[%arg0], %arg3, %arg2 : memref<?xf32>, vector<4xi1>, vector<4xf32>
    %3 = vector.gather %arg7[%arg0, %arg0] [%arg4], %arg3, %arg2 : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg5[%arg0] [%arg4], %arg3, %arg2 : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %4 = vector.transfer_read %arg7[%arg0, %arg0], %arg1, %arg3 {in_bounds = [false, true], permutation_map = #map3} : tensor<?x?xf32>, vector<4x2xf32>
    %5 = vector.transfer_write %arg2, %arg7[%arg0, %arg0] {in_bounds = [true]} : vector<4xf32>, tensor<?x?xf32>
    vector.transfer_write %arg2, %arg5[%arg0], %arg3 : vector<4xf32>, memref<?xf32>
    %6 = vector.type_cast %arg6 : memref<2x4xf32> to memref<vector<2x4xf32>>
    return
  }
}

