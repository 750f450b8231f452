"""The llvm ops that vector code meets: intrinsics, and what reaches memory through a pointer."""
