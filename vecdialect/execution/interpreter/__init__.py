"""Runs programs on the ops' semantics."""
