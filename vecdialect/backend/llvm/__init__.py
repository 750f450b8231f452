"""Writes LLVM IR, as text, for the ops that are left once `lowering` has run."""
