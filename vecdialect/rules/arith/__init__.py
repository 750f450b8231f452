"""Algebra on scalars, vectors and tensors. A constant in a law is a scalar or a splat."""
