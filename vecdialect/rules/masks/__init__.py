"""Rules for masks that are boxes at the origin, and for `vector.mask`."""
