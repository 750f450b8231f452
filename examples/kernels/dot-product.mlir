// The sum of x * y, kept as eight partial sums. Reads past the end give zero.
func.func @dot_product(%x: memref<?xf32>, %y: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  %sums = scf.for %i = %c0 to %n step %c8 iter_args(%partial = %zeros) -> (vector<8xf32>) {
    %xs = vector.transfer_read %x[%i], %zero : memref<?xf32>, vector<8xf32>
    %ys = vector.transfer_read %y[%i], %zero : memref<?xf32>, vector<8xf32>
    %next = vector.fma %xs, %ys, %partial : vector<8xf32>
    scf.yield %next : vector<8xf32>
  }
  %total = vector.reduction <add>, %sums : vector<8xf32> into f32
  return %total : f32
}
