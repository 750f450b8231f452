"""Checks that two pieces of IR are equivalent: `vec-check` and `--verify-rewrites`."""
