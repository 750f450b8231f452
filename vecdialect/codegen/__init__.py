"""Generators of target-tuned vector code: matrix products, matrix intrinsics and multiply-adds."""
