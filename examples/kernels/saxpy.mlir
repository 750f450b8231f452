// y += a * x, eight lanes at a time. A mask covers the last step.
func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  %scale = vector.broadcast %a : f32 to vector<8xf32>
  scf.for %i = %c0 to %n step %c8 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<8xi1>
    %xs = vector.maskedload %x[%i], %mask, %zeros : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
    %ys = vector.maskedload %y[%i], %mask, %zeros : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
    %sum = vector.fma %scale, %xs, %ys : vector<8xf32>
    vector.maskedstore %y[%i], %mask, %sum : memref<?xf32>, vector<8xi1>, vector<8xf32>
  }
  return
}
