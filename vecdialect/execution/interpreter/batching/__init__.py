"""Runs a body at many points of an iteration space at once, with one NumPy call an op.

A value that differs between the points has one more axis in front for each loop, of length 1 if it does not
depend on that loop. The ops' ordinary semantics run on those arrays.
"""
