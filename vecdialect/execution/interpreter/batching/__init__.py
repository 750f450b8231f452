"""Runs all iterations of a loop at once, with one NumPy call an op, when they turn out to be independent."""
