// Four products of complex numbers, stored as pairs of a real and an imaginary part.
func.func @complex_multiply(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %a, %b = vector.deinterleave %x : vector<8xf32> -> vector<4xf32>
  %c, %d = vector.deinterleave %y : vector<8xf32> -> vector<4xf32>
  %ac = arith.mulf %a, %c : vector<4xf32>
  %bd = arith.mulf %b, %d : vector<4xf32>
  %ad = arith.mulf %a, %d : vector<4xf32>
  %bc = arith.mulf %b, %c : vector<4xf32>
  %real = arith.subf %ac, %bd : vector<4xf32>
  %imaginary = arith.addf %ad, %bc : vector<4xf32>
  %product = vector.interleave %real, %imaginary : vector<4xf32> -> vector<8xf32>
  return %product : vector<8xf32>
}
