"""Runs programs on the ops' semantics, and checks that two of them agree."""
