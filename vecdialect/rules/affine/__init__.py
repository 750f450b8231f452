"""Rules for affine maps, and for the loops and accesses that use them."""
