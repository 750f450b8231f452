// Loops as people write them: dynamic sizes, and transfers or masks that take care of the edges.
!floats = memref<?xf32>
!matrix = memref<?x?xf32>
!bytes = memref<?x?xi8>
!v = vector<16xf32>

func.func @axpy(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %a = arith.constant dense<3.0> : !v
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %0 = scf.for %i = %c0 to %n step %c16 iter_args(%out = %empty) -> tensor<?xf32> {
    %u = vector.transfer_read %x[%i], %zero : tensor<?xf32>, !v
    %v = vector.transfer_read %y[%i], %zero : tensor<?xf32>, !v
    %sum = vector.fma %a, %u, %v : !v
    %next = vector.transfer_write %sum, %out[%i] : !v, tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// As MLIR's tiling and vectorization of linalg leave it.
func.func @tiled_relu(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<2x16xf32>
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %0 = scf.for %i = %c0 to %m step %c2 iter_args(%outer = %empty) -> tensor<?x?xf32> {
    %1 = scf.for %j = %c0 to %n step %c16 iter_args(%out = %outer) -> tensor<?x?xf32> {
      %h = affine.min affine_map<(i)[m] -> (m - i, 2)>(%i)[%m]
      %w = affine.min affine_map<(j)[n] -> (n - j, 16)>(%j)[%n]
      %from = tensor.extract_slice %x[%i, %j] [%h, %w] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %to = tensor.extract_slice %out[%i, %j] [%h, %w] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %on = vector.create_mask %h, %w : vector<2x16xi1>
      %v = vector.mask %on {
        vector.transfer_read %from[%c0, %c0], %zero {in_bounds = [true, true]} : tensor<?x?xf32>, vector<2x16xf32>
      } : vector<2x16xi1> -> vector<2x16xf32>
      %r = arith.maximumf %v, %zeros : vector<2x16xf32>
      %tile = vector.mask %on {
        vector.transfer_write %r, %to[%c0, %c0] {in_bounds = [true, true]} : vector<2x16xf32>, tensor<?x?xf32>
      } : vector<2x16xi1> -> tensor<?x?xf32>
      %next = tensor.insert_slice %tile into %out[%i, %j] [%h, %w] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
      scf.yield %next : tensor<?x?xf32>
    }
    scf.yield %1 : tensor<?x?xf32>
  }
  return %0 : tensor<?x?xf32>
}

func.func @second_difference(%x: !floats, %y: !floats) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %two = arith.constant dense<-2.0> : !v
  %n = memref.dim %x, %c0 : !floats
  affine.for %i = 0 to %n step 16 {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %after = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %left = vector.transfer_read %x[%before], %zero : !floats, !v
    %middle = vector.transfer_read %x[%i], %zero : !floats, !v
    %right = vector.transfer_read %x[%after], %zero : !floats, !v
    %sides = arith.addf %left, %right : !v
    %r = vector.fma %two, %middle, %sides : !v
    vector.transfer_write %r, %y[%i] : !v, !floats
  }
  return
}

func.func @masked_squares(%x: !floats, %y: !floats) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %zeros = arith.constant dense<0.0> : !v
  %n = memref.dim %x, %c0 : !floats
  scf.for %i = %c0 to %n step %c16 {
    %left = arith.subi %n, %i : index
    %on = vector.create_mask %left : vector<16xi1>
    %v = vector.maskedload %x[%i], %on, %zeros : !floats, vector<16xi1>, !v into !v
    %r = arith.mulf %v, %v : !v
    vector.maskedstore %y[%i], %on, %r : !floats, vector<16xi1>, !v
  }
  return
}

func.func @row_minima(%x: !matrix, %y: !floats) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %inf = arith.constant 0x7F800000 : f32
  %start = vector.broadcast %inf : f32 to vector<32xf32>
  %m = memref.dim %x, %c0 : !matrix
  %n = memref.dim %x, %c1 : !matrix
  scf.for %i = %c0 to %m step %c1 {
    %least = scf.for %j = %c0 to %n step %c32 iter_args(%a = %start) -> vector<32xf32> {
      %v = vector.transfer_read %x[%i, %j], %inf : !matrix, vector<32xf32>
      %b = arith.minimumf %v, %a : vector<32xf32>
      scf.yield %b : vector<32xf32>
    }
    %r = vector.reduction <minimumf>, %least : vector<32xf32> into f32
    memref.store %r, %y[%i] : !floats
  }
  return
}

func.func @transpose(%x: !matrix, %y: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %x, %c0 : !matrix
  %n = memref.dim %x, %c1 : !matrix
  scf.for %i = %c0 to %m step %c8 {
    scf.for %j = %c0 to %n step %c8 {
      %v = vector.transfer_read %x[%i, %j], %zero : !matrix, vector<8x8xf32>
      %t = vector.transpose %v, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
      vector.transfer_write %t, %y[%j, %i] : vector<8x8xf32>, !matrix
    }
  }
  return
}

func.func @byte_maxima(%x: !bytes, %y: !bytes, %z: !bytes) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %zero = arith.constant 0 : i8
  %m = memref.dim %x, %c0 : !bytes
  %n = memref.dim %x, %c1 : !bytes
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c32 {
      %u = vector.transfer_read %x[%i, %j], %zero : !bytes, vector<32xi8>
      %v = vector.transfer_read %y[%i, %j], %zero : !bytes, vector<32xi8>
      %r = arith.maxsi %u, %v : vector<32xi8>
      vector.transfer_write %r, %z[%i, %j] : vector<32xi8>, !bytes
    }
  }
  return
}

func.func @running_maximum(%x: memref<?xi16>, %y: memref<?xi16>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %least = arith.constant -32768 : i16
  %unused = arith.constant dense<0> : vector<i16>
  %n = memref.dim %x, %c0 : memref<?xi16>
  scf.for %i = %c0 to %n step %c16 iter_args(%most = %least) -> i16 {
    %v = vector.transfer_read %x[%i], %least : memref<?xi16>, vector<16xi16>
    %own:2 = vector.scan <maxsi>, %v, %unused {inclusive = true, reduction_dim = 0} : vector<16xi16>, vector<i16>
    %earlier = vector.broadcast %most : i16 to vector<16xi16>
    %r = arith.maxsi %earlier, %own#0 : vector<16xi16>
    vector.transfer_write %r, %y[%i] : vector<16xi16>, memref<?xi16>
    %last = vector.extract %r[15] : i16 from vector<16xi16>
    scf.yield %last : i16
  }
  return
}

func.func @i16_dot(%x: memref<?xi16>, %y: memref<?xi16>) -> i32 {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0 : i16
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?xi16>
  %0 = scf.for %i = %c0 to %n step %c64 iter_args(%sum = %zero) -> i32 {
    %u = vector.transfer_read %x[%i], %pad : memref<?xi16>, vector<64xi16>
    %v = vector.transfer_read %y[%i], %pad : memref<?xi16>, vector<64xi16>
    %a = arith.extsi %u : vector<64xi16> to vector<64xi32>
    %b = arith.extsi %v : vector<64xi16> to vector<64xi32>
    %products = arith.muli %a, %b : vector<64xi32>
    %next = vector.reduction <add>, %products, %sum : vector<64xi32> into i32
    scf.yield %next : i32
  }
  return %0 : i32
}

func.func @i8_matrix_vector(%a: !bytes, %x: memref<?xi8>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0 : i8
  %zeros = arith.constant dense<0> : vector<4xi32>
  %m = memref.dim %a, %c0 : !bytes
  %n = memref.dim %a, %c1 : !bytes
  scf.for %i = %c0 to %m step %c4 {
    %0 = scf.for %k = %c0 to %n step %c64 iter_args(%sums = %zeros) -> vector<4xi32> {
      %u = vector.transfer_read %a[%i, %k], %pad : !bytes, vector<4x64xi8>
      %v = vector.transfer_read %x[%k], %pad {permutation_map = affine_map<(k) -> (0, k)>} : memref<?xi8>, vector<4x64xi8>
      %p = arith.extsi %u : vector<4x64xi8> to vector<4x64xi32>
      %q = arith.extsi %v : vector<4x64xi8> to vector<4x64xi32>
      %products = arith.muli %p, %q : vector<4x64xi32>
      %next = vector.multi_reduction <add>, %products, %sums [1] : vector<4x64xi32> to vector<4xi32>
      scf.yield %next : vector<4xi32>
    }
    vector.transfer_write %0, %y[%i] : vector<4xi32>, memref<?xi32>
  }
  return
}

func.func @i8_matrix_product(%a: !bytes, %b: !bytes, %c: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %pad = arith.constant 0 : i8
  %zeros = arith.constant dense<0> : vector<4x16xi32>
  %m = memref.dim %a, %c0 : !bytes
  %depth = memref.dim %a, %c1 : !bytes
  %n = memref.dim %b, %c1 : !bytes
  scf.for %i = %c0 to %m step %c4 {
    scf.for %j = %c0 to %n step %c16 {
      %0 = scf.for %k = %c0 to %depth step %c4 iter_args(%sums = %zeros) -> vector<4x16xi32> {
        %u = vector.transfer_read %a[%i, %k], %pad : !bytes, vector<4x4xi8>
        %v = vector.transfer_read %b[%k, %j], %pad : !bytes, vector<4x16xi8>
        %next = vector.contract {
          indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
          iterator_types = ["parallel", "parallel", "reduction"]
        } %u, %v, %sums : vector<4x4xi8>, vector<4x16xi8> into vector<4x16xi32>
        scf.yield %next : vector<4x16xi32>
      }
      vector.transfer_write %0, %c[%i, %j] : vector<4x16xi32>, memref<?x?xi32>
    }
  }
  return
}
