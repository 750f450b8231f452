"""The vector ops that work on one row at a time. `lowering.vector` expresses the others in these."""
