// Prints a 2x3 matrix and its transpose.
func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %m : vector<2x3xi32>
  vector.print %t : vector<3x2xi32>
  return
}
