"""MLIR's vector dialect for xDSL."""
