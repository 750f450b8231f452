"""The llvm ops that vector ops are converted to, and those that no other dialect defines."""
